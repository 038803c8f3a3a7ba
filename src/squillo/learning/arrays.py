"""Plain arrays on disk, never pickles."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from squillo.files import replacing


def write_arrays(path: Path, arrays: Mapping[str, ArrayLike]) -> None:
    """Write an `.npz` file, whole or not at all."""
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)

"""One data set, decoded and labelled: the unit of the training cache."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from squillo.learning.arrays import write_arrays
from squillo.units import BoolArray, FloatArray, IntArray

Role = Literal["voice", "backing", "lead", "noise", "room"]
# Every clip is stored with its loud stretches at this RMS, which leaves 24 dB for peaks.
LOUD_RMS = 2048


@dataclass(frozen=True)
class Shard:
    """Clips end to end, each a whole number of frames."""

    samples: NDArray[np.int16]
    labels: FloatArray  # (frames, columns.WIDTH) for voices, and else no rows
    ends: IntArray  # the frame at which each clip ends
    held_out: BoolArray  # for each clip
    singers: NDArray[np.str_]  # for each clip
    role: Role
    weight: float  # how often it is drawn, against the other shards of its role

    def save(self, path: Path) -> None:
        """Write the shard."""
        write_arrays(path, vars(self))

    @classmethod
    def load(cls, path: Path) -> "Shard":
        """Read a shard."""
        with np.load(path) as stored:
            return cls(**{name: a if a.ndim else a.item() for name, a in stored.items()})

"""SSVD v2.0 (Wang et al.): sight-singing on phones, with notes. Its test folder is never read."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from squillo import audio
from squillo.analysis import Analysis, Note
from squillo.learning.datasets.take import Take, find_files
from squillo.units import SAMPLE_RATE

# The set doesn't name its singers, so takes are held out in runs of neighbouring numbers.
_HELD_OUT_PREFIXES = ("10", "3", "man2")


def voices(data: Path) -> Iterator[Take]:
    """Give each take with its notes."""
    for path in find_files(data, "SSVD-v2.0/train&valid/*.flac"):
        samples = audio.read(path)
        starts_s, ends_s, midi = np.loadtxt(path.with_suffix(".txt"), ndmin=2).T
        ends_s = np.minimum(ends_s, np.r_[starts_s[1:], np.inf])
        rows = zip(starts_s, ends_s, midi, strict=True)
        notes = [Note(start_s=start, end_s=end, midi=m) for start, end, m in rows if end > start]
        truth = Analysis(duration_s=len(samples) / SAMPLE_RATE, notes=notes)
        held_out = path.stem.startswith(_HELD_OUT_PREFIXES)
        yield Take(path.stem, f"ssvd-{path.stem}", samples, truth, held_out)

"""Sets that are just audio files: speech, instruments, noises and rooms."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from squillo import audio
from squillo.learning.datasets.take import Take, find_files
from squillo.units import SAMPLE_RATE, FloatArray

_HELD_OUT_EVERY = 12


@dataclass(frozen=True)
class AudioFiles:
    """An importer for the files that match some patterns under the data folder."""

    patterns: tuple[str, ...]
    leave_out: tuple[str, ...] = ()  # parts of paths, in lower case
    every: int = 1
    longest_s: float = 120  # of a longer file the middle is kept: variety counts, length doesn't
    trim: bool = False  # cut long silences from both ends
    singer: Callable[[Path], str] = lambda path: path.stem

    def __call__(self, data: Path) -> Iterator[Take]:
        """Give each file. One performer or piece in twelve is held out."""
        singers: dict[str, int] = {}
        for path in [path for pattern in self.patterns for path in find_files(data, pattern)][
            :: self.every
        ]:
            name = path.relative_to(data).as_posix()
            if not any(part in name.lower() for part in self.leave_out):
                samples, singer = audio.read(path), self.singer(path)
                samples = _trimmed(samples) if self.trim else samples
                spare = max(0, len(samples) - int(self.longest_s * SAMPLE_RATE)) // 2
                held_out = _is_held_out(singers.setdefault(singer, len(singers)))
                yield Take(name, singer, samples[spare : len(samples) - spare], held_out=held_out)


def generated(name: str, clips: Iterable[FloatArray]) -> Iterator[Take]:
    """Give generated clips as takes. One in twelve is held out."""
    for index, samples in enumerate(clips):
        yield Take(f"{name}-{index}", name, samples, held_out=_is_held_out(index))


def _trimmed(samples: FloatArray) -> FloatArray:
    loud = np.flatnonzero(np.abs(samples) >= np.abs(samples).max() / 30)
    margin = SAMPLE_RATE // 4
    return samples[max(0, loud[0] - margin) : loud[-1] + margin]


def _is_held_out(index: int) -> bool:
    return index % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1

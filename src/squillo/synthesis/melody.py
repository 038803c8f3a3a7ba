"""Notes as a clean tone, for hearing a melody or an exercise."""

from collections.abc import Iterator, Sequence

import numpy as np

from squillo.analysis import Note
from squillo.units import FloatArray, midi_to_hz

# A few overtones let a low note be heard on a phone's loudspeaker.
_PARTIALS = (0.25, 0.1, 0.05, 0.02)
_FADE_S = 0.012
_BLOCK_S = 10


def play(notes: Sequence[Note], duration_s: float, sample_rate: int) -> Iterator[FloatArray]:
    """Give mono float32 blocks that last `duration_s` in all, with each note at its own time."""
    edges_s = np.array([(note.start_s, note.end_s) for note in notes]).reshape(-1, 2)
    edges = np.rint(edges_s * sample_rate).astype(int)
    length = round(duration_s * sample_rate)
    for first in range(0, length, _BLOCK_S * sample_rate):
        last = min(first + _BLOCK_S * sample_rate, length)
        block = np.zeros(last - first, dtype=np.float32)
        for index in np.flatnonzero((edges[:, 0] < last) & (edges[:, 1] > first)).tolist():
            start, end = edges[index]
            heard = np.arange(max(start, first), min(end, last))
            since_s, left_s = (heard - start) / sample_rate, (end - heard) / sample_rate
            fade = np.minimum(np.minimum(since_s, left_s) / _FADE_S, 1).astype(np.float32)
            hz = float(midi_to_hz(notes[index].midi))
            block[heard - first] += fade * _tone(hz, since_s, sample_rate)
        yield block


def _tone(hz: float, since_s: FloatArray, sample_rate: int) -> FloatArray:
    cycles = hz * since_s
    phase = (2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)
    tone = np.zeros_like(phase)
    for number, amplitude in enumerate(_PARTIALS, start=1):
        if number * hz < sample_rate / 2:
            tone += amplitude * np.sin(number * phase)
    return np.asarray(tone)

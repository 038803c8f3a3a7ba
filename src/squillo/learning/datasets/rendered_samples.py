"""A small sampler that strings recordings of single notes into a melody."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from squillo.learning.datasets.rendered_melody import (
    CLIP_S,
    SINGERS_RANGE,
    PlayedNote,
    write_melody,
)
from squillo.units import HOP_S, PITCH_RANGE_HZ, FloatArray, hz_to_midi

_SHORTEST_S = 0.2
_CROSSFADE_S = 0.03
_WIDEST_SHIFT = 3


@dataclass(frozen=True)
class Sample:
    """The sounding part of one recorded note, at unit power, and its pitch."""

    sound: FloatArray
    midi: float


def prepare_sample(sound: FloatArray, rate: int) -> Sample | None:
    """Trim a recording and find its pitch, or return None if no singer could hold that note."""
    hop = round(rate * HOP_S)
    power = np.square(sound[: len(sound) // hop * hop]).reshape(-1, hop).mean(axis=1)
    # Within 13 dB of the loudest frame: the note without its silences and its dying away.
    loud = np.flatnonzero(power > 0.05 * power.max(initial=0))
    if len(loud) * HOP_S < _SHORTEST_S:
        return None
    sound = sound[max(loud[0] - 1, 0) * hop : (loud[-1] + 1) * hop]
    middle = sound[len(sound) // 3 :][: rate // 8]
    likeness = np.fft.irfft(np.abs(np.fft.rfft(middle, 2 * len(middle))) ** 2)
    likeness = likeness[: round(rate / PITCH_RANGE_HZ[0])] / likeness[0]
    inner = likeness[1:-1]
    peaks = 1 + np.flatnonzero((inner > likeness[:-2]) & (inner >= likeness[2:]) & (inner > 0.6))
    if not len(peaks):
        return None
    # Every multiple of the period is a peak too, so take the first of the tall ones.
    period = peaks[likeness[peaks] > 0.93 * likeness[peaks].max()][0]
    midi = float(hz_to_midi(rate / period))
    if not SINGERS_RANGE[0] - _WIDEST_SHIFT <= midi <= SINGERS_RANGE[1] + _WIDEST_SHIFT:
        return None
    return Sample(sound / sound.std(), midi)


def play_melody(samples: Sequence[Sample], rate: int, rng: np.random.Generator) -> FloatArray:
    """Play a clip, (samples,), each note on a sample near it in pitch."""
    pitches = np.array([sample.midi for sample in samples])
    low = max(round(pitches.min()) - _WIDEST_SHIFT, SINGERS_RANGE[0])
    high = min(round(pitches.max()) + _WIDEST_SHIFT, SINGERS_RANGE[1])
    clip = np.zeros(round(CLIP_S * rate), np.float32)
    for note in write_melody(rng, low, high):
        nearest = np.argmin(np.abs(pitches - note.key) + rng.uniform(0, 2, len(pitches)))
        sound = _play_note(samples[int(nearest)], note, rate)
        start = round(note.start_s * rate)
        clip[start : start + len(sound)] += sound
    return clip


def _play_note(sample: Sample, note: PlayedNote, rate: int) -> FloatArray:
    time_s = np.arange(round((note.end_s - note.start_s + _CROSSFADE_S) * rate)) / rate
    frames = np.arange(len(note.bend))
    speed = np.interp(time_s / HOP_S, frames, 2 ** ((note.key + note.bend - sample.midi) / 12))
    last = len(sample.sound) - 1
    attack = min(last // 3, rate // 5)
    place = np.cumsum(speed) + (attack if note.slurred else 0)
    # A note longer than its sample runs to and fro over the part after the attack.
    held = last - attack
    place = np.where(place < last, place, attack + np.abs((place - last) % (2 * held) - held))
    fade = np.clip(np.minimum(time_s, time_s[-1] - time_s) / _CROSSFADE_S, 0, 1)
    gain = np.interp(time_s / HOP_S, frames, note.gain) * np.sin(np.pi / 2 * fade)
    return np.asarray(gain * np.interp(place, np.arange(last + 1), sample.sound))

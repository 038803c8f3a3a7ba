"""Struck and plucked tones by additive synthesis: strings, bars and bells.

The synthetic singers are made of clean sines too. Without these, any clean harmonic tone would
count as a voice.
"""

from collections.abc import Iterator

import numpy as np

from squillo.learning.datasets.rendered_melody import CLIP_S
from squillo.units import SAMPLE_RATE, FloatArray, midi_to_hz

_TIME_S = np.arange(2 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE
_KEYS = 6


def play_struck(minutes: float, seed: int) -> Iterator[FloatArray]:
    """Give clips of one made-up instrument each, playing single notes and chords."""
    rng = np.random.default_rng(seed)
    length = int(CLIP_S * SAMPLE_RATE)
    for _ in range(round(60 * minutes / CLIP_S)):
        tones, clip = _instrument(rng), np.zeros(length + len(_TIME_S), np.float32)
        start, beat_s, chords = 0, rng.uniform(0.15, 0.9), rng.random() < 0.3
        while start < length:
            for key in rng.choice(_KEYS, 3 if chords else 1, replace=False):
                clip[start : start + len(_TIME_S)] += tones[key] * rng.uniform(0.5, 1)
            start += int(beat_s * rng.choice([1, 1, 1, 2, 3]) * SAMPLE_RATE)
        yield clip[:length] / np.abs(clip).max()


def _instrument(rng: np.random.Generator) -> list[FloatArray]:
    """Make one tone for each of a few keys."""
    order = np.arange(1.0, 21.0)
    if rng.random() < 0.65:
        ratios = order * np.sqrt(1 + 10 ** rng.uniform(-6, -3) * order**2)
        gains = np.abs(np.sin(np.pi * order / rng.uniform(2.5, 12))) ** rng.integers(2)
        lowest = rng.integers(36, 70)
    else:
        ratios = np.r_[1, 1 + np.cumsum(rng.uniform(0.5, 3, 19))]
        gains, lowest = np.where(order <= rng.integers(2, 7), 1.0, 0.0), rng.integers(55, 92)
    gains = gains * ratios ** -rng.uniform(0.4, 2.2)
    decays_s = rng.uniform(0.15, 1.1) * ratios ** -rng.uniform(0, 1)
    shape = np.minimum(1, np.minimum(_TIME_S / rng.uniform(1e-4, 0.008), _TIME_S[::-1] / 0.05))
    envelopes = (gains[:, None] * np.exp(-_TIME_S / decays_s[:, None]) * shape).astype(np.float32)
    tones = []
    for key in lowest + rng.choice(17, _KEYS, replace=False):
        hertz = (midi_to_hz(key) * ratios).astype(np.float32)
        partials = np.sin(2 * np.pi * hertz[:, None] * _TIME_S) * envelopes
        tones.append(partials[hertz < SAMPLE_RATE / 2].sum(axis=0))
    return tones

"""Single held vowels, cut out of real takes and given an exact vibrato or none.

With no words and no change of note around it, a dull vowel is much like a wind instrument. Without
these takes a network hears no voice in it.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from squillo.learning.datasets import ssvd, vocalset
from squillo.learning.datasets.take import Take
from squillo.learning.periodicity import track_periodicity
from squillo.learning.technique.cracks import move_pitch
from squillo.units import HOP, SAMPLE_RATE, midi_to_hz

_FRAMES, _STEADY_SEMITONES = 70, 1.0
_LENGTH = 3 * SAMPLE_RATE


def voices(data: Path) -> Iterator[Take]:
    """Give the steadiest vowel of each take, drawn out to 3 s by playing it to and fro."""
    rng, times_s = np.random.default_rng(4), np.arange(_LENGTH) / SAMPLE_RATE
    for take in chain(vocalset.arpeggios(data), ssvd.voices(data)):
        midi = track_periodicity(take.samples).midi
        spreads = np.nan_to_num(np.ptp(sliding_window_view(midi, _FRAMES), axis=1), nan=np.inf)
        if spreads[first := int(spreads.argmin())] > _STEADY_SEMITONES:
            continue
        vowel = take.samples[first * HOP : (first + _FRAMES) * HOP]
        # Turning round at a crest leaves no click.
        start, end = int(vowel[: 2 * HOP].argmax()), int(vowel[-2 * HOP :].argmax()) - 2 * HOP
        samples = np.pad(vowel[start : len(vowel) + end + 1], (0, _LENGTH), "reflect")[:_LENGTH]
        pitch_hz = midi_to_hz(track_periodicity(samples).midi)
        if np.isnan(pitch_hz).mean() > 0.1:
            continue
        pitch_hz[np.isnan(pitch_hz)] = np.nanmedian(pitch_hz)
        semitones = rng.uniform(0.3, 2.4) if rng.random() < 0.7 else 0.0
        swing = semitones * np.sin(2 * np.pi * rng.uniform(3, 9.5) * times_s)
        fade = np.minimum(np.minimum(times_s, times_s[::-1]) / rng.uniform(0.01, 0.1), 1)
        held = np.pad((move_pitch(samples, pitch_hz, swing) * fade).astype(np.float32), 30 * HOP)
        yield Take(f"held-{take.name}", take.singer, held, held_out=take.held_out, vowel=take.vowel)

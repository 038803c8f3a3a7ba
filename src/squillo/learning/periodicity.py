"""Pitch labels for a dry voice on its own, by autocorrelation.

It answers only where the evidence is plain. The network learns the doubtful frames from the sets
that people labelled.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft
from scipy.ndimage import binary_opening

from squillo.listening.path import best_path, strongest_peaks
from squillo.units import HOP, SAMPLE_RATE, FloatArray, hz_to_midi

_WINDOW, _FFT, _OVERSAMPLING = 640, 1024, 2
_RANGE_HZ = (65, 1400)
# A period's multiples correlate as well as it does, so each octave down must do this much better.
_OCTAVE_COST = 0.03
# Correlation, and level under the loud frames, beyond which MIR-1K's labels nearly always agree.
_SURELY_VOICED, _SURELY_UNVOICED = (0.7, -28.0), (0.4, -42.0)
_SHORTEST_FRAMES = 5


class Periodicity(NamedTuple):
    """For each frame, and NaN where in doubt."""

    midi: FloatArray
    voiced: FloatArray  # 1 or 0


def track_periodicity(samples: FloatArray) -> Periodicity:
    """Label every frame of a clip."""
    window = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)
    frames = sliding_window_view(np.pad(samples, _WINDOW // 2), _WINDOW)[: len(samples) : HOP]
    power = np.abs(rfft(frames * window, _FFT)) ** 2
    power[:, : _RANGE_HZ[0] * _FFT // SAMPLE_RATE] = 0
    shortest, longest = (_OVERSAMPLING * SAMPLE_RATE // hz for hz in reversed(_RANGE_HZ))
    correlation = irfft(power, _OVERSAMPLING * _FFT)[:, : longest + 2]
    taper = irfft(np.abs(rfft(window, _FFT)) ** 2, _OVERSAMPLING * _FFT)[: longest + 2]
    level_db = 10 * np.log10(correlation[:, 0] + 1e-20)
    level_db -= np.percentile(level_db, 95)
    correlation /= (correlation[:, :1] + 1e-20) * (taper / taper[0])

    lags = np.arange(shortest, longest + 1)
    merit = np.minimum(correlation[:, lags], 1) - _OCTAVE_COST * np.log2(lags / shortest)
    peaks = strongest_peaks(merit, 5)
    before, height, after = (
        np.take_along_axis(correlation, lags[peaks] + d, 1) for d in (-1, 0, 1)
    )
    shift = np.clip((after - before) / np.maximum(2 * (2 * height - before - after), 1e-9), -1, 1)
    midi = hz_to_midi(_OVERSAMPLING * SAMPLE_RATE / (lags[peaks] + shift))
    periodic = (height[:, 0] > _SURELY_UNVOICED[0]) & (level_db > _SURELY_UNVOICED[1])
    path = best_path(midi, np.take_along_axis(merit, peaks, 1), 0.6 * periodic)
    midi, height = (values[np.arange(len(path)), path] for values in (midi, height))

    steady = np.abs(np.diff(midi, prepend=midi[0])) < 1.2
    voiced = steady & (height > _SURELY_VOICED[0]) & (level_db > _SURELY_VOICED[1])
    voiced = binary_opening(voiced, np.ones(_SHORTEST_FRAMES))
    return Periodicity(
        np.where(voiced, midi, np.nan), np.where(voiced, 1, np.where(periodic, np.nan, 0))
    )

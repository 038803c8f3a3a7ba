"""Changes to the voice itself: another singer's size, a vibrato, a breathy tone.

Samples are mono, at the listening rate.
"""

import numpy as np
from scipy import fft, ndimage, signal

from squillo.units import HOP, SAMPLE_RATE, FloatArray

_WINDOW = 640


def transpose(samples: FloatArray, semitones: float) -> FloatArray:
    """Move pitch and formants together, as in a larger or smaller singer."""
    padded = np.pad(samples, (0, fft.next_fast_len(len(samples), real=True) - len(samples)))
    size = fft.next_fast_len(round(len(padded) * 2 ** (-semitones / 12)), real=True)
    return np.asarray(signal.resample(padded, size), dtype=np.float32)


def add_vibrato(samples: FloatArray, rate_hz: float, extent_cents: float) -> FloatArray:
    """Swing the pitch by reading the samples faster and slower."""
    size, finer = fft.next_fast_len(len(samples), real=True), 8
    fine = signal.resample(np.pad(samples, (0, size - len(samples))), finer * size)
    places, turn = np.arange(len(samples)), 2 * np.pi * rate_hz / SAMPLE_RATE
    swung = places + (2 ** (extent_cents / 1200) - 1) / turn * np.sin(turn * places)
    return np.asarray(np.interp(finer * swung, np.arange(len(fine)), fine), dtype=np.float32)


def make_breathy(
    samples: FloatArray, pitch_hz: FloatArray, softer_db: float, noise_db: float, seed: int
) -> FloatArray:
    """Weaken all harmonics but the first, and add breath that passes through the same vowel.

    `pitch_hz` is (frames,), NaN where nothing is sung. The harmonics lose up to `softer_db`.
    Above 2.5 kHz the breath stands `noise_db` over what is left of them, and it falls away below.
    """
    stft = {"fs": SAMPLE_RATE, "nperseg": _WINDOW, "noverlap": _WINDOW - HOP}
    hz, _, spectra = signal.stft(samples, **stft)
    pitch = np.resize(pitch_hz, spectra.shape[1])
    sung = ndimage.uniform_filter1d(np.isfinite(pitch).astype(float), 3)
    first_hz = np.nan_to_num(pitch, nan=float(np.nanmedian(pitch)))
    octaves = np.log2(np.maximum(hz[:, None] / (1.2 * first_hz), 1))
    spectra *= 10 ** (-softer_db / 20 * (1 - np.exp(-octaves)) * sung)

    spacing = max(3, round(1.2 * float(np.median(first_hz)) / hz[1]))
    envelope = ndimage.uniform_filter(np.abs(spectra).astype(float) ** 2, (spacing, 3))
    slope = np.minimum(hz / 2500, 1)[:, None] ** 2.4
    white = np.random.default_rng(seed).standard_normal(len(samples), dtype=np.float32)
    breath = signal.stft(white, **stft)[2]
    breath *= 10 ** (noise_db / 20) / breath.std() * np.sqrt(np.abs(envelope)) * slope * sung
    return np.asarray(signal.istft(spectra + breath, **stft)[1][: len(samples)], dtype=np.float32)

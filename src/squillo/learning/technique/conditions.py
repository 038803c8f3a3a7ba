"""What recording does to a take: rooms, microphones, noise, a band, clipping and coding.

Samples are mono, at the listening rate. Each change has a stated amount, so that the same
functions vary the training takes and find the limits of a verdict.
"""

import numpy as np
from scipy import fft, signal

from squillo.units import HOP, SAMPLE_RATE, FloatArray

_COLOUR_HZ = (100, 250, 600, 1300, 2800, 5000, 8000)


def singing_level(samples: FloatArray) -> float:
    """Give the root mean square of the frames within 25 dB of the loudest."""
    power = (samples[: len(samples) // HOP * HOP].reshape(-1, HOP) ** 2).mean(axis=1)
    return float(np.sqrt(power[power >= power.max() / 316].mean()))


def in_room(
    samples: FloatArray, decay_s: float, direct_db: float, rng: np.random.Generator
) -> FloatArray:
    """Add a tail that falls 60 dB in `decay_s`, with the direct sound `direct_db` over it."""
    times = np.arange(int(decay_s * SAMPLE_RATE)) / SAMPLE_RATE
    tail = rng.standard_normal(len(times)) * 10 ** (-3 * times / decay_s) * (times > 0.003)
    tail *= 10 ** (-direct_db / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return np.asarray(signal.fftconvolve(samples, tail.astype(np.float32))[: len(samples)])


def through_microphone(
    samples: FloatArray, low_hz: float, colour_db: float, rng: np.random.Generator
) -> FloatArray:
    """Cut the bass below `low_hz`, and colour the rest with a deviation of `colour_db`."""
    hz = _frequencies(samples)
    gain_db = np.interp(np.log(hz), np.log(_COLOUR_HZ), rng.normal(0, colour_db, len(_COLOUR_HZ)))
    return _filter(samples, 10 ** (gain_db / 20) / np.sqrt(1 + (low_hz / hz) ** 4))


def band_limited(samples: FloatArray, high_hz: float) -> FloatArray:
    """Remove what lies above `high_hz`."""
    return _filter(samples, 1 / np.sqrt(1 + (_frequencies(samples) / high_hz) ** 64))


def without_ring(
    samples: FloatArray, centre_hz: float, cut_db: float, octaves: float
) -> FloatArray:
    """Lower a band that is `octaves` wide at half of its depth, as if it did not resonate."""
    distance = np.abs(np.log2(_frequencies(samples) / centre_hz)) / (octaves / 2)
    return _filter(samples, 10 ** (-cut_db / 20 * 0.5 ** (distance**3)))


def with_noise(
    samples: FloatArray, under_db: float, slope_db: float, rng: np.random.Generator
) -> FloatArray:
    """Add steady noise `under_db` below the singing, falling by `slope_db` in each octave."""
    white = rng.standard_normal(len(samples), dtype=np.float32)
    gain = np.maximum(_frequencies(samples), 100) ** (-slope_db / 6.02)
    return with_backing(samples, _filter(white, gain), under_db)


def with_backing(samples: FloatArray, backing: FloatArray, under_db: float) -> FloatArray:
    """Add a backing, repeated as needed, `under_db` below the singing."""
    backing = np.resize(backing, len(samples))
    gain = singing_level(samples) / max(float(backing.std()), 1e-9) * 10 ** (-under_db / 20)
    return np.asarray(samples + gain * backing, dtype=np.float32)


def clipped(samples: FloatArray, share: float) -> FloatArray:
    """Turn the take up until `share` of its samples hit full scale."""
    return np.asarray(np.clip(samples / np.quantile(np.abs(samples), 1 - share), -1, 1), np.float32)


def _frequencies(samples: FloatArray) -> FloatArray:
    size = fft.next_fast_len(len(samples), real=True)
    return np.asarray(np.maximum(fft.rfftfreq(size, 1 / SAMPLE_RATE), 1))


def _filter(samples: FloatArray, gain: FloatArray) -> FloatArray:
    size = fft.next_fast_len(len(samples), real=True)
    spectrum = fft.rfft(samples, size) * gain.astype(np.float32)
    return np.asarray(fft.irfft(spectrum, size)[: len(samples)], dtype=np.float32)

"""Register breaks and sung leaps, imposed on real voices.

The pitch is moved by laying the voice's own cycles closer together or further apart, which keeps
its vowel. A break is quick, and thins or thickens the tone as it goes. A leap is slower, and may
change the tone as much as a new vowel or a well-blended register would.
"""

from dataclasses import dataclass

import numpy as np
from scipy import signal

from squillo.learning.technique.alterations import make_breathy
from squillo.units import HOP, HOP_S, SAMPLE_RATE, FloatArray, runs

_CLEAR_S = 0.1
_HIGHEST_HZ = 1300.0


@dataclass(frozen=True)
class Altered:
    """A take with its imposed breaks."""

    samples: FloatArray
    breaks_s: list[float]


def impose_jumps(
    samples: FloatArray, pitch_hz: FloatArray, rng: np.random.Generator, *, breaks: bool
) -> Altered:
    """Jump up and back, once or several times, in most of the stretches that are long enough.

    `pitch_hz` is (frames,), NaN where no vowel is sung.
    """
    times_s = np.arange(len(samples)) / SAMPLE_RATE
    semitones, light, dip_db = (np.zeros(len(samples)) for _ in range(3))
    edges_s: list[float] = []
    for start, end in runs(~np.isnan(pitch_hz)):
        room = 12 * np.log2(_HIGHEST_HZ / pitch_hz[start:end].max())
        size = min(rng.uniform(3, 13), room)
        chosen_s = _edges(start * HOP_S, end * HOP_S, rng, quick=breaks) if size >= 3 else []
        for index, edge_s in enumerate(chosen_s):
            width_s = rng.uniform(0.015, 0.08) if breaks else rng.uniform(0.1, 0.25)
            reach = round(width_s * SAMPLE_RATE / 2)
            first = max(0, round(edge_s * SAMPLE_RATE) - reach)
            part = slice(first, min(len(samples), (end + 2) * HOP))
            progress = np.clip((times_s[part] - edge_s) / width_s + 0.5, 0, 1)
            step = (-1) ** index * (0.5 - 0.5 * np.cos(np.pi * progress))
            semitones[part] += size * step
            light[part] += step
            dip_db[part] += rng.uniform(0, 12 if breaks else 4) * np.sin(np.pi * progress) ** 2
        edges_s += chosen_s
    if not edges_s:
        return Altered(samples, [])

    moved = move_pitch(samples, pitch_hz, semitones)
    moved_hz = pitch_hz * 2 ** (np.resize(semitones[::HOP], len(pitch_hz)) / 12)
    # A lighter register has a stronger first harmonic, a steeper spectrum, or both.
    change_db, steeper = rng.uniform(10 if breaks else 0, 26), rng.random()
    thin = moved + (10 ** ((1 - steeper) * change_db / 20) - 1) * _first_harmonic(moved, moved_hz)
    amounts = 1.6 * steeper * change_db, rng.uniform(-40, -8), int(rng.integers(1000))
    thin = make_breathy(thin, moved_hz, *amounts)
    share = np.maximum(light, 1e-9)
    thin *= np.sqrt((share @ moved**2) / (share @ thin**2))
    gain_db = light * (rng.uniform(-9, 5) if breaks else rng.uniform(-4, 7)) - dip_db
    altered = (moved + light * (thin - moved)) * 10 ** (gain_db / 20)
    return Altered(altered.astype(np.float32), edges_s if breaks else [])


def move_pitch(samples: FloatArray, pitch_hz: FloatArray, semitones: FloatArray) -> FloatArray:
    """Move the pitch by `semitones`, (samples,), keeping time, level and formants."""
    moved = samples.astype(np.float64)
    for start, end in runs(~np.isnan(pitch_hz)):
        part = slice(start * HOP, min(end * HOP, len(samples)))
        if np.abs(semitones[part]).max(initial=0) > 1e-6:
            places = np.arange(part.stop - part.start) / HOP
            hz = np.interp(places, np.arange(end - start), pitch_hz[start:end])
            moved[part] = _relay(moved[part], hz, 2 ** (semitones[part] / 12))
    return moved.astype(np.float32)


def _first_harmonic(samples: FloatArray, pitch_hz: FloatArray) -> FloatArray:
    sung = np.flatnonzero(~np.isnan(pitch_hz))
    hz = np.interp(np.arange(len(samples)) / HOP, sung, pitch_hz[sung])
    rotor = np.exp(2j * np.pi * np.cumsum(hz) / SAMPLE_RATE)
    window = np.hanning(round(3 * SAMPLE_RATE / np.median(hz)))
    return np.asarray(2 * (_blur(samples / rotor, window) * rotor).real)


def _relay(samples: FloatArray, hz: FloatArray, ratio: FloatArray) -> FloatArray:
    """Overlap and add two-cycle grains, each centred where its cycle is strongest."""
    places = np.arange(len(samples))
    cycles = np.cumsum(hz) / SAMPLE_RATE
    smooth = np.hanning(round(0.12 * SAMPLE_RATE))
    # The tracker's small errors add up, so the phase is tied to the first harmonic of the power.
    pulse = _blur(np.diff(samples, prepend=0) ** 2 * np.exp(-2j * np.pi * cycles), smooth)
    cycles = np.maximum.accumulate(cycles + np.unwrap(np.angle(pulse)) / (2 * np.pi))
    new_cycles = cycles[0] + np.cumsum(np.diff(cycles, prepend=cycles[0]) * ratio)
    relaid = np.zeros(len(samples))
    for nearest in (np.floor(new_cycles), np.floor(new_cycles) + 1):
        mark = np.interp(nearest, new_cycles, places)
        source = np.interp(np.rint(np.interp(mark, places, cycles)), cycles, places)
        window = np.cos(np.pi / 2 * (new_cycles - nearest)) ** 2
        relaid += window * np.interp(source + places - mark, places, samples)
    powers = (_blur(sound**2, smooth[::3]).real + 1e-12 for sound in (samples, relaid))
    return np.asarray(relaid * np.sqrt(np.abs(next(powers) / next(powers))))


def _blur(values: np.ndarray, window: FloatArray) -> np.ndarray:
    return np.asarray(signal.fftconvolve(values, window / window.sum(), mode="same"))


def _edges(start_s: float, end_s: float, rng: np.random.Generator, *, quick: bool) -> list[float]:
    """Choose when to jump within a stretch: up, down, up and so on. It may end on the high side."""
    edges_s: list[float] = []
    time_s = start_s + _CLEAR_S + rng.uniform(0, 0.5) * min(end_s - start_s, 1.5)
    yodels = quick and rng.random() < 0.25
    while time_s < end_s - _CLEAR_S:
        edges_s.append(time_s)
        if yodels:
            time_s += rng.uniform(0.06, 0.25)
        else:
            time_s += rng.uniform(0.12 if quick else 0.28, 0.6) + (len(edges_s) % 2 == 0) * 0.5
    return edges_s

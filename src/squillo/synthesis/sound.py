"""Turn the movements of a voice into samples.

Each step has one period of the voice as a table, built from harmonics that all lie under the
Nyquist frequency. The samples read the two nearest tables at the running phase, so the pitch is
exact and nothing aliases. Noise is shaped in short spectra and added.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from squillo.synthesis.gestures import STEP_S, Gestures
from squillo.synthesis.score import Singer
from squillo.units import FloatArray, IntArray

_BLOCK_STEPS = 100
_HIGHEST_HARMONIC_HZ = 12_000.0
# Points of a table for each cycle of its top harmonic: keeps interpolation noise under -60 dB.
_OVERSAMPLING = 12
_BANDWIDTHS_HZ = (90.0, 110.0, 160.0, 220.0, 300.0)
# The formants over the fifth are those of a lossy uniform tube, whose first lies at this pitch.
_TUBE_HZ, _TUBE_BANDWIDTH_HZ = 500.0, 500.0
_RING_HZ, _RING_WIDTH_HZ = 2850.0, 380.0
_SOURCE_CORNER_HZ = 4500.0


def sound(
    gestures: Gestures, singer: Singer, sample_rate: int, rng: np.random.Generator
) -> FloatArray:
    """Give the samples from the first step to the last, as float32."""
    steps = len(gestures.pitch_hz)
    samples = np.zeros(round((steps - 1) * STEP_S * sample_rate), dtype=np.float32)
    cycles = 0.0
    noise = _Noise(len(samples), sample_rate, rng)
    for first in range(0, steps - 1, _BLOCK_STEPS):
        block = slice(first, min(first + _BLOCK_STEPS + 1, steps))
        start, end = (round(step * STEP_S * sample_rate) for step in (first, block.stop - 1))
        noise.add(gestures, slice(first, block.stop - 1), singer)
        if not gestures.amplitude[block].any() or start == end:
            continue
        position = np.arange(start, end) / (STEP_S * sample_rate) - first
        pitch_hz = gestures.pitch_hz[block]
        phase = cycles + np.cumsum(
            np.interp(position, np.arange(len(pitch_hz)), pitch_hz / sample_rate)
        )
        cycles = phase[-1] % 1
        samples[start:end] = _read(_periods(gestures, block, singer, sample_rate), position, phase)
    return samples + noise.samples()


def _tract(hz: FloatArray, formants_hz: FloatArray, singer: Singer) -> NDArray[np.complex64]:
    """Give the vocal tract's response, (steps, frequencies), under formants (steps, 5)."""
    hz = hz.astype(np.float32)
    tube_hz = _TUBE_HZ * singer.formant_scale
    squared = hz * hz
    turn, loss = np.float32(np.pi / 2 / tube_hz) * hz, np.pi / 4 * _TUBE_BANDWIDTH_HZ / tube_hz
    below = float(np.cosh(loss)) * np.cos(turn) + 1j * float(np.sinh(loss)) * np.sin(turn)
    above = np.ones_like(below)
    for index, bandwidth_hz in enumerate(_BANDWIDTHS_HZ):
        pole = ((2 * index + 1) * tube_hz) ** 2 + _TUBE_BANDWIDTH_HZ**2 / 4
        above *= 1 - squared / pole + 1j * (_TUBE_BANDWIDTH_HZ / pole) * hz
        formant = formants_hz[:, index, None].astype(np.float32) ** -2
        below = below * (1 - squared * formant + 1j * (bandwidth_hz * formant * hz))
    response = above / below
    ring_hz = _RING_HZ * singer.formant_scale**0.5
    ring = singer.ring_db / 20 * np.exp(-0.5 * ((hz - ring_hz) / _RING_WIDTH_HZ) ** 2)
    shape = np.abs(response) ** (singer.formant_strength - 1) * 10**ring
    corner = (1 + squared / _SOURCE_CORNER_HZ**2) ** -singer.formant_strength
    return np.asarray(response * (shape * corner), dtype=np.complex64)


def _periods(gestures: Gestures, block: slice, singer: Singer, sample_rate: int) -> FloatArray:
    """Give one period for each step, (steps, points)."""
    pitch_hz = gestures.pitch_hz[block]
    top_hz = min(0.49 * sample_rate, _HIGHEST_HARMONIC_HZ)
    numbers = np.arange(1, max(2, int(top_hz / pitch_hz.min())) + 1, dtype=np.float32)
    slope, first_db, _ = gestures.source[block].T.astype(np.float32)
    source = numbers ** -slope[:, None]
    source[:, 0] *= 10 ** ((first_db + singer.fundamental_db) / 20)
    source[:, 1] *= 10 ** (singer.second_db / 20)
    # A table is read until the next step, when the pitch may have risen.
    around = np.pad(pitch_hz, 1, mode="edge")
    highest_hz = np.maximum(pitch_hz, np.maximum(around[:-2], around[2:]))
    source *= np.clip((top_hz - highest_hz[:, None] * numbers) / (0.03 * top_hz), 0, 1)
    harmonic_hz = np.minimum(pitch_hz[:, None] * numbers, top_hz)
    harmonics = source * _tract(harmonic_hz, gestures.formants_hz[block], singer)
    points = 1 << int(np.ceil(np.log2(max(512, _OVERSAMPLING * len(numbers)))))
    spectrum = np.zeros((len(pitch_hz), points // 2 + 1), dtype=np.complex64)
    spectrum[:, 1 : len(numbers) + 1] = _scaled(harmonics, gestures.amplitude[block] / 2**0.5)
    return np.asarray(fft.irfft(spectrum, norm="forward"))


def _scaled(rows: NDArray[np.inexact], norms: FloatArray) -> NDArray[np.inexact]:
    scale = norms / np.maximum(np.linalg.norm(rows, axis=1), 1e-20)
    return np.asarray(rows * scale.astype(np.float32)[:, None])


def _read(periods: FloatArray, position: FloatArray, phase: FloatArray) -> FloatArray:
    """Interpolate the tables between steps and between points."""
    points = periods.shape[1]
    step = np.clip(position.astype(np.intp), 0, len(periods) - 2)
    exact = phase * points
    point = exact.astype(np.intp)
    across, along = (position - step).astype(np.float32), (exact - point).astype(np.float32)
    here, after = (step * points + (index & (points - 1)) for index in (point, point + 1))
    flat = periods.ravel()

    def between_steps(index: IntArray) -> FloatArray:
        early = flat[index]
        return np.asarray(early + across * (flat[index + points] - early))

    early = between_steps(here)
    return np.asarray(early + along * (between_steps(after) - early))


class _Noise:
    """Breath and hiss, added up from one short grain for each step."""

    def __init__(self, length: int, sample_rate: int, rng: np.random.Generator) -> None:
        self._rng, self._step = rng, STEP_S * sample_rate
        self._half = round(self._step)
        self._sum = np.zeros(length + 2 * self._half + 1, dtype=np.float32)
        self._length = length
        self._hz = np.maximum(fft.rfftfreq(2 * self._half, 1 / sample_rate), 1).astype(np.float32)
        # The squares of these windows add up to one, as independent grains need.
        self._window = np.sin(np.pi * (np.arange(2 * self._half) + 0.5) / (2 * self._half))

    def add(self, gestures: Gestures, block: slice, singer: Singer) -> None:
        """Add the grains of some steps."""
        hz = self._hz
        leak = gestures.amplitude[block] * 10 ** (gestures.source[block, 2] / 20)
        formed = np.abs(_tract(hz[None], gestures.formants_hz[block], singer)) ** 0.7
        airy = _scaled(formed * hz / (hz + 1200), np.hypot(leak, gestures.aspiration[block]))
        level, centre_hz, octaves = gestures.hiss[block].T.astype(np.float32)
        distance = np.log2(hz / centre_hz[:, None]) / octaves[:, None]
        shape = np.hypot(airy, _scaled(1 / (1 + distance**4), level))
        white = self._rng.standard_normal((len(shape), 2 * len(hz)), dtype=np.float32)
        grains = fft.irfft(white.view(np.complex64) * shape / 2, norm="forward") * self._window
        starts = np.rint(np.arange(block.start, block.stop) * self._step).astype(np.intp)
        index = (starts - starts[0])[:, None] + np.arange(2 * self._half)
        added = np.bincount(index.ravel(), grains.ravel())
        self._sum[starts[0] : starts[0] + len(added)] += added

    def samples(self) -> FloatArray:
        """Give the sum."""
        return self._sum[self._half : self._half + self._length]

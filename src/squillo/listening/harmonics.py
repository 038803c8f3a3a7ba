"""The voice's harmonics along its pitch, and the noise between them.

A fixed window smears the upper harmonics of a moving pitch, and the smear looks like breath. So
each row is resampled to a constant pitch first: its window holds exactly eight of the voice's own
cycles, however they stretch. Harmonic k then falls on bin 8k, a Hann window keeps it within two
bins of there, and the three bins up to the next harmonic hold only what is not periodic.

Rows come every 20 ms: row r belongs to frame 2r. Levels are in decibels against a full-scale
sine, kept as 16-bit floats (a sixteenth of a decibel), which is 52 MB for an hour.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache

import numpy as np
from numpy import fft
from numpy.lib.stride_tricks import sliding_window_view

from squillo.listening.frames import MARGIN, Passage
from squillo.units import HOP, HOP_S, SAMPLE_RATE, FloatArray, IntArray

FRAMES_PER_ROW = 2
ROW_S = FRAMES_PER_ROW * HOP_S
HARMONICS = 64
# Resamplers roll off above this.
HIGHEST_HZ = 7600.0
BAND_EDGES_HZ = (70, 180, 350, 550, 800, 1100, 1500, 1900, 2400, 3000, 3600, 4300, 5200, 6300, 7600)

_CYCLES = 8
# Linear interpolation at four times the rate leaves images 52 dB under a harmonic at 3 kHz.
_OVERSAMPLING = 4
_BLOCK, _SINC_REACH = 32, 16
_FFT_SIZES = np.array([64, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 2560])
# A Hann window spreads a sine's power over this many bins' worth of its peak.
_HANN_BINS = 1.5
_FLOOR = 1e-16


@dataclass(frozen=True)
class Harmonics:
    """One row for every second frame. Column k - 1 belongs to harmonic k.

    Harmonic and noise levels are NaN where nothing is sung on a pitch, and above `HIGHEST_HZ`.
    """

    pitch_hz: FloatArray  # (rows,): the pitch along which the row was measured
    level_db: FloatArray  # (rows, HARMONICS)
    noise_db: FloatArray  # (rows, HARMONICS): the noise from this harmonic up to the next
    band_db: FloatArray  # (rows, bands): everything that sounds, sung or not, by BAND_EDGES_HZ

    def __len__(self) -> int:
        """Count the rows."""
        return len(self.pitch_hz)

    def __getitem__(self, rows: slice | IntArray) -> "Harmonics":
        """Cut out some rows."""
        return Harmonics(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def harmonic_hz(self) -> FloatArray:
        """The frequency of each harmonic, (rows, HARMONICS)."""
        return self.pitch_hz[:, None] * np.arange(1, HARMONICS + 1, dtype=np.float32)

    @staticmethod
    def join(parts: "Sequence[Harmonics]") -> "Harmonics":
        """Put those of consecutive passages end to end."""
        names = [field.name for field in fields(Harmonics)]
        return Harmonics(*(np.concatenate([getattr(p, name) for p in parts]) for name in names))


def to_power(level_db: FloatArray) -> FloatArray:
    """Turn stored levels into powers that can be summed. What was not measured counts as zero."""
    return np.asarray(np.fmax(np.exp(level_db.astype(np.float32) * np.float32(np.log(10) / 10)), 0))


def to_db(power: FloatArray) -> FloatArray:
    """Turn powers into levels, with a floor of -160 dB."""
    return np.asarray(10 * np.log10(power + _FLOOR))


def measure_harmonics(passage: Passage) -> Harmonics:
    """Measure one passage."""
    pitch_hz = passage.frames.pitch_hz[::FRAMES_PER_ROW].astype(np.float32)
    levels = np.full((2, len(pitch_hz), HARMONICS), np.nan, dtype=np.float32)
    sung = np.flatnonzero(~np.isnan(pitch_hz))
    if len(sung):
        samples = _oversample(passage.samples)
        centres = MARGIN + sung * FRAMES_PER_ROW * HOP
        marks = _cycle_marks(passage.frames.pitch_hz, centres)
        choice = np.searchsorted(_FFT_SIZES[:-1], marks[:, -1] - marks[:, 0])
        for index in np.unique(choice):
            rows = choice == index
            power = _warped_power(samples, centres[rows], marks[rows], int(_FFT_SIZES[index]))
            measured = to_db(_comb(power))
            levels[:, sung[rows], : measured.shape[-1]] = measured
        levels[:, pitch_hz[:, None] * np.arange(1.5, HARMONICS + 1) > HIGHEST_HZ] = np.nan
    level_db, noise_db = levels.astype(np.float16)
    return Harmonics(pitch_hz, level_db, noise_db, _bands(passage.magnitude).astype(np.float16))


@cache
def _interpolator() -> FloatArray:
    """Give a windowed sinc as a matrix, from a block with its margins to the oversampled block."""
    places = np.arange(_OVERSAMPLING * _BLOCK) / _OVERSAMPLING
    distance = places - np.arange(-_SINC_REACH, _BLOCK + _SINC_REACH)[:, None]
    taper = np.cos(np.pi / 2 * np.minimum(np.abs(distance) / _SINC_REACH, 1)) ** 2
    return np.asarray(np.sinc(distance) * taper, dtype=np.float32)


def _oversample(samples: FloatArray) -> FloatArray:
    padded = np.pad(samples.astype(np.float32, copy=False), (_SINC_REACH, _BLOCK + _SINC_REACH))
    blocks = sliding_window_view(padded, _BLOCK + 2 * _SINC_REACH)[::_BLOCK]
    return (np.ascontiguousarray(blocks) @ _interpolator()).ravel()


def _cycle_marks(pitch_hz: FloatArray, centres: IntArray) -> FloatArray:
    """Find where each cycle around a centre begins, in samples from it, (centres, _CYCLES + 1)."""
    reach = MARGIN // HOP
    frames = np.arange(-reach, len(pitch_hz) + reach)
    sung = np.flatnonzero(~np.isnan(pitch_hz))
    filled = np.interp(frames, sung, pitch_hz[sung])
    # Read at a quarter of a frame, so that the phase bends within the shortest window.
    fine = np.arange(frames[0], frames[-1], 0.25)
    rate = np.interp(fine, frames, filled) * HOP_S / 4
    cycles, places = np.cumsum(rate) - rate / 2, MARGIN + fine * HOP
    wanted = np.interp(centres, places, cycles)[:, None] + np.arange(_CYCLES + 1) - _CYCLES / 2
    return np.asarray(np.interp(wanted, cycles, places) - centres[:, None], dtype=np.float32)


@cache
def _warp(size: int) -> tuple[FloatArray, FloatArray]:
    """Give the smooth curve through the cycle marks as a matrix, (marks, size), and the window."""
    marks, steps = np.linspace(-1, 1, _CYCLES + 1), np.linspace(-1, 1, size, endpoint=False)
    curve = np.vander(steps, 5) @ np.linalg.pinv(np.vander(marks, 5))
    window = 2 / size * (1 + np.cos(np.pi * steps))
    return (_OVERSAMPLING * curve.T).astype(np.float32), window.astype(np.float32)


def _warped_power(
    samples: FloatArray, centres: IntArray, marks: FloatArray, size: int
) -> FloatArray:
    """Give the power spectrum of eight cycles around each centre, (centres, size // 2 + 1)."""
    curve, window = _warp(size)
    fraction = marks @ curve
    whole = np.floor(fraction)
    fraction -= whole
    index = whole.astype(np.intp)
    index += _OVERSAMPLING * centres[:, None]
    before, warped = samples.take(index, mode="clip"), samples[1:].take(index, mode="clip")
    warped -= before
    warped *= fraction
    warped += before
    warped *= window
    spectrum = fft.rfft(warped, norm="forward")[:, : _CYCLES * (HARMONICS + 1)] * warped.shape[1]
    return np.asarray(spectrum.real**2 + spectrum.imag**2)


def _comb(power: FloatArray) -> FloatArray:
    """Split spectra into harmonics and the noise above each, (2, rows, harmonics)."""
    count = power.shape[1] // _CYCLES - 1
    bins = power[:, _CYCLES - 2 :][:, : count * _CYCLES].reshape(len(power), count, _CYCLES)
    harmonic = bins[..., 0] + bins[..., 1] + bins[..., 2] + bins[..., 3] + bins[..., 4]
    noise = (bins[..., 5] + bins[..., 6] + bins[..., 7]) * (_CYCLES / 3)
    return np.stack([harmonic, noise]) / _HANN_BINS


def _bands(magnitude: FloatArray) -> FloatArray:
    edges = np.rint(np.array(BAND_EDGES_HZ) / SAMPLE_RATE * 2 * (magnitude.shape[1] - 1))
    sums = np.add.reduceat(magnitude**2, edges.astype(np.intp), axis=1)[:, :-1]
    return to_db(sums / _HANN_BINS)

"""The voice lifted out of a mix, by sinusoidal resynthesis along its pitch (after Yoshii).

Each harmonic is brought to a standstill by turning the mix back along the pitch, averaged so that
what doesn't follow the pitch cancels, and turned forwards again. Its phase is the recording's own,
so taking the result from the mix leaves the backing. The network's estimate of the voice's share
of each band then says how much of each harmonic is voice, and how much of what lies between them:
consonants and breath.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy import fft
from numpy.lib.stride_tricks import sliding_window_view

from squillo.listening.frames import MARGIN, SOUNDS, Passage
from squillo.listening.spectra import MEL_HZ, STEP
from squillo.units import HOP, SAMPLE_RATE, BoolArray, FloatArray

HIGHEST_HARMONIC_HZ = 5000.0
# How long the first harmonic is averaged over. An error of pitch grows with the harmonic's number,
# so higher ones get less: this much, over the number to this power.
AVERAGE_S, AVERAGE_POWER = 0.1, 0.3
# The voice's share of a band, to these powers, is its share of a harmonic and of what lies between.
# Where there is no pitch, all of the voice lies between. Tuned on training singers of MIR-1K.
HARMONIC_POWER, BETWEEN_POWER, UNPITCHED_POWER = 0.3, 4.0, 2.0

_FEWEST_CYCLES = 3
_WINDOW = 2 * STEP
_HANN = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)
# Each passage is worked this many steps into its margins, and fades into the next over one.
_SPARE_STEPS = MARGIN // STEP
_SPARE = _SPARE_STEPS * STEP
_TOP_BANDS = 4
_CONSONANT = SOUNDS.index("consonant")


@dataclass(frozen=True)
class Lifted:
    """Consecutive samples at the listening rate, (samples,)."""

    mix: FloatArray
    voice: FloatArray
    treble_share: FloatArray  # the voice's part of the top of the spectrum, as a gain


def lift_voice(passages: Iterable[Passage]) -> Iterator[Lifted]:
    """Resynthesise the voice of each passage in turn."""
    tail = None
    for passage in passages:
        length, steps = len(passage.frames) * HOP, len(passage.voice_mask)
        if not length:
            continue
        mix = passage.samples[MARGIN - _SPARE :][: steps * STEP + 2 * _SPARE]
        mix = np.pad(mix, (0, steps * STEP + 2 * _SPARE - len(mix)))
        spare = (2 * _SPARE_STEPS, 2 * (_SPARE_STEPS + steps) - len(passage.frames))
        pitch_hz = np.pad(passage.frames.pitch_hz, spare, mode="edge")
        harmonics = resynthesise(mix, pitch_hz)
        shares = np.pad(passage.voice_mask, ((_SPARE_STEPS,), (0,)), mode="edge")
        voice = _weigh(harmonics, mix - harmonics, shares, np.isnan(pitch_hz[::2]))[_SPARE:]
        if tail is not None:
            voice[:STEP] += _HANN[STEP:] * (tail - voice[:STEP])
        tail = voice[length : length + STEP]
        treble = passage.voice_mask[:, -_TOP_BANDS:].mean(axis=1) ** UNPITCHED_POWER
        # Over a band, a vowel has little up there beside the cymbals.
        treble *= np.maximum(passage.frames.sounds[::2, _CONSONANT], 1 - passage.frames.music[::2])
        treble = np.interp(np.arange(length) / STEP, np.arange(steps), treble).astype(np.float32)
        yield Lifted(mix[_SPARE : _SPARE + length], voice[:length], treble)


def resynthesise(samples: FloatArray, pitch_hz: FloatArray) -> FloatArray:
    """Give what follows a pitch and its harmonics. There are HOP samples for each frame."""
    sung = ~np.isnan(pitch_hz)
    voice = np.zeros((len(pitch_hz), HOP), np.float32)
    if not sung.any():
        return voice.ravel()
    frames = np.flatnonzero(sung)
    hz = np.interp(np.arange(len(samples)) / HOP, frames, pitch_hz[sung])
    turn = (2 * np.pi * (np.cumsum(hz / SAMPLE_RATE) % 1)).astype(np.float32).reshape(-1, HOP)
    # Row r holds the samples from frame r to the next. Each frame weighs the rows on either side.
    rows = np.flatnonzero(sung | np.r_[sung[1:], False])
    mix, first = samples.reshape(-1, HOP)[rows], np.cos(turn[rows]) + 1j * np.sin(turn[rows])
    ramps = np.stack([1 - np.arange(HOP) / HOP, np.arange(HOP) / HOP]).astype(np.complex64)
    rotor, total = first.copy(), np.zeros_like(first)
    shortest = _FEWEST_CYCLES / float(np.median(pitch_hz[sung]))
    for number in range(1, int(HIGHEST_HARMONIC_HZ / pitch_hz[sung].min()) + 1):
        still = np.zeros(len(pitch_hz) + 1, np.complex64)
        early, late = ((mix * rotor) @ ramps.T).T.conj() * (2 / HOP)
        still[rows] = early
        still[rows + 1] += late
        average_s = max(AVERAGE_S / number**AVERAGE_POWER, shortest)
        still[:-1] = _average(still[:-1], sung, average_s)
        still[:-1] *= number * pitch_hz < HIGHEST_HARMONIC_HZ
        total += (np.stack([still[rows], still[rows + 1]], axis=1) @ ramps) * rotor
        rotor *= first
        # Rows whose harmonics have run out need no more work.
        more = (number + 1) * np.fmin(pitch_hz[rows], np.take(pitch_hz, rows + 1, mode="clip"))
        if not (kept := more < HIGHEST_HARMONIC_HZ).all():
            voice[rows[~kept]] = total[~kept].real
            rows, mix, total = rows[kept], mix[kept], total[kept]
            first, rotor = first[kept], rotor[kept]
    voice[rows] = total.real
    return voice.ravel()


def _average(values: np.ndarray, known: np.ndarray, width_s: float) -> np.ndarray:
    """Average the known values under a Hann window."""
    width = width_s * SAMPLE_RATE / HOP
    half = int(width / 2)
    window = 1 + np.cos(2 * np.pi * np.arange(-half, half + 1) / width)
    sums, weights = (np.convolve(a, window)[half : half + len(a)] for a in (values * known, known))
    return np.asarray(sums / np.maximum(weights, 1e-9))


def _weigh(
    harmonics: FloatArray, between: FloatArray, shares: FloatArray, unpitched: BoolArray
) -> FloatArray:
    """Add up the voice's part of both, given its share of each mel band at each step."""
    hz = fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)
    to_bins = np.array([np.interp(hz, MEL_HZ, band) for band in np.eye(len(MEL_HZ))], np.float32)
    shares = np.maximum(shares.astype(np.float32) @ to_bins, 0)
    between_power = np.where(unpitched, UNPITCHED_POWER, BETWEEN_POWER).astype(np.float32)[:, None]
    root = np.sqrt(_HANN)
    spectra = sum(
        fft.rfft(sliding_window_view(np.pad(part, (STEP, 0)), _WINDOW)[::STEP] * root)
        * shares**power
        for part, power in ((harmonics, HARMONIC_POWER), (between, between_power))
    )
    grains = fft.irfft(spectra) * root
    grains[:-1, STEP:] += grains[1:, :STEP]
    return np.asarray(grains[:, STEP:].ravel())

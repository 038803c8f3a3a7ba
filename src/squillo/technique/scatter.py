"""How widely a singer's notes scatter about the notes that they meant.

The distance to the nearest semitone stops growing at 25 cents, which random pitches also reach: a
note 70 cents flat passes for the semitone below, 30 cents sharp. But melodies keep mostly to the
seven notes of a key, and that tells a poor singer from a worse one. A hidden Markov model follows
the key as it drifts or changes, and says how likely each amount of scatter is.
"""

from functools import cache

import numpy as np
from numpy import fft

from squillo.units import FloatArray

_SCATTERS_CENTS = np.array([5.0, 9, 14, 18, 22, 26, 30, 35, 41, 48, 56, 66])
# Mixed-ability singers scatter by about this much, give or take this factor.
_USUAL_CENTS, _USUAL_FACTOR = 24.0, 1.8
_IN_KEY = (0, 2, 4, 5, 7, 9, 11)  # a major scale, which is also its relative minor and modes
# How likely a note outside the key is against one in it, in a plain melody and in a chromatic one.
_ACCIDENTAL_WEIGHTS = (0.04, 0.6)
_STRAY_SHARE = 0.02
# From one note to the next: the chance of a new key, and of a new tuning altogether.
_MODULATION, _RESTART = 0.008, 0.002
# A singer's key moves by this share of their scatter with each note.
_WANDER = 0.13
_OCTAVE = 1200
_STEP_CENTS = 10


def infer_error_cents(midi: FloatArray, weights: FloatArray) -> float:
    """Give the mean distance of the notes from those meant, which is never under 4 cents.

    `midi` and `weights` (up to 1) are (notes,).
    """
    keys, moves, chances = np.arange(0, _OCTAVE, _STEP_CENTS), _moves(), _chances()
    belief = np.full((*chances.shape[:2], len(keys)), 1 / len(keys))
    evidence = -0.5 * (np.log(_SCATTERS_CENTS / _USUAL_CENTS) / np.log(_USUAL_FACTOR)) ** 2
    for cents, weight in zip(np.rint(100 * midi).astype(int), weights, strict=True):
        belief = (
            fft.irfft(fft.rfft(belief) * moves) * chances[..., (cents - keys) % _OCTAVE] ** weight
        )
        total = belief.sum(axis=-1)
        belief /= total[..., None]
        evidence = evidence + np.log(total)
    likelihood = np.exp(evidence - evidence.max()).sum(axis=0)
    return float(np.sqrt(2 / np.pi) * likelihood @ _SCATTERS_CENTS / likelihood.sum())


def _wrap(cents: np.ndarray, period: int) -> np.ndarray:
    return np.asarray((cents + period // 2) % period - period // 2)


def _bell(cents: np.ndarray, widths: FloatArray) -> FloatArray:
    """Give a normal distribution over some distances for each width, (widths, distances)."""
    bell = np.exp(-0.5 * (cents / widths[:, None]) ** 2)
    return np.asarray(bell / bell.sum(axis=1, keepdims=True))


@cache
def _chances() -> FloatArray:
    """Give the chance of a note at each cent above the key note, (melodies, scatters, 1200)."""
    degrees = np.outer(_ACCIDENTAL_WEIGHTS, np.ones(12))
    degrees[:, list(_IN_KEY)] = 1
    degrees /= degrees.sum(axis=1, keepdims=True)
    bell = _bell(_wrap(np.arange(_OCTAVE), _OCTAVE), _SCATTERS_CENTS)
    meant = np.tensordot(degrees, [np.roll(bell, 100 * degree, axis=1) for degree in range(12)], 1)
    return np.asarray((1 - _STRAY_SHARE) * meant + _STRAY_SHARE / _OCTAVE)


@cache
def _moves() -> np.ndarray:
    """Give the transform of the chance of each move of the key, (scatters, frequencies)."""
    distances = _wrap(np.arange(0, _OCTAVE, _STEP_CENTS), _OCTAVE)
    widths = np.maximum(_WANDER * _SCATTERS_CENTS, _STEP_CENTS / 3)
    moves = (1 - _MODULATION - _RESTART) * _bell(distances, widths) + _RESTART / len(distances)
    moves[:, distances % 100 == 0] += _MODULATION / 12
    return np.asarray(fft.rfft(moves))

"""How widely a singer's notes scatter about the notes that they meant.

The distance to the nearest semitone stops growing at 25 cents, which random pitches also reach: a
note 70 cents flat passes for the semitone below, 30 cents sharp. But melodies keep mostly to the
seven notes of a key, and that tells a poor singer from a worse one. A hidden Markov model follows
the key as it drifts or changes, and says how likely each amount of scatter is.
"""

from functools import cache

import numpy as np
from scipy import fft

from squillo.units import FloatArray

_SCATTERS_CENTS = np.array([5.0, 8, 12, 16, 21, 27, 34, 42, 52, 65])
# Mixed-ability singers scatter by about this much, give or take this factor.
_USUAL_CENTS, _USUAL_FACTOR = 24.0, 1.8
_IN_KEY = (0, 2, 4, 5, 7, 9, 11)  # a major scale, which is also its relative minor and modes
_ACCIDENTAL_WEIGHT = 0.1
_STRAY_SHARE = 0.02
# From one note to the next: the chance of a new key, and of a new tuning altogether.
_MODULATION, _RESTART = 0.008, 0.002
# An unaccompanied singer's key moves by this share of their scatter with each note.
_WANDER = 0.2
_OCTAVE = 1200
_STEP_CENTS = 10


def hidden_error_cents(midi: FloatArray, weights: FloatArray, *, tuning_is_fixed: bool) -> float:
    """Give how much of the mean error is hidden by measuring to the nearest semitone.

    `midi` and `weights` (up to 1) are (notes,). With a fixed tuning, whole numbers are in tune.
    """
    step = 100 if tuning_is_fixed else _STEP_CENTS
    keys = np.arange(0, _OCTAVE, step)
    moves, chances = _moves(step), _chances()
    belief = np.full((len(_SCATTERS_CENTS), len(keys)), 1 / len(keys))
    evidence = -0.5 * (np.log(_SCATTERS_CENTS / _USUAL_CENTS) / np.log(_USUAL_FACTOR)) ** 2
    for cents, weight in zip(np.rint(100 * midi).astype(int), weights, strict=True):
        belief = (
            fft.irfft(fft.rfft(belief) * moves) * chances[:, (cents - keys) % _OCTAVE] ** weight
        )
        total = belief.sum(axis=1)
        belief /= total[:, None]
        evidence += np.log(total)
    likelihood = np.exp(evidence - evidence.max())
    errors = np.arange(-300, 301)
    hidden = np.abs(errors) - np.abs(_wrap(errors, 100))
    return float(likelihood @ _bell(errors, _SCATTERS_CENTS) @ hidden / likelihood.sum())


def _wrap(cents: np.ndarray, period: int) -> np.ndarray:
    return np.asarray((cents + period // 2) % period - period // 2)


def _bell(cents: np.ndarray, widths: FloatArray) -> FloatArray:
    """Give a normal distribution over some distances for each width, (widths, distances)."""
    bell = np.exp(-0.5 * (cents / widths[:, None]) ** 2)
    return np.asarray(bell / bell.sum(axis=1, keepdims=True))


@cache
def _chances() -> FloatArray:
    """Give the chance of a note at each cent above the key note, (scatters, 1200)."""
    degrees = np.full(12, _ACCIDENTAL_WEIGHT)
    degrees[list(_IN_KEY)] = 1
    bell = _bell(_wrap(np.arange(_OCTAVE), _OCTAVE), _SCATTERS_CENTS)
    meant = sum(weight * np.roll(bell, 100 * d, axis=1) for d, weight in enumerate(degrees))
    return np.asarray((1 - _STRAY_SHARE) * meant / degrees.sum() + _STRAY_SHARE / _OCTAVE)


@cache
def _moves(step: int) -> np.ndarray:
    """Give the transform of the chance of each move of the key, (scatters, frequencies)."""
    distances = _wrap(np.arange(0, _OCTAVE, step), _OCTAVE)
    widths = np.maximum(_WANDER * _SCATTERS_CENTS, _STEP_CENTS / 3)
    moves = (1 - _MODULATION - _RESTART) * _bell(distances, widths) + _RESTART / len(distances)
    moves[:, distances % 100 == 0] += _MODULATION / 12
    return np.asarray(fft.rfft(moves))

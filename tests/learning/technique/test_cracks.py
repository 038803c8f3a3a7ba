import numpy as np
import pytest

from squillo.learning.periodicity import track_periodicity
from squillo.learning.technique.cracks import impose_jumps, move_pitch
from squillo.synthesis import Tone, sing

TAKE = sing([Tone(52, 3)])
PITCH_HZ = TAKE.truth.pitch.to_array()


def centre_hz(samples):
    power = np.abs(np.fft.rfft(samples)) ** 2
    return np.fft.rfftfreq(len(samples), 1 / 16_000) @ power / power.sum()


def test_moving_the_pitch_keeps_the_vowel_and_the_level():
    moved = move_pitch(TAKE.samples, PITCH_HZ, np.full(len(TAKE.samples), 7.0))
    assert np.nanmedian(track_periodicity(moved).midi) == pytest.approx(59, abs=0.05)
    assert centre_hz(moved) == pytest.approx(centre_hz(TAKE.samples), rel=0.15)
    assert moved.std() == pytest.approx(TAKE.samples.std(), rel=0.05)


def test_the_pitch_jumps_where_the_breaks_are_said_to_be():
    altered = impose_jumps(TAKE.samples, PITCH_HZ, np.random.default_rng(3), breaks=True)
    midi = track_periodicity(altered.samples).midi
    jumps = [midi[round(100 * at_s) + 6] - midi[round(100 * at_s) - 6] for at_s in altered.breaks_s]
    assert len(jumps) >= 2
    assert jumps[0] >= 3
    assert jumps == pytest.approx([jumps[0] * (-1) ** n for n in range(len(jumps))], abs=0.2)


def test_leaps_are_not_labelled_as_breaks():
    altered = impose_jumps(TAKE.samples, PITCH_HZ, np.random.default_rng(1), breaks=False)
    assert altered.breaks_s == []
    assert np.nanmax(track_periodicity(altered.samples).midi) >= 55

import numpy as np
import pytest

from squillo.learning.technique import alterations, conditions
from squillo.units import HOP, SAMPLE_RATE

TIMES = np.arange(2 * SAMPLE_RATE) / SAMPLE_RATE


def tone(*hz):
    return sum(0.1 * np.sin(2 * np.pi * each * TIMES) for each in hz).astype(np.float32)


def level_db(samples, low_hz, high_hz):
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    hz = np.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE)
    return 10 * np.log10(power[(hz > low_hz) & (hz < high_hz)].sum())


def change_db(before, after, hz):
    return level_db(after, hz - 10, hz + 10) - level_db(before, hz - 10, hz + 10)


def test_noise_lies_under_the_singing_however_long_the_rests():
    samples = np.r_[tone(300), 0 * TIMES]
    noisy = conditions.with_noise(samples, 20, 3, np.random.default_rng(0))
    assert (noisy - samples).std() == pytest.approx(tone(300).std() / 10, rel=0.01)


def test_lowering_the_ring_leaves_the_vowel():
    samples = tone(700, 2900)
    dull = conditions.without_ring(samples, 2900, 14, 0.9)
    changes = [change_db(samples, dull, hz) for hz in (700, 2900)]
    assert changes == pytest.approx([0, -14], abs=0.1)


def test_clipping_flattens_the_share_that_was_asked():
    flattened = np.abs(conditions.clipped(tone(301.3, 777.1), 0.05)) == 1
    assert flattened.mean() == pytest.approx(0.05, abs=0.002)


def test_an_octave_up_is_half_as_long():
    higher = alterations.transpose(tone(300), 12)
    assert len(higher) == SAMPLE_RATE
    assert np.abs(np.fft.rfft(higher)).argmax() == 600


def test_an_added_vibrato_has_its_extent():
    swung = alterations.add_vibrato(tone(200), 5, 100)
    before = np.flatnonzero((swung[:-1] < 0) & (swung[1:] >= 0))[2:-2]
    periods = np.diff(before + swung[before] / (swung[before] - swung[before + 1]))
    assert 600 * np.log2(periods.max() / periods.min()) == pytest.approx(100, abs=3)


def test_a_breathy_copy_keeps_its_first_harmonic_and_gains_noise_above():
    samples = tone(*range(200, 4001, 200))
    breathy = alterations.make_breathy(samples, np.full(len(TIMES) // HOP + 1, 200.0), 10, -5, 0)
    assert change_db(samples, breathy, 200) == pytest.approx(0, abs=0.3)
    assert change_db(samples, breathy, 3000) == pytest.approx(-9.2, abs=1)
    between_db = level_db(breathy, 3010, 3190) - level_db(breathy, 2990, 3010)
    assert between_db == pytest.approx(-5, abs=2)

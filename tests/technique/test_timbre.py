import numpy as np
import pytest

from squillo.synthesis import Rest, Singer, Tone, sing
from squillo.technique.timbre import band_sums, measure_timbre, without_noise

BARE = Singer(formant_strength=0, noise_db=-80)


@pytest.fixture
def measure(hear_truly):
    def measure(score, singer=BARE, gain=1.0):
        take = sing([Rest(0.2), *score, Rest(0.2)], singer)
        return measure_timbre(take.truth.notes, *hear_truly(take, gain * take.samples))

    return measure


def test_a_band_takes_its_share_of_a_harmonic_that_straddles_its_edge():
    values = np.zeros((1, 64), np.float32)
    values[0, :3] = 100, 10, 1
    sums = band_sums(values, np.array([400.0], np.float32), [0, 800, 1000, 8000])
    assert sums[0] == pytest.approx([105, 5, 1])


def test_noise_under_a_harmonic_is_taken_off():
    level_db = 10 * np.log10(np.array([1 + 5 / 8]))
    assert without_noise(level_db, np.zeros(1)) == pytest.approx(0, abs=1e-3)


def test_the_first_harmonic_is_measured_against_the_rest(measure):
    rest = sum(k**-2.0 for k in range(2, 34))
    found = measure([Tone(57, 1)]).measures["first_harmonic_db"]
    assert found == pytest.approx(-10 * np.log10(rest), abs=0.3)


def test_no_measure_moves_with_gain(measure):
    score = [Tone(57, 0.6, "e", consonant="s"), Tone(64, 0.6, "u")]
    loud, faint = (measure(score, Singer(), gain) for gain in (1, 0.003))
    for name, values in loud.measures.items():
        assert faint.measures[name] == pytest.approx(values, abs=0.1, rel=1e-3), name


def test_ten_decibels_more_breath_are_ten_less_of_clarity(measure):
    clear, airy = (measure([Tone(57, 1)], Singer(noise_db=db)).measures for db in (-40, -30))
    assert clear["ring_clarity_db"] - airy["ring_clarity_db"] == pytest.approx(10, abs=1.5)


def test_only_vowels_that_are_long_enough_are_measured(measure):
    timbre = measure([Tone(57, 0.5, consonant="s"), Rest(0.2), Tone(59, 0.06), Tone(60, 0.5, "i")])
    assert timbre.notes.tolist() == [0, 2]
    assert timbre.measures["vowel_i"].tolist() == [0, 1]
    assert timbre.measures["pitch_midi"] == pytest.approx([57, 60], abs=0.05)

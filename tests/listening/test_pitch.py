import numpy as np
import pytest

from squillo.listening import spectra
from squillo.listening.pitch import fill_frames, find_candidates, refine
from squillo.units import SAMPLE_RATE, midi_to_hz


def harmonic_tone(midi, seconds=0.3):
    phase = 2 * np.pi * midi_to_hz(midi) * np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    harmonics = range(1, int(7500 / midi_to_hz(midi)) + 1)
    return (0.1 * sum(np.sin(k * phase + k * k) / k for k in harmonics)).astype(np.float32)


def test_a_candidate_lies_between_its_bins():
    salience = -0.5 * ((np.arange(spectra.PITCH_BINS) - 82.4) / 0.7) ** 2
    found = find_candidates(salience[None], 2)
    assert found.midi[0, 0] == pytest.approx(spectra.LOWEST_PITCH_MIDI + 82.4 / 3, abs=0.01)
    assert found.probability[0] == pytest.approx([1, 0], abs=0.01)


@pytest.mark.parametrize("midi", np.random.default_rng(0).uniform(33, 96, 12))
def test_refinement_mends_fifteen_cents_to_three(midi):
    magnitude = spectra.transform(harmonic_tone(midi)).magnitude
    assert refine(np.full(len(magnitude), midi + 0.15), magnitude) == pytest.approx(midi, abs=0.03)


def test_frames_between_steps_keep_the_peaks_of_vibrato():
    swing = 60 + np.sin(2 * np.pi * 7 * np.arange(200) / 100)
    filled = fill_frames(swing[::2], np.ones(100, bool))
    assert filled[4:-4] == pytest.approx(swing[4:-4], abs=0.015)


def test_no_pitch_is_made_up_inside_a_jump_or_from_a_rest():
    filled = fill_frames(np.array([30.0, 60, 67, 67, 90]), np.array([0, 1, 1, 1, 0], bool))
    assert filled[1:8].tolist() == [60, 60, 60, 67, 67, 67, 67]


def test_the_features_ignore_gain_and_the_level_is_a_mean_square():
    tone = harmonic_tone(57)
    loud, soft = spectra.transform(tone), spectra.transform(tone / 300)
    assert soft.features == pytest.approx(loud.features, abs=1e-3)
    power = loud.mel_power.sum(axis=2).mean() * spectra.MEL_TO_MEAN_SQUARE
    assert power == pytest.approx(np.mean(tone**2), rel=0.05)

import numpy as np
import pytest

from squillo.analysis import Note
from squillo.synthesis.melody import play


def test_a_note_sounds_at_its_time_and_pitch_across_blocks():
    samples = np.concatenate(list(play([Note(start_s=9.5, end_s=10.5, midi=69)], 12, 8000)))
    assert len(samples) == 96_000
    assert np.flatnonzero(samples)[[0, -1]] / 8000 == pytest.approx([9.5, 10.5], abs=0.001)
    power = np.abs(np.fft.rfft(samples[76_000:84_000])) ** 2
    assert power[440::440].sum() / power.sum() > 0.98
    assert power.argmax() == 440


def test_overtones_past_the_nyquist_frequency_are_left_out():
    (samples,) = play([Note(start_s=0, end_s=1, midi=96)], 1, 8000)
    power = np.abs(np.fft.rfft(samples)) ** 2
    assert power[2000:2200].sum() / power.sum() > 0.999


def test_no_notes_are_silence():
    assert np.array_equal(np.concatenate(list(play([], 0.5, 8000))), np.zeros(4000))

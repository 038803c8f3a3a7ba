import numpy as np
import pytest

import squillo
from squillo.analysis import Note
from squillo.listening.tuning import BandTuning
from squillo.synthesis import Rest, Tone, sing
from squillo.technique.compass import summarise_compass
from squillo.technique.intonation import is_settled, measure_intonation, summarise_intonation
from squillo.technique.scoops import measure_scoop
from squillo.units import midi_to_hz

SCALE = np.array([60, 62, 64, 65, 67, 69, 71, 72])
NAMES = ["C4", "D4", "E4", "F4", "G4", "A4", "B4", "C5"]


def notes(midi, duration_s=0.5):
    return [Note(start_s=n / 2, end_s=n / 2 + duration_s, midi=m) for n, m in enumerate(midi)]


def judge(midi, **given):
    found = measure_intonation(notes(midi), **given)
    pairs = zip(notes(midi), found.errors_cents, strict=True)
    measured = [note.replace(error_cents=error) for note, error in pairs]
    return found, summarise_intonation(measured)


def semitones(a4_hz):
    return 12 * np.log2(a4_hz / 440)


@pytest.mark.parametrize("a4_hz", [442, 432, 427.5, 415])
def test_a_perfect_scale_is_in_tune_in_any_tuning(a4_hz):
    take = sing([Rest(0.3), *(Tone(m + semitones(a4_hz), 0.5, "a", "l") for m in SCALE), Rest(0.3)])
    alone, told = (
        squillo.analyze(take.samples, sample_rate=take.sample_rate, a4_hz=given)
        for given in (None, a4_hz)
    )
    assert max(alone.summary.intonation_cents, told.summary.intonation_cents) < 3
    assert (semitones(alone.tuning.a4_hz) - semitones(a4_hz) + 0.5) % 1 == pytest.approx(
        0.5, abs=0.03
    )
    assert told.tuning.a4_hz == pytest.approx(a4_hz, abs=0.7)
    assert [note.name for note in told.notes] == NAMES


def test_notes_half_a_semitone_off_concert_pitch_are_named_alike():
    found, _ = judge(SCALE + 0.49 + np.tile([0.05, -0.05], 4))
    assert found.names == NAMES


@pytest.mark.parametrize("index", [0, 3, 7])
def test_one_flat_note_is_the_one_that_is_blamed(index):
    off = -35 * (np.arange(8) == index)
    found, _ = judge(SCALE + 0.3 + off / 100)
    assert found.errors_cents == pytest.approx(off, abs=5)


def test_drift_is_reported_apart():
    found, summary = judge(np.tile(SCALE, 5) - np.linspace(0, 1.2, 40))
    assert found.tuning.drift_cents == pytest.approx(-120, abs=12)
    assert summary.intonation_cents < 4


def test_a_new_start_after_a_pause_is_no_error():
    later = [
        Note(start_s=30 + n.start_s, end_s=30 + n.end_s, midi=n.midi) for n in notes(SCALE + 0.4)
    ]
    found = measure_intonation(notes(SCALE) + later)
    assert np.abs(found.errors_cents).max() < 5


def test_a_glide_gets_no_error_unless_the_take_is_all_glides():
    assert not is_settled(np.linspace(-150, 150, 30))
    assert is_settled(rise(300, 20))
    found, summary = judge([*SCALE, 66.5], settled=[True] * 8 + [False])
    assert (found.errors_cents[-1], summary.intonation_cents) == (None, 0)
    assert judge(SCALE, settled=[False] * 8)[1].intonation_cents == 0


def test_a_chromatic_scale_is_in_tune():
    assert judge(np.arange(55, 80))[1].intonation_cents < 1
    loose = np.tile(np.arange(55, 80), 4) + np.random.default_rng(0).normal(0, 0.2, 100)
    assert judge(loose)[1].intonation_cents == pytest.approx(16, abs=3)


@pytest.mark.parametrize("scatter_cents", [8, 20, 35, 50])
def test_the_figure_is_the_mean_error_even_past_a_quarter_tone(scatter_cents):
    rng = np.random.default_rng(scatter_cents)
    errors = rng.normal(0, scatter_cents, 400)
    _, summary = judge(rng.choice(SCALE, 400) + 0.2 + errors / 100)
    assert summary.intonation_cents == pytest.approx(np.abs(errors).mean(), rel=0.2)


def test_a_band_sets_the_tuning_only_when_it_is_clear():
    sharp = np.exp(2j * np.pi * 0.1)
    found, summary = judge(SCALE - 0.2, band=BandTuning(500 * sharp, 1000))
    assert (found.tuning.reference, found.tuning.a4_hz) == ("band", 442.5)
    assert found.errors_cents == pytest.approx([-30] * 8)
    assert summary.intonation_cents == pytest.approx(30, abs=5)
    assert judge(SCALE - 0.2, band=BandTuning(20 * sharp, 1000))[0].tuning.reference == "singer"


def test_a_singer_who_is_flat_of_a_real_backing():
    take = sing([Rest(0.6), *(Tone(m - 0.1, 0.6, "a", "l") for m in SCALE), Rest(0.6)])
    times_s = np.arange(len(take.samples)) / take.sample_rate
    chord = [(midi_to_hz(m + 0.2) * k, 0.03 / k) for m in (48, 55, 64, 72) for k in (1, 2, 3, 4)]
    piano = sum(level * np.sin(2 * np.pi * hz * times_s) for hz, level in chord)
    mix = take.samples + piano * np.exp(-3 * (times_s % 0.5))
    analysis = squillo.analyze(mix, sample_rate=take.sample_rate)
    assert analysis.tuning.reference == "band"
    assert analysis.tuning.a4_hz == pytest.approx(445.1, abs=0.8)
    assert np.median([note.error_cents for note in analysis.notes]) == pytest.approx(-30, abs=4)


def test_two_notes_make_no_tuning_unless_one_is_given():
    found, summary = judge([60.2, 64.2])
    assert (found.tuning, found.errors_cents, summary.intonation_cents) == (None, [None] * 2, None)
    assert "3 held notes" in summary.withheld["intonation_cents"]
    assert judge([60.2, 64.2], a4_hz=440)[0].errors_cents == [20, 20]
    assert judge([])[0].names == []


def test_a_squeak_is_not_part_of_the_range():
    sung = [*notes([57, 60, 60, 62, 62, 64, 64, 69]), Note(start_s=9, end_s=9.15, midi=81)]
    summary = summarise_compass(sung)
    assert (summary.range.low_midi, summary.range.high_midi) == (57, 69)
    assert (summary.tessitura.low_midi, summary.tessitura.high_midi) == (60, 64)
    assert summarise_compass([]).range is None


def rise(depth_cents, frames):
    return np.r_[np.linspace(-depth_cents, 0, frames + 1), np.zeros(50)]


def test_only_a_slow_rise_from_below_is_a_scoop():
    assert measure_scoop(rise(200, 20)) == 170
    assert measure_scoop(rise(200, 20), from_cents=300) == 170
    assert measure_scoop(rise(200, 5)) == 0
    assert measure_scoop(-rise(200, 20)) == 0
    assert measure_scoop(rise(200, 20), from_cents=-200) == 0
    assert measure_scoop(-100 * np.sin(np.arange(100) * 0.25), swing_cents=100) == 0
    assert measure_scoop(np.zeros(10)) is None

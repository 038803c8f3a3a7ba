"""One performance, recorded and saved in many ways."""

import numpy as np
import pytest

import squillo
from squillo.synthesis import Rest, Singer, Tone, sing

RATE = 48_000


def assert_same_notes(found, expected, within_s=0.0101):
    assert [note.name for note in found] == [note.name for note in expected]
    assert [n.midi for n in found] == pytest.approx([n.midi for n in expected], abs=0.05)
    assert [n.start_s for n in found] == pytest.approx([n.start_s for n in expected], abs=within_s)


def verdicts(analysis):
    summary = analysis.summary
    return summary.phonation, summary.registration, summary.resonance, summary.vibrato


def test_the_tune_is_heard_as_sung(tune, clean):
    assert [note.name for note in clean.notes] == ["G3", "A3", "B3", "D4", "C4"]
    assert_same_notes(clean.notes, tune.truth.notes, within_s=0.05)
    assert verdicts(clean) == ("balanced", "smooth", "present", "idiomatic")
    assert clean.accompanied is False


@pytest.mark.parametrize("rate", [8_000, 16_000, 22_050, 44_100, 48_000, 96_000])
def test_every_sample_rate_gives_the_same_pitch(tmp_path, save_media, rate):
    take = sing([Rest(0.3), Tone(57.3, 1), Rest(0.3)], Singer(), sample_rate=rate)
    (note,) = squillo.analyze(save_media(tmp_path / "note.wav", take.samples, rate)).notes
    assert note.midi == pytest.approx(57.3, abs=0.03)


@pytest.mark.parametrize(
    "arrange",
    [
        pytest.param(lambda mono: np.stack([mono, -mono]), id="inverted"),
        pytest.param(lambda mono: np.stack([0 * mono, mono]), id="silent left"),
        pytest.param(lambda mono: np.stack([mono, mono], axis=1), id="channels last"),
        pytest.param(lambda mono: np.round(mono * 32_767).astype(np.int16), id="integers"),
    ],
)
def test_channels_and_types_give_the_notes_of_mono(tune, clean, arrange):
    assert_same_notes(squillo.analyze(arrange(tune.samples), sample_rate=RATE).notes, clean.notes)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".m4a", ".opus", ".mp4"])
def test_every_format_gives_the_same_onsets(tmp_path, save_media, tune, clean, suffix):
    path = save_media(tmp_path / f"take{suffix}", tune.samples, RATE, video=suffix == ".mp4")
    assert_same_notes(squillo.analyze(path).notes, clean.notes)


@pytest.mark.parametrize("peak_db", [-6, -30, -55])
def test_the_level_changes_no_note_and_no_verdict(tmp_path, save_media, tune, clean, peak_db):
    samples = tune.samples * 10 ** (peak_db / 20) / np.abs(tune.samples).max()
    analysis = squillo.analyze(save_media(tmp_path / "take.wav", samples, RATE, codec="pcm_s24le"))
    assert_same_notes(analysis.notes, clean.notes)
    assert verdicts(analysis) == verdicts(clean)


def test_a_faint_take_in_16_bits_keeps_its_notes_and_gets_no_wrong_verdict(tune, clean):
    samples = np.round(tune.samples * 10 ** (-55 / 20) / np.abs(tune.samples).max() * 32_767)
    analysis = squillo.analyze(samples.astype(np.int16), sample_rate=RATE)
    assert_same_notes(analysis.notes, clean.notes, within_s=0.0201)
    assert verdicts(analysis) == verdicts(clean)


def test_clipping_is_reported_and_not_called_pressed(tune, clean):
    samples = np.clip(5 * tune.samples / np.abs(tune.samples).max(), -1, 1)
    analysis = squillo.analyze(samples, sample_rate=RATE)
    assert_same_notes(analysis.notes, clean.notes, within_s=0.0301)
    assert analysis.quality.clipped_share > 0.05
    assert analysis.summary.phonation != "pressed"
    assert not any(note.phonation and note.phonation.label == "pressed" for note in analysis.notes)
    assert any("clip" in notice for notice in squillo.coach(analysis).notices)


def test_a_cut_browser_recording_is_coached_with_a_notice(tmp_path, save_media, tune):
    path = save_media(tmp_path / "take.webm", tune.samples, RATE, options={"live": "1"})
    assert squillo.analyze(path).duration_s == pytest.approx(tune.truth.duration_s, abs=0.01)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    analysis = squillo.analyze(path)
    assert [note.name for note in analysis.notes[:2]] == ["G3", "A3"]
    assert analysis.duration_s < 0.7 * tune.truth.duration_s
    assert any("cut short" in notice for notice in squillo.coach(analysis).notices)


@pytest.mark.parametrize("rate", [16_000, 44_100])
@pytest.mark.parametrize("duration_s", [1.0, 1.003, 1.017, 29.99, 30.0, 30.72])
def test_the_last_frame_lands_at_the_end_of_the_audio(rate, duration_s):
    note = sing([Tone(57, 2)], Singer(), sample_rate=rate).samples[: rate * 3 // 4]
    samples = np.r_[np.zeros(round(duration_s * rate) - len(note)), note]
    analysis = squillo.analyze(samples, sample_rate=rate, only="pitch,notes,sounds")
    assert analysis.duration_s == pytest.approx(duration_s, abs=1e-3)
    assert len(analysis.pitch.hz) - 1 == round(1000 * duration_s) // 10
    assert analysis.pitch.hz[-5] == pytest.approx(220, rel=0.01)
    assert analysis.sounds[-1].end_s == pytest.approx(duration_s, abs=1e-3)
    assert duration_s - 0.04 < analysis.notes[-1].end_s <= analysis.duration_s


def test_ten_minutes_keep_every_note_whole_and_on_time():
    # A note lies across every whole second, and so across every join of blocks or passages.
    bar = sing([Rest(0.3), Tone(57, 0.7), Rest(0.3), Tone(60, 0.7)], Singer()).samples
    last = sing([Rest(0.37), Tone(64, 0.25), Rest(0.03)], Singer()).samples
    samples = np.r_[np.zeros(5_600), np.tile(bar, 299), np.zeros(16_000), last]
    analysis = squillo.analyze(samples, sample_rate=16_000, only="notes")
    assert analysis.duration_s == 600
    *notes, final = analysis.notes
    assert [note.name for note in notes] == ["A3", "C4"] * 299
    np.testing.assert_allclose([n.start_s for n in notes], 0.65 + np.arange(598), atol=0.04)
    np.testing.assert_allclose([n.end_s for n in notes], 1.35 + np.arange(598), atol=0.05)
    assert (final.name, final.start_s) == ("E4", pytest.approx(599.72, abs=0.04))

from itertools import pairwise

import numpy as np
import pytest

from squillo.audio import write
from squillo.errors import SquilloError
from squillo.learning.datasets.rendered import play_samples, render_bands, render_leads
from squillo.learning.datasets.rendered_bands import STYLES, write_band
from squillo.learning.datasets.rendered_melody import CLIP_S, write_melody
from squillo.learning.datasets.rendered_midi import DRUM_CHANNEL, GAP_S, to_midi, write_lead
from squillo.learning.datasets.rendered_samples import play_melody, prepare_sample
from squillo.units import HOP_S, SAMPLE_RATE, hz_to_midi, midi_to_hz

# Choir Aahs, Voice Oohs, Synth Voice, Lead 6 (voice) and Pad 4 (choir), counted from 0.
GENERAL_MIDI_VOICES = {52, 53, 54, 85, 91}


def rng(seed):
    return np.random.default_rng(seed)


def tone(midi, seconds=1.0, rate=SAMPLE_RATE):
    phase = 2 * np.pi * midi_to_hz(midi) * np.arange(int(seconds * rate)) / rate
    return (0.3 * np.sin(phase) + 0.2 * np.sin(2 * phase)).astype(np.float32)


def messages(score, kind):
    return [message for message in to_midi([score]).tracks[0] if message.type == kind]


@pytest.mark.parametrize("seed", range(10))
def test_a_melody_is_one_line_in_range_that_fills_the_clip(seed):
    notes = write_melody(rng(seed), 55, 70)
    assert all(55 <= note.key <= 70 for note in notes)
    assert CLIP_S - 2 < notes[-1].end_s < CLIP_S
    for before, note in pairwise(notes):
        assert note.start_s >= before.end_s
        if note.slurred:
            assert note.key + note.bend[0] == pytest.approx(before.key + before.bend[-1])


def test_held_notes_swing_at_a_singers_rate():
    notes = [note for seed in range(20) for note in write_melody(rng(seed), 55, 70)]
    held = [note.bend[50:150] for note in notes if len(note.bend) >= 150]
    rates_hz = [np.abs(np.fft.rfft(bend - bend.mean())).argmax() for bend in held]
    assert 0.5 < np.mean([4 <= rate <= 8 for rate in rates_hz]) < 0.95


def test_no_score_calls_for_a_voice():
    scores = [writer(rng(seed)) for seed in range(150) for writer in (write_lead, write_band)]
    programs = {data[1] for score in scores for _, data in score.events if data[0] >> 4 == 0xC}
    assert not programs & GENERAL_MIDI_VOICES
    assert {40, 42, 56, 65, 71} <= programs


@pytest.mark.parametrize("style", STYLES)
def test_every_style_plays_seated_instruments_and_lets_go_of_each_key(style):
    score = write_band(rng(1), style)
    struck, released = (
        sorted((message.channel, message.note) for message in messages(score, kind))
        for kind in ("note_on", "note_off")
    )
    assert len(struck) > 10
    assert struck == released
    channels = {channel for channel, _ in struck}
    assert channels == {message.channel for message in messages(score, "program_change")}
    assert (channels == {DRUM_CHANNEL}) == (style == "drums")


def test_clips_lie_on_a_fixed_grid():
    midi = to_midi([write_band(rng(seed)) for seed in range(3)])
    assert midi.length == pytest.approx(3 * CLIP_S + 2 * GAP_S)


@pytest.mark.parametrize("writer", [write_lead, write_band])
def test_the_seed_decides_the_score(writer):
    assert writer(rng(3)) == writer(rng(3)) != writer(rng(4))


@pytest.mark.parametrize("midi", [45, 60, 72])
def test_a_sample_is_trimmed_and_its_pitch_found(midi):
    sample = prepare_sample(np.pad(tone(midi), SAMPLE_RATE), SAMPLE_RATE)
    assert sample.midi == pytest.approx(midi, abs=0.3)
    assert len(sample.sound) / SAMPLE_RATE == pytest.approx(1, abs=0.02)


def test_silence_noise_and_clicks_are_no_samples():
    for sound in (np.zeros(0), np.zeros(9000), rng(0).normal(size=9000), tone(60, 0.05)):
        assert prepare_sample(sound, SAMPLE_RATE) is None


def test_the_sampler_plays_the_written_pitches():
    clip = play_melody([prepare_sample(tone(60, 0.5), SAMPLE_RATE)], SAMPLE_RATE, rng(2))
    held = [note for note in write_melody(rng(2), 57, 63) if len(note.bend) > 50]
    assert held
    for note in held:
        part = clip[int((note.start_s + 0.2) * SAMPLE_RATE) : int(note.end_s * SAMPLE_RATE)]
        strongest_hz = np.abs(np.fft.rfft(part)).argmax() * SAMPLE_RATE / len(part)
        written = note.key + note.bend[round(0.2 / HOP_S) :].mean()
        assert hz_to_midi(strongest_hz) == pytest.approx(written, abs=0.6)


def test_samples_give_the_minutes_asked_for_and_pass_over_an_empty_file(tmp_path):
    write(tmp_path / "c.wav", [tone(60)], SAMPLE_RATE)
    (tmp_path / "empty.mp3").touch()
    clips = list(play_samples(list(tmp_path.iterdir()), 0.5, seed=0))
    assert [(len(clip), clip.dtype) for clip in clips] == [(15 * SAMPLE_RATE, np.float32)] * 2
    with pytest.raises(SquilloError, match="held note"):
        list(play_samples([tmp_path / "empty.mp3"], 0.5, seed=0))


@pytest.mark.parametrize("render", [render_leads, render_bands])
def test_rendering_says_what_it_lacks(render, monkeypatch, tmp_path):
    with pytest.raises(SquilloError, match="soundfont"):
        list(render([], 0.1, seed=0))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SquilloError, match="fluidsynth program"):
        list(render([tmp_path / "bank.sf2"], 0.1, seed=0))

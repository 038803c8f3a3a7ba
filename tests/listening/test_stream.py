from dataclasses import fields

import numpy as np
import pytest

from squillo.listening import stream
from squillo.listening.frames import MARGIN, Frames
from squillo.listening.live_pitch import LivePitch
from squillo.models import load_model
from squillo.synthesis import Rest, Singer, Tone, random_take, sing
from squillo.units import HOP, SAMPLE_RATE

PASSAGE = stream.PASSAGE_STEPS * 2 * HOP


def heard(blocks):
    return Frames.join([passage.frames for passage in stream.listen(blocks, load_model())])


def live(samples, block):
    tracker = LivePitch(load_model())
    blocks = np.split(samples, range(block, len(samples), block))
    return np.concatenate([*map(tracker.feed, blocks), tracker.finish()])


@pytest.fixture(scope="module")
def medley():
    return np.concatenate([random_take(seed).samples for seed in range(4)])


@pytest.mark.parametrize("seed", range(3))
def test_the_size_of_the_blocks_changes_nothing(medley, seed):
    assert len(medley) > PASSAGE
    cuts = np.sort(np.random.default_rng(seed).integers(0, len(medley), 10**seed * 3))
    whole, pieces = heard([medley]), heard(np.split(medley, cuts))
    for field in fields(Frames):
        np.testing.assert_array_equal(getattr(pieces, field.name), getattr(whole, field.name))


def test_the_seams_between_passages_leave_no_trace(medley, monkeypatch):
    long_passages = heard([medley])
    monkeypatch.setattr(stream, "PASSAGE_STEPS", 170)
    short_passages = heard([medley])
    assert short_passages.sounds == pytest.approx(long_passages.sounds, abs=0.1)
    same = np.isclose(short_passages.pitch_hz, long_passages.pitch_hz, rtol=0.002, equal_nan=True)
    assert same.mean() > 0.998


@pytest.mark.parametrize("length", [1, 159, 160, 321, PASSAGE - 1, PASSAGE, PASSAGE + MARGIN - 1])
def test_every_length_gives_one_frame_for_each_hop_and_centred_samples(length):
    ramp = np.linspace(0.1, 0.2, length, dtype=np.float32)
    passages = list(stream.listen([ramp], load_model()))
    assert sum(len(passage.frames) for passage in passages) == length // HOP + 1
    for passage in passages:
        centres = passage.samples[MARGIN::HOP][: len(passage.frames)]
        expected = np.append(ramp, 0)[passage.start * HOP :: HOP][: len(centres)]
        np.testing.assert_array_equal(centres, expected)
        assert len(passage.magnitude) == len(passage.voice_mask) == (len(passage.frames) + 1) // 2


def test_an_error_while_decoding_reaches_the_caller():
    def blocks():
        yield np.zeros(2 * PASSAGE, np.float32)
        raise OSError("gone")

    with pytest.raises(OSError, match="gone"):
        heard(blocks())


def test_live_pitch_answers_each_frame_within_60_ms(medley):
    tracker, answered = LivePitch(load_model()), 0
    for end in range(HOP, SAMPLE_RATE, HOP):
        answered += len(tracker.feed(medley[end - HOP : end]))
        assert answered >= end // HOP - 6 + 1


@pytest.mark.parametrize("length", [0, 1, 479, 480, 800, 1759, 1760])
def test_a_finished_stream_has_every_frame(medley, length):
    assert len(live(medley[:length], 300)) == length // HOP + 1


def test_live_pitch_is_the_same_in_any_blocks(medley):
    samples = medley[: 4 * SAMPLE_RATE]
    small, large = live(samples, 128), live(samples, len(samples))
    assert np.isclose(small, large, rtol=0.002, equal_nan=True).mean() > 0.995


@pytest.mark.parametrize("midi", [34.3, 45.1, 57.4, 68.8, 81.2, 95.6])
def test_live_and_offline_agree_within_five_cents_of_a_steady_vowel(midi):
    take = sing([Rest(0.3), Tone(midi, 1.2), Rest(0.3)], Singer())
    held = slice(45, 140)
    for pitch_hz in (live(take.samples, 800), heard([take.samples]).pitch_hz):
        assert 69 + 12 * np.log2(pitch_hz[held] / 440) == pytest.approx(midi, abs=0.05)

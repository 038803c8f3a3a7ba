"""The sounds that Vagia's classifiers confused, and what is and isn't accompaniment."""

import numpy as np
import pytest
from scipy.signal import fftconvolve, lfilter

import squillo
from squillo.synthesis import Rest, Singer, Swing, Tone, sing
from squillo.units import SAMPLE_RATE, midi_to_hz

SECONDS = 6
TIME_S = np.arange(2 * SAMPLE_RATE) / SAMPLE_RATE
LIFELIKE = Singer(jitter_cents=5, wander_cents=8, shimmer_db=0.5)


def struck(partials):
    return sum(
        a * np.exp(-TIME_S / decay_s) * np.sin(2 * np.pi * hz * TIME_S)
        for hz, a, decay_s in partials
        if hz < 7800
    )


def chime(rng):
    hz = rng.uniform(900, 2400)
    return struck((hz * ratio, 1 / ratio**0.5, 0.9 / ratio**0.5) for ratio in (1, 2.76, 5.4))


def drum(rng):
    noise = rng.normal(size=len(TIME_S))
    kick = np.sin(2 * np.pi * (50 * TIME_S - 3 * np.exp(-TIME_S / 0.03))) * np.exp(-TIME_S / 0.1)
    snare = 0.5 * noise * np.exp(-TIME_S / 0.06) + struck([(190, 0.6, 0.05)])
    cymbal = 0.2 * np.diff(noise, 2, prepend=[0, 0]) * np.exp(-TIME_S / rng.uniform(0.03, 0.3))
    return [kick, snare, cymbal][rng.integers(3)]


def piano(rng):
    hz = midi_to_hz(rng.choice([48, 52, 55, 57, 60, 62, 64, 67, 72]))
    strings = [
        (hz * k * (1 + 2e-4 * k * k) * detuning, np.sin(np.pi * k / 8) / k**1.5, 0.7 / k**0.5)
        for k in range(1, 20)
        for detuning in (1, 1.0006)
    ]
    hammer = 0.1 * lfilter([0.1], [1, -0.9], rng.normal(size=len(TIME_S))) * np.exp(-TIME_S / 0.02)
    return struck(strings) + hammer


def play(instrument, seed=0):
    rng = np.random.default_rng(seed)
    track = np.zeros((SECONDS + 2) * SAMPLE_RATE)
    for start in range(0, SECONDS * SAMPLE_RATE, SAMPLE_RATE * 2 // 5):
        track[start : start + len(TIME_S)] += instrument(rng)
    track = track[: SECONDS * SAMPLE_RATE]
    return 0.1 * track / track.std()


def shares(samples):
    analysis = squillo.analyze(samples, sample_rate=SAMPLE_RATE, only="sounds")
    found = dict.fromkeys(("vowel", "consonant", "breath", "music", "silence"), 0)
    for sound in analysis.sounds:
        found[sound.label] += sound.duration_s / analysis.duration_s
    return found


@pytest.fixture(scope="module")
def song():
    syllables = zip((57, 60, 62, 64, 62, 57), "aeioua", "smtnsm", strict=True)
    score = [Tone(midi, 0.8, vowel, consonant) for midi, vowel, consonant in syllables]
    return sing([Rest(0.3), *score, Rest(2)], LIFELIKE).samples[: SECONDS * SAMPLE_RATE]


@pytest.mark.parametrize("instrument", [chime, drum, piano])
def test_instruments_are_neither_vowels_nor_consonants(instrument):
    found = shares(play(instrument))
    assert found["vowel"] + found["consonant"] < 0.02


def test_a_piano_is_music():
    assert shares(play(piano))["music"] > 0.9


@pytest.mark.parametrize("midi", [48, 60, 72])
def test_vibrato_is_not_a_consonant(midi):
    found = shares(
        sing([Rest(0.2), Tone(midi, 3.6, vibrato=Swing(6, 120)), Rest(0.2)], LIFELIKE).samples
    )
    assert found["consonant"] < 0.02
    assert found["vowel"] == pytest.approx(0.9, abs=0.03)


def test_a_voice_alone_is_not_music(song):
    found = shares(song)
    assert found["music"] == 0
    assert found["vowel"] == pytest.approx(0.8, abs=0.06)


def accompanied(samples):
    return squillo.analyze(samples, sample_rate=SAMPLE_RATE, only="accompanied").accompanied


@pytest.mark.parametrize("gain", [1, 0.2])
def test_a_band_is_accompaniment_even_when_quiet(song, gain):
    assert accompanied(song + gain * (play(piano) + 0.5 * play(drum))) is True


def test_room_noise_and_reverberation_are_not_accompaniment(song):
    rng = np.random.default_rng(0)
    rumble = lfilter([1], [1, -0.95], rng.normal(size=len(song)))
    hum = np.sin(2 * np.pi * 50 * np.arange(len(song)) / SAMPLE_RATE)
    tail = rng.normal(size=len(TIME_S)) * 10 ** (-3 * TIME_S / 1.5)
    hall = song + fftconvolve(song, 0.7 * tail / np.linalg.norm(tail))[: len(song)]
    assert accompanied(song + 0.015 * rumble / rumble.std() + 0.01 * hum) is False
    assert accompanied(hall) is False


@pytest.mark.parametrize("singer", [LIFELIKE, Singer(formant_scale=1.17, jitter_cents=5)])
def test_each_note_has_its_vowel(singer):
    score = [event for vowel in "aeiou" for event in (Rest(0.3), Tone(55, 0.8, vowel))]
    analysis = squillo.analyze(
        sing([*score, Rest(0.3)], singer).samples, sample_rate=SAMPLE_RATE, only="notes"
    )
    assert [note.vowel for note in analysis.notes] == list("aeiou")

"""Recordings in which nobody sings."""

import numpy as np
import pytest

import squillo
from squillo.synthesis import Rest, Singer, Tone, sing
from squillo.units import midi_to_hz

RATE = 16_000
TIME_S = np.arange(4 * RATE) / RATE


def noise(level):
    return np.random.default_rng(0).normal(0, level, len(TIME_S))


def hum(hz):
    return noise(1e-4) + sum(
        0.02 / k * np.sin(2 * np.pi * k * hz * TIME_S) for k in (1, 2, 3, 5, 7)
    )


def breath():
    """Cut the breath from before a note, so that it has its natural level."""
    return sing([Rest(0.5), Rest(0.8, breath=True), Rest(0.7), Tone(60, 1)], Singer()).samples[
        : round(1.8 * RATE)
    ]


def backing():
    """Strike chords over a bass, with a drum on each beat."""
    since_s = TIME_S % 0.5
    roots = np.array([48, 53, 55, 48])[TIME_S.astype(int)]
    strings = sum(
        np.sin(2 * np.pi * k * midi_to_hz(roots + step) * since_s) * np.exp(-2 * k * since_s) / k
        for step in (-12, 12, 16, 19)
        for k in range(1, 9)
    )
    return 0.05 * strings + noise(0.1) * np.exp(-40 * since_s)


SOUNDS = {
    "digital silence": lambda: np.zeros(len(TIME_S)),
    "faint noise": lambda: noise(1e-3),
    "an offset": lambda: np.full(len(TIME_S), 0.1),
    "50 Hz hum": lambda: hum(50),
    "60 Hz hum": lambda: hum(60),
    "a breath": breath,
    "a backing track": backing,
    "one sample": lambda: np.ones(1),
    "a click": lambda: noise(0.3)[:200],
}


@pytest.mark.parametrize("sound", SOUNDS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_no_notes_no_advice_and_a_message(sound):
    analysis = squillo.analyze(SOUNDS[sound](), sample_rate=RATE)
    lesson = squillo.coach(analysis)
    assert analysis.notes == []
    assert not analysis.breaks
    summary = analysis.summary
    assert {summary.phonation, summary.registration, summary.resonance, summary.vibrato} == {None}
    assert squillo.Analysis.from_json(analysis.to_json()) == analysis
    assert not lesson.singing_heard
    assert lesson.findings == []
    assert "no singing" in lesson.headline.lower()

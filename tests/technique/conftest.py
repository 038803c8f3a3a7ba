"""A listener that is always right, so that technique is tested apart from the network."""

import numpy as np
import pytest

from squillo.analysis import Quality
from squillo.listening import spectra
from squillo.listening.frames import MARGIN, SOUNDS, VOWELS, Frames, Passage
from squillo.listening.harmonics import measure_harmonics
from squillo.models import SHIPPED
from squillo.technique.judge import judge_tone, summarise
from squillo.units import HOP, HOP_S


def _painted(spans, field, classes, frames):
    table = np.zeros((frames, len(classes)))
    for span in spans:
        inside = slice(round(span.start_s / HOP_S), round(span.end_s / HOP_S))
        table[inside, classes.index(getattr(span, field))] = 1
    return table


def _hear(take, samples=None, voice_share=1.0):
    samples = take.samples if samples is None else samples
    pitch_hz = take.truth.pitch.to_array()
    count, rows = len(pitch_hz), (len(pitch_hz) + 1) // 2
    ones = np.ones(count)
    frames = Frames(
        pitch_hz=pitch_hz,
        confidence=ones,
        voice=np.isfinite(pitch_hz) * ones,
        sounds=_painted(take.truth.sounds, "label", SOUNDS, count),
        vowels=_painted(take.truth.notes, "vowel", VOWELS, count),
        onset=0 * ones,
        in_note=ones,
        music=(voice_share < 1) * ones,
        speech=0 * ones,
        overlap=0 * ones,
        level_db=-20 * ones,
        voice_share=voice_share * ones,
    )
    padded = np.pad(samples, (MARGIN, MARGIN + 2 * HOP)).astype(np.float32)
    magnitude = spectra.transform(padded[MARGIN - spectra.REACH :]).magnitude[:rows]
    mask = np.full((rows, spectra.MEL_BANDS), voice_share)
    return frames, measure_harmonics(Passage(0, frames, padded, magnitude, mask))


def _judge(take, samples=None, voice_share=1.0, **fields):
    fields = {"quality": Quality(bandwidth_hz=8000), "accompanied": voice_share < 1} | fields
    samples = take.samples if samples is None else samples
    room_tone = 2e-5 * np.random.default_rng(0).standard_normal(len(samples))
    heard = _hear(take, samples + room_tone, voice_share)
    analysis = judge_tone(take.truth.replace(**fields), *heard, SHIPPED)
    return analysis.replace(summary=summarise(analysis))


@pytest.fixture(scope="session")
def hear_truly():
    """Give a function from a synthesised take to its frames and harmonics."""
    return _hear


@pytest.fixture(scope="session")
def judge_truly():
    """Give a function that judges the tone of a synthesised take, or of other samples of it."""
    return _judge

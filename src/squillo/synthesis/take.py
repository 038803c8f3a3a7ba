"""Sing a score, and say exactly what was sung."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from squillo.analysis import (
    Analysis,
    Break,
    Note,
    Phonation,
    Pitch,
    Sound,
    SoundLabel,
    Span,
    Vibrato,
)
from squillo.synthesis.gestures import STEP_S, STEPS_PER_FRAME, Placed, breath_steps, perform, place
from squillo.synthesis.score import Rest, Score, Singer, Tone
from squillo.synthesis.sound import sound
from squillo.units import SAMPLE_RATE, FloatArray, note_name, runs

_PLAIN_SINGER = Singer()


@dataclass(frozen=True)
class Take:
    """Mono float32 samples and their truth.

    The truth has the pitch, voice, sounds, notes and breaks. A note is its vowel, without the
    consonant before it. Voiced consonants have a pitch. Breaths are not voice.
    """

    samples: FloatArray
    sample_rate: int
    truth: Analysis


def sing(
    score: Score, singer: Singer = _PLAIN_SINGER, *, sample_rate: int = SAMPLE_RATE, seed: int = 0
) -> Take:
    """Sing a score. The seed decides the noise and the singer's unsteadiness."""
    rng = np.random.default_rng(seed)
    placed = place(score)
    gestures = perform(placed, singer, rng)
    samples = sound(gestures, singer, sample_rate, rng)
    singing = np.zeros(len(gestures.voiced), dtype=bool)
    for item in placed:
        singing[item.start : item.end] = isinstance(item.event, Tone)
    pitch_hz = np.where(gestures.voiced, gestures.pitch_hz, np.nan)[:-1:STEPS_PER_FRAME]
    truth = Analysis(
        duration_s=len(samples) / sample_rate,
        accompanied=False,
        pitch=Pitch.from_arrays(pitch_hz),
        voice=[Span(start_s=_time(start), end_s=_time(end)) for start, end in runs(singing)],
        sounds=_sounds(placed),
        notes=[_note(item, item.event) for item in placed if isinstance(item.event, Tone)],
        breaks=[
            Break(time_s=_time(item.start), from_midi=item.joined_to.midi, to_midi=item.event.midi)
            for item in placed
            if item.is_break and item.joined_to and isinstance(item.event, Tone)
        ],
    )
    return Take(samples, sample_rate, truth)


def _time(step: int) -> float:
    return round(float(step * STEP_S), 3)


def _note(item: Placed, tone: Tone) -> Note:
    swing = tone.vibrato
    return Note(
        start_s=_time(item.vowel),
        end_s=_time(item.end),
        midi=tone.midi,
        name=note_name(tone.midi),
        vowel=tone.vowel,
        scoop_cents=tone.scoop_cents,
        phonation=Phonation(label=tone.phonation),
        vibrato=Vibrato(rate_hz=swing.rate_hz, extent_cents=swing.extent_cents) if swing else None,
    )


def _sounds(placed: list[Placed]) -> list[Sound]:
    parts: list[tuple[SoundLabel, int, int]] = []
    for item in placed:
        if isinstance(item.event, Rest):
            start, end = breath_steps(item) if item.event.breath else (item.end, item.end)
            parts += [("silence", item.start, start), ("breath", start, end)]
            parts += [("silence", end, item.end)]
        else:
            parts += [("consonant", item.start, item.vowel), ("vowel", item.vowel, item.end)]
    sounds = []
    for label, group in groupby((part for part in parts if part[2] > part[1]), lambda p: p[0]):
        alike = list(group)
        sounds.append(Sound(start_s=_time(alike[0][1]), end_s=_time(alike[-1][2]), label=label))
    return sounds

"""Takes of every kind, for training: all ranges and voices, from machine-like to lifelike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from squillo.synthesis.gestures import STEP_S, place
from squillo.synthesis.phonemes import CONSONANTS, FORMANTS_HZ
from squillo.synthesis.score import Phonation, Rest, Singer, Swing, Tone
from squillo.synthesis.take import Take, sing
from squillo.units import PITCH_RANGE_HZ, SAMPLE_RATE, hz_to_midi

_T = TypeVar("_T")
_Phrase = list[Tone | Rest]
_LOWEST, _HIGHEST = (float(midi) for midi in hz_to_midi(PITCH_RANGE_HZ))
_PHONATIONS: tuple[Phonation, ...] = ("balanced", "balanced", "balanced", "breathy", "pressed")


def random_take(seed: int, sample_rate: int = SAMPLE_RATE) -> Take:
    """Sing 8 to 15 seconds in a voice and a manner that the seed decides."""
    rng = np.random.default_rng(seed)
    composer = _Composer(rng)
    score: _Phrase = [Rest(rng.uniform(0.1, 0.8))] if rng.random() < 0.8 else []
    length_s = rng.uniform(8.5, 14.5)
    while _length_s(score) < length_s:
        score += composer.phrase()
    while _length_s(score) > length_s:
        last = score.pop()
        if (kept_s := length_s - _length_s([*score, last]) + last.duration_s - 0.01) > 0.15:
            score.append(replace(last, duration_s=kept_s))
    if rng.random() < 0.8:
        score.append(Rest(rng.uniform(0.1, 0.4)))
    return sing(score, composer.singer(), sample_rate=sample_rate, seed=seed)


def _length_s(score: _Phrase) -> float:
    return place(score)[-1].end * STEP_S if score else 0.0


class _Composer:
    """One singer's range and habits, and the phrases that they might sing."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._machine = self._chance(0.35)
        # Real recordings cover the middle of the range, so the ends get more than their share.
        self._centre = rng.uniform(*self._pick([(35, 46), (44, 80), (44, 80), (76, 95)]))
        self._midi = self._centre
        self._phonation = self._pick(_PHONATIONS)
        self._swings = self._pick([0.0, 0.5, 0.9])

    def singer(self) -> Singer:
        """Draw the voice."""
        uniform = self._rng.uniform
        scale = np.interp(self._centre, [40, 60, 72, 90], [0.95, 1.05, 1.17, 1.25])
        # Over this pitch the second harmonic is often the last, and can't be told from a first.
        low = self._centre < 78
        singer = Singer(
            formant_scale=float(scale) * uniform(0.88, 1.12),
            formant_strength=self._pick([0.0, 0.3, 0.6, 1.0, 1.2]),
            slope=self._pick([1.0, 1.0, 2.0, uniform(0.5, 2.2)]),
            fundamental_db=-uniform(8, 50) if low and self._chance(0.2) else 0.0,
            second_db=uniform(8, 22) if low and self._chance(0.12) else 0.0,
            noise_db=uniform(-90, -36),
            attack_s=uniform(0.005, 0.03),
            level_db=uniform(-36, -27),
        )
        if self._machine:
            return singer
        return replace(
            singer,
            formant_strength=uniform(0.65, 1.15),
            slope=uniform(0.6, 1.6),
            ring_db=uniform(-8, 16),
            noise_db=uniform(-42, -30),
            jitter_cents=uniform(1, 7),
            wander_cents=uniform(2, 12),
            shimmer_db=uniform(0.2, 1.0),
            attack_s=uniform(0.015, 0.07),
        )

    def phrase(self) -> _Phrase:
        """Draw a phrase and the rest after it."""
        kinds: list[Callable[[], _Phrase]] = [
            *[self._melody] * 3,
            *[self._held] * 2,
            self._staccato,
            self._repeated,
            self._steps,
            self._yodel,
            self._slides,
        ]
        self._midi = self._centre + round(self._rng.normal(0, 3))
        rest_s = self._rng.uniform(0.15, 0.9)
        breath = rest_s > 0.3 and not self._machine and self._chance(0.6)
        return [*self._pick(kinds)(), Rest(rest_s, breath)]

    def _melody(self) -> _Phrase:
        beat_s, worded = self._rng.uniform(0.16, 0.4), self._pick([0.0, 0.5, 0.8])
        steps = [-12, -7, -5, -4, -3, -2, -2, -1, -1, 1, 1, 2, 2, 3, 4, 5, 7, 12]
        return [
            self._tone(self._pick(steps), beat_s * self._pick([1, 1, 1, 2, 2, 4]), worded)
            for _ in range(self._rng.integers(3, 10))
        ]

    def _held(self) -> _Phrase:
        return [self._tone(0, self._rng.uniform(1.0, 4.5), 0.3)]

    def _staccato(self) -> _Phrase:
        note_s, rest_s = self._rng.uniform(0.08, 0.25), self._rng.uniform(0.04, 0.25)
        consonant = self._pick(["t", "k", "p", "h", "s", "sh", None])
        steps = self._pick([[0], [-4, -2, 0, 2, 3]])
        phrase: _Phrase = []
        for _ in range(self._rng.integers(4, 11)):
            tone = self._tone(self._pick(steps), note_s, 0.0)
            phrase += [replace(tone, consonant=consonant), Rest(rest_s)]
        return phrase[:-1]

    def _repeated(self) -> _Phrase:
        note_s, worded = self._rng.uniform(0.18, 0.8), self._pick([0.0, 1.0, 1.0, 1.0])
        return [self._tone(0, note_s, worded) for _ in range(self._rng.integers(3, 7))]

    def _steps(self) -> _Phrase:
        note_s, step = self._rng.uniform(0.25, 1.1), self._pick([-2, -1, -1, 1, 1, 2])
        turn = self._pick([-1, -1, 1])
        tones = [self._tone(step * turn**n, note_s, 0.0) for n in range(self._rng.integers(3, 6))]
        return [replace(tone, vowel=tones[0].vowel, scoop_cents=0.0) for tone in tones]

    def _yodel(self) -> _Phrase:
        phrase: _Phrase = []
        leap = self._rng.uniform(4, 12.5)
        shortest_s, longest_s = self._pick([(0.06, 0.2), (0.12, 0.6)])
        self._midi = min(self._midi, _HIGHEST - 16) + leap
        for index in range(self._rng.integers(3, 8)):
            high = bool(index % 2)
            tone = self._tone(
                leap if high else -leap, self._rng.uniform(shortest_s, longest_s), 0.0
            )
            phrase.append(replace(tone, falsetto=high, scoop_cents=0.0))
        return phrase

    def _slides(self) -> _Phrase:
        leap, glide_s = self._pick([-12, -7, -5, 5, 7, 12]), self._rng.uniform(0.12, 0.3)
        tones = [self._tone(leap * (-1) ** n, self._rng.uniform(0.6, 1.2), 0.0) for n in range(3)]
        return [replace(tone, vowel=tones[0].vowel, glide_s=glide_s) for tone in tones]

    def _tone(self, step: float, duration_s: float, worded: float) -> Tone:
        """Move by a step, or the other way if that would leave the range."""
        uniform = self._rng.uniform
        low, high = max(_LOWEST, self._centre - 13), min(_HIGHEST, self._centre + 14)
        self._midi += step if low <= self._midi + step <= high else -step
        self._midi = float(np.clip(self._midi, _LOWEST + 0.4, _HIGHEST - 0.4))
        room_cents = 100 * min(self._midi - _LOWEST, _HIGHEST - self._midi)
        tone = Tone(
            self._midi,
            duration_s,
            vowel=self._pick(list(FORMANTS_HZ)),
            consonant=self._pick(list(CONSONANTS)) if self._chance(worded) else None,
            phonation=self._phonation,
            vibrato=self._swing(duration_s, room_cents),
            glide_s=uniform(0.01, 0.1) if self._machine else uniform(0.05, 0.14),
        )
        if self._machine or room_cents < 250:
            return tone
        return replace(
            tone,
            midi=tone.midi + self._rng.normal(0, 0.1),
            scoop_cents=uniform(40, 220) if duration_s > 0.3 and self._chance(0.2) else 0.0,
            sag_cents=uniform(20, 90) if duration_s > 0.6 and self._chance(0.1) else 0.0,
            level_db=self._rng.normal(0, 2.5),
            swell_db=self._rng.normal(0, 4) * min(duration_s, 1.5),
        )

    def _swing(self, duration_s: float, room_cents: float) -> Swing | None:
        if duration_s < 0.5 or not self._chance(self._swings):
            return None
        uniform, odd = self._rng.uniform, self._chance(0.35)
        return Swing(
            rate_hz=uniform(3, 10) if odd else uniform(4.6, 7.2),
            extent_cents=min(uniform(30, 260) if odd else uniform(25, 135), room_cents),
            delay_s=uniform(0.05, duration_s / 3) if self._chance(0.4) else 0.0,
            unevenness=0.0 if self._machine else uniform(0.02, 0.14),
        )

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _pick(self, choices: Sequence[_T]) -> _T:
        return choices[int(self._rng.integers(len(choices)))]

"""Singer-like melodies for instruments to play: their notes, pitch contours and swells.

A listener that has heard only stiff instruments learns that whatever glides or
has vibrato is a voice. These melodies leave it nothing but timbre to go by.
"""

from dataclasses import dataclass

import numpy as np

from squillo.units import HOP_S, FloatArray

CLIP_S = 15.0
# G2 to C6, from a bass's low notes to a soprano's high ones.
SINGERS_RANGE = (43, 84)
MAJOR = (0, 2, 4, 5, 7, 9, 11)
MINOR = (0, 2, 3, 5, 7, 8, 10)
_PENTATONIC = (0, 3, 5, 7, 10)
_SPAN_SEMITONES = 16
_STEPS = (-4, -3, -2, -1, -1, -1, 0, 1, 1, 1, 2, 3, 4)
_BEATS = (0.25, 0.5, 0.5, 0.5, 1, 1, 1, 1.5, 2, 3)


@dataclass(frozen=True)
class PlayedNote:
    """One note, with its bend in semitones and its gain from 0 to 1, both (frames,)."""

    start_s: float
    key: int
    slurred: bool
    bend: FloatArray
    gain: FloatArray

    @property
    def end_s(self) -> float:
        """Give the time at which the note is let go."""
        return self.start_s + len(self.bend) * HOP_S


@dataclass(frozen=True)
class _Manner:
    """One player's habits. Shares are of notes, and the extent is about the centre."""

    vibrato_hz: float
    vibrato_semitones: float
    slur_share: float
    scoop_share: float
    tuning_semitones: float


def write_melody(rng: np.random.Generator, low: int, high: int) -> list[PlayedNote]:
    """Fill a clip with phrases and rests, on keys from `low` to `high`."""
    manner = _Manner(
        vibrato_hz=rng.uniform(4.5, 7.2),
        vibrato_semitones=rng.uniform(0.1, 0.8) * (rng.random() < 0.75),
        slur_share=rng.choice([0.0, 0.2, 0.5, 0.85]),
        scoop_share=rng.choice([0.0, 0.2, 0.6]),
        tuning_semitones=rng.uniform(-0.4, 0.4),
    )
    keys = _choose_keys(rng, low, high)
    beat_s = 60 / rng.uniform(60, 140)
    place = int(rng.integers(len(keys)))
    notes: list[PlayedNote] = []
    time_s = rng.uniform(0, 0.5)
    while True:
        beats = [*rng.choice(_BEATS, rng.integers(2, 10)), rng.uniform(1, 4)]
        for index, length in enumerate(beats):
            frames = int(min(length * beat_s, CLIP_S - 0.3 - time_s) / HOP_S)
            if frames < 8:
                return notes
            place = int(np.clip(place + rng.choice(_STEPS), 0, len(keys) - 1))
            slurred = index > 0 and rng.random() < manner.slur_share
            before = notes[-1] if slurred else None
            notes.append(_shape(rng, manner, time_s, keys[place], frames, before))
            time_s = notes[-1].end_s
        time_s += rng.uniform(0.2, 1.2)


def _choose_keys(rng: np.random.Generator, low: int, high: int) -> list[int]:
    scale = (MAJOR, MINOR, _PENTATONIC)[rng.integers(3)]
    tonic = int(rng.integers(12))
    bottom = int(rng.integers(low, max(low, high - _SPAN_SEMITONES) + 1))
    keys = range(bottom, min(high, bottom + _SPAN_SEMITONES) + 1)
    return [key for key in keys if (key - tonic) % 12 in scale] or [bottom]


def _shape(
    rng: np.random.Generator,
    manner: _Manner,
    start_s: float,
    key: int,
    frames: int,
    before: PlayedNote | None,
) -> PlayedNote:
    """Give a note its vibrato, wander and swell, and a way in: a glide from `before` or a scoop."""
    time_s = np.arange(frames) * HOP_S

    def wander(low: float, high: float, every_s: float) -> FloatArray:
        knots = np.linspace(0, time_s[-1], 2 + int(time_s[-1] / every_s))
        return np.asarray(np.interp(time_s, knots, rng.uniform(low, high, len(knots))))

    depth = np.clip((time_s - rng.uniform(0, 0.35)) / 0.25, 0, 1) * wander(0.7, 1.2, 0.5)
    cycles = np.cumsum(manner.vibrato_hz * wander(0.92, 1.08, 0.4)) * HOP_S
    bend = manner.tuning_semitones + wander(-0.12, 0.12, 0.2)
    bend = bend + manner.vibrato_semitones * depth * np.sin(2 * np.pi * cycles)
    gain = wander(0.5, 1.0, 0.7)

    way_in_s = min(rng.uniform(0.04, 0.2), time_s[-1])
    way_in = 0.5 + 0.5 * np.cos(np.pi * np.minimum(time_s / way_in_s, 1))
    if before is not None:
        bend = bend + way_in * (before.key + before.bend[-1] - key - bend[0])
        gain = gain + way_in * (before.gain[-1] - gain)
    elif rng.random() < manner.scoop_share:
        bend = bend - way_in * rng.uniform(0.4, 2.5)
    return PlayedNote(start_s, key, before is not None, bend, gain)

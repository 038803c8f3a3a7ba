"""Scores as timed General MIDI events, and the melodic programs that may play them.

Programs and channels count from 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import mido
import numpy as np

from squillo.learning.datasets.rendered_melody import CLIP_S, SINGERS_RANGE, write_melody
from squillo.units import HOP_S

# The choirs and voices, and the pads that sound banks build from sampled voices.
VOICE_PROGRAMS = frozenset({52, 53, 54, 85, 91, 94, 100, 101, 102})
# Timpani and the orchestra hit play no melodies, nor do the drums and effects from 115 up.
MELODIC_PROGRAMS = tuple(sorted(set(range(115)) - VOICE_PROGRAMS - {47, 55}))
DRUM_CHANNEL = 9
# Between clips all sound is cut off, and this long a gap absorbs the player's timing.
GAP_S = 0.25

_VOLUME, _EXPRESSION, _ALL_SOUND_OFF, _RESET_CONTROLLERS = 7, 11, 120, 121
_BEND_SEMITONES = 12
# A sample bent further than a fourth stops sounding like its instrument.
_WIDEST_SLUR = 5
# The instruments most often taken for a voice, with the keys that they share with singers.
_VOICE_LIKE = {
    22: (55, 84),  # harmonica
    29: (48, 84),  # overdriven guitar
    30: (48, 84),  # distorted guitar
    40: (55, 84),  # violin
    41: (48, 81),  # viola
    42: (43, 74),  # cello
    56: (54, 82),  # trumpet
    57: (43, 72),  # trombone
    59: (54, 82),  # muted trumpet
    60: (43, 77),  # horn
    64: (56, 84),  # soprano saxophone
    65: (49, 80),  # alto saxophone
    66: (44, 75),  # tenor saxophone
    67: (43, 68),  # baritone saxophone
    68: (58, 84),  # oboe
    69: (52, 79),  # cor anglais
    70: (43, 72),  # bassoon
    71: (50, 84),  # clarinet
    73: (60, 84),  # flute
    77: (55, 84),  # shakuhachi
    80: (48, 84),  # square lead
    81: (48, 84),  # sawtooth lead
    110: (55, 84),  # fiddle
    111: (55, 81),  # shehnai
}
_VOICE_LIKE_SHARE = 0.65


@dataclass
class Score:
    """One clip's MIDI messages, as times in seconds and raw bytes, in any order."""

    events: list[tuple[float, tuple[int, ...]]] = field(default_factory=list)

    def seat(self, channel: int, program: int, volume: int = 100) -> None:
        """Put an instrument on a channel, in tune and with a wide bend range."""
        self.control(0, channel, _RESET_CONTROLLERS, 0)
        self.events.append((0, (0xC0 | channel, program)))
        # Registered parameter 0 is the bend range.
        for number, value in ((101, 0), (100, 0), (6, _BEND_SEMITONES), (_VOLUME, volume)):
            self.control(0, channel, number, value)

    def control(self, time_s: float, channel: int, number: int, value: int) -> None:
        """Set a controller."""
        self.events.append((time_s, (0xB0 | channel, number, value)))

    def bend(self, time_s: float, channel: int, semitones: float) -> None:
        """Move the pitch wheel."""
        value = min(max(round(8192 * (1 + semitones / _BEND_SEMITONES)), 0), 16383)
        self.events.append((time_s, (0xE0 | channel, value & 127, value >> 7)))

    def note(self, start_s: float, length_s: float, channel: int, key: int, velocity: int) -> None:
        """Play a key, as far as it falls inside the clip."""
        # Let go a little early, so that a repeated key is struck after its release.
        end_s = min(start_s + length_s, CLIP_S) - 0.004
        if start_s < end_s:
            self.events.append((start_s, (0x90 | channel, key, velocity)))
            self.events.append((end_s, (0x80 | channel, key, 0)))


def write_lead(rng: np.random.Generator) -> Score:
    """Write a clip of one instrument alone."""
    score = Score()
    add_lead(score, rng, channel=0, volume=100)
    return score


def add_lead(score: Score, rng: np.random.Generator, channel: int, volume: int) -> None:
    """Add a singer-like melody, most often on an instrument that is easily taken for a voice."""
    voice_like = rng.random() < _VOICE_LIKE_SHARE
    program = int(rng.choice(list(_VOICE_LIKE) if voice_like else MELODIC_PROGRAMS))
    score.seat(channel, program, volume)
    struck: list[tuple[float, float, int]] = []
    for note in write_melody(rng, *_VOICE_LIKE.get(program, SINGERS_RANGE)):
        start_s, key = note.start_s, note.key
        if note.slurred and abs(key - struck[-1][2]) <= _WIDEST_SLUR:
            start_s, _, key = struck.pop()
        struck.append((start_s, note.end_s, key))
        for frame, semitones in enumerate((note.key - key + note.bend).tolist()):
            score.bend(note.start_s + frame * HOP_S, channel, semitones)
        # General MIDI squares the expression controller to get the gain.
        expression = np.round(127 * np.sqrt(note.gain)).astype(int)
        for frame in np.flatnonzero(np.diff(expression, prepend=-1)).tolist():
            score.control(
                note.start_s + frame * HOP_S, channel, _EXPRESSION, int(expression[frame])
            )
    velocity = int(rng.integers(65, 115))
    for start_s, end_s, key in struck:
        score.note(start_s, end_s - start_s, channel, key, velocity + int(rng.integers(-12, 13)))


def to_midi(scores: Sequence[Score]) -> mido.MidiFile:
    """Lay scores end to end, one every `CLIP_S + GAP_S` seconds."""
    # At the default 120 beats a minute, a tick is a millisecond.
    midi = mido.MidiFile(type=0, ticks_per_beat=500)
    track = midi.add_track()
    hush = [(CLIP_S, (0xB0 | channel, _ALL_SOUND_OFF, 0)) for channel in range(16)]
    now_ms = 0
    for index, score in enumerate(scores):
        for time_s, data in sorted(score.events + hush, key=lambda event: event[0]):
            at_ms = round(1000 * (index * (CLIP_S + GAP_S) + time_s))
            track.append(mido.Message.from_bytes(data, time=at_ms - now_ms))
            now_ms = at_ms
    return midi

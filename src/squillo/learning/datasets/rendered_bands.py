"""Scores for backing with no voice in it: a style is a few parts over one chord progression."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from squillo.learning.datasets.rendered_melody import CLIP_S, MAJOR, MINOR
from squillo.learning.datasets.rendered_midi import DRUM_CHANNEL, Score, add_lead

_PIANOS = (0, 0, 1, 2, 4, 5)
_GUITARS = (24, 25, 25, 26, 27)
_LOUD_GUITARS = (29, 30)
_BASSES = (32, 33, 34, 35, 36, 38, 39)
_PADS = (16, 17, 18, 19, 21, 48, 49, 50, 51, 61, 62, 88, 89, 90, 92, 95)
_BELLS = (8, 9, 10, 11, 12, 14, 14, 98, 112, 114)
_PLUCKED = (0, 4, 6, 7, 24, 27, 28, 45, 46, 80, 81, 87, 105, 107)
# Bass, tenor, alto and soprano.
_QUARTET = ((42, 57, 67, 70), (41, 42, 60, 66), (41, 65, 69, 71), (40, 56, 64, 68, 73))
_KITS = (0, 8, 16, 24, 25, 32, 40)
_KICK, _SNARES, _CYMBALS, _TOMS = 36, (37, 38, 38, 39, 40), (42, 42, 46, 51, 54, 70), (45, 47, 50)
# The sixteenths of a bar on which the kick and the snare fall.
_GROOVES = (
    ((0, 8, 10), (4, 12)),  # rock
    ((0, 4, 8, 12), (4, 12)),  # dance
    ((0, 3, 7, 10), (4, 12)),  # hip-hop
    ((0, 6, 11), (8,)),  # half time
    ((0, 4, 8, 12), (3, 6, 11, 14)),  # reggaeton
)
_RHYTHMS = ((0,), (0, 8), (0, 6, 12), (0, 4, 8, 12), (0, 4, 6, 10, 12, 14), tuple(range(0, 16, 2)))
_BAR = 16
# A band with a tune of its own is what an introduction or a solo sounds like.
_LEAD_SHARE = 0.25


@dataclass(frozen=True)
class _Song:
    """What the parts share. A step is a sixteenth, and a chord is pitch classes, root first."""

    score: Score
    rng: np.random.Generator
    step_s: float
    swing: float
    chords: Sequence[Sequence[int]]

    def bars(self) -> Iterator[tuple[int, Sequence[int]]]:
        """Give each bar's first step and chord."""
        for bar in range(int(CLIP_S / (_BAR * self.step_s)) + 1):
            yield bar * _BAR, self.chords[bar % len(self.chords)]

    def pick(self, options: Sequence[int]) -> int:
        """Choose one at random."""
        return options[int(self.rng.integers(len(options)))]

    def seat(self, channel: int, programs: Sequence[int]) -> None:
        """Put one of the programs on a channel."""
        self.score.seat(channel, self.pick(programs), int(self.rng.integers(75, 115)))

    def play(self, channel: int, step: int, steps: float, key: int, late_s: float = 0) -> None:
        """Play a key with a person's unevenness."""
        start_s = (step + self.swing * (step % 4 == 2)) * self.step_s + late_s
        start_s += self.rng.uniform(0.002, 0.012)
        velocity = int(self.rng.integers(70, 110))
        self.score.note(start_s, steps * self.step_s - 0.012, channel, key, velocity)


def _voice(chord: Sequence[int], low: int, count: int) -> list[int]:
    """Give the lowest keys of the chord from `low` up."""
    return [key for key in range(low, 128) if key % 12 in chord][:count]


def _hits(song: _Song) -> list[tuple[int, int]]:
    """Choose a bar's rhythm, as steps and lengths."""
    rhythm = _RHYTHMS[song.rng.integers(len(_RHYTHMS))]
    return list(zip(rhythm, np.diff(rhythm, append=_BAR).tolist(), strict=True))


def _drums(song: _Song, _channel: int) -> None:
    song.seat(DRUM_CHANNEL, _KITS)
    kicks, snares = _GROOVES[song.rng.integers(len(_GROOVES))]
    snare, cymbal, every = song.pick(_SNARES), song.pick(_CYMBALS), song.pick((1, 2, 2, 4))
    for first, _ in song.bars():
        hits = [(step, _KICK) for step in kicks] + [(step, snare) for step in snares]
        hits += [(step, cymbal) for step in range(0, _BAR, every)]
        if song.rng.random() < 0.3:
            hits += [(step, song.pick(_TOMS)) for step in range(12, _BAR)] + [(_BAR, 49)]
        for step, key in hits:
            song.play(DRUM_CHANNEL, first + step, 1, key)


def _bass(song: _Song, channel: int) -> None:
    song.seat(channel, _BASSES)
    hits, low = _hits(song), song.pick((28, 31, 36))
    for first, chord in song.bars():
        for step, steps in hits:
            degree = song.pick(chord) if step and song.rng.random() < 0.3 else chord[0]
            song.play(channel, first + step, steps, _voice([degree], low, 1)[0])


def _chords(programs: Sequence[int], song: _Song, channel: int, strum_s: float = 0) -> None:
    song.seat(channel, programs)
    hits, low = _hits(song), int(song.rng.integers(43, 60))
    for first, chord in song.bars():
        keys = _voice(chord, low, 5 if strum_s else 4)
        for step, steps in hits:
            for string, key in enumerate(keys[::-1] if step % 4 else keys):
                late_s = string * strum_s
                song.play(channel, first + step, steps - late_s / song.step_s, key, late_s)


def _power_chords(song: _Song, channel: int) -> None:
    song.seat(channel, _LOUD_GUITARS)
    hits = _hits(song)
    for first, chord in song.bars():
        root = _voice(chord[:1], 40, 1)[0]
        for step, steps in hits:
            for key in (root, root + 7, root + 12):
                song.play(channel, first + step, steps, key)


def _pad(song: _Song, channel: int) -> None:
    song.seat(channel, _PADS)
    low = int(song.rng.integers(48, 68))
    for first, chord in song.bars():
        for key in _voice(chord, low, 3):
            song.play(channel, first, _BAR, key)


def _arpeggio(programs: Sequence[int], song: _Song, channel: int) -> None:
    song.seat(channel, programs)
    every, low = song.pick((1, 2, 2, 4)), int(song.rng.integers(48, 72))
    order = song.rng.permutation(6)
    for first, chord in song.bars():
        keys = _voice(chord, low, 6)
        for index, step in enumerate(range(0, _BAR, every)):
            song.play(channel, first + step, 3 * every, keys[order[index % 6]])


def _chorale(song: _Song, channel: int) -> None:
    """Play four lines, on four channels, with a chord to each half bar."""
    for line, (programs, low) in enumerate(zip(_QUARTET, (41, 50, 57, 64), strict=True)):
        song.seat(channel + line, programs)
        for first, chord in song.bars():
            following = song.chords[(first // _BAR + 2) % len(song.chords)]
            for half, harmony in ((0, chord), (8, following)):
                steps = song.pick((4, 4, 8))
                for step in range(half, half + 8, steps):
                    key = song.pick(_voice(harmony, low, 3))
                    song.play(channel + line, first + step, steps, key)


_piano = partial(_chords, _PIANOS)
_strum = partial(_chords, _GUITARS, strum_s=0.012)
_picking = partial(_arpeggio, _PLUCKED)
STYLES: dict[str, tuple[Callable[[_Song, int], None], ...]] = {
    "pop": (_drums, _bass, _piano, _pad),
    "guitar pop": (_drums, _bass, _strum, _picking),
    "rock": (_drums, _bass, _power_chords),
    "organ rock": (_drums, _bass, _power_chords, _pad),
    "hip-hop": (_drums, _bass, _picking),
    "ballad": (_piano, partial(_arpeggio, _PIANOS)),
    "strummed guitar": (_strum,),
    "chorale": (_chorale,),
    "drums": (_drums,),
    "bells": (partial(_arpeggio, _BELLS),),
    "arpeggios": (_picking, _pad),
}


def write_band(rng: np.random.Generator, style: str | None = None) -> Score:
    """Write a clip in one of `STYLES`, by default any."""
    scale, tonic = (MAJOR, MINOR)[rng.integers(2)], int(rng.integers(12))
    size = int(rng.choice([3, 3, 4]))
    chords = [
        [(tonic + scale[(root + 2 * third) % 7]) % 12 for third in range(size)]
        for root in (0, *rng.choice([1, 2, 3, 3, 4, 4, 5, 5], 3))
    ]
    step_s = 15 / rng.uniform(65, 150)
    song = _Song(Score(), rng, step_s, float(rng.choice([0, 0, 0, 0.6])), chords)
    parts = STYLES[style or str(rng.choice(list(STYLES)))]
    for channel, part in enumerate(parts):
        part(song, channel)
    if len(parts) > 1 and rng.random() < _LEAD_SHARE:
        add_lead(song.score, rng, channel=len(parts), volume=115)
    return song.score

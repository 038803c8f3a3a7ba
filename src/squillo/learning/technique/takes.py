"""The takes that phonation and resonance are fitted on, and what each is taken to show.

VocalSet and Kumi name their techniques. Nobody labelled the songs: ordinary singing is taken to be
balanced, professionals to ring and amateurs not to. Those labels are noisy, and assumed here.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from squillo.learning.datasets import kumi, mir1k, ngyy, pjs, ssvd, vocalset
from squillo.learning.datasets.catalogue import MAKAM, RAVDESS_SONG
from squillo.learning.datasets.take import Take
from squillo.units import SAMPLE_RATE

_PHONATION = {
    "breathy": "breathy",
    "whisper": "breathy",
    "straight": "balanced",
    "vibrato": "balanced",
    "core": "balanced",
    "belt": "pressed",
    "strong": "pressed",
}
_LONGEST_S = 10


@dataclass(frozen=True)
class Labelled:
    """A take with its labels. None is unknown."""

    group: str  # arpeggios, excerpts, operatic, syllables, songs or amateurs
    take: Take
    phonation: str | None
    resonance: str | None = None


def labelled_takes(data: Path) -> Iterator[Labelled]:
    """Give VocalSet whole, and a few phrases from each of many other singers."""
    yield from professionals(data)
    for take in kumi.voices(data, every=24):
        if take.technique in _PHONATION:
            yield Labelled("syllables", _shortened(take), _PHONATION[take.technique])
    for take in [*_sample(mir1k.voices(data), 5, 6), *_sample(ssvd.voices(data), 1, 1)]:
        yield Labelled("amateurs", take, "balanced", "absent")
    # The third field of a name is the emotion, and the anger and fear of an actor are not normal.
    calm = (take for take in RAVDESS_SONG(data) if Path(take.name).name[6:8] <= "03")
    songs = (calm, 4, 5), (MAKAM(data), 1, 5), (ngyy.voices(data), 30, 12), (pjs.voices(data), 9, 8)
    for takes, every, most in songs:
        for take in _sample(takes, every, most):
            yield Labelled("songs", take, "balanced")


def professionals(data: Path) -> Iterator[Labelled]:
    """Give VocalSet's takes. A breathy tone says nothing about the ring."""
    for group, takes in (
        ("arpeggios", vocalset.arpeggios(data)),
        ("excerpts", vocalset.excerpts(data)),
    ):
        for take in takes:
            if label := _PHONATION.get(take.technique or ""):
                kind = "operatic" if take.technique == "vibrato" else group
                yield Labelled(kind, take, label, None if label == "breathy" else "present")


def _sample(takes: Iterable[Take], every: int, most: int) -> Iterator[Take]:
    """Give every `every`th take of each singer, up to `most` of them."""
    seen: Counter[str] = Counter()
    for take in takes:
        if seen[take.singer] % every == 0 and seen[take.singer] < every * most:
            yield _shortened(take)
        seen[take.singer] += 1


def _shortened(take: Take) -> Take:
    spare = max(0, len(take.samples) - _LONGEST_S * SAMPLE_RATE) // 2
    return replace(take, samples=take.samples[spare : len(take.samples) - spare].copy(), truth=None)

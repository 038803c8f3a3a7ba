"""Examples: labelled takes, altered and recorded in many ways, as the listener measures them."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from squillo import audio
from squillo.analysis import Analysis
from squillo.learning.datasets import mir1k
from squillo.learning.datasets.catalogue import INSTRUMENTALS
from squillo.learning.technique import alterations, conditions
from squillo.learning.technique.takes import Labelled, labelled_takes
from squillo.listening.describe import describe
from squillo.listening.frames import Frames
from squillo.listening.harmonics import Harmonics, measure_harmonics
from squillo.listening.stream import listen
from squillo.models import Model
from squillo.technique.timbre import Measures, measure_timbre
from squillo.units import SAMPLE_RATE, FloatArray

# How each group is heard again: as it is, in a studio, through a phone in a room, or over a band.
_SETTINGS = {
    "arpeggios": ("studio", "phone", "phone", "phone", "band", "band"),
    "excerpts": ("studio", "phone", "band"),
    "operatic": ("studio", "studio", "studio", "phone", "phone", "phone", "band", "band"),
    "syllables": ("phone", "band"),
    "songs": ("phone", "band"),
    "amateurs": ("phone", "band"),
}


@dataclass(frozen=True)
class Example:
    """One version of a take. A label of None is unknown."""

    group: str
    singer: str
    name: str
    setting: str  # original, studio, phone or band
    phonation: str | None
    resonance: str | None
    measures: Measures
    durations_s: FloatArray  # (notes,)


@dataclass(frozen=True)
class Heard:
    """What listening hands to technique."""

    analysis: Analysis
    frames: Frames
    harmonics: Harmonics


def hear(samples: FloatArray, model: Model) -> Heard:
    """Listen to samples at the listening rate."""
    passages = list(listen([samples], model))
    frames = Frames.join([passage.frames for passage in passages])
    harmonics = Harmonics.join([measure_harmonics(passage) for passage in passages])
    return Heard(describe(frames, len(samples) / SAMPLE_RATE), frames, harmonics)


def backing_tracks(data: Path) -> list[FloatArray]:
    """Give some karaoke backings."""
    return [take.samples for take in islice(mir1k.backings(data), 0, None, 6)]


def varied_backings(data: Path) -> list[FloatArray]:
    """Add produced instrumentals, whose cymbals and guitars reach far higher than karaoke's."""
    produced = replace(INSTRUMENTALS, every=3, longest_s=12)
    return [*backing_tracks(data)[::2], *(take.samples for take in produced(data))]


def make_examples(data: Path, model: Model) -> Iterator[Example]:
    """Give every version of every take in which a note was measured."""
    rng, backings = np.random.default_rng(0), varied_backings(data)
    for labelled in labelled_takes(data):
        take = labelled.take
        original = hear(take.samples, model)
        if not original.analysis.notes:
            continue
        yield from measure_example(labelled, original, "original")
        for samples, setting, version in _versions(labelled, original, rng):
            heard = hear(recorded(samples, setting, backings, rng), model)
            yield from measure_example(version, heard, setting)


def measure_example(labelled: Labelled, heard: Heard, setting: str) -> Iterator[Example]:
    """Give the example that was heard, unless none of its notes could be measured."""
    notes, take = heard.analysis.notes or [], labelled.take
    timbre = measure_timbre(notes, heard.frames, heard.harmonics)
    if len(timbre.notes):
        yield Example(
            labelled.group,
            take.singer,
            take.name,
            setting,
            labelled.phonation,
            labelled.resonance,
            measures=timbre.measures,
            durations_s=np.array([notes[index].duration_s for index in timbre.notes]),
        )


def _versions(
    labelled: Labelled, original: Heard, rng: np.random.Generator
) -> Iterator[tuple[FloatArray, str, Labelled]]:
    """Give samples, the setting to record them in, and the labels that they then have."""
    samples, between = labelled.take.samples, rng.uniform
    harder = ("phone", "band")
    for setting in _SETTINGS[labelled.group]:
        varied = alterations.transpose(samples, between(-1.5, 1.5))
        # In VocalSet only the straight tones lack vibrato, which must not give them away.
        if labelled.group in ("arpeggios", "syllables") and between() < 0.3:
            varied = alterations.add_vibrato(varied, between(4.5, 7), between(30, 110))
        yield varied, setting, labelled
    if labelled.resonance == "present":
        for setting in ("studio", "studio", harder[rng.integers(2)]):
            cut = between(2700, 3100), between(8, 20), between(0.6, 1.2)
            dull = replace(labelled, phonation=None, resonance="absent")
            yield conditions.without_ring(samples, *cut), setting, dull
    if labelled.group in ("songs", "amateurs"):
        amounts = between(2, 10), between(-8, 3), int(rng.integers(2**31))
        breathy = alterations.make_breathy(samples, original.frames.pitch_hz, *amounts)
        for setting in ("studio", *harder):
            yield breathy, setting, replace(labelled, phonation="breathy", resonance=None)


def recorded(
    samples: FloatArray, setting: str, backings: Sequence[FloatArray], rng: np.random.Generator
) -> FloatArray:
    """Record a voice. Even a studio adds some noise: VocalSet's own gives the technique away."""
    between, phone = rng.uniform, setting == "phone"
    if phone or (setting == "band" and between() < 0.3):
        samples = conditions.in_room(samples, between(0.2, 1.0), between(-1, 14), rng)
    if setting == "band":
        backing = backings[int(rng.integers(len(backings)))]
        samples = conditions.with_backing(samples, backing, between(4, 16))
    low_hz, colour_db = (between(80, 350), 2.0) if phone else (between(20, 120), 1.0)
    samples = conditions.through_microphone(samples, low_hz, colour_db, rng)
    under_db = between(20, 55) if phone else between(45, 75)
    samples = conditions.with_noise(samples, under_db, between(0, 5), rng)
    samples *= 0.7 / np.abs(samples).max()
    return _coded(samples, int(between(32_000, 96_000))) if between() < 0.15 else samples


def _coded(samples: FloatArray, bit_rate: int) -> FloatArray:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "take.opus"
        audio.write(path, [samples], SAMPLE_RATE, bit_rate)
        return audio.read(path)

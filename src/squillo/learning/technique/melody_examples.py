"""Examples for the classifiers of the sung line: jumps of pitch, and stretches of voice.

No permitted set has labelled register breaks. Real singing is taken to have none, which is not
quite true of amateurs, and breaks are imposed on the same takes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from squillo.learning.datasets import mir1k, ngyy, pjs, ssvd, vocalset
from squillo.learning.datasets.catalogue import (
    EMODB,
    LIBRISPEECH,
    MAKAM,
    RAVDESS_SONG,
    RAVDESS_SPEECH,
)
from squillo.learning.datasets.take import Take
from squillo.learning.technique import conditions
from squillo.learning.technique.cracks import Altered, impose_jumps
from squillo.learning.technique.examples import Heard, backing_tracks, hear, recorded
from squillo.models import Model
from squillo.synthesis import random_take
from squillo.technique.jumps import find_jumps
from squillo.technique.speech import measure_stretches
from squillo.units import HOP_S, SAMPLE_RATE, BoolArray, FloatArray

MATCH_S = 0.05
_LONGEST_S = 15
_SETTINGS = ("studio", "studio", "phone", "phone", "band", "karaoke")
# Seeds that neither the tests nor the network's training use.
_SYNTHETIC_SEEDS = range(5000, 5060)


@dataclass(frozen=True)
class Cases:
    """The jumps or the stretches of one version of a take."""

    group: str
    singer: str
    version: str  # sung, spoken, breaks or leaps
    setting: str  # original, studio, phone, band or karaoke
    duration_s: float
    measures: dict[str, FloatArray]
    labels: BoolArray  # (cases,): a break, or speech
    seconds: FloatArray  # (cases,): when a jump is, or how long a stretch is voiced
    missed: int = 0  # breaks at which no jump was found


def singing(data: Path) -> Iterator[tuple[str, Take]]:
    """Give about 45 minutes of real singing, with the name of its set."""
    for group, takes, every in (
        ("vocalset", vocalset.voices(data), 2),
        ("mir-1k", mir1k.voices(data), 7),
        ("ssvd", ssvd.voices(data), 2),
        ("ngyy", ngyy.voices(data), 15),
        ("pjs", pjs.voices(data), 8),
        ("ravdess", RAVDESS_SONG(data), 20),
        ("makam", MAKAM(data), 2),
    ):
        for take in islice(takes, 0, None, every):
            yield group, replace(take, samples=take.samples[: _LONGEST_S * SAMPLE_RATE])


def jump_examples(data: Path, model: Model) -> Iterator[Cases]:
    """Give each take as it is, recorded again, with breaks, and now and then with leaps."""
    rng, backings = np.random.default_rng(0), backing_tracks(data)
    for group, take in singing(data):
        original = hear(take.samples, model)
        yield _jumps(group, take.singer, "sung", "original", original, [])
        vowels_hz = np.where(original.frames.sounds[:, 0] > 0.5, original.frames.pitch_hz, np.nan)
        versions = {
            "sung": Altered(take.samples, []),
            "breaks": impose_jumps(take.samples, vowels_hz, rng, breaks=True),
        }
        if rng.random() < 0.4:
            versions["leaps"] = impose_jumps(take.samples, vowels_hz, rng, breaks=False)
        for version, altered in versions.items():
            setting, samples = record(altered.samples, backings, rng, least=2 * (version == "sung"))
            heard = hear(samples, model)
            yield _jumps(group, take.singer, version, setting, heard, altered.breaks_s)
    for seed in _SYNTHETIC_SEEDS:
        sung = random_take(seed)
        breaks_s = [each.time_s for each in sung.truth.breaks or []]
        heard = hear(sung.samples, model)
        yield _jumps("synthetic", f"synthetic-{seed}", "breaks", "original", heard, breaks_s)


def stretch_examples(data: Path, model: Model) -> Iterator[Cases]:
    """Give sung and spoken takes, each recorded in one setting."""
    rng, backings = np.random.default_rng(1), backing_tracks(data)
    spoken = (
        (group, take)
        for group, takes, every in (
            ("librispeech", LIBRISPEECH(data), 3),
            ("emodb", EMODB(data), 5),
            ("ravdess", RAVDESS_SPEECH(data), 4),
        )
        for take in islice(takes, 0, None, every)
    )
    for version, takes in (("sung", singing(data)), ("spoken", spoken)):
        for group, take in takes:
            setting, samples = record(take.samples, backings, rng)
            heard = hear(samples, model)
            stretches = measure_stretches(heard.analysis.voice or [], heard.frames)
            yield Cases(
                group,
                take.singer,
                version,
                setting,
                heard.analysis.duration_s,
                stretches.measures,
                np.full(len(stretches.edges), version == "spoken"),
                stretches.voiced_s,
            )


def record(
    samples: FloatArray, backings: Sequence[FloatArray], rng: np.random.Generator, least: int = 0
) -> tuple[str, FloatArray]:
    """Record a voice in a setting drawn at random, from the `least` easy one on."""
    setting = _SETTINGS[rng.integers(least, len(_SETTINGS))]
    if setting == "karaoke":
        backing = backings[int(rng.integers(len(backings)))]
        samples = conditions.with_backing(samples, backing, under_db=0)
    return setting, recorded(samples, setting, backings, rng)


def _jumps(
    group: str, singer: str, version: str, setting: str, heard: Heard, breaks_s: Sequence[float]
) -> Cases:
    jumps = find_jumps(heard.frames, heard.harmonics)
    times_s = jumps.frame * HOP_S
    labels = np.zeros(len(times_s), dtype=bool)
    for break_s in breaks_s if len(times_s) else []:
        nearest = np.argmin(np.abs(times_s - break_s))
        labels[nearest] |= abs(times_s[nearest] - break_s) <= MATCH_S
    duration_s, missed = heard.analysis.duration_s, len(breaks_s) - int(labels.sum())
    return Cases(
        group, singer, version, setting, duration_s, jumps.measures, labels, times_s, missed
    )

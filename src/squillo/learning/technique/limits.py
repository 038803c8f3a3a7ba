"""Degrading labelled takes step by step, to find where each verdict stops being reliable."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from squillo.analysis import Quality
from squillo.learning.technique import conditions
from squillo.learning.technique.examples import Example, hear, measure_example, varied_backings
from squillo.learning.technique.takes import Labelled, labelled_takes
from squillo.models import Model
from squillo.technique.quality import describe_quality, measure_conditions
from squillo.technique.timbre import measure_timbre
from squillo.units import FloatArray

Degrade = Callable[[FloatArray, float], FloatArray]


@dataclass(frozen=True)
class Step:
    """The takes after one amount of one fault, and what `quality` made of each recording."""

    fault: str
    amount: float
    examples: list[Example]
    qualities: list[Quality]


def degrade(data: Path, model: Model) -> Iterator[Step]:
    """Give arpeggios, some with their ring lowered, and songs after each step of each fault."""
    every = list(labelled_takes(data))
    takes = [each for each in every if each.group == "arpeggios"][::2]
    takes += [_without_ring(each) for each in takes if each.resonance][::2]
    takes += [each for each in every if each.group in ("songs", "amateurs")][::8]
    for fault, (change, amounts) in _faults(varied_backings(data)).items():
        for amount in amounts:
            step = Step(fault, amount, [], [])
            for each in takes:
                heard = hear(change(each.take.samples, amount), model)
                step.examples.extend(measure_example(each, heard, fault))
                timbre = measure_timbre(heard.analysis.notes or [], heard.frames, heard.harmonics)
                found = measure_conditions(heard.analysis, heard.frames, heard.harmonics, timbre)
                step.qualities.append(describe_quality(None, found))
            yield step


def _without_ring(labelled: Labelled) -> Labelled:
    samples = conditions.without_ring(labelled.take.samples, 2900, 14, 0.9)
    return Labelled(labelled.group, replace(labelled.take, samples=samples), None, "absent")


def _faults(backings: Sequence[FloatArray]) -> dict[str, tuple[Degrade, Sequence[float]]]:
    rng = np.random.default_rng(0)

    def band(samples: FloatArray, under_db: float) -> FloatArray:
        backing = backings[int(rng.integers(len(backings)))]
        return conditions.with_backing(samples, backing, under_db)

    def room(samples: FloatArray, decay_s: float) -> FloatArray:
        # A longer tail from the same walls holds more power: level with the voice at one second.
        padded = np.pad(samples, (0, len(samples) // 5))
        return conditions.in_room(padded, decay_s, -10 * np.log10(decay_s), rng)

    return {
        "none": (lambda samples, _: samples, [0]),
        "noise, dB under": (lambda x, db: conditions.with_noise(x, db, 3, rng), [30, 24, 18, 12]),
        "band, dB under": (band, [10, 5, 0]),
        "room, s": (room, [0.5, 1, 1.5, 3]),
        "clipped share": (conditions.clipped, [0.02, 0.1, 0.3]),
        "bandwidth, Hz": (conditions.band_limited, [5500, 4500, 3400]),
    }

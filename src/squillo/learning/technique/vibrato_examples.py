"""Real straight notes, given a vibrato of known rate and extent."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from squillo.analysis import Note
from squillo.learning.technique.cracks import move_pitch
from squillo.learning.technique.examples import hear
from squillo.learning.technique.melody_examples import singing
from squillo.models import Model
from squillo.technique.contour import frames_of
from squillo.technique.vibrato import measure_vibrato
from squillo.units import HOP, SAMPLE_RATE, FloatArray, hz_to_midi

# The range of rates in hertz and of extents in cents for each verdict, clear of its limits.
KINDS = {
    "straight": ((5.0, 7.0), (0, 10)),
    "idiomatic": ((4.7, 7.3), (40, 135)),
    "slow": ((3.0, 4.0), (50, 120)),
    "fast": ((8.3, 9.5), (50, 120)),
    "wide": ((4.7, 7.0), (190, 260)),
}
SHORTEST_S = 1.2
STEADY_CENTS = 12.0


@dataclass(frozen=True)
class Swung:
    """One note, and the vibrato that it was given."""

    samples: FloatArray
    kind: str
    rate_hz: float
    extent_cents: float


def vibrato_examples(data: Path, model: Model) -> Iterator[Swung]:
    """Give the longest straight note of each take that has one, once in each kind."""
    rng = np.random.default_rng(3)
    for _, take in singing(data):
        heard = hear(take.samples, model)
        pitch_hz = heard.frames.pitch_hz
        straight = [note for note in heard.analysis.notes or [] if _is_steady(note, pitch_hz)]
        if not straight:
            continue
        part = frames_of(max(straight, key=lambda note: note.duration_s))
        samples = take.samples[part.start * HOP : part.stop * HOP]
        turns = 2 * np.pi * np.arange(len(samples)) / SAMPLE_RATE
        for kind, (rates_hz, extents_cents) in KINDS.items():
            rate_hz, extent_cents = rng.uniform(*rates_hz), rng.uniform(*extents_cents)
            swung = move_pitch(
                samples, pitch_hz[part], extent_cents / 100 * np.sin(rate_hz * turns)
            )
            yield Swung(np.pad(swung, SAMPLE_RATE // 2), kind, rate_hz, extent_cents)


def _is_steady(note: Note, pitch_hz: FloatArray) -> bool:
    cents = 100 * hz_to_midi(pitch_hz[frames_of(note)])
    if note.duration_s < SHORTEST_S or np.isnan(cents[5:-5]).any():
        return False
    vibrato = measure_vibrato(cents)
    return vibrato is not None and (vibrato.extent_cents or 0) < STEADY_CENTS

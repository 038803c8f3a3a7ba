"""Real voices with imposed register breaks.

The thin tone on the high side of a break is much like a flute's. Without these takes a network
hears no voice there.
"""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from squillo.learning.datasets import mir1k, vocalset
from squillo.learning.datasets.take import Take
from squillo.learning.periodicity import track_periodicity
from squillo.learning.technique.cracks import impose_jumps
from squillo.units import midi_to_hz


def voices(data: Path) -> Iterator[Take]:
    """Give VocalSet's arpeggios and some of MIR-1K, each with several breaks."""
    rng = np.random.default_rng(2)
    for take in chain(vocalset.arpeggios(data), islice(mir1k.voices(data), 3, None, 9)):
        pitch_hz = midi_to_hz(track_periodicity(take.samples).midi)
        altered = impose_jumps(take.samples, pitch_hz, rng, breaks=True)
        if altered.breaks_s:
            name = f"cracked-{take.name}"
            yield Take(name, take.singer, altered.samples, held_out=take.held_out, vowel=take.vowel)

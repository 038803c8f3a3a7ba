"""Parts of a recording as audio: the voice alone, the backing without it, or the melody."""

import os
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path

import numpy as np

from squillo.analysis import Analysis
from squillo.audio import Recording
from squillo.audio.recording import resample
from squillo.errors import OptionError
from squillo.listening.resynthesis import lift_voice
from squillo.listening.stream import listen
from squillo.models import Model, load_model
from squillo.pipeline import Progress, analyze
from squillo.synthesis.melody import play
from squillo.units import SAMPLE_RATE, FloatArray

PARTS = ("voice", "backing", "melody")
# Keeps all that can be heard, and every encoder takes it.
RENDER_RATE = 48_000


def render(
    path: str | os.PathLike[str],
    analysis: Analysis | None,
    part: str,
    *,
    sample_rate: int = RENDER_RATE,
    model: Model | str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Iterator[FloatArray]:
    """Give one part as mono float32 blocks, on the recording's time base and as long as it.

    The melody plays the notes of `analysis`, which is made if it is None. The voice and the
    backing come from listening again, and add up to the recording.
    """
    if part not in PARTS:
        raise OptionError(f"There is no part {part!r}. Choose from {', '.join(PARTS)}.")
    if part == "melody":
        analysis = analysis or analyze(path, only="notes", model=model, progress=progress)
        return play(analysis.notes or [], analysis.duration_s, sample_rate)
    if not isinstance(model, Model):
        model = load_model(None if model is None else Path(model))
    pairs = _separate(Recording(path), Recording(path), model, sample_rate, progress)
    return (voice if part == "voice" else mix - voice for mix, voice in pairs)


def _separate(
    heard: Recording, whole: Recording, model: Model, rate: int, progress: Progress | None
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """Give blocks of the mix and of its voice, at any rate.

    Listening stops at 8 kHz. Above that, the voice gets the share that it has just below: the whole
    mix is scaled by that share, and what listening heard is put right.
    """
    for_voice, for_share = tee(lift_voice(listen(heard.blocks(), model)))
    corrections = (part.voice - part.treble_share * part.mix for part in for_voice)
    correction = _Reader(resample(corrections, SAMPLE_RATE, rate))
    share = _Reader(resample((part.treble_share for part in for_share), SAMPLE_RATE, rate))
    done = 0
    for mix in whole.blocks(rate):
        yield mix, share.take(len(mix)) * mix + correction.take(len(mix))
        done += len(mix)
        if progress:
            progress(done / rate, whole.estimated_s)


class _Reader:
    """A stream of blocks, read in other sizes. Silence follows its end."""

    def __init__(self, blocks: Iterable[FloatArray]) -> None:
        self._blocks = iter(blocks)
        self._left: FloatArray = np.zeros(0, np.float32)

    def take(self, count: int) -> FloatArray:
        """Give the next samples."""
        while len(self._left) < count:
            self._left = np.r_[self._left, next(self._blocks, np.zeros(count, np.float32))]
        taken, self._left = self._left[:count], self._left[count:]
        return taken

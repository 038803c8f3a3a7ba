"""The report's audio: what the decoder produced, so that the playhead and the analysis agree."""

from base64 import b64encode
from collections.abc import Iterable, Iterator

import numpy as np

from squillo.audio import Recording, encode
from squillo.units import FloatArray

# (longest take in seconds, sample rate, bit rate). Up to an hour, each fits in an e-mail, and even
# the last keeps the ring band.
_QUALITIES = ((360, 32_000, 80_000), (1200, 24_000, 48_000), (float("inf"), 16_000, 24_000))


def audio_url(recording: Recording, start_s: float, end_s: float) -> str:
    """Give a passage as a data: URL of AAC in MP4, which records its delay and seeks exactly.

    A report gets sent on, so it holds nothing from outside the passage. What comes before is
    silence, which costs next to nothing and keeps every time as it is in the recording.
    """
    rate, bit_rate = next(rates for longest_s, *rates in _QUALITIES if end_s - start_s <= longest_s)
    blocks = _only(recording.blocks(rate), round(start_s * rate), round(end_s * rate))
    return "data:audio/mp4;base64," + b64encode(encode(blocks, rate, ".m4a", bit_rate)).decode()


def _only(blocks: Iterable[FloatArray], start: int, end: int) -> Iterator[FloatArray]:
    position = 0
    for block in blocks:
        kept = np.array(block[: end - position])
        kept[: max(0, start - position)] = 0
        yield kept
        position += len(block)
        if position >= end:
            return

"""Where a verdict on phonation or resonance stops being reliable, and the reason in plain words.

The limits come from degrading labelled takes of the training singers: docs/technique.md has the
curves, and `squillo.learning.technique.limits` measures them.
"""

from dataclasses import dataclass

import numpy as np

from squillo.analysis import Quality
from squillo.technique.quality import Conditions
from squillo.units import BoolArray

NO_SINGING = "No singing was heard."
NOT_MEASURED = "It was not measured in this take."
SPOKEN = "This is speech, not singing."
OVERLAP = "More than one voice is sounding."
TOO_SHORT = "The vowels are too short to judge. Hold a few notes for a second or more."
TOO_HIGH = "From F5 up the harmonics lie too far apart to show the ring. Sing some lower notes too."
NARROW = (
    "The recording lacks the high frequencies that show this, as with a headset or a call. "
    "Use the phone's own microphone."
)
CLIPPED = "The recording is distorted by clipping. Lower the input level or step back."
BAND = "The backing hides this. Turn it down, or hear it on headphones while you record."
NOISY = "Background noise hides this. Find a quieter place, or come closer to the microphone."
ECHOING = "The room's echo hides this. Come closer to the microphone, or try a smaller room."


@dataclass(frozen=True)
class Limits:
    """The worst recording on which a verdict is still given.

    A pair holds the limits for an exercise on one vowel and for a song, whose short, changing
    notes suffer more from a band and from their own echo.
    """

    bandwidth_hz: float
    clipped_share: float
    snr_db: float
    voice_to_music_db: tuple[float, float]
    reverberation_s: tuple[float, float]


PHONATION_LIMITS = Limits(4400, 0.1, snr_db=18, voice_to_music_db=(1, 3.5), reverberation_s=(3, 1))
RESONANCE_LIMITS = Limits(5200, 0.1, snr_db=13, voice_to_music_db=(-1, -1), reverberation_s=(3, 3))
# One sample in a thousand is a run of flattened peaks, not a stray one.
_NOTICED_CLIPPING = 0.001


def hidden_by_recording(conditions: Conditions, limits: Limits) -> dict[str, BoolArray]:
    """Give each reason with the notes to which it applies, (notes,), the plainest cause first."""
    kind = conditions.words.astype(np.intp)
    return {
        NARROW: np.full(len(kind), conditions.bandwidth_hz < limits.bandwidth_hz),
        CLIPPED: conditions.clipped_share > limits.clipped_share,
        BAND: conditions.voice_to_music_db < np.take(limits.voice_to_music_db, kind),
        NOISY: conditions.snr_db < limits.snr_db,
        ECHOING: conditions.reverberation_s > np.take(limits.reverberation_s, kind),
    }


def notices(quality: Quality) -> list[str]:
    """Report a fault of the recording that the singer can mend, even if no verdict is lost."""
    if (quality.clipped_share or 0) < _NOTICED_CLIPPING:
        return []
    return ["The recording is clipped. Next time lower the input level, or step back a little."]

"""The band's tuning, from the steady partials that are not the voice's.

Every partial is an arrow whose angle is its place within the semitone. Partials of instruments in
one tuning point the same way, and those of drums and noise cancel.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from squillo.listening.frames import Passage
from squillo.listening.spectra import LONG_FFT
from squillo.units import SAMPLE_RATE, hz_to_midi

_BIN_HZ = SAMPLE_RATE / LONG_FFT
# Lower partials are too close to be resolved. Higher ones are mostly the fifth and seventh
# harmonics of something, which lie off the tempered scale.
_BINS = slice(round(250 / _BIN_HZ), round(2200 / _BIN_HZ))
_EVERY_ROW = 4
# A partial stands this far over the bins two away from it, where the window's main lobe ends.
_PROMINENCE = 2.5
_VOICE_CLEARANCE_HZ = 2.5 * _BIN_HZ
# A room goes on sounding the voice's last notes.
_ECHO_FRAMES = (-3, 0, 3, 10, 20)


@dataclass(frozen=True)
class BandTuning:
    """The sum of the partials' arrows, which can be added up over passages."""

    arrow: complex = 0j
    partials: int = 0

    @property
    def cents(self) -> float:
        """How far the band is from A4 = 440 Hz, between -50 and 50."""
        return float(np.angle(self.arrow)) * 50 / np.pi

    @property
    def agreement(self) -> float:
        """From 0 for partials at random to 1 for partials exactly in one tuning."""
        return abs(self.arrow) / max(self.partials, 1)

    @staticmethod
    def join(parts: "Sequence[BandTuning]") -> "BandTuning":
        """Add up those of several passages."""
        return BandTuning(sum((p.arrow for p in parts), 0j), sum(p.partials for p in parts))


def measure_band_tuning(passage: Passage) -> BandTuning:
    """Measure one passage, in the frames where instruments play."""
    rows = np.arange(0, len(passage.magnitude), _EVERY_ROW)
    rows = rows[passage.frames.music[2 * rows] > 0.5]
    spectra = passage.magnitude[rows, _BINS] + 1e-12
    centre = spectra[:, 2:-2]
    peaks = (centre > spectra[:, 1:-3]) & (centre >= spectra[:, 3:-1])
    peaks &= centre > _PROMINENCE * np.maximum(spectra[:, :-4], spectra[:, 4:])
    row, column = np.nonzero(peaks)
    below, at, above = (np.log(spectra[row, column + shift]) for shift in (1, 2, 3))
    hz = _BIN_HZ * (_BINS.start + column + 2 + (below - above) / (below - 2 * at + above) / 2)
    pitch_hz = passage.frames.pitch_hz
    sung_hz = pitch_hz[
        np.clip(2 * rows[row] - np.array(_ECHO_FRAMES)[:, None], 0, len(pitch_hz) - 1)
    ]
    voiced = np.abs(hz - np.rint(hz / sung_hz) * sung_hz) < _VOICE_CLEARANCE_HZ
    arrows = np.exp(2j * np.pi * hz_to_midi(hz[~voiced.any(axis=0)]))
    return BandTuning(complex(arrows.sum()), len(arrows))

"""The columns of a label table, which has one row a frame. NaN is unknown."""

import numpy as np

from squillo.units import BoolArray, FloatArray

MIDI, VOICED, ONSET, IN_NOTE, SPEECH = range(5)
# Vowel, consonant, breath, no voice. Until the teacher has chosen, each that is possible is 1.
SOUND = slice(5, 9)
IS_VOWEL, IS_CONSONANT, IS_BREATH, IS_NO_VOICE = range(5, 9)
VOWEL = slice(9, 14)
WIDTH = 14

# How much of an onset each frame around it gets: labellers differ by about 20 ms.
ONSET_SHAPE = (0.2, 0.7, 1.0, 0.7, 0.2)


def onset_curve(onsets: BoolArray) -> FloatArray:
    """Spread each onset frame over its neighbours."""
    return np.asarray(np.minimum(1, np.convolve(onsets, ONSET_SHAPE, "same")))

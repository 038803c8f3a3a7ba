"""Range and tessitura: the notes that a take reaches, and those among which it mostly lies."""

from collections.abc import Sequence

import numpy as np

from squillo.analysis import Note, PitchRange, Summary
from squillo.technique.contour import weighted_quantile

# A pitch belongs to the range when it and those near it were sung for this long in all. A squeak,
# a creak or a slip of the pitch tracker is shorter.
HELD_S, NEAR_SEMITONES = 0.25, 2.5
SHORTEST_S = 0.1
TESSITURA_SHARES = (0.25, 0.75)


def summarise_compass(notes: Sequence[Note]) -> Summary:
    """Give the range, and the middle half of the singing time."""
    held = sorted((note.midi, note.duration_s) for note in notes if note.duration_s >= SHORTEST_S)
    midi, seconds = np.array(held).reshape(-1, 2).T
    so_far_s = np.r_[0, np.cumsum(seconds)]
    below, above = (np.searchsorted(midi, midi + side * NEAR_SEMITONES) for side in (-1, 1))
    sure = so_far_s[above] - so_far_s[below] >= HELD_S
    if not sure.any():
        return Summary(withheld={"range": "No note was held for long enough to give a range."})
    midi, seconds = midi[sure], seconds[sure]
    low, high = (weighted_quantile(midi, seconds, share) for share in TESSITURA_SHARES)
    return Summary(
        range=PitchRange(low_midi=midi[0], high_midi=midi[-1]),
        tessitura=PitchRange(low_midi=low, high_midi=high),
    )

"""Scoops: notes that start under their pitch and slide up to it.

Every voice takes a moment to settle, so the depth counts only from a little way into the note. A
glide from a lower note on the same vowel is legato, and a swing of vibrato is no scoop either.
"""

import numpy as np

from squillo.units import HOP_S, FloatArray

SHORTEST_NOTE_S = 0.25
SETTLING_S = 0.03
# Still under the note after this long, or the ear takes the rise for the note's attack.
SHORTEST_SCOOP_S = 0.08
LONGEST_SCOOP_S = 0.5
# Listeners tolerate about 25 cents.
ARRIVED_CENTS = 25.0
DEEPEST_CENTS = 700.0


def measure_scoop(
    off_cents: FloatArray, swing_cents: float = 0.0, from_cents: float | None = None
) -> float | None:
    """Give how far below its pitch a note began, 0 for a clean start, or None if it is too short.

    `off_cents`, (frames,), is the contour against the note's centre, `swing_cents` the extent of
    its vibrato, and `from_cents` the pitch of a note from which it comes with no consonant or rest.
    """
    if len(off_cents) * HOP_S < SHORTEST_NOTE_S:
        return None
    start = off_cents[: round(LONGEST_SCOOP_S / HOP_S)]
    settled, shortest = round(SETTLING_S / HOP_S), round(SHORTEST_SCOOP_S / HOP_S)
    arrived = np.flatnonzero(start[settled:] > -ARRIVED_CENTS)
    if not len(arrived) or settled + arrived[0] < shortest:
        return 0.0
    rise = start[settled : settled + arrived[0]]
    depth = -float(np.fmin.reduce(rise))
    excused = max(1.5 * swing_cents, 2 * ARRIVED_CENTS, 2 * ARRIVED_CENTS - (from_cents or 0.0))
    return round(depth, 0) if excused < depth < DEEPEST_CENTS else 0.0

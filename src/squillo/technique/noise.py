"""The recording's own noise and echo, read where the voice leaves room for them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from squillo.listening.harmonics import BAND_EDGES_HZ, ROW_S, Harmonics, to_db, to_power
from squillo.units import BoolArray, FloatArray, IntArray, runs

# The floor is that of the quietest tenths of a second. Digital silence doesn't count.
_STRETCH_ROWS, _FLOOR_PERCENTILE, _SILENT_DB = 5, 2, 100.0
_NOTHING_DB = -155.0
# A decay is timed over 15 dB, once the direct sound has gone.
_DECAY_FROM_DB, _DECAY_TO_DB = 15.0, 30.0
_DECAY_HZ = (350, 4300)


def noise_floor_db(
    harmonics: Harmonics, band_hz: tuple[int, int], sung: IntArray, between_db: FloatArray
) -> float:
    """Find a band's floor: in the rests or, if it is quieter there, between the harmonics.

    `between_db` is the band's noise on the rows `sung`. The band's ends are in `BAND_EDGES_HZ`.
    """
    power = _band_power(harmonics, band_hz)
    if len(power) < _STRETCH_ROWS:
        return np.nan
    silent = _silent(harmonics)
    power[sung] = np.minimum(power[sung], to_power(between_db) + 2 * silent)
    stretches = sliding_window_view(power, _STRETCH_ROWS)
    sounding = stretches.mean(axis=1)[stretches.min(axis=1) > silent]
    return float(to_db(np.percentile(sounding if len(sounding) else silent, _FLOOR_PERCENTILE)))


def has_rest(harmonics: Harmonics, resting: BoolArray) -> bool:
    """Say whether the recording is ever heard without the singer, given (rows,) with no voice.

    If not, its noise can't be told from the singer's breath.
    """
    sounding = to_power(harmonics.band_db.max(axis=1)) > _silent(harmonics)
    return bool((np.diff(runs(resting & sounding)) >= _STRETCH_ROWS).any())


def reverberation_s(harmonics: Harmonics, sung: IntArray) -> float:
    """Time the falls into rests, scaled to 60 dB. No fall outruns the room, so take fast ones.

    A fall is measured from the last note before it, which may have been a soft one. NaN where the
    take has no rest that is quiet enough.
    """
    if not len(sung):
        return np.nan
    level_db = to_db(_band_power(harmonics, _DECAY_HZ))
    times_s = []
    held = np.zeros(len(level_db), dtype=bool)
    held[sung] = True
    notes = runs(held)
    for (start, end), following in zip(notes, [*notes[1:, 0], len(held)], strict=True):
        fall_db = np.median(level_db[start:end]) - level_db[end - 1 : following]
        if len(deep := np.flatnonzero(fall_db > _DECAY_TO_DB)):
            times_s.append((np.sum(fall_db[: deep[0]] > _DECAY_FROM_DB) + 0.5) * ROW_S)
    scale = 60 / (_DECAY_TO_DB - _DECAY_FROM_DB)
    return scale * float(np.percentile(times_s, 25)) if times_s else np.nan


def _silent(harmonics: Harmonics) -> float:
    """Give the power under which a row is digital silence."""
    return float(10 ** (max(float(harmonics.band_db.max()) - _SILENT_DB, _NOTHING_DB) / 10))


def _band_power(harmonics: Harmonics, band_hz: tuple[int, int]) -> FloatArray:
    first, last = map(BAND_EDGES_HZ.index, band_hz)
    return np.asarray(to_power(harmonics.band_db[:, first:last]).sum(axis=1))

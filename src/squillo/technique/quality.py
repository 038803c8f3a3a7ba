"""Recording quality: the noise, the room, the band, clipping and second voices around each note.

These describe the recording and never the singer. `withholding` says where they hide a verdict.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from squillo.analysis import Analysis, Quality, Span
from squillo.listening.frames import Frames
from squillo.listening.harmonics import (
    BAND_EDGES_HZ,
    FRAMES_PER_ROW,
    ROW_S,
    Harmonics,
    to_db,
    to_power,
)
from squillo.technique.timbre import Timbre, sum_around
from squillo.units import HOP_S, BoolArray, FloatArray, IntArray, runs

# Rumble and hum lie under the evidence for any verdict, so noise is counted from here up.
_FIRST_BAND = BAND_EDGES_HZ.index(350)
# Noise is read in the quietest tenths of a second; digital silence and edits don't count.
_NOISE_ROWS, _NOISE_PERCENTILE, _SILENT_DB = 5, 3, 75.0
# A decay is timed over 20 dB, starting 10 dB down, when the direct sound has gone.
_DECAY_FROM_DB, _DECAY_TO_DB, _LONGEST_DECAY_S = 10.0, 30.0, 2.0
# A second voice for less time than this is more likely an echo or a consonant.
_SHORTEST_OVERLAP_S = 0.5


@dataclass(frozen=True)
class Conditions:
    """How each measured note was recorded, (notes,). NaN is unknown or, for a band, none."""

    snr_db: FloatArray
    voice_to_music_db: FloatArray
    clipped_share: FloatArray
    reverberation_s: float
    bandwidth_hz: float


def measure_conditions(
    analysis: Analysis, frames: Frames, harmonics: Harmonics, timbre: Timbre
) -> Conditions:
    """Measure the recording around each note. The decoder gave the bandwidth and the clipping."""
    facts = analysis.quality or Quality()
    starts = np.cumsum(timbre.counts) - timbre.counts
    middles = timbre.rows[starts + timbre.counts // 2]
    sung = np.zeros(len(harmonics), dtype=bool)
    sung[timbre.rows] = True

    def around(values: FloatArray | BoolArray) -> FloatArray:
        return sum_around(values * sung, middles) / sum_around(sung, middles)

    bands = to_power(harmonics.band_db)
    power, upper = bands.sum(axis=1), bands[:, _FIRST_BAND:].sum(axis=1)
    share = np.clip(
        around(frames.voice_share[::FRAMES_PER_ROW] * power) / around(power), 0.01, 0.999
    )
    backed = around(frames.music[::FRAMES_PER_ROW]) > 0.5
    backed &= bool(analysis.accompanied)

    clipped = rows_within(facts.clipped or [], len(harmonics))
    # The decoder gives a share of all samples, and those that clipped lie in these spans.
    share_there = (facts.clipped_share or 0) * len(clipped) / max(clipped.sum(), 1)
    touched = np.add.reduceat(clipped[timbre.rows], starts, dtype=float) / timbre.counts

    alone = len(middles) > 0 and not backed.any()
    noise = _noise_power(upper, harmonics, sung) if len(middles) else np.nan
    return Conditions(
        snr_db=np.where(backed, np.nan, to_db(around(power)) - to_db(np.array(noise))),
        voice_to_music_db=np.where(backed, to_db(share / (1 - share)), np.nan),
        clipped_share=touched * share_there,
        reverberation_s=_reverberation_s(to_db(upper), sung) if alone else np.nan,
        bandwidth_hz=np.nan if facts.bandwidth_hz is None else facts.bandwidth_hz,
    )


def describe_quality(facts: Quality | None, conditions: Conditions) -> Quality:
    """Add to the decoder's facts the figures for a typical note."""

    def typical(values: FloatArray) -> float | None:
        known = values[~np.isnan(values)]
        return round(float(np.median(known)), 1) if len(known) else None

    return (facts or Quality()).replace(
        snr_db=typical(conditions.snr_db),
        voice_to_music_db=typical(conditions.voice_to_music_db),
        reverberation_s=round(conditions.reverberation_s, 2),
    )


def find_overlap(frames: Frames, duration_s: float) -> list[Span]:
    """Find where a second voice sounds with the first."""
    width = round(_SHORTEST_OVERLAP_S / HOP_S)
    second = np.pad(frames.overlap * (frames.voice > 0.5), (width // 2, width - 1 - width // 2))
    return [
        Span(start_s=round(start * HOP_S, 2), end_s=min(round(end * HOP_S, 2), duration_s))
        for start, end in runs(np.convolve(second, np.ones(width), "valid") > width / 2).tolist()
        if end - start >= width
    ]


def rows_within(spans: list[Span], rows: int) -> BoolArray:
    """Mark the rows that some spans touch, (rows,)."""
    inside = np.zeros(rows, dtype=bool)
    for span in spans:
        inside[int(span.start_s / ROW_S) : int(np.ceil(span.end_s / ROW_S))] = True
    return inside


def _noise_power(power: FloatArray, harmonics: Harmonics, sung: BoolArray) -> float:
    """Find the noise floor in the rests or, in a take that has none, between the harmonics."""
    rows: IntArray = np.flatnonzero(sung)
    rows = rows[:: len(rows) // 4000 + 1]
    held = harmonics[rows]
    above = held.harmonic_hz + held.pitch_hz[:, None] / 2 > BAND_EDGES_HZ[_FIRST_BAND]
    floor = float(np.percentile((to_power(held.noise_db) * above).sum(axis=1), 10))
    if len(power) >= _NOISE_ROWS:
        stretches = sliding_window_view(power, _NOISE_ROWS)
        silent = power.max() * 10 ** (-_SILENT_DB / 10)
        if len(sounding := stretches.mean(axis=1)[stretches.min(axis=1) > silent]):
            floor = min(floor, float(np.percentile(sounding, _NOISE_PERCENTILE)))
    return floor


def _reverberation_s(level_db: FloatArray, sung: BoolArray) -> float:
    """Time the falls into rests, scaled to 60 dB. No fall outruns the room, so take fast ones."""
    singing_db = float(np.median(level_db[sung]))
    longest = round(_LONGEST_DECAY_S / ROW_S)
    times_s = []
    for start, end in runs(level_db < singing_db - _DECAY_FROM_DB).tolist():
        fall_db = singing_db - level_db[start : min(end, start + longest)]
        if start and fall_db.max() > _DECAY_TO_DB:
            times_s.append((np.argmax(fall_db > _DECAY_TO_DB) + 0.5) * ROW_S)
    scale = 60 / (_DECAY_TO_DB - _DECAY_FROM_DB)
    return scale * float(np.percentile(times_s, 25)) if times_s else np.nan

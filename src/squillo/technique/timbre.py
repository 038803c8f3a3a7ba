"""Timbre: the named measures of each note's vowel, on which phonation and resonance rest.

Every level is relative to the note's own, so no measure moves with gain. A note is measured on
the 20 ms rows that are a pitched vowel, without its edges and without rows that fade away.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from squillo.analysis import Span
from squillo.listening.frames import SOUNDS, VOWELS, Frames
from squillo.listening.harmonics import (
    FRAMES_PER_ROW,
    HARMONICS,
    ROW_S,
    Harmonics,
    to_db,
    to_power,
)
from squillo.technique.noise import noise_floor_db, reverberation_s
from squillo.units import BoolArray, FloatArray, IntArray, hz_to_midi

# The first formant, the second of back vowels and of front ones, the singer's formant, the edge
# that belting adds above it, and the air where breath takes over.
BANDS = ("low", "back", "front", "ring", "edge", "air")
BAND_EDGES_HZ = (0.0, 1000.0, 1600.0, 2300.0, 3500.0, 4600.0, 6300.0)
FEWEST_ROWS = 3
# A note's surroundings reach this far to either side: about one phrase in all.
AROUND_S = 4.0
_FADED_DB = 12.0
# Codecs and digital silence leave holes of any depth. Nothing that far down is heard.
_DEEPEST_DB = -70.0
_CLARITY_RANGE_DB = (-10.0, 45.0)
# Consonants take under 1% of an exercise on one vowel, and from 2 to 15% of a song.
_WORDS_FROM_SHARE = (0.005, 0.02)
# Noise this far over the recording's floor is the singer's own. At the floor none of it may be.
_UNMASKED_DB = 12.0
_RING_STORED_HZ = (2400, 3600)
# Rumble and hum lie under the evidence for any verdict, so noise is counted from 350 Hz up.
_NOISE_HZ = (350, 7600)
# A shorter decay is the singer's own release, and the fit heard few longer ones.
_ECHO_RANGE_S = (0.3, 1.5)
_CHUNK_ROWS = 2048
_VOWEL, _CONSONANT = SOUNDS.index("vowel"), SOUNDS.index("consonant")

# Each measure by its name, (notes,).
Measures = dict[str, FloatArray]


@dataclass(frozen=True)
class Timbre:
    """The notes that could be measured, and what was found on them."""

    notes: IntArray  # (notes,): their places in the list that was given
    rows: IntArray  # the rows of `Harmonics` that were measured, note by note
    counts: IntArray  # (notes,): how many of those rows belong to each
    measures: Measures
    snr_db: FloatArray  # (notes,): over the recording's noise floor; no evidence about the voice
    reverberation_s: float  # of the whole take, or NaN

    @property
    def middles(self) -> IntArray:
        """The middle row of each note."""
        return np.asarray(self.rows[np.cumsum(self.counts) - (self.counts + 1) // 2])


def measure_timbre(notes: Sequence[Span], frames: Frames, harmonics: Harmonics) -> Timbre:
    """Measure every note that holds enough of a vowel."""
    rows, owners = _vowel_rows(notes, frames, harmonics)
    chunks = np.array_split(rows, len(rows) // _CHUNK_ROWS + 1)
    parts = [_measure_rows(harmonics[chunk]) for chunk in chunks]
    by_row = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    for column, vowel in enumerate(VOWELS):
        by_row[f"vowel_{vowel}"] = frames.vowels[rows * FRAMES_PER_ROW, column]
    by_row["backed"] = frames.music[rows * FRAMES_PER_ROW]

    loudest_db = np.full(len(notes), -np.inf, dtype=np.float32)
    np.maximum.at(loudest_db, owners, by_row["level_db"])
    kept = by_row["level_db"] > loudest_db[owners] - _FADED_DB
    kept &= np.bincount(owners[kept], minlength=len(notes))[owners] >= FEWEST_ROWS
    measured, starts, counts = np.unique(owners[kept], return_index=True, return_counts=True)
    measures: Measures = {
        name: np.add.reduceat(row[kept], starts) / counts for name, row in by_row.items()
    }

    sounds, middles = frames.sounds[::FRAMES_PER_ROW], rows[kept][starts + counts // 2]
    consonants = sum_around(sounds[:, _CONSONANT] > 0.5, middles)
    measures["consonant_share"] = consonants / (
        consonants + sum_around(sounds[:, _VOWEL] > 0.5, middles)
    )
    measures["words"] = np.interp(measures["consonant_share"], _WORDS_FROM_SHARE, (0, 1))
    measures["held"] = 1 - measures["words"]
    measures["octaves"] = (measures["pitch_midi"] - 60) / 12
    measures["ring_db"] = _ring_db(measures)
    noise_db = by_row["ring_noise_db"] + by_row["level_db"]
    floor_db = noise_floor_db(harmonics, _RING_STORED_HZ, rows, noise_db)
    over_db = measures["ring_noise_db"] + measures["level_db"] - floor_db
    measures["masked"] = np.interp(over_db, (0, _UNMASKED_DB), (1, 0))

    noise_db = by_row["upper_noise_db"] + by_row["level_db"]
    snr_db = measures.pop("level_db") - noise_floor_db(harmonics, _NOISE_HZ, rows, noise_db)
    decay_s = reverberation_s(harmonics, rows[kept])
    measures["echo_s"] = np.full(len(counts), np.clip(np.nan_to_num(decay_s), *_ECHO_RANGE_S))
    return Timbre(measured, rows[kept], counts, measures, snr_db, decay_s)


def sum_around(values: FloatArray | BoolArray, rows: IntArray) -> FloatArray:
    """Add up what each row has, (all rows,), over the surroundings of some rows."""
    reach = round(AROUND_S / ROW_S)
    total = np.r_[0, np.cumsum(values, dtype=np.float64)]
    return np.asarray(
        total[np.minimum(rows + reach, len(values))] - total[np.maximum(rows - reach, 0)]
    )


def without_noise(level_db: FloatArray, noise_db: FloatArray) -> FloatArray:
    """Take from harmonics the noise that lies under them: five of every eight bins."""
    return level_db + to_db(np.maximum(1 - 5 / 8 * np.power(10.0, (noise_db - level_db) / 10), 0.1))


def band_sums(values: FloatArray, pitch_hz: FloatArray, edges_hz: Sequence[float]) -> FloatArray:
    """Add up (rows, HARMONICS) by band, each harmonic spread over the pitch's width around it.

    So a band has a value even on a high note whose harmonics straddle it.
    """
    # Summed from the top, where values are small, to keep them from vanishing in the rounding.
    above = np.zeros((len(values), HARMONICS + 2), dtype=np.float32)
    np.cumsum(values[:, ::-1], axis=1, out=above[:, HARMONICS - 1 :: -1])
    place = np.clip(np.array(edges_hz, dtype=np.float32) / pitch_hz[:, None] - 0.5, 0, HARMONICS)
    whole = np.floor(place)
    lower, upper = (np.take_along_axis(above, whole.astype(np.intp) + k, axis=1) for k in (0, 1))
    return np.asarray(np.maximum(-np.diff(lower + (upper - lower) * (place - whole)), 0))


def _vowel_rows(
    notes: Sequence[Span], frames: Frames, harmonics: Harmonics
) -> tuple[IntArray, IntArray]:
    """Give the rows inside notes that are a pitched vowel, and the note of each."""
    owners = np.full(len(harmonics), -1)
    for index, note in enumerate(notes):
        owners[round(note.start_s / ROW_S) + 1 : max(0, round(note.end_s / ROW_S) - 1)] = index
    vowel = frames.sounds[::FRAMES_PER_ROW, _VOWEL] > 0.5
    rows = np.flatnonzero((owners >= 0) & vowel & ~np.isnan(harmonics.pitch_hz))
    return rows, owners[rows]


def _measure_rows(rows: Harmonics) -> Measures:
    power, noise = to_power(rows.level_db), to_power(rows.noise_db)
    upper = power[:, 1:].sum(axis=1)
    total_db = to_db(power[:, 0] + upper)
    floor = to_power(total_db + _DEEPEST_DB)[:, None]

    def by_band(values: FloatArray) -> FloatArray:
        return band_sums(values, rows.pitch_hz, BAND_EDGES_HZ)

    # Clarity is averaged in decibels, so that one partial of a band's doesn't decide it.
    least_db, most_db = _CLARITY_RANGE_DB
    clear_db = np.clip(to_db(power + floor / 100) - to_db(noise + floor / 100), least_db, most_db)
    widths = by_band(np.ones_like(clear_db))
    kinds = {
        "level": to_db(by_band(power) + floor) - total_db[:, None],
        "noise": to_db(by_band(noise) + floor) - total_db[:, None],
        "clarity": by_band(clear_db - least_db) / np.maximum(widths, 1e-3)
        + least_db * (widths > 0),
    }
    return {
        "level_db": total_db,
        "pitch_midi": hz_to_midi(rows.pitch_hz),
        "first_harmonic_db": np.clip(to_db(power[:, 0]) - to_db(upper), -35, 25),
        "second_harmonic_db": to_db(power[:, 1] + floor[:, 0]) - total_db,
        "upper_noise_db": to_db(band_sums(noise, rows.pitch_hz, _NOISE_HZ)[:, 0]) - total_db,
        "ring_centre_hz": _ring_centre(power, rows.harmonic_hz),
        **{
            f"{band}_{kind}_db": values[:, column]
            for kind, values in kinds.items()
            for column, band in enumerate(BANDS)
        },
    }


def _ring_db(measures: Measures) -> FloatArray:
    """Set the ring's harmonics, without the noise among them, against all that lies below."""
    below = sum(to_power(measures[f"{band}_level_db"]) for band in BANDS[: BANDS.index("ring")])
    ring_db = without_noise(measures["ring_level_db"], measures["ring_noise_db"])
    return ring_db - to_db(np.asarray(below))


def _ring_centre(power: FloatArray, harmonic_hz: FloatArray) -> FloatArray:
    """Find the centre of power from 2.2 to 4 kHz, which takes in a soprano's higher formant."""
    weight = power * ((harmonic_hz > 2200) & (harmonic_hz < 4000))
    return np.asarray(np.einsum("rk,rk->r", weight, harmonic_hz) / (weight.sum(axis=1) + 1e-30))

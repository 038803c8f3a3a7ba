"""Intonation: how far each note lies from the semitones of the tuning in use.

Over a band, that tuning is the band's. Alone it is the singer's own, which may drift: each note is
measured against the notes around it, and the drift is reported apart. With no target, nothing here
knows whether a note that is in tune is also the right one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from squillo.analysis import Note, Summary, Tuning
from squillo.listening.tuning import BandTuning
from squillo.technique.contour import middle
from squillo.technique.scatter import infer_error_cents
from squillo.units import A4_HZ, FloatArray, IntArray, note_name

# A shorter note is mostly the way into it and out of it.
SHORTEST_S = 0.1
# Half of a note without vibrato must lie this near its centre for that to be its pitch.
SETTLED_CENTS = 40.0
# Fewer notes make any tuning fit.
FEWEST_NOTES = 3
FEWEST_FOR_DRIFT = 8
# The band's tuning is used when this sure, and its partials agree this well.
BAND_CONFIDENCE, BAND_AGREEMENT = 0.95, 0.12

# The notes around a note are weighted by a bell this wide, in notes.
_NEIGHBOURS = 10
# After a pause this long the singer may start afresh, so each second of it counts as three notes.
_PAUSE_S = 3.0
# A drift of 2 cents a note is as likely as an error of 12 cents on one.
_DRIFT_STIFFNESS = (12 / 2) ** 2
# A note this far out has half a say in the tuning.
_OUTLIER_CENTS = 25.0
_FULL_WEIGHT_S = 0.4
# As the mean error passes through this range, the nearest semitone ceases to be the one meant.
_AMBIGUOUS_CENTS = (12.0, 18.0)
# A partial lasts for several of the spectra that are read.
_PARTIALS_PER_INDEPENDENT = 6


@dataclass(frozen=True)
class Intonation:
    """The tuning, and for each note its name in that tuning and its error, if it has one."""

    tuning: Tuning | None
    names: list[str]
    errors_cents: list[float | None]


def is_settled(off_cents: FloatArray) -> bool:
    """Tell whether a contour, (frames,) against the note's centre, rests there and is no glide."""
    return middle(np.abs(off_cents)) <= SETTLED_CENTS


def measure_intonation(
    notes: Sequence[Note],
    band: BandTuning | None = None,
    a4_hz: float | None = None,
    settled: Sequence[bool] | None = None,
) -> Intonation:
    """Measure the sung notes of a take.

    A tuning is known only within a semitone: A4 = 415 Hz is also 440 Hz with every note named one
    lower. The one nearest to `a4_hz` is taken, or to 440 Hz. Notes that never `settled` on a
    pitch get no error, unless most of the take is like that.
    """
    given_cents = 1200 * float(np.log2((a4_hz or A4_HZ) / A4_HZ))
    cents = np.array([100 * note.midi for note in notes]) - given_cents
    held = [index for index, note in enumerate(notes) if note.duration_s >= SHORTEST_S]
    steady = [index for index in held if settled is None or settled[index]]
    if len(steady) >= max(FEWEST_NOTES, len(held) / 2):
        held = steady
    weights = _weights([notes[index] for index in held])
    own = None
    if len(held) >= FEWEST_NOTES:
        own = _follow(cents[held], weights, _places([notes[index] for index in held]))

    tuning: Tuning | None
    if band and _is_clear(band):
        offset = float(_within_semitone(np.array(band.cents - given_cents)))
        errors = _within_semitone(cents[held] - offset)
        tuning = Tuning(reference="band", confidence=_band_confidence(band))
    elif own:
        offset, errors = own.offset_cents, own.errors_cents
        tuning = Tuning(reference="singer", confidence=own.confidence)
    else:
        offset, errors = 0.0, _within_semitone(cents[held]) if a4_hz else cents[:0]
        tuning = Tuning(reference="given") if a4_hz else None
    if tuning:
        tuning = tuning.replace(
            a4_hz=round(A4_HZ * 2 ** ((given_cents + offset) / 1200), 1),
            drift_cents=own.drift_cents if own else None,
        )
    known = dict(zip(held, errors.round(1).tolist(), strict=False))
    names = [note_name((sung - known.get(i, 0) - offset) / 100) for i, sung in enumerate(cents)]
    return Intonation(tuning, names, [known.get(index) for index in range(len(notes))])


def summarise_intonation(notes: Sequence[Note]) -> Summary:
    """Give the mean distance of the notes from those that were probably meant."""
    measured = [note for note in notes if note.error_cents is not None]
    if len(measured) < FEWEST_NOTES:
        reason = f"It takes at least {FEWEST_NOTES} held notes to judge intonation."
        return Summary(withheld={"intonation_cents": reason})
    errors = np.array([note.error_cents for note in measured], dtype=float)
    midi, weights = np.array([note.midi for note in measured]), _weights(measured)
    mean = float(np.average(np.abs(errors), weights=weights))
    if doubt := float(np.interp(mean, _AMBIGUOUS_CENTS, (0, 1))):
        mean += doubt * max(0, infer_error_cents(midi, weights) - mean)
    # The chance that as many other notes would give a figure within a quarter, or 3 cents, of this.
    margin = max(0.25, 3 / max(mean, 1)) * np.sqrt(weights.sum()) / 0.76
    return Summary(
        intonation_cents=round(mean, 1),
        confidence={"intonation_cents": round(min(0.99, float(np.tanh(0.85 * margin))), 2)},
    )


@dataclass(frozen=True)
class _OwnTuning:
    offset_cents: float
    errors_cents: FloatArray
    drift_cents: float | None
    confidence: float


def _follow(cents: FloatArray, weights: FloatArray, places: IntArray) -> _OwnTuning:
    """Fit a sloping line to the notes around each note, leaving that note out."""
    reach = 3 * _NEIGHBOURS
    away = np.arange(-reach, reach + 1)
    bell = np.exp(-0.5 * (away / _NEIGHBOURS) ** 2)
    others = bell * (away != 0)

    def around(values: np.ndarray, kernel: FloatArray) -> np.ndarray:
        spread = np.zeros(places[-1] + 1, values.dtype)
        spread[places] = values
        return np.convolve(spread, kernel[::-1])[reach + places]

    arrows = around(weights * np.exp(2j * np.pi * cents / 100), others**2)
    course = np.unwrap(np.angle(arrows)) * 50 / np.pi
    # Taken before the fit, which would make even random pitches agree a little.
    agreement = float(np.average(np.cos(2 * np.pi * (cents - course) / 100), weights=weights))
    confidence = _not_chance(max(agreement, 0), min(float(weights.sum()), 4 * _NEIGHBOURS))
    for _ in range(3):
        errors = _within_semitone(cents - course)
        say, offsets = weights / (1 + (errors / _OUTLIER_CENTS) ** 2), course + errors
        w0, w1, w2 = (around(say, others * away**power) for power in range(3))
        y0, y1 = (around(say * offsets, others * away**power) for power in range(2))
        w2 += _DRIFT_STIFFNESS
        course = (w2 * y0 - w1 * y1) / (w0 * w2 - w1**2)
    errors = _within_semitone(cents - course)

    fitted = course + errors * say / (w0 + say)
    drift = float(fitted[-1] - fitted[0])
    return _OwnTuning(
        offset_cents=float(_within_semitone(np.average(fitted, weights=weights))),
        errors_cents=errors,
        drift_cents=round(drift, 1)
        if len(cents) >= FEWEST_FOR_DRIFT and confidence > 0.9
        else None,
        confidence=confidence,
    )


def _places(notes: Sequence[Note]) -> IntArray:
    """Count the notes, and long pauses as several."""
    edges_s = np.array([(note.start_s, note.end_s) for note in notes])
    pauses_s = np.r_[0, edges_s[1:, 0] - edges_s[:-1, 1]]
    steps = 1 + np.minimum(3 * pauses_s, 3 * _NEIGHBOURS - 2) * (pauses_s > _PAUSE_S)
    return np.asarray(np.cumsum(steps.astype(int)) - 1)


def _weights(notes: Sequence[Note]) -> FloatArray:
    return np.array([min(note.duration_s / _FULL_WEIGHT_S, 1) for note in notes])


def _within_semitone(cents: FloatArray) -> FloatArray:
    return np.asarray((cents + 50) % 100 - 50)


def _is_clear(band: BandTuning) -> bool:
    return band.agreement >= BAND_AGREEMENT and _band_confidence(band) >= BAND_CONFIDENCE


def _band_confidence(band: BandTuning) -> float:
    return _not_chance(band.agreement, band.partials / _PARTIALS_PER_INDEPENDENT)


def _not_chance(agreement: float, count: float) -> float:
    """Give the chance that as many pitches at random would agree less well (Rayleigh's test)."""
    return round(min(0.99, 1 - float(np.exp(-count * agreement**2))), 2)

"""Fields that are scored frame by frame: pitch, spans that are on or off, and sound classes."""

import warnings
from functools import partial
from typing import get_args

import numpy as np
from mir_eval import melody

from squillo.analysis import Analysis, SoundLabel
from squillo.learning.evaluation.measure import (
    Figures,
    Measure,
    Rows,
    f_measure,
    known,
    mean,
    median,
    ratio,
    span_at,
)
from squillo.units import HOP_S, FloatArray, IntArray

_SOUNDS: tuple[str, ...] = get_args(SoundLabel)
_TOLERANCE_CENTS = 50


def _frame_times(truth: Analysis, field: str) -> FloatArray:
    times_s = np.arange(int(truth.duration_s / HOP_S)) * HOP_S
    return times_s[known(truth, field, times_s)]


def _observe_pitch(truth: Analysis, found: Analysis) -> Rows:
    """Pair each labelled frame with the nearest one found. mir_eval takes 0 Hz for none."""
    if truth.pitch is None:
        return np.empty((0, 2))
    true_hz = truth.pitch.to_array()
    times_s = np.arange(len(true_hz)) * truth.pitch.hop_s
    found_hz = np.zeros_like(true_hz)
    if found.pitch:
        nearest = np.rint(times_s / found.pitch.hop_s).astype(int)
        found_hz = np.append(found.pitch.to_array(), np.nan).take(nearest, mode="clip")
    rows: Rows = np.nan_to_num(np.column_stack([true_hz, found_hz])).astype(np.float32)
    return rows[known(truth, "pitch", times_s)]


def _pitch_figures(rows: Rows) -> Figures:
    sung, claimed = (rows > 0).T
    true_cents, found_cents = (melody.hz2cents(hz.astype(float)) for hz in rows.T)
    series = (sung.astype(float), true_cents, claimed.astype(float), found_cents)
    errors = np.abs(true_cents - found_cents)[sung & claimed]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "no voiced frames"
        return {
            "overall_accuracy": float(melody.overall_accuracy(*series)),
            "pitch_accuracy": float(melody.raw_pitch_accuracy(*series)) if sung.any() else None,
            "chroma_accuracy": float(melody.raw_chroma_accuracy(*series)) if sung.any() else None,
            "voicing_recall": ratio(claimed[sung].sum(), sung.sum()),
            "voicing_false_alarm": ratio(claimed[~sung].sum(), (~sung).sum()),
            "fine_error_cents": median(errors[errors < _TOLERANCE_CENTS]),
        }


def _observe_spans(field: str, truth: Analysis, found: Analysis) -> Rows:
    times_s = _frame_times(truth, field)
    return np.column_stack([span_at(getattr(a, field) or [], times_s) >= 0 for a in (truth, found)])


def _span_figures(rows: Rows) -> Figures:
    true, claimed = rows.T
    hits = (true & claimed).sum()
    return {
        "balanced_accuracy": mean(
            [ratio(hits, true.sum()), ratio((~true & ~claimed).sum(), (~true).sum())]
        ),
        "precision": ratio(hits, claimed.sum()),
        "recall": ratio(hits, true.sum()),
        "false_alarm": ratio(claimed[~true].sum(), (~true).sum()),
    }


def _sound_at(analysis: Analysis, times_s: FloatArray) -> IntArray:
    sounds = analysis.sounds or []
    classes = np.array([*(_SOUNDS.index(sound.label) for sound in sounds), -1], np.int8)
    return classes[span_at(sounds, times_s)]


def _observe_sounds(truth: Analysis, found: Analysis) -> Rows:
    """Every moment has some class, so a gap between labels is unknown."""
    times_s = _frame_times(truth, "sounds")
    rows = np.column_stack([_sound_at(truth, times_s), _sound_at(found, times_s)])
    return rows[rows[:, 0] >= 0]


def _sound_figures(rows: Rows) -> Figures:
    by_class: Figures = {}
    for index, sound in enumerate(_SOUNDS):
        true, claimed = (rows == index).T
        if true.any():
            by_class[f"{sound}_f"] = f_measure((true & claimed).sum(), true.sum(), claimed.sum())
    accuracy = ratio((rows[:, 0] == rows[:, 1]).sum(), len(rows))
    return {"accuracy": accuracy, "mean_f": mean(list(by_class.values())), **by_class}


MEASURES = {
    "pitch": Measure("frames", _observe_pitch, _pitch_figures),
    **{
        field: Measure("frames", partial(_observe_spans, field), _span_figures)
        for field in ("voice", "speech", "overlap", "phrases")
    },
    "sounds": Measure("frames", _observe_sounds, _sound_figures),
}

"""The shape that every measure has, and the arithmetic that they share.

A measure reduces each recording to a few rows, and the rows of all recordings to figures. So a
long recording weighs more than a short one, and no document needs to be kept.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from squillo.analysis import Analysis, Span
from squillo.units import BoolArray, FloatArray, IntArray

Rows = NDArray[Any]
# A figure is None where the labels give it nothing to count.
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Measure:
    """How one field is scored."""

    unit: str  # what is counted
    observe: Callable[[Analysis, Analysis], Rows]  # from the truth and the result
    figures: Callable[[Rows], Figures]
    count: Callable[[Rows], int] = len


def span_at(spans: Sequence[Span], times_s: FloatArray) -> IntArray:
    """Give the index of the span that holds each time, or -1."""
    index = np.searchsorted([span.start_s for span in spans], times_s, side="right") - 1
    ends_s = np.array([*(span.end_s for span in spans), -np.inf])
    return np.where(times_s < ends_s[index], index, -1)


def known(truth: Analysis, field: str, times_s: FloatArray) -> BoolArray:
    """Say at which times the truth knows a field."""
    return span_at(truth.covered(field), times_s) >= 0


def ratio(part: float, whole: float) -> float | None:
    """Divide, unless there is nothing to divide by."""
    return float(part / whole) if whole else None


def f_measure(hits: float, true: float, claimed: float) -> float | None:
    """Give the harmonic mean of precision and recall."""
    return ratio(2 * hits, true + claimed)


def mean(figures: Sequence[float | None]) -> float | None:
    """Average the figures that exist."""
    present = [figure for figure in figures if figure is not None]
    return ratio(sum(present), len(present))


def median(values: FloatArray) -> float | None:
    """Give the median of the values that are numbers."""
    numbers = values[~np.isnan(values)]
    return float(np.median(numbers)) if len(numbers) else None

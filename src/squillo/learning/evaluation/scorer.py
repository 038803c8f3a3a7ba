"""Pooling every measure over many recordings."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from squillo.analysis import Analysis
from squillo.learning.evaluation import events, frames, verdicts
from squillo.learning.evaluation.measure import Figures, Rows

MEASURES = frames.MEASURES | events.MEASURES | verdicts.MEASURES


@dataclass(frozen=True)
class Score:
    """The figures for one field, and how much evidence they rest on."""

    recordings: int
    count: int
    unit: str
    figures: Figures


class Scorer:
    """Scores each field that any truth has, over the recordings that have it."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Rows]] = defaultdict(list)

    def add(self, truth: Analysis, found: Analysis) -> None:
        """Compare one result with its truth. A field that the result lacks scores as empty."""
        for field, measure in MEASURES.items():
            if len(rows := measure.observe(truth, found)):
                self._rows[field].append(rows)

    def scores(self) -> dict[str, Score]:
        """Give the scores so far, by field."""
        scores = {}
        for field, measure in MEASURES.items():
            if parts := self._rows.get(field):
                rows = np.concatenate(parts)
                count, figures = measure.count(rows), measure.figures(rows)
                scores[field] = Score(len(parts), count, measure.unit, figures)
        return scores

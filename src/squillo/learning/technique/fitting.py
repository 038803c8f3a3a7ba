"""Fitting the phonation and resonance classifiers, and scoring them on singers they never heard.

A take's label is not true of each of its notes, so the fit is on each take's average measures.
The classifier is linear, and so the average of its evidence over notes is its evidence on the take.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression

from squillo.learning.datasets.vocalset import PERMITTED_SINGERS
from squillo.learning.technique.examples import Example
from squillo.technique import phonation, resonance
from squillo.technique.classifier import Classifier, Term, note_weights, probabilities, tabulate
from squillo.units import FloatArray


@dataclass(frozen=True)
class Recipe:
    """What one classifier weighs, and how much each group of examples counts."""

    file: str
    labels: Sequence[str]  # the reference label first
    label_of: Callable[[Example], str | None]
    terms: Sequence[str]
    weights: Mapping[str, float]  # of one example, by group
    inverse_penalty: float


PHONATION = Recipe(
    phonation.FILE,
    phonation.LABELS,
    lambda example: example.phonation,
    (
        "pitch_midi",
        "first_harmonic_db",
        "ring_clarity_db",
        "ring_level_db",
        "edge_level_db",
        "low_clarity_db",
        "air_level_db",
    ),
    {
        "arpeggios": 1,
        "excerpts": 0.3,
        "operatic": 1,
        "syllables": 0.2,
        "songs": 0.3,
        "amateurs": 0.3,
    },
    0.1,
)
RESONANCE = Recipe(
    resonance.FILE,
    resonance.LABELS,
    lambda example: example.resonance,
    ("pitch_midi", "ring_db", "front_level_db", "edge_level_db"),
    {"arpeggios": 1, "excerpts": 0.3, "operatic": 0.3, "amateurs": 1},
    0.1,
)
RECIPES = (PHONATION, RESONANCE)
_PROFESSIONALS = sorted(PERMITTED_SINGERS)


def fit(recipe: Recipe, examples: Sequence[Example]) -> Classifier:
    """Fit a classifier on the examples that have its label."""
    known = [example for example in examples if recipe.label_of(example)]
    return _fit(recipe, known, _averages(recipe, known))


def fold_of(singer: str) -> int:
    """Give each professional a fold of their own, and share the other singers out among those."""
    if singer in _PROFESSIONALS:
        return _PROFESSIONALS.index(singer)
    return zlib.crc32(singer.encode()) % len(_PROFESSIONALS)


def fit_folds(recipe: Recipe, examples: Sequence[Example]) -> list[Classifier]:
    """Fit one classifier for each fold, without that fold's singers."""
    known = [example for example in examples if recipe.label_of(example)]
    averages, folds = _averages(recipe, known), np.array([fold_of(each.singer) for each in known])
    return [
        _fit(recipe, [known[i] for i in np.flatnonzero(folds != fold)], averages[folds != fold])
        for fold in range(len(_PROFESSIONALS))
    ]


def predict(classifier: Classifier, example: Example) -> FloatArray:
    """Give the probability of each label on a whole take, as a summary would."""
    evidence = note_weights(example.durations_s) @ classifier.evidence(example.measures)
    return np.asarray(probabilities(evidence[None], example.durations_s.sum(keepdims=True))[0])


def _averages(recipe: Recipe, examples: Sequence[Example]) -> FloatArray:
    return np.array(
        [
            note_weights(each.durations_s) @ tabulate(each.measures, recipe.terms)
            for each in examples
        ]
    )


def _fit(recipe: Recipe, examples: Sequence[Example], averages: FloatArray) -> Classifier:
    targets = [recipe.labels.index(recipe.label_of(example)) for example in examples]
    weights = [recipe.weights[example.group] for example in examples]
    return regress(averages, recipe.terms, recipe.labels, targets, weights, recipe.inverse_penalty)


def regress(
    table: FloatArray,
    names: Sequence[str],
    labels: Sequence[str],
    targets: ArrayLike,
    weights: ArrayLike | None,
    inverse_penalty: float,
) -> Classifier:
    """Fit on (cases, names). `targets` index `labels`, which start with the reference label."""
    mean, scale = table.mean(axis=0), table.std(axis=0) + 1e-6
    regression = LogisticRegression(C=inverse_penalty, max_iter=1000)
    regression.fit((table - mean) / scale, targets, sample_weight=weights)
    odds = np.c_[regression.intercept_, regression.coef_].astype(float)
    # For two labels scikit-learn gives the log odds already; for more, a row for each label.
    bias, *rows = (odds if len(odds) == 1 else odds[1:] - odds[0]).round(4).T.tolist()
    terms = {
        name: Term(mean=round(centre, 6), scale=round(spread, 6), weights=row)
        for name, centre, spread, row in zip(
            names, mean.tolist(), scale.tolist(), rows, strict=True
        )
    }
    return Classifier(labels=list(labels[1:]), bias=bias, terms=terms)

"""How the classifiers do on singers that they were not fitted on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from squillo.learning.technique.examples import Example
from squillo.learning.technique.fitting import Recipe, fold_of, predict
from squillo.technique.classifier import Classifier
from squillo.technique.phonation import CORRECT_FROM


@dataclass(frozen=True)
class Score:
    """The verdicts on one kind of example."""

    takes: dict[str, int]  # by true label
    recall: dict[str, float]
    corrected: float | None  # the share of faultless takes that are confidently given a fault
    caught: float | None  # the share of takes with a fault that are confidently given it
    confidence: float  # on average: calibrated, it equals `accuracy`
    accuracy: float

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall."""
        return float(np.mean(list(self.recall.values())))

    def __str__(self) -> str:
        """Give the figures on one line."""
        parts = [f"{label} {self.recall[label]:.2f} of {n}" for label, n in self.takes.items()]
        if self.corrected is not None:
            parts.append(f"wrongly corrected {self.corrected:.2f}")
        if self.caught is not None:
            parts.append(f"rightly corrected {self.caught:.2f}")
        parts.append(f"right {self.accuracy:.2f} at confidence {self.confidence:.2f}")
        return f"{self.balanced_accuracy:.2f} ({', '.join(parts)})"


def score(recipe: Recipe, folds: Sequence[Classifier], examples: Iterable[Example]) -> Score:
    """Judge each labelled example with the classifier that was fitted without its singer."""
    known = [example for example in examples if recipe.label_of(example)]
    truth = np.array([recipe.labels.index(recipe.label_of(example)) for example in known])
    chances = np.array([predict(folds[fold_of(example.singer)], example) for example in known])
    right, faultless = chances.argmax(axis=1) == truth, truth == 0
    present = {label: truth == k for k, label in enumerate(recipe.labels) if k in truth}
    corrected = chances[faultless, 1:].max(axis=1) >= CORRECT_FROM
    sure = right & (chances.max(axis=1) >= CORRECT_FROM)
    return Score(
        takes={label: int(chosen.sum()) for label, chosen in present.items()},
        recall={label: float(right[chosen].mean()) for label, chosen in present.items()},
        corrected=float(corrected.mean()) if faultless.any() else None,
        caught=float(sure[~faultless].mean()) if not faultless.all() else None,
        confidence=float(chances.max(axis=1).mean()),
        accuracy=float(right.mean()),
    )


def score_by_kind(
    recipe: Recipe, folds: Sequence[Classifier], examples: Iterable[Example]
) -> dict[str, Score]:
    """Score each group of takes in each setting."""
    kinds = defaultdict(list)
    for example in examples:
        if recipe.label_of(example):
            kinds[f"{example.group}, {example.setting}"].append(example)
    return {kind: score(recipe, folds, kinds[kind]) for kind in sorted(kinds)}

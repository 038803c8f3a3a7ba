"""Scoring analyses against labels, in the time that the labels cover."""

from squillo.learning.evaluation.folder import Evaluation, evaluate
from squillo.learning.evaluation.scorer import Score, Scorer

__all__ = ["Evaluation", "Score", "Scorer", "evaluate"]

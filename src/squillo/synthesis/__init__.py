"""Sound made from a score: a singing voice whose every fact is known, and a clean tone."""

from squillo.synthesis.example import example_take
from squillo.synthesis.random_takes import random_take
from squillo.synthesis.score import Rest, Score, Singer, Swing, Tone
from squillo.synthesis.take import Take, sing

__all__ = [
    "Rest",
    "Score",
    "Singer",
    "Swing",
    "Take",
    "Tone",
    "example_take",
    "random_take",
    "sing",
]

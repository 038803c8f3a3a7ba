"""Takes from the synthesiser, with exact labels over the whole range."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from squillo import synthesis
from squillo.learning.datasets.take import Take
from squillo.listening.frames import VOWELS
from squillo.synthesis import Rest, Singer, Swing, Tone
from squillo.units import SAMPLE_RATE

# Seeds under 1,000 are left to the tests.
_SEEDS = range(1000, 1500)
_FORMANTS_HZ = {
    "a": (750, 1150, 2500),
    "e": (480, 1900, 2550),
    "i": (290, 2250, 2950),
    "o": (500, 850, 2500),
    "u": (320, 800, 2300),
}


def voices(_data: Path) -> Iterator[Take]:
    """Give varied songs, and twice as many takes of single held vowels."""
    makers: tuple[tuple[str, Callable[[int], synthesis.Take]], ...] = (
        ("synthetic", synthesis.random_take),
        ("steady", _steady_take),
        ("resonated", _resonated_take),
    )
    for singer, make in makers:
        for seed in _SEEDS:
            take = make(seed)
            yield Take(f"{singer}-{seed}", singer, take.samples, take.truth, seed % 50 == 0)


def _resonated_take(seed: int) -> synthesis.Take:
    """Make the textbook vowel, a bare source through a few resonators, which has little treble."""
    rng = np.random.default_rng([seed, 1])
    vowel = rng.choice(VOWELS)
    take = _steady_take(seed, vowel)
    samples = take.samples
    for formant_hz in (*_FORMANTS_HZ[vowel], 3500, 4500)[: rng.choice([3, 3, 3, 4, 5])]:
        radius = np.exp(-np.pi * rng.uniform(50, 170) / SAMPLE_RATE)
        angle = 2 * np.pi * formant_hz * rng.uniform(0.88, 1.2) / SAMPLE_RATE
        samples = lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], samples)
    return replace(take, samples=(samples / np.abs(samples).max()).astype(np.float32))


def _steady_take(seed: int, bare_vowel: str | None = None) -> synthesis.Take:
    """Sing as a test signal does: with no words and no unsteadiness to show that it is a voice."""
    rng = np.random.default_rng(seed)
    singer = Singer(
        formant_scale=rng.uniform(0.92, 1.25),
        formant_strength=0 if bare_vowel else rng.choice([1, 1, rng.uniform(0, 1)]),
        slope=rng.uniform(0 if bare_vowel else 0.6, 2),
        second_db=rng.choice([0, 0, 0, rng.uniform(5, 22)]),
        ring_db=rng.choice([0, rng.uniform(0, 15)]),
        noise_db=rng.choice([-38, -90, rng.uniform(-70, -25)]),
        attack_s=rng.uniform(0.005, 0.06),
    )
    score: list[Tone | Rest] = []
    for _ in range(3):
        swing = Swing(rng.uniform(4, 8), rng.uniform(20, 150)) if rng.random() < 0.25 else None
        tone = Tone(
            rng.triangular(33, 68, 96) if seed % 2 else rng.uniform(33, 96),
            rng.uniform(0.5, 3),
            bare_vowel or rng.choice(VOWELS),
            vibrato=swing,
        )
        score += [Rest(rng.uniform(0.1, 2.5)), tone]
    return synthesis.sing([*score, Rest(0.2)], singer, seed=seed)

import pytest

import squillo
from squillo.synthesis import Rest, Singer, Swing, Tone, sing


@pytest.fixture(scope="session")
def hear():
    """Give a function that sings a score and analyses it."""

    def hear(score, singer=None, **options):
        take = sing([Rest(0.3), *score, Rest(0.3)], singer or Singer())
        return squillo.analyze(take.samples, sample_rate=take.sample_rate, **options)

    return hear


@pytest.fixture(scope="session")
def tune():
    """Give five notes with vibrato, at 48 kHz."""
    syllables = zip((55, 57, 59, 62, 60), "aoaea", "ltmsn", strict=True)
    score = [Tone(midi, 1.1, vowel, lead, vibrato=Swing()) for midi, vowel, lead in syllables]
    return sing([Rest(0.5), *score, Rest(0.4)], Singer(ring_db=7), sample_rate=48_000)


@pytest.fixture(scope="session")
def clean(tune):
    """Give the analysis of the tune as it was sung."""
    return squillo.analyze(tune.samples, sample_rate=tune.sample_rate)

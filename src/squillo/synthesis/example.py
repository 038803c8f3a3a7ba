"""The take that `squillo coach --example` hears.

A tenor sings three phrases of a tune made for the purpose. His vibrato and tuning are good. His
voice flips on the top note, and he slides up into several others.
"""

from dataclasses import replace

from squillo.synthesis.score import Rest, Score, Singer, Swing, Tone
from squillo.synthesis.take import Take, sing

_TENOR = Singer(
    formant_scale=1.03,
    formant_strength=0.9,
    slope=1.1,
    ring_db=7,
    noise_db=-34,
    jitter_cents=2.5,
    wander_cents=4,
    shimmer_db=0.3,
    attack_s=0.07,
    level_db=-21,
)
_SWING = Swing(rate_hz=5.6, extent_cents=55, delay_s=0.15, unevenness=0.04)

_SCORE: Score = (
    Rest(0.6, breath=True),
    Tone(55.04, 0.45, "a", "l", level_db=-3),
    Tone(59.95, 0.75, "o", "m", level_db=-1),
    Tone(62.06, 0.35, "e", "n"),
    Tone(64.02, 1.3, "a", "v", vibrato=_SWING, scoop_cents=170, level_db=1, swell_db=2),
    Tone(61.93, 0.45, "o"),
    Tone(60.0, 1.5, "a", "n", vibrato=_SWING, level_db=-2, swell_db=-4),
    Rest(0.7, breath=True),
    Tone(57.05, 0.45, "o", "s", level_db=-2),
    Tone(59.97, 0.45, "e", "l"),
    Tone(64.0, 0.8, "a", "m", scoop_cents=150, level_db=2, swell_db=2),
    Tone(69.05, 0.7, "a", falsetto=True, level_db=-4),
    Tone(63.94, 0.5, "a", level_db=1),
    Tone(62.03, 1.6, "o", "d", vibrato=replace(_SWING, rate_hz=5.8), swell_db=-4),
    Rest(0.7, breath=True),
    Tone(64.07, 0.7, "e", "v", scoop_cents=160),
    Tone(61.96, 0.4, "i", "n", level_db=-1),
    Tone(60.02, 0.45, "a", "t", level_db=-1),
    Tone(57.0, 0.45, "o", "m", level_db=-3),
    Tone(59.08, 0.6, "e", "l", level_db=-2),
    Tone(60.0, 2.2, "a", "m", vibrato=_SWING, level_db=-2, swell_db=-6),
    Rest(0.5),
)


def example_take(sample_rate: int = 44_100) -> Take:
    """Sing the example, the same every time."""
    return sing(_SCORE, _TENOR, sample_rate=sample_rate)

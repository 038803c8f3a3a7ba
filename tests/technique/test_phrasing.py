import numpy as np
import pytest

from squillo.listening.frames import SOUNDS, Frames
from squillo.synthesis import Rest, Swing, Tone, sing
from squillo.technique.contour import frames_of
from squillo.technique.phrasing import measure_phrases, summarise_phrasing


def phrases(*score):
    """Measure a score as a faultless listener would hear it."""
    take = sing(score)
    pitch_hz = take.truth.pitch.to_array()
    ones, sounds = np.ones(len(pitch_hz)), np.zeros((len(pitch_hz), len(SOUNDS)))
    for sound in take.truth.sounds:
        sounds[frames_of(sound), SOUNDS.index(sound.label)] = 1
    power = np.convolve(take.samples**2, np.ones(320) / 320, mode="same")[::160]
    known = {"pitch_hz": pitch_hz, "sounds": sounds, "level_db": 10 * np.log10(power + 1e-12)}
    frames = Frames(**dict.fromkeys(Frames.__dataclass_fields__, ones) | known)
    return measure_phrases(take.truth.notes, frames, take.truth.duration_s)


def test_a_breath_or_a_rest_ends_a_phrase_and_a_staccato_gap_does_not():
    tone = Tone(60, 0.5)
    found = phrases(tone, Rest(0.2), tone, Rest(0.2, breath=True), tone, Rest(0.5), tone)
    assert [(p.start_s, p.end_s, p.breath_before) for p in found] == [
        (0, 1.2, None),
        (1.4, 1.9, True),
        (2.4, 2.9, False),
    ]


def test_legato_is_the_share_of_vowels():
    found = phrases(*[Tone(60, 0.36, consonant="s")] * 4, Rest(1), Tone(60, 1.92))
    assert [(p.duration_s, p.legato) for p in found] == [(1.92, 0.75), (pytest.approx(1.92), 1)]
    assert summarise_phrasing(found).legato == 0.88


def test_an_end_that_sinks_is_told_from_a_vibrato_or_a_scoop():
    endings = [{"sag_cents": 120}, {"vibrato": Swing(5.6, 100)}, {"scoop_cents": 200}]
    sags = [phrases(Tone(60, 1.5, **ending))[0].sag_cents for ending in endings]
    assert sags == pytest.approx([80, 0, 0], abs=10)
    assert phrases(Tone(60, 0.3, sag_cents=120))[0].sag_cents is None


def test_the_spread_of_level():
    spreads = [phrases(Tone(60, 3, swell_db=swell))[0].level_spread_db for swell in (0, 10)]
    assert spreads == pytest.approx([0, 8], abs=0.5)


def test_silence_has_no_phrases():
    assert phrases(Rest(1)) == []
    assert summarise_phrasing([]).legato is None

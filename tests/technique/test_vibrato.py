import numpy as np
import pytest

import squillo
from squillo.analysis import Note, Vibrato
from squillo.synthesis import Rest, Singer, Swing, Tone, sing
from squillo.technique.vibrato import measure_vibrato, summarise_vibrato

TIMES_S = np.arange(250) / 100


def hear(*tones, **singer):
    take = sing([Rest(0.3), *tones, Rest(0.3)], Singer(jitter_cents=3, **singer))
    return squillo.analyze(take.samples, sample_rate=take.sample_rate)


def sine(rate_hz, extent_cents, times_s=TIMES_S):
    return extent_cents * np.sin(2 * np.pi * rate_hz * times_s)


@pytest.mark.parametrize(
    ("midi", "rate_hz", "extent_cents", "fault"),
    [
        (48, 5.0, 40, None),
        (60, 5.8, 80, None),
        (76, 7.0, 120, None),
        (57, 3.2, 80, "slow"),
        (64, 9.2, 70, "fast"),
        (69, 5.5, 220, "wide"),
    ],
)
def test_a_sung_vibrato_is_measured_and_judged(midi, rate_hz, extent_cents, fault):
    summary = hear(Tone(midi, 2.5, vibrato=Swing(rate_hz, extent_cents))).summary
    assert summary.vibrato == ("unidiomatic" if fault else "idiomatic")
    assert summary.vibrato_fault == fault
    assert summary.vibrato_rate_hz == pytest.approx(rate_hz, abs=0.1)
    assert summary.vibrato_extent_cents == pytest.approx(extent_cents, rel=0.04, abs=4)


def test_a_wandering_straight_tone_is_straight():
    assert hear(Tone(60, 2.5), wander_cents=10).summary.vibrato == "straight"


@pytest.mark.parametrize(
    "tones",
    [
        [Tone(64 + 2 * (n % 2), 0.14, glide_s=0.04) for n in range(16)],
        [Tone(64 + n % 2, 0.16, glide_s=0.05) for n in range(14)],
        [
            Tone(60 + step, 0.12, glide_s=0.06)
            for step in (0, 2, 4, 5, 7, 9, 11, 12, 11, 9, 7, 5, 4)
        ],
        [Tone(57, 1.2), Tone(69, 1.2, glide_s=1.0)],
    ],
    ids=["trill", "semitone trill", "run", "slide"],
)
def test_an_ornament_is_neither_a_fault_nor_a_break(tones):
    analysis = hear(*tones)
    assert not [note for note in analysis.notes if note.vibrato and note.vibrato.fault]
    assert analysis.breaks == []


def test_a_late_vibrato_is_measured_where_it_is():
    vibrato = measure_vibrato(sine(6, 70) * (TIMES_S >= 1))
    assert vibrato.delay_s == pytest.approx(1, abs=0.1)
    assert vibrato.extent_cents == pytest.approx(70, rel=0.08)
    assert vibrato.regularity > 0.85


def test_a_slope_and_a_lost_frame_change_nothing():
    spoilt = sine(5.5, 60) + 40 * TIMES_S
    spoilt[[60, 130]] = np.nan, 1200
    plain, found = measure_vibrato(sine(5.5, 60)), measure_vibrato(spoilt)
    assert found.rate_hz == pytest.approx(5.5, abs=0.03)
    assert found.extent_cents == pytest.approx(plain.extent_cents, abs=1)


def test_cycles_that_vary_widely_are_uneven():
    times_s = np.arange(400) / 100
    cycles = np.cumsum(5.8 + sine(0.7, 1.6, times_s)) / 100
    vibrato = measure_vibrato((80 + sine(0.9, 40, times_s)) * np.sin(2 * np.pi * cycles))
    assert vibrato.fault == "uneven"


@pytest.mark.parametrize(
    "cents", [np.zeros(0), np.zeros(20), np.full(100, np.nan), sine(3, 90, TIMES_S[:70])]
)
def test_too_little_gets_no_verdict(cents):
    assert measure_vibrato(cents) is None


def test_confidence_grows_with_time_and_with_the_margin():
    long, short, marginal = sine(6, 45), sine(6, 45, TIMES_S[:40]), sine(4.45, 45)
    confidences = [measure_vibrato(cents).confidence for cents in (long, short, marginal)]
    assert confidences[0] > max(confidences[1:])


def notes(*kinds):
    return [
        Note(start_s=3 * n, end_s=3 * n + duration_s, midi=60, vibrato=vibrato)
        for n, (duration_s, vibrato) in enumerate(kinds)
    ]


def test_the_long_notes_decide_the_take():
    straight, even = (
        Vibrato(label="straight"),
        Vibrato(label="idiomatic", rate_hz=6, extent_cents=70),
    )
    wide = Vibrato(label="unidiomatic", rate_hz=5, extent_cents=200, fault="wide")
    assert summarise_vibrato(notes(*[(0.3, straight)] * 6, (2, even))).vibrato == "idiomatic"
    assert summarise_vibrato(notes((2, straight), (2, straight), (1, even))).vibrato == "straight"
    assert summarise_vibrato(notes((2, even), (2, even), (2, wide))).vibrato_fault is None
    assert summarise_vibrato(notes((2, even), (2, wide), (2, wide))).vibrato_fault == "wide"
    assert "held" in summarise_vibrato(notes((0.1, None))).withheld["vibrato"]

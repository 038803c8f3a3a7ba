import pytest

import squillo
from squillo.analysis import Break, Note
from squillo.synthesis import Rest, Singer, Tone, sing
from squillo.technique.registration import summarise_registration

HELD = [Note(start_s=0, end_s=2, midi=60)]


def hear(*tones):
    take = sing([Rest(0.3), *tones, Rest(0.3)], Singer(jitter_cents=3, wander_cents=4))
    return squillo.analyze(take.samples, sample_rate=take.sample_rate)


@pytest.mark.parametrize(("low", "high", "vowel"), [(55, 64, "a"), (62, 69, "e"), (59, 70, "o")])
def test_a_crack_is_found_with_the_notes_on_either_side(low, high, vowel):
    chest = Tone(low, 0.8, vowel)
    analysis = hear(chest, Tone(high, 0.3, vowel, falsetto=True, level_db=-4), chest)
    assert analysis.summary.registration == "broken"
    assert [found.time_s for found in analysis.breaks] == pytest.approx([1.1, 1.4], abs=0.03)
    assert [(round(b.from_midi), round(b.to_midi)) for b in analysis.breaks] == [
        (low, high),
        (high, low),
    ]


@pytest.mark.parametrize(
    "high",
    [
        Tone(69, 0.6, glide_s=0.12),
        Tone(64, 0.6, "u", glide_s=0.12),
        Tone(69, 0.6, consonant="s", falsetto=True),
    ],
    ids=["leap", "leap with a new vowel", "new register after a consonant"],
)
def test_a_sung_leap_is_no_break(high):
    assert hear(Tone(57, 0.6), high).summary.registration == "smooth"


def flips(*pairs):
    return [
        Break(time_s=5 * index + back, from_midi=pair[back], to_midi=pair[1 - back], confidence=0.5)
        for index, pair in enumerate(pairs)
        for back in (0, 1)
    ]


def test_the_zone_is_where_most_breaks_gather():
    summary = summarise_registration(flips((63, 69), (50, 60), (64, 70), (65, 74)), HELD)
    assert (summary.break_zone.low_midi, summary.break_zone.high_midi) == (64, 70)


@pytest.mark.parametrize("pairs", [[(63, 69)], [(50, 57), (60, 67), (70, 77)]])
def test_one_crack_or_scattered_ones_make_no_zone(pairs):
    summary = summarise_registration(flips(*pairs), HELD)
    assert (summary.registration, summary.break_zone) == ("broken", None)


def test_no_singing_is_not_smooth():
    assert summarise_registration([], HELD).registration == "smooth"
    assert summarise_registration([], []).registration is None
    assert summarise_registration(None, HELD).registration is None


@pytest.mark.parametrize(
    ("sung_s", "voice_to_music_db", "confidence"), [(120, 0, 0), (10, 0, 0.8), (120, 10, 0.99)]
)
def test_breaks_over_a_loud_band_count_only_beyond_its_false_alarms(
    sung_s, voice_to_music_db, confidence
):
    breaks = [Break(time_s=time_s, confidence=0.9) for time_s in (1, 5)]
    notes = [Note(start_s=0, end_s=sung_s, midi=60)]
    summary = summarise_registration(breaks, notes, voice_to_music_db)
    assert summary.confidence["registration"] == confidence

"""What each topic says, and what it must not mistake for a fault."""

import pytest

from squillo.coaching import coach
from squillo.coaching.words import cents, clock, share_of


def found(analysis, name, style="classical"):
    return next((f for f in coach(analysis, style).findings if f.id == name), None)


@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("break", "once, from E4 to F#4 at 0:07"),
        ("break_zone", "twice, mostly between E4 and F#4"),
        ("pressed_top", "from about D4 upwards"),
        ("vibrato_slow", "about 3.6 times a second"),
        ("vibrato_wide", "about 190 cents"),
        ("flat", "about 25 cents under"),
        ("flat_top", "From F#4 upwards your notes are about 30 cents flat"),
        ("drift_down", "sinks by about 80 cents"),
        ("sagging_ends", "all 3 held endings, by about 90 cents"),
    ],
)
def test_the_evidence_is_what_was_measured(faulty, name, evidence):
    assert evidence in found(faulty(name), name).evidence


def test_a_break_is_heard_from_both_sides_and_its_exercise_crosses_it(faulty):
    finding = found(faulty("break"), "break")
    assert finding.moments[0].start_s < 6.5 < 7.5 < finding.moments[0].end_s
    pitches = [note.midi for note in finding.exercise.notes]
    assert all(min(pitches) + s < 65 < max(pitches) + s for s in finding.exercise.shifts)


def test_a_few_odd_notes_in_a_balanced_take_are_no_fault(take):
    odd = take(note=lambda midi: {"phonation": {"label": "breathy"}} if midi == 55 else {})
    assert coach(odd, "classical").work_on == []


def test_a_narrow_tune_earns_no_praise_for_its_registers(take):
    assert found(take(), "smooth")
    assert not found(take((60, 62, 64, 62, 60, 62)), "smooth")


def test_short_notes_are_not_blamed_for_lacking_vibrato(faulty):
    quick = faulty("straight")
    quick = quick.replace(notes=[note.replace(end_s=note.start_s + 0.6) for note in quick.notes])
    assert not found(quick, "straight")


def test_one_stray_note_scoop_or_fall_is_not_a_habit(take):
    once = take(note=lambda midi: {"error_cents": 45, "scoop_cents": 200} if midi == 67 else {})
    once = once.replace(phrases=[once.phrases[0].replace(sag_cents=120), *once.phrases[1:]])
    assert coach(once, "classical").work_on == []


def test_three_notes_say_nothing_about_tuning(take):
    assert not found(take((60, 62, 64)), "in_tune")


def test_a_large_error_on_too_little_evidence_is_neither_a_fault_nor_called_centred(take):
    lesson = coach(take(summary={"intonation_cents": 31}), "classical")
    assert lesson.work_on == []
    assert [c.verdict for c in lesson.criteria if c.topic == "intonation"] == ["a little loose"]
    assert lesson.next_step.id == "steps-from-home"
    beside_a_choice = coach(take(summary={"intonation_cents": 31}), "choral")
    assert beside_a_choice.choices
    assert beside_a_choice.next_step == lesson.next_step


def test_a_note_near_a_quarter_tone_is_not_called_sharp_or_flat(take):
    loose = take(
        note=lambda midi: {"midi": midi + 0.46, "error_cents": 46} if midi % 2 else {},
        summary={"intonation_cents": 29},
    )
    assert found(loose, "off_centre").moments[0].label == "G3 at 0:01 (halfway to G#3)"


def test_a_loose_take_is_shown_its_best_stretch(take):
    loose = take(
        note=lambda midi: {"error_cents": 38} if midi <= 60 else {},
        summary={"intonation_cents": 30},
    )
    bare = loose.replace(summary={"intonation_cents": 30})
    run = coach(bare).strength
    assert (run.moments[0].start_s, run.moments[0].end_s) == (5, 11)
    assert "6 notes in a row" in run.evidence


def test_a_long_phrase_is_praised_only_where_a_breath_would_have_been_heard(take):
    def phrase(length_s, **fields):
        return take((60,) * 20, phrases=[{"start_s": 1, "end_s": 1 + length_s}], **fields)

    assert "8.0 seconds" in found(phrase(8), "long_phrase").evidence
    assert not found(phrase(8, accompanied=True), "long_phrase")
    assert not found(phrase(17), "long_phrase")


def test_a_flicker_of_vibrato_is_neither_praised_nor_blamed(faulty):
    brief = faulty("vibrato_slow", tune=(60,))
    assert not found(brief.replace(notes=[brief.notes[0].replace(end_s=1.7)]), "vibrato_slow")


def test_a_lean_counts_only_against_a_band(faulty):
    assert not found(faulty("flat", tuning={"reference": "singer"}), "flat")


def test_the_drift_of_the_whole_take_is_not_blamed_on_a_passage(faulty):
    assert coach(faulty("drift_down"), "classical", start_s=3).work_on == []


def test_note_names_follow_a_given_tuning(take):
    lesson = coach(take(tuning={"a4_hz": 415, "reference": "given"}))
    assert (lesson.sung_range.low, lesson.sung_range.high) == ("G#3", "G#4")


def test_numbers_in_words():
    assert [clock(s) for s in (4.9, 750, 3723)] == ["0:04", "12:30", "1:02:03"]
    assert [cents(c) for c in (0.2, -17.4, 63)] == ["5", "17", "65"]
    assert share_of(2, 2, "note") == "both notes"
    assert share_of(3, 8, "note") == "3 of 8 notes"

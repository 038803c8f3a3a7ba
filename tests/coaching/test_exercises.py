import pytest

from squillo.coaching import coach, load_book, parse_range
from squillo.coaching.exercises import Compass, set_exercise
from squillo.coaching.patterns import in_words, parse_pattern, write_out
from squillo.errors import OptionError


@pytest.mark.parametrize(
    ("pattern", "key", "words"),
    [
        ("1 2 3 4 5", 58, "Bb3 C4 D4 Eb4 F4"),
        ("1 3 5 8", 62, "D4 F#4 A4 D5"),
        ("1 b3 7", 54, "F#3 A3 E#4"),
        ("1 b7", 49, "Db3 Cb4"),
        ("1 ~5:2 ~1 1", 60, "C4, slide up to G4, slide down to C4"),
        ("1 1 - 1:2", 48, "one note, C3"),
        ("3 ~1 2", 60, "E4, slide down to C4, then D4"),
    ],
)
def test_patterns_are_spelt_in_their_key(pattern, key, words):
    assert in_words(write_out(parse_pattern(pattern), key, 60)) == words


def test_beats_and_rests_set_the_times():
    notes = write_out(parse_pattern("1:2 - 5:0.5"), 60, 120)
    assert [(n.start_s, n.end_s, n.midi) for n in notes] == [(0, 1, 60), (1.5, 1.75, 67)]


@pytest.mark.parametrize("pattern", ["", "-", "0", "16", "C4", "1:0", "~1", "1 - ~3", "1,2"])
def test_a_pattern_that_cannot_be_sung_is_refused(pattern):
    with pytest.raises(ValueError, match=r"not a step|no notes|slide from"):
        parse_pattern(pattern)


@pytest.mark.parametrize(("low", "high"), [(40, 52), (60, 84)])
def test_every_exercise_fits_a_bass_and_a_soprano(low, high):
    book = load_book()
    for name in book.exercise:
        exercise = set_exercise(book, [name], Compass(low, high, low + 1), focus_midi=high)
        sung = [note.midi + shift for note in exercise.notes for shift in exercise.shifts]
        assert low <= min(sung) <= max(sung) <= high, name
        assert exercise.shifts[0] == 0


def test_the_singers_own_range_comes_before_the_takes(faulty):
    exercise = coach(faulty("breathy"), "choral", comfortable_range=(45, 50)).work_on[0].exercise
    assert exercise.id == "clean-starts"  # the first choice spans a fifth
    assert {exercise.notes[0].midi + shift for shift in exercise.shifts} == {46, 47, 48, 49}


def test_one_high_note_is_never_answered_with_higher_ones(faulty):
    exercise = coach(faulty("pressed", tune=(81, 81)), "classical").work_on[0].exercise
    assert max(note.midi for note in exercise.notes) == 81


def test_a_range_is_read_as_singers_write_it():
    assert parse_range("G2-E4") == (43, 64)
    assert parse_range(" bb3 to F♯5") == (58, 78)
    for text in ("G2", "H2-E4", "E4-G2", "C0-C4"):
        with pytest.raises(OptionError):
            parse_range(text)

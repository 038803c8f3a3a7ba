import io

import pytest
from rich.console import Console

from squillo.analysis import Analysis, Note, Source, Summary
from squillo.cli.lesson import print_lesson
from squillo.coaching import coach


def breathy_take(name="take.m4a"):
    notes = [
        Note(start_s=at, end_s=at + 1, midi=57 + 2 * at, phonation={"label": "breathy"})
        for at in range(5)
    ]
    summary = Summary(phonation="breathy", withheld={"resonance": "The band hides it."})
    return Analysis(duration_s=6, source=Source(name=name), notes=notes, summary=summary)


def shown(lesson, encoding="utf-8", **options):
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    print_lesson(lesson, Console(file=file, **{"width": 80} | options))
    file.seek(0)
    return file.read()


def test_the_lesson_is_short_and_has_the_moment_the_exercise_and_the_reason():
    lesson = coach(breathy_take(), "classical")
    text = shown(lesson)
    words = " ".join(text.split())
    assert "Work on: Turn more of the breath into tone" in words
    assert "Listen A3 at 0:00" in words
    assert lesson.work_on[0].exercise.pattern in words
    assert "cannot tell The band hides it." in words
    assert "melody itself was not checked" in words
    assert len(text.splitlines()) <= 32
    assert all(line == line.rstrip() for line in text.splitlines())
    assert "\x1b" not in text


def test_a_name_is_never_markup_an_emoji_or_a_control_code():
    text = shown(coach(breathy_take("[/bold] [red]a :smile: \x1b[2J.wav")))
    assert text.startswith("[/bold] [red]a :smile: \ufffd[2J.wav\n")


@pytest.mark.parametrize("encoding", ["ascii", "cp437", "cp1252"])
@pytest.mark.parametrize("width", [24, 80])
def test_a_legacy_console_loses_only_the_letters_it_lacks(encoding, width):
    text = shown(coach(breathy_take("歌.wav")), encoding, width=width, legacy_windows=True)
    assert text.startswith("?.wav")
    assert text.count("?") == 1
    assert max(map(len, text.splitlines())) <= width


def test_silence_is_two_or_three_lines():
    lines = shown(coach(Analysis(duration_s=3, notes=[], summary=Summary())), width=100).split("\n")
    assert lines[:2] == ["Your take", "No singing was heard."]
    assert "microphone" in lines[3]

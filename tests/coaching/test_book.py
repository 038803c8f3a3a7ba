import re
from pathlib import Path

import pytest

from squillo.coaching import coach, load_book
from squillo.coaching.topics import FACTS
from squillo.errors import DocumentError

OWN = """
[finding.breathy]
title = "Più voce on {notes}"
role.pop = "work"
exercises = ["my-hum"]

[exercise.my-hum]
title = "My hum"
purpose = "Clarity."
do = "Hum."
feel = "Buzz."
sing_on = "mmm"
pattern = "1 2 b3 2 1:2"
"""


def test_the_shipped_book_covers_every_finding_and_uses_every_exercise():
    book = load_book()
    assert book.finding.keys() == FACTS.keys()
    assert len(book.exercise) >= 20
    entries = [*book.finding.values(), *book.next_step.values()]
    assert {name for entry in entries for name in entry.exercises} == book.exercise.keys()


def test_the_manual_gives_each_faults_role_in_every_style():
    manual = (Path(__file__).parents[2] / "docs" / "lesson.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \|[^|]+\|((?: \S+ \|){4})$", manual, re.MULTILINE)
    words = {"skip": "–", "strength": "praised"}
    assert {name: cells.replace("|", "").split() for name, cells in rows} == {
        name: [words.get(role, role) for _, role in advice.role]
        for name, advice in load_book().finding.items()
        if advice.exercises
    }


def test_the_shipped_wording_is_ascii_and_names_no_voice_type_or_illness():
    text = load_book().model_dump_json()
    assert text.isascii()
    assert not re.search(
        r"soprano|alto\b|tenor|baritone|\bbass\b|nodule|damage", text, re.IGNORECASE
    )


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_teachers_file_changes_only_what_it_says(tmp_path, faulty, encoding, newline):
    path = tmp_path / "mine.toml"
    path.write_text(OWN, encoding=encoding, newline=newline)
    book = load_book(path)
    (finding,) = coach(faulty("breathy"), "pop", book=book).work_on
    assert finding.title == "Più voce on all 12 judged notes"
    assert finding.advice == load_book().finding["breathy"].advice
    assert finding.exercise.title == "My hum"
    assert book.finding["breathy"].role.none == "choice"
    assert load_book().finding["breathy"].role.pop == "choice"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[finding.breathy\n", "not valid TOML.*line 1"),
        (OWN.encode("utf-16"), "Save it again as UTF-8"),
        (b"[finding.brethy]\nweight = 1", 'no finding called "brethy".*breathy'),
        (b"[finding.breathy]\ntitel = 'x'", "finding.breathy.titel: there is no such field"),
        (b"[finding.breathy]\nweight = 3", "finding.breathy.weight: .*less than or equal to 1"),
        (b"[finding.breathy]\nrole = 'fault'", "finding.breathy.role.*'work'"),
        (
            b"[finding.breathy]\ntitle = '{rate}'",
            r"title: \{rate\} is not known here; use \{notes\}",
        ),
        (b"[finding.breathy]\nexercises = ['yawn']", 'no exercise called "yawn"'),
        (b"[finding.breathy]\nexercises = ['siren']", "major third or less"),
        (b"[finding.balanced]\nrole.pop = 'work'", "finding.balanced.exercises: list at least"),
        (b"[exercise.siren]\npattern = '1 C 3'", 'exercise.siren.pattern: "C" is not a step'),
        (b"[exercise.new]\ntitle = 'New'", "exercise.new.purpose: it is missing"),
        (b"[finding.ring]\nwaits_for = ['x']", 'waits_for: no finding is called "x"'),
        (b"finding = 3", "finding: .*dictionary"),
        pytest.param(b"#" * 1_000_001, "over the limit", id="huge"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, content, message):
    path = tmp_path / "mine.toml"
    path.write_bytes(content)
    with pytest.raises(DocumentError, match=f"mine.toml.*{message}"):
        load_book(path)


def test_a_missing_file_is_a_plain_error(tmp_path):
    with pytest.raises(DocumentError, match="Can't read"):
        load_book(tmp_path / "absent.toml")

import os
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from squillo import batch
from squillo.analysis import Analysis
from squillo.synthesis import Rest, Singer, Tone, sing

OUT = Path("out")


def outputs(*inputs):
    jobs, _ = batch.plan(map(Path, inputs), OUT)
    return [job.output.relative_to(OUT).as_posix() for job in jobs]


def test_subfolders_are_mirrored_and_other_files_left(tmp_path):
    for name in (
        "a.WAV",
        "alto/b.v2.mp3",
        "alto/._b.v2.mp3",
        ".trash/c.wav",
        "a.truth.json",
        "x.txt",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.wav")
    assert outputs(tmp_path) == ["a.json", "alto/b.v2.json"]


def test_a_folder_without_recordings_is_a_problem(tmp_path):
    assert batch.plan([tmp_path], OUT) == ([], [f"There are no recordings in {tmp_path}."])


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        (["take.wav", "take.wav"], ["take.json"]),
        (["take.wav", "take.mp3", "solo.wav"], ["take.wav.json", "take.mp3.json", "solo.json"]),
        (["mon/take.wav", "tue/Take.wav"], ["mon-take.wav.json", "tue-Take.wav.json"]),
        (["a/x/take.wav", "b/x/take.wav"], ["take-1.json", "take-2.json"]),
    ],
)
def test_output_names(inputs, expected):
    assert outputs(*inputs) == expected


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "A", "b/a"]),
            st.sampled_from(["é", "É", "e\u0301", "é.wav", "é-1", "a-é", "a-é.wav"]),
            st.sampled_from([".wav", ".WAV", ".mp3"]),
        ),
        unique=True,
    )
)
def test_no_two_inputs_share_an_output_on_any_disk(parts):
    names = outputs(*(f"{folder}/{stem}{suffix}" for folder, stem, suffix in parts))
    assert len({unicodedata.normalize("NFC", name).lower() for name in names}) == len(parts)


@pytest.fixture
def jobs(tmp_path, save_media):
    for name, midi in (("a", 57), ("c", 60)):
        samples = sing([Rest(0.3), Tone(midi, 1), Rest(0.3)], Singer()).samples
        save_media(tmp_path / f"{name}.wav", samples, 16_000)
    (tmp_path / "b.wav").write_text("not audio")
    return batch.plan([tmp_path], tmp_path)[0]


def errors(jobs, workers=1):
    outcomes = batch.run(jobs, batch.Settings(), workers)
    return {outcome.job.source.name: outcome.error for outcome in outcomes if outcome.error}


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bad_file_does_not_stop_the_rest(tmp_path, jobs, workers):
    assert list(errors(jobs, workers)) == ["b.wav"]
    documents = [Analysis.load(path) for path in sorted(tmp_path.glob("*.json"))]
    assert [[note.name for note in document.notes] for document in documents] == [["A3"], ["C4"]]


def test_a_fault_of_our_own_does_not_stop_the_rest(jobs, monkeypatch):
    monkeypatch.setattr(batch, "analyze", lambda *_, **__: 1 / 0)
    assert ["ZeroDivisionError" in error for error in errors(jobs).values()] == [True] * 3


def test_our_own_output_is_replaced_but_not_somebodys_labels(tmp_path, jobs):
    (tmp_path / "a.json").write_text('{"lyrics": "la"}')
    (tmp_path / "c.json").write_text('{"duration_s": 9, "made_by": {}}')
    assert "which squillo didn't write" in errors(jobs)["a.wav"]
    assert (tmp_path / "a.json").read_text() == '{"lyrics": "la"}'
    assert Analysis.load(tmp_path / "c.json").duration_s == 1.6

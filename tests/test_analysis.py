import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from squillo.analysis import Analysis, Note, Phonation, Pitch, Span
from squillo.errors import DocumentError, OutputError

# As release 0.1.0 wrote it. Every later release must read it.
STORED = {
    "format": 1,
    "made_by": {"version": "0.1.0", "engine": "neural", "model": "first", "options": {}},
    "source": {"name": "take.m4a", "sha256": "00"},
    "duration_s": 2.5,
    "accompanied": False,
    "pitch": {"hop_s": 0.01, "hz": [None, 220.4], "confidence": [0.0, 0.98]},
    "voice": [{"start_s": 0.5, "end_s": 2.1}],
    "sounds": [{"start_s": 0.5, "end_s": 0.58, "label": "consonant"}],
    "notes": [
        {
            "start_s": 0.58,
            "end_s": 2.0,
            "midi": 57.12,
            "name": "A3",
            "vowel": "a",
            "phonation": {"label": "balanced", "confidence": 0.9},
            "resonance": {"label": "present", "ring_db": -12.0},
            "vibrato": {"label": "idiomatic", "rate_hz": 5.6, "extent_cents": 60, "fault": None},
        }
    ],
    "breaks": [{"time_s": 2.31}],
    "summary": {"phonation": "balanced", "resonance": None, "withheld": {"resonance": "Noise."}},
}


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return all(contains(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


def round_trip(content):
    return json.loads(Analysis.from_json(json.dumps(content)).to_json())


def test_a_stored_document_loses_nothing():
    assert contains(round_trip(STORED), STORED)


def test_unknown_keys_are_kept_at_every_depth():
    content = {
        "duration_s": 1,
        "source": "A data set",
        "singer": "f4",
        "rating": None,
        "sounds": [{"start_s": 0, "end_s": 1, "label": "vowel", "phone": "ɑ̃"}],  # noqa: RUF001
    }
    assert contains(round_trip(content), content)
    assert Analysis(**content).replace(duration_s=2).singer == "f4"


def test_unknown_fields_stay_absent_and_empty_ones_stay_empty():
    written = round_trip({"duration_s": 1, "voice": []})
    assert written["voice"] == []
    assert "notes" not in written


def test_covered_time():
    part = [Span(start_s=1, end_s=2)]
    labels = Analysis(duration_s=5, voice=[], notes=[], covers={"voice": part})
    assert labels.covered("voice") == part
    assert labels.covered("notes") == [Span(start_s=0, end_s=5)]
    assert labels.covered("pitch") == []


def test_a_failed_measure_becomes_null():
    note = Note(start_s=0, end_s=1, midi=np.float32(57.1), level_db=-np.inf)
    assert (note.midi, note.level_db) == (57.1, None)
    assert Phonation(measures={"clarity_db": np.float32("nan")}).measures == {"clarity_db": None}


def test_pitch_to_and_from_arrays():
    pitch = Pitch.from_arrays(np.array([np.nan, 220.404], np.float32), np.array([0.0, 0.981]))
    assert (pitch.hz, pitch.confidence) == ([None, 220.4], [0.0, 0.98])
    np.testing.assert_array_equal(pitch.to_array(), [np.nan, 220.4])


def test_replace_catches_a_misspelt_field():
    with pytest.raises(TypeError, match="nots"):
        Analysis(duration_s=1).replace(nots=[])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "top level"),
        ("{}", "duration_s: Field required"),
        ('{"duration_s": NaN}', "duration_s"),
        ('{"format": 2, "length": 1}', "format 2, from a newer squillo"),
        ('{"duration_s": 1, "pitch": {"hz": [220, 0]}}', r"pitch\.hz\.1"),
        ('{"duration_s": 1, "pitch": {"hz": [220], "confidence": []}}', "differ in length"),
        ('{"duration_s": 3, "voice": [{"start_s": 2, "end_s": 1}]}', "ends before it starts"),
        (
            '{"duration_s": 3, "voice": [{"start_s": 0, "end_s": 2}, {"start_s": 1, "end_s": 3}]}',
            "overlap or are out of order at 1.0 s",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_document_is_named_with_its_fault(tmp_path, text, message):
    path = tmp_path / "bad.json"
    path.write_text(text)
    with pytest.raises(DocumentError, match=f"bad.json.*{message}"):
        Analysis.load(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_document_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "take.json"
    path.write_bytes('{\r\n"duration_s": 1,\r\n"source": "Chœur"\r\n}\r\n'.encode(encoding))
    assert Analysis.load(path).source == "Chœur"


def test_save_makes_folders_and_leaves_one_file(tmp_path):
    analysis = Analysis(**STORED)
    path = tmp_path / "new" / ("n" * 250 + ".json")
    analysis.save(path)
    assert list(path.parent.iterdir()) == [path]
    assert Analysis.load(path) == analysis


def test_save_says_why_it_cannot(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file" / "take.json"):
        with pytest.raises(OutputError, match="Can't write"):
            Analysis(duration_s=1).save(path)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    st.lists(st.floats(0, 14_400), max_size=12).map(sorted),
    st.lists(st.none() | st.floats(55, 2100), max_size=12),
    st.text(),
)
def test_any_document_survives_saving(times_s, hz, text):
    spans = zip(times_s[::2], times_s[1::2], strict=False)
    notes = [Note(start_s=start_s, end_s=end_s, midi=60, vowel=text) for start_s, end_s in spans]
    analysis = Analysis(duration_s=14_400, notes=notes, pitch=Pitch(hz=hz), notices=[text])
    assert Analysis.from_json(analysis.to_json()) == analysis


def test_a_document_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("squillo.analysis.MAX_DOCUMENT_BYTES", 10**6)
    path = tmp_path / "big.json"
    path.write_text('{"duration_s": 1}' + " " * 10**6)
    with pytest.raises(DocumentError, match="over the limit of 1 MB"):
        Analysis.load(path)

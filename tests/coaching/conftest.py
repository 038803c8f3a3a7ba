"""Documents whose verdicts are known by construction."""

import pytest

from squillo.analysis import Analysis, Note, Phrase, Summary
from squillo.units import note_name

TUNE = (55, 57, 59, 60, 62, 64, 66, 67, 64, 62, 59, 55)
HEALTHY_NOTE = {
    "error_cents": 4,
    "scoop_cents": 0,
    "phonation": {"label": "balanced", "confidence": 0.9},
    "resonance": {"label": "present", "confidence": 0.9, "ring_db": -12},
    "vibrato": {"label": "idiomatic", "rate_hz": 5.6, "extent_cents": 60, "confidence": 0.9},
}
HEALTHY_SUMMARY = {
    "phonation": "balanced",
    "registration": "smooth",
    "resonance": "present",
    "vibrato": "idiomatic",
    "intonation_cents": 4,
    "legato": 0.8,
}


def _take(tune=TUNE, note=None, summary=None, phrase=None, **fields):
    """Sing one-second notes from 1 s on, four to a phrase. `note` may depend on the pitch."""
    change = note if callable(note) else lambda midi: note or {}
    notes = [
        Note(start_s=at, end_s=at + 1, midi=midi, name=note_name(midi), **HEALTHY_NOTE).replace(
            **change(midi)
        )
        for at, midi in enumerate(tune, start=1)
    ]
    phrases = [
        Phrase(
            start_s=first.start_s,
            end_s=min(first.start_s + 4, notes[-1].end_s),
            **{"legato": 0.8, "sag_cents": 0} | (phrase or {}),
        )
        for first in notes[::4]
    ]
    document = {
        "duration_s": len(tune) + 2,
        "source": {"name": "take.m4a"},
        "notes": notes,
        "phrases": phrases,
        "breaks": [],
        "summary": Summary(**HEALTHY_SUMMARY | (summary or {})),
    }
    return Analysis(**document | fields)


def _swing(fault, rate_hz=5.6, extent_cents=60):
    vibrato = {"label": "unidiomatic", "rate_hz": rate_hz, "extent_cents": extent_cents}
    return {"note": {"vibrato": vibrato | {"fault": fault}}, "summary": {"vibrato": "unidiomatic"}}


def _all(verdict, label):
    return {"note": {verdict: {"label": label, "confidence": 0.9}}, "summary": {verdict: label}}


def _lean(cents):
    summary = {"intonation_cents": abs(cents)}
    return {"note": {"error_cents": cents}, "summary": summary, "tuning": {"reference": "band"}}


_FLIP = {"time_s": 7.0, "from_midi": 64, "to_midi": 66, "confidence": 0.9}
# For each fault, the one change to a healthy take that shows it.
FAULTS = {
    "breathy": _all("phonation", "breathy"),
    "pressed": _all("phonation", "pressed"),
    "pressed_top": {
        "note": lambda midi: {"phonation": {"label": "pressed"}} if midi >= 62 else {},
        "summary": {"phonation": "pressed"},
    },
    "break": {"breaks": [_FLIP], "summary": {"registration": "broken"}},
    "break_zone": {
        "breaks": [_FLIP, {"time_s": 9.0, "from_midi": 67, "to_midi": 64, "confidence": 0.8}],
        "summary": {"registration": "broken", "break_zone": {"low_midi": 64, "high_midi": 66}},
    },
    "no_ring": _all("resonance", "absent"),
    "straight": _all("vibrato", "straight"),
    "vibrato_late": {"note": {"vibrato": HEALTHY_NOTE["vibrato"] | {"delay_s": 0.8}}},
    "vibrato_slow": _swing("slow", rate_hz=3.6),
    "vibrato_fast": _swing("fast", rate_hz=8.6),
    "vibrato_wide": _swing("wide", extent_cents=190),
    "vibrato_uneven": _swing("uneven"),
    "off_centre": {
        "note": lambda midi: {"error_cents": 35 if midi % 2 else -20},
        "summary": {"intonation_cents": 29},
    },
    "flat": _lean(-25),
    "sharp": _lean(25),
    "between_keys": _lean(47) | {"note": lambda midi: {"error_cents": 46 if midi % 2 else -47}},
    "flat_top": {
        "tune": (*TUNE, 67, 66),
        "note": lambda midi: {"error_cents": -32} if midi >= 66 else {},
    },
    "drift_down": {"tuning": {"reference": "singer", "drift_cents": -80}},
    "drift_up": {"tuning": {"reference": "singer", "drift_cents": 80}},
    "scoops": {"note": {"scoop_cents": 160}},
    "sagging_ends": {"phrase": {"sag_cents": 90}},
    "detached": {"phrase": {"legato": 0.4}, "summary": {"legato": 0.4}},
}


@pytest.fixture(scope="session")
def take():
    return _take


@pytest.fixture(scope="session")
def faulty():
    """Give a function that makes a take with the named faults, and knows them all as `.names`."""

    def make(*names, **changes):
        merged = {}
        for fault in [*(FAULTS[name] for name in names), changes]:
            for key, value in fault.items():
                merged[key] = merged[key] | value if key in merged else value
        return _take(**merged)

    make.names = list(FAULTS)
    return make


def pytest_generate_tests(metafunc):
    if "fault" in metafunc.fixturenames:
        metafunc.parametrize("fault", FAULTS)

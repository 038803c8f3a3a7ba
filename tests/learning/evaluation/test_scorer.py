import pytest

from squillo.analysis import Analysis
from squillo.learning.evaluation import Scorer
from squillo.synthesis import example_take


def span(start_s, end_s, **more):
    return {"start_s": start_s, "end_s": end_s, **more}


def score(*pairs):
    scorer = Scorer()
    for truth, found in pairs:
        scorer.add(Analysis(duration_s=10, **truth), Analysis(duration_s=10, **found))
    return scorer.scores()


def test_a_truth_scores_perfectly_against_itself_and_zero_against_nothing():
    truth = example_take(16_000).truth
    perfect, empty = Scorer(), Scorer()
    perfect.add(truth, truth)
    empty.add(truth, Analysis(duration_s=truth.duration_s))
    for field, figure in [
        ("pitch", "pitch_accuracy"),
        ("voice", "recall"),
        ("sounds", "mean_f"),
        ("notes", "onset_pitch_offset_f"),
        ("notes.vowel", "balanced_accuracy"),
        ("breaks", "f"),
    ]:
        assert perfect.scores()[field].figures[figure] == 1
        assert empty.scores()[field].figures[figure] == 0


def test_only_labelled_fields_are_scored():
    assert list(score(({"voice": []}, {"voice": [], "notes": [], "accompanied": True}))) == [
        "voice"
    ]


def test_pitch():
    # Right, 20 cents off, an octave off, missed, a false alarm, rightly silent.
    truth = {"pitch": {"hop_s": 0.02, "hz": [220, 220, 220, 220, None, None]}}
    found = [220, 220 * 2 ** (20 / 1200), 440, None, 220, None]
    result = score((truth, {"pitch": {"hz": [hz for hz in found for _ in range(2)]}}))["pitch"]
    assert result.count == 6
    assert result.figures == pytest.approx(
        {
            "overall_accuracy": 3 / 6,
            "pitch_accuracy": 2 / 4,
            "chroma_accuracy": 3 / 4,
            "voicing_recall": 3 / 4,
            "voicing_false_alarm": 1 / 2,
            "fine_error_cents": 10,
        },
        abs=1e-3,
    )


def test_uncovered_time_is_not_scored():
    covers = {field: [span(0, 4)] for field in ("voice", "notes", "breaks", "pitch")}
    truth = {
        "covers": covers,
        "voice": [span(1, 3)],
        "notes": [span(1, 3, midi=60)],
        "breaks": [],
        "pitch": {"hop_s": 1, "hz": [None] * 10},
    }
    found = {
        "voice": [span(2, 3), span(5, 9)],
        "notes": [span(1, 3, midi=60), span(5, 9, midi=62)],
        "breaks": [{"time_s": 2}, {"time_s": 7}],
        "pitch": {"hop_s": 1, "hz": [None] * 4 + [220] * 6},
    }
    scores = score((truth, found))
    assert scores["voice"].count == 400
    assert scores["voice"].figures["balanced_accuracy"] == 0.75
    assert scores["notes"].figures["precision"] == 1
    assert scores["breaks"].figures["false_per_minute"] == pytest.approx(15)
    assert scores["pitch"].figures["overall_accuracy"] == 1
    assert scores["pitch"].figures["pitch_accuracy"] is None


def test_gaps_between_sound_labels_are_unknown():
    truth = {"sounds": [span(0, 1, label="consonant"), span(1, 4, label="vowel")]}
    figures = score((truth, {"sounds": [span(0, 10, label="vowel")]}))["sounds"].figures
    assert figures == pytest.approx(
        {"accuracy": 3 / 4, "mean_f": 3 / 7, "vowel_f": 6 / 7, "consonant_f": 0}
    )


def test_notes_need_their_onset_and_pitch():
    truth = [span(start_s, start_s + 1, midi=60) for start_s in (0, 2, 4, 6)]
    found = [
        span(0.04, 1, midi=60.4),
        span(2, 2.5, midi=60),
        span(4.06, 5, midi=60),
        span(6, 7, midi=61),
    ]
    figures = score(({"notes": truth}, {"notes": found}))["notes"].figures
    assert (figures["onset_pitch_f"], figures["onset_pitch_offset_f"]) == (0.5, 0.25)


def test_a_break_is_matched_once():
    found = {"breaks": [{"time_s": 0.95}, {"time_s": 1.05}]}
    figures = score(({"breaks": [{"time_s": 1}]}, found))["breaks"].figures
    assert (figures["precision"], figures["recall"]) == (0.5, 1)


def test_verdicts_weigh_classes_equally_and_count_withheld_as_wrong():
    pairs = [("balanced", "balanced")] * 3 + [("breathy", "breathy"), ("breathy", None)]
    takes = [[{"summary": {"phonation": label}} for label in pair] for pair in pairs]
    assert score(*takes)["summary.phonation"].figures == {
        "balanced_accuracy": 0.75,
        "balanced_recall": 1,
        "breathy_recall": 0.5,
        "withheld": 0.2,
    }


def test_numbers_of_notes_and_of_takes():
    truth = {"notes": [span(0, 2, midi=60, vibrato={"rate_hz": 6})], "vibrato": {"rate_hz": 6}}
    found = {
        "notes": [span(0.5, 2, midi=60, vibrato={"rate_hz": 5.5})],
        "summary": {"vibrato_rate_hz": 6.25},
    }
    scores = score((truth, found))
    assert scores["notes.vibrato.rate_hz"].figures["median_error"] == 0.5
    assert scores["summary.vibrato_rate_hz"].figures["median_error"] == 0.25

"""Singing that pitch trackers and note cutters are known to get wrong."""

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

import squillo
from squillo.learning.evaluation import Scorer
from squillo.synthesis import Rest, Singer, Swing, Tone, random_take, sing
from squillo.units import hz_to_midi

SOPRANO = Singer(formant_scale=1.17)


def pitches(analysis):
    return [note.midi for note in analysis.notes]


def error_cents(analysis, midi, start_s=0.45, end_s=1.15):
    """Give each frame's error in the middle of a note, infinite where it has no pitch."""
    hz = analysis.pitch.to_array()[round(start_s * 100) : round(end_s * 100)]
    return np.nan_to_num(100 * np.abs(hz_to_midi(hz) - midi), nan=np.inf)


def test_a_scale_up_to_c7_keeps_its_octave_and_has_no_break(hear):
    scale = [81, 83, 84, 86, 88, 89, 91, 93, 95, 96]
    analysis = hear([Tone(midi, 0.5) for midi in scale], SOPRANO)
    assert pitches(analysis) == pytest.approx(scale, abs=0.2)
    assert analysis.breaks == []


@pytest.mark.parametrize("hz", [65, 82])
@pytest.mark.parametrize("vowel", "aou")
def test_a_bass_note_without_its_fundamental(hz, vowel):
    midi = float(hz_to_midi(hz))
    samples = sing([Rest(0.3), Tone(midi, 1, vowel), Rest(0.3)], Singer()).samples
    thin = sosfilt(butter(6, 150, "highpass", fs=16_000, output="sos"), samples)
    assert pitches(squillo.analyze(thin, sample_rate=16_000)) == pytest.approx([midi], abs=0.2)


@pytest.mark.parametrize("midi", [45, 57, 64, 72])
def test_a_second_harmonic_far_over_the_first(hear, midi):
    # The bare source's second harmonic is 6 dB under its first.
    analysis = hear([Tone(midi, 1)], Singer(formant_strength=0, second_db=21))
    assert pitches(analysis) == pytest.approx([midi], abs=0.2)


@pytest.mark.parametrize(
    ("midi", "vowel"), list(zip(np.linspace(33.6, 95.7, 15), "aeiou" * 3, strict=True))
)
def test_a_steady_vowel_is_within_five_cents(hear, midi, vowel):
    analysis = hear([Tone(midi, 1, vowel)], SOPRANO if midi > 65 else None)
    assert pitches(analysis) == pytest.approx([midi], abs=0.05)
    assert np.quantile(error_cents(analysis, midi), 0.9, method="higher") < 5


@pytest.mark.parametrize("consonant", "tsk")
def test_ten_staccato_syllables(hear, consonant):
    analysis = hear([Tone(60, 0.16, "a", consonant), Rest(0.12)] * 10)
    assert pitches(analysis) == pytest.approx([60] * 10, abs=0.3)
    assert analysis.breaks == []
    assert analysis.summary.range.high_midi - analysis.summary.range.low_midi < 1


@pytest.mark.parametrize("midi", [50, 62, 74])
def test_a_wide_vibrato_is_one_note(hear, midi):
    (note,) = hear([Tone(midi, 3, vibrato=Swing(5.5, 100))]).notes
    assert note.midi == pytest.approx(midi, abs=0.1)
    assert note.vibrato.rate_hz == pytest.approx(5.5, abs=0.1)
    assert note.vibrato.extent_cents == pytest.approx(100, abs=8)


@pytest.mark.parametrize("step", [1, 2])
def test_a_legato_step_up_and_back_is_three_notes(hear, step):
    melody = [57, 57 + step, 57]
    assert pitches(hear([Tone(midi, 0.6) for midi in melody])) == pytest.approx(melody, abs=0.1)


@pytest.mark.parametrize("consonant", "tdml")
def test_three_syllables_on_one_pitch_are_three_notes(hear, consonant):
    assert pitches(hear([Tone(57, 0.5, "a", consonant)] * 3)) == pytest.approx([57] * 3, abs=0.1)


def test_random_takes_give_sound_documents_close_to_their_truth():
    scorer = Scorer()
    for seed in range(6):
        take = random_take(seed)
        analysis = squillo.analyze(take.samples, sample_rate=take.sample_rate)
        scorer.add(take.truth, analysis)
        assert squillo.Analysis.from_json(analysis.to_json()) == analysis
        for spans in (analysis.voice, analysis.sounds, analysis.notes, analysis.phrases):
            assert all(0 <= span.start_s < span.end_s <= analysis.duration_s for span in spans)
        for verdict in ("phonation", "registration", "resonance", "vibrato"):
            assert (getattr(analysis.summary, verdict) is None) == (
                verdict in analysis.summary.withheld
            )
    scores = scorer.scores()
    assert scores["pitch"].figures["overall_accuracy"] > 0.9
    assert scores["notes"].figures["onset_pitch_f"] > 0.8


@pytest.mark.parametrize("consonant", "dl")
def test_a_straight_scale_loses_no_note(hear, consonant):
    scale = [midi - 0.32 for midi in (60, 62, 64, 65, 67, 69, 71, 72)]
    analysis = hear([Tone(midi, 0.5, "a", consonant) for midi in scale])
    assert pitches(analysis) == pytest.approx(scale, abs=0.05)

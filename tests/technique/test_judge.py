import numpy as np
import pytest

from squillo.analysis import Analysis, Note, Phonation, Quality, Span
from squillo.learning.technique import conditions
from squillo.synthesis import Rest, Singer, Swing, Tone, random_take, sing
from squillo.technique import withholding
from squillo.technique.judge import passage, summarise

TRAINED, UNTRAINED = Singer(ring_db=10), Singer(ring_db=-16)


def arpeggio(root=52, **tone):
    return [Rest(0.6), *(Tone(root + step, 0.8, **tone) for step in (0, 4, 7, 4)), Rest(1.5)]


@pytest.fixture(scope="module")
def take():
    return sing(arpeggio())


@pytest.mark.parametrize("vowel", "ai")
@pytest.mark.parametrize("phonation", ["breathy", "balanced", "pressed"])
def test_each_phonation_is_named(judge_truly, phonation, vowel):
    judged = judge_truly(sing(arpeggio(phonation=phonation, vowel=vowel)))
    assert judged.summary.phonation == phonation


@pytest.mark.parametrize("phonation", ["breathy", "balanced", "pressed"])
def test_vibrato_moves_no_verdict(judge_truly, phonation):
    plain, swung = (
        judge_truly(sing(arpeggio(phonation=phonation, vibrato=swing))).summary
        for swing in (None, Swing(6, 110))
    )
    assert (swung.phonation, swung.resonance) == (plain.phonation, plain.resonance)
    assert swung.confidence["phonation"] == pytest.approx(plain.confidence["phonation"], abs=0.1)


def test_the_ring_is_found_where_it_was_put(judge_truly):
    ringing, dull = (judge_truly(sing(arpeggio(), singer)) for singer in (TRAINED, UNTRAINED))
    assert (ringing.summary.resonance, dull.summary.resonance) == ("present", "absent")
    assert ringing.summary.ring_db > dull.summary.ring_db + 12
    assert 2500 < ringing.summary.ring_centre_hz < 3200
    assert dull.summary.ring_centre_hz is None
    above_2_khz = np.array(ringing.spectrum.level_db[20:], dtype=float)
    assert 2400 <= (20 + np.nanargmax(above_2_khz)) * ringing.spectrum.step_hz < 3200


def test_high_notes_get_no_ring_and_leave_the_verdict_to_the_low_ones(judge_truly):
    high = judge_truly(sing(arpeggio(79), TRAINED)).summary
    assert (high.resonance, high.ring_db) == (None, None)
    assert high.withheld["resonance"] == withholding.TOO_HIGH
    assert high.phonation is not None
    both = judge_truly(sing([*arpeggio(79), Tone(60, 1)], TRAINED))
    assert both.summary.ring_db == both.notes[-1].resonance.ring_db


def test_a_headset_hides_the_ring(judge_truly, take):
    summary = judge_truly(take, quality=Quality(bandwidth_hz=3400)).summary
    assert (summary.resonance, summary.ring_db) == (None, None)
    assert summary.withheld["resonance"] == withholding.NARROW


def test_clipping_hides_only_the_notes_that_it_touches(judge_truly, take):
    quality = Quality(clipped=[Span(start_s=0.6, end_s=1.4)], clipped_share=0.03)
    judged = judge_truly(take, quality=quality)
    reasons = [note.withheld.get("phonation") for note in judged.notes]
    assert reasons == [withholding.CLIPPED, None, None, None]
    assert judged.summary.phonation == "balanced"
    assert "clipped" in judged.notices[0]


@pytest.mark.parametrize(("under_db", "reason"), [(40, None), (6, withholding.NOISY)])
def test_noise_is_measured_and_blamed_before_the_singer(judge_truly, take, under_db, reason):
    noisy = conditions.with_noise(take.samples, under_db, 0, np.random.default_rng(0))
    judged = judge_truly(take, noisy)
    assert judged.quality.snr_db == pytest.approx(under_db, abs=3)
    assert judged.summary.withheld.get("phonation") == reason


def test_a_very_breathy_voice_with_no_rest_is_not_taken_for_noise(judge_truly):
    judged = judge_truly(sing([Tone(57, 3, phonation="breathy")]))
    assert (judged.summary.phonation, judged.quality.snr_db) == ("breathy", None)


@pytest.mark.parametrize("decay_s", [0.5, 1.5, 2.2])
@pytest.mark.parametrize("consonant", [None, "s"])
def test_the_room_is_timed_and_a_long_echo_hides_a_song(judge_truly, decay_s, consonant):
    take = sing(arpeggio(consonant=consonant))
    samples = conditions.in_room(take.samples, decay_s, 0, np.random.default_rng(0))
    judged = judge_truly(take, samples)
    assert judged.quality.reverberation_s == pytest.approx(decay_s, rel=0.35)
    reason = withholding.ECHOING if consonant and decay_s > 1 else None
    assert judged.summary.withheld.get("phonation") == reason


@pytest.mark.parametrize(("share", "reason"), [(0.95, None), (0.3, withholding.BAND)])
def test_a_loud_band_hides_the_tone(judge_truly, take, share, reason):
    judged = judge_truly(take, voice_share=share)
    assert judged.summary.withheld.get("phonation") == reason
    expected_db = 10 * np.log10(share / (1 - share))
    assert judged.quality.voice_to_music_db == pytest.approx(expected_db, abs=0.1)


@pytest.mark.parametrize(
    ("field", "reason"), [("speech", withholding.SPOKEN), ("overlap", withholding.OVERLAP)]
)
def test_speech_and_second_voices_are_not_judged(judge_truly, take, field, reason):
    judged = judge_truly(take, **{field: [Span(start_s=0, end_s=2.2)]})
    assert [note.withheld.get("resonance") for note in judged.notes] == [reason, reason, None, None]
    assert [note.phonation is None for note in judged.notes] == [True, True, False, False]
    assert judged.summary.phonation == "balanced"
    assert passage(judged, 0, 2.2).summary.withheld["phonation"] == reason


def test_a_passage_is_judged_from_the_saved_document_alone(judge_truly):
    judged = judge_truly(sing([*arpeggio(phonation="breathy"), *arpeggio()]))
    saved = Analysis.from_json(judged.to_json())
    assert summarise(saved) == judged.summary
    first, second = passage(saved, None, 5), passage(saved, 5, None)
    assert (first.summary.phonation, second.summary.phonation) == ("breathy", "balanced")
    assert first.notes + second.notes == saved.notes
    assert passage(saved, 0.9, 1.0).notes == saved.notes[:1]
    assert passage(saved, 4.2, 5).summary.withheld["phonation"] == withholding.NO_SINGING


def test_labels_without_measures_are_summed_up():
    note = Note(start_s=0, end_s=1, midi=60, phonation=Phonation(label="pressed"))
    summary = summarise(Analysis(duration_s=1, notes=[note]))
    assert summary.phonation == "pressed"
    assert summary.withheld["resonance"] == withholding.NOT_MEASURED


def test_silence_has_no_verdict(judge_truly):
    judged = judge_truly(sing([Rest(1)]))
    assert judged.summary.withheld["phonation"] == withholding.NO_SINGING
    assert (judged.spectrum, judged.quality.snr_db) == (None, None)


@pytest.mark.parametrize("seed", range(8))
def test_every_note_has_a_verdict_or_a_reason(judge_truly, seed):
    judged = judge_truly(random_take(seed))
    assert judged.notes
    for note in judged.notes:
        for name in ("phonation", "resonance"):
            assert (getattr(note, name) is None) == (name in note.withheld)

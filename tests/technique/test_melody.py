from dataclasses import replace

import numpy as np
import pytest

import squillo
from squillo.analysis import Analysis, Note, Span
from squillo.learning.technique.examples import hear
from squillo.models import SHIPPED, load_model
from squillo.synthesis import Rest, Singer, Tone, example_take, sing
from squillo.technique.melody import judge_melody, summarise_melody
from squillo.technique.withholding import NO_SINGING, OVERLAP, SPOKEN


def test_the_example_is_heard_as_it_was_sung():
    take = example_take(16_000)
    analysis = squillo.analyze(take.samples, sample_rate=take.sample_rate)
    summary = analysis.summary
    assert (summary.vibrato, summary.registration) == ("idiomatic", "broken")
    assert summary.intonation_cents < 10
    assert [b.time_s for b in analysis.breaks] == pytest.approx(
        [b.time_s for b in take.truth.breaks], abs=0.03
    )
    assert [round(note.midi) for note in analysis.notes if (note.scoop_cents or 0) > 80] == [64] * 3
    assert (round(summary.range.low_midi), round(summary.range.high_midi)) == (55, 69)
    assert (len(analysis.phrases), analysis.speech) == (3, [])
    assert summarise_melody(Analysis.from_json(analysis.to_json())) == summarise_melody(analysis)


def test_talking_before_a_song_is_skipped():
    rng = np.random.default_rng(0)
    talk = [
        Tone(
            49 - index / 5 + rng.normal(0, 1.5),
            rng.uniform(0.05, 0.14),
            rng.choice(list("aeiou")),
            rng.choice(list("smtnkdlfb")),
            glide_s=0.15,
            level_db=rng.normal(0, 3),
        )
        for index in range(22)
    ]
    song = [Tone(midi, 0.8, "a", "l") for midi in (57, 59, 61, 62, 64)]
    take = sing(
        [Rest(0.3), *talk, Rest(1), *song, Rest(0.3)], Singer(jitter_cents=8, wander_cents=8)
    )
    talking, singing = take.truth.voice
    heard = hear(take.samples, load_model())
    # Synthetic talk doesn't fool the network, so it is made to lean to speech all through the take.
    frames = replace(heard.frames, speech=np.full(len(heard.frames), 0.95))
    analysis = judge_melody(heard.analysis, frames, heard.harmonics, None, SHIPPED)
    assert sum(span.duration_s for span in analysis.speech) > 0.8 * talking.duration_s
    assert analysis.speech[-1].end_s < singing.start_s
    assert round(summarise_melody(analysis).range.low_midi) == 57
    assert [note.error_cents is None for note in analysis.notes] == [
        note.end_s < singing.start_s for note in analysis.notes
    ]


@pytest.mark.parametrize(
    ("field", "reason"), [("speech", SPOKEN), ("overlap", OVERLAP), ("voice", NO_SINGING)]
)
def test_every_verdict_is_withheld_with_the_reason(field, reason):
    notes = [] if field == "voice" else [Note(start_s=0, end_s=2, midi=60, error_cents=0)]
    analysis = Analysis(duration_s=2, notes=notes, breaks=[], **{field: [Span(start_s=0, end_s=2)]})
    withheld = summarise_melody(analysis).withheld
    assert withheld == dict.fromkeys(
        ["vibrato", "registration", "intonation_cents", "range", "legato"], reason
    )

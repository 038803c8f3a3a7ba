import numpy as np
import pytest

from squillo.synthesis import Rest, Singer, Swing, Tone, example_take, random_take, sing
from squillo.units import midi_to_hz

CLEAN = Singer(noise_db=-120)


def spectrum(samples, rate):
    power = np.abs(np.fft.rfft(samples * np.blackman(len(samples)) ** 2)) ** 2
    return np.fft.rfftfreq(len(samples), 1 / rate), power


def between(take, start_s, end_s):
    return take.samples[round(start_s * take.sample_rate) : round(end_s * take.sample_rate)]


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2) + 1e-20)


def harmonic_db(take, number):
    hz, power = spectrum(between(take, 0.1, 0.9), take.sample_rate)
    wanted = number * midi_to_hz(take.truth.notes[0].midi)
    return 10 * np.log10(power[np.abs(hz - wanted) < 10].sum())


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050, 96_000])
@pytest.mark.parametrize("midi", [33, 60.3, 96])
def test_a_steady_vowel_is_its_harmonics_and_nothing_else(midi, rate):
    take = sing([Tone(midi, 1.0)], CLEAN, sample_rate=rate)
    hz, power = spectrum(between(take, 0.1, 0.9), rate)
    pitch_hz = midi_to_hz(midi)
    elsewhere = np.abs(hz - np.rint(hz / pitch_hz) * pitch_hz) > 8
    assert len(take.samples) == rate
    assert power[elsewhere].sum() / power.sum() < 1e-5
    assert level_db(between(take, 0.1, 0.9)) == pytest.approx(CLEAN.level_db, abs=0.2)


def test_the_truth_is_the_pitch_that_sounds():
    sine = Singer(formant_strength=0, slope=20, noise_db=-120, jitter_cents=3)
    score = [Tone(60, 1, vibrato=Swing(6, 100), scoop_cents=150), Tone(67, 0.6, sag_cents=80)]
    take = sing(score, sine)
    x = take.samples
    rising = np.flatnonzero((x[:-1] < 0) & (x[1:] >= 0))[10:-10]
    times_s = (rising + x[rising] / (x[rising] - x[rising + 1])) / take.sample_rate
    truth_hz = take.truth.pitch.to_array()
    expected = np.interp((times_s[1:] + times_s[:-1]) / 2, np.arange(len(truth_hz)) / 100, truth_hz)
    assert np.quantile(np.abs(1200 * np.log2(np.diff(times_s) * expected)), 0.95) < 4


def test_the_truth_says_where_each_sound_is():
    take = sing(
        [Rest(0.4, breath=True), Tone(57, 0.5, "i", "s"), Tone(59, 0.5, "o", "m"), Rest(0.2)]
    )
    truth = take.truth
    assert [(sound.label, sound.end_s) for sound in truth.sounds] == [
        ("silence", 0.05),
        ("breath", 0.35),
        ("silence", 0.4),
        ("consonant", 0.52),
        ("vowel", 1.02),
        ("consonant", 1.11),
        ("vowel", 1.61),
        ("silence", 1.81),
    ]
    assert [(n.start_s, n.name, n.vowel) for n in truth.notes] == [
        (0.52, "A3", "i"),
        (1.11, "B3", "o"),
    ]
    assert [(span.start_s, span.end_s) for span in truth.voice] == [(0.4, 1.61)]
    assert truth.pitch.hz[46] is None
    assert truth.pitch.hz[108] == pytest.approx(246.94, abs=0.01)
    hz, power = spectrum(between(take, 0.42, 0.5), take.sample_rate)
    assert 5000 < hz @ power / power.sum() < 7000
    assert level_db(between(take, 0.15, 0.25)) == pytest.approx(-44, abs=2)
    assert not between(take, 1.63, 1.81).any()


def test_only_a_joined_change_of_register_is_a_break():
    light = Tone(69, 0.5, falsetto=True)
    score = [Tone(60, 0.5), light, Rest(0.2), Tone(60, 0.5), Tone(69, 0.5), Rest(0.2), light]
    assert [(b.time_s, b.from_midi, b.to_midi) for b in sing(score).truth.breaks] == [(0.5, 60, 69)]


@pytest.mark.parametrize(
    ("tone", "singer", "first_over_second_db"),
    [
        ({}, {}, 6),
        ({}, {"slope": 2}, 12),
        ({}, {"second_db": 21}, -15),
        ({}, {"fundamental_db": -30}, -24),
        ({"phonation": "breathy"}, {}, 15.6),
        ({"phonation": "pressed"}, {}, -2.4),
        ({"falsetto": True}, {}, 20.4),
    ],
)
def test_the_source(tone, singer, first_over_second_db):
    take = sing([Tone(57, 1, **tone)], Singer(formant_strength=0, noise_db=-90, **singer))
    assert harmonic_db(take, 1) - harmonic_db(take, 2) == pytest.approx(
        first_over_second_db, abs=0.2
    )


def test_ring_lifts_its_band_alone():
    plain, ringing = (sing([Tone(57, 1)], Singer(ring_db=ring_db)) for ring_db in (0, 10))
    lift = [harmonic_db(ringing, number) - harmonic_db(plain, number) for number in (1, 5, 13)]
    assert np.subtract(lift, lift[0]) == pytest.approx([0, 0, 10], abs=0.3)


@pytest.mark.parametrize(("vowel", "formant_hz"), [("a", 1150), ("e", 1850), ("i", 2150)])
def test_a_vowel_peaks_at_its_second_formant(vowel, formant_hz):
    hz, power = spectrum(sing([Tone(33, 1, vowel)]).samples, 16_000)
    band = (hz > 950) & (hz < 2300)
    assert hz[band][power[band].argmax()] == pytest.approx(formant_hz, abs=55)


def test_random_takes_are_varied_and_repeatable():
    takes = [random_take(seed) for seed in range(25)]
    hz = np.concatenate([take.truth.pitch.to_array() for take in takes])
    assert all(8 <= take.truth.duration_s <= 15 for take in takes)
    assert all(0.01 < np.abs(take.samples).max() < 1 for take in takes)
    assert 54 < np.nanmin(hz) < 70
    assert 1500 < np.nanmax(hz) < 2140
    assert any(take.truth.breaks for take in takes)
    assert np.array_equal(random_take(3).samples, takes[3].samples)


def test_the_example_fits_in_a_file():
    take = example_take()
    assert 15 <= take.truth.duration_s <= 20
    assert np.abs(take.samples).max() < 1


def test_an_empty_score_is_an_empty_take():
    take = sing([])
    assert (len(take.samples), take.truth.notes, take.truth.pitch.hz) == (0, [], [])

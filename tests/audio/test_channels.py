import numpy as np
import pytest

from squillo.audio import Recording
from squillo.synthesis import example_take

RATE = 48_000


@pytest.fixture(scope="module")
def voice():
    samples = example_take(RATE).samples
    return samples / np.abs(samples).max()


def mono(samples):
    return np.concatenate(list(Recording(np.asarray(samples), RATE).blocks(RATE)))


def facts_of(source, rate=RATE):
    recording = Recording(source, rate)
    list(recording.blocks())
    return recording.facts


def in_16_bits(samples):
    return np.round(samples * 32_767).astype(np.int16)


@pytest.mark.parametrize(
    ("gains", "expected"),
    [
        ((1, 1), 1),
        ((1, -1), 1),
        ((0.5, -1), 0.75),
        ((1, 0), 0.5),
        ((0, 1), 0.5),
        ((1, -1, 0, 1), 0.75),
    ],
)
def test_no_channel_cancels_another(voice, gains, expected):
    np.testing.assert_allclose(
        np.abs(mono(np.outer(gains, voice))), expected * abs(voice), atol=1e-6
    )


def test_a_shared_offset_does_not_hide_an_inverted_channel(voice):
    mixed = mono(0.3 + np.outer([0.01, -0.01], voice))
    np.testing.assert_allclose(np.abs(mixed), 0.01 * np.abs(voice), atol=1e-6)


def test_a_centred_voice_survives_a_loud_inverted_introduction(voice):
    noise = np.random.default_rng(0).normal(0, 0.3, 8 * RATE)
    mixed = mono([np.r_[noise, voice], np.r_[-noise, voice]])
    np.testing.assert_allclose(np.abs(mixed[-len(voice) + RATE :]), np.abs(voice[RATE:]), atol=1e-6)


def test_unrelated_channels_are_averaged(voice):
    noise = np.random.default_rng(0).normal(0, 0.1, len(voice))
    np.testing.assert_allclose(mono([voice, noise]), (voice + noise) / 2, atol=1e-6)


@pytest.mark.parametrize("gain", [1, 0.5, 0.03, 0.0018, 0.0002])
def test_a_clean_take_is_not_clipped_at_any_level(voice, gain):
    assert facts_of(in_16_bits(gain * voice)).clipped == []


@pytest.mark.parametrize("hz", [55, 440, 1000, 2000])
def test_a_full_scale_sine_is_not_clipped(hz):
    assert facts_of(np.sin(2 * np.pi * hz * np.arange(RATE) / RATE)).clipped_share == 0


@pytest.mark.parametrize("gain", [1, 0.1])
def test_clipping_is_timed_in_one_channel_even_if_turned_down(gain):
    time_s = np.arange(10 * RATE) / RATE
    tone = np.sin(2 * np.pi * 221 * time_s)
    loud = np.clip(tone * np.where((time_s >= 3) & (time_s < 5), 2, 0.5), -1, 1)
    facts = facts_of(gain * np.stack([0.5 * tone, loud]))
    np.testing.assert_allclose(facts.clipped, [(3, 5)], atol=0.011)
    # A sine of twice full scale is past it for two thirds of the time.
    assert facts.clipped_share == pytest.approx(2 / 3 * 2 / 10, abs=0.002)


@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".opus"])
def test_clipping_shows_through_a_codec(tmp_path, save_media, voice, suffix):
    part = voice[: 5 * RATE]
    clean = save_media(tmp_path / f"clean{suffix}", 0.98 * part, RATE)
    clipped = save_media(tmp_path / f"clipped{suffix}", np.clip(6 * part, -1, 1), RATE)
    assert facts_of(clean, None).clipped_share == 0
    assert facts_of(clipped, None).clipped_share > 0.03


@pytest.mark.parametrize("gain", [0.5, 0.01])
def test_a_headsets_bandwidth_is_found_in_a_full_band_file(voice, gain):
    spectrum = np.fft.rfft(voice)
    spectrum[np.fft.rfftfreq(len(voice), 1 / RATE) > 3400] = 0
    narrow = np.fft.irfft(spectrum)
    assert facts_of(in_16_bits(gain * narrow)).bandwidth_hz == pytest.approx(3400, abs=200)
    assert facts_of(in_16_bits(gain * voice)).bandwidth_hz > 7000


def test_silence_has_no_bandwidth():
    assert facts_of(np.zeros(RATE)).bandwidth_hz is None

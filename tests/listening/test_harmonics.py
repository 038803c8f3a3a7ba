import numpy as np
import pytest

from squillo.listening.frames import MARGIN, Frames, Passage
from squillo.listening.harmonics import (
    BAND_EDGES_HZ,
    Harmonics,
    measure_harmonics,
    to_db,
    to_power,
)
from squillo.units import HOP, SAMPLE_RATE

FRAMES = 100
INSIDE = slice(5, -5)


def passage(centre_hz, extent_cents=0.0, noise=0.0, voiced=True):
    """Harmonic k has amplitude 0.1 / k."""
    times = np.arange(2 * MARGIN + FRAMES * HOP) / SAMPLE_RATE
    hz = centre_hz * 2 ** (extent_cents / 1200 * np.sin(2 * np.pi * 6 * times))
    phase = 2 * np.pi * np.cumsum(hz) / SAMPLE_RATE
    samples = sum(0.1 / k * np.sin(k * phase) for k in range(1, int(7800 / hz.max()) + 1))
    samples += noise * np.random.default_rng(0).standard_normal(len(times))
    centres = MARGIN + HOP * np.arange(FRAMES)
    windows = samples[centres[::2, None] + np.arange(-480, 480)] * np.hanning(960) / 240
    pitch_hz = hz[centres] if voiced else np.full(FRAMES, np.nan)
    frames = Frames(pitch_hz, *[np.ones(FRAMES)] * 11)
    return Passage(0, frames, samples, np.abs(np.fft.rfft(windows, 1024)), np.ones((50, 1)))


@pytest.mark.parametrize("centre_hz", [56.0, 110.0, 233.0, 700.0, 2000.0])
def test_levels_are_those_of_the_harmonics(centre_hz):
    levels = measure_harmonics(passage(centre_hz)).level_db[INSIDE, :3]
    assert np.abs(levels - 20 * np.log10(0.1 / np.arange(1, 4))).max() < 0.3


@pytest.mark.parametrize("centre_hz", [110.0, 440.0])
def test_wide_vibrato_is_not_noise(centre_hz):
    measured = measure_harmonics(passage(centre_hz, extent_cents=120))[INSIDE]
    near_3_khz = round(3000 / centre_hz)
    assert np.median((measured.level_db - measured.noise_db)[:, near_3_khz]) > 33


def test_noise_is_measured_between_the_harmonics():
    measured = measure_harmonics(passage(200.0, noise=0.003))
    expected_db = 10 * np.log10(2 * 0.003**2 * 200 / 8000)
    found_db = to_db(to_power(measured.noise_db[INSIDE, :30]).mean())
    assert found_db == pytest.approx(expected_db, abs=0.5)


def test_bands_are_measured_without_a_pitch_and_harmonics_are_not():
    measured = measure_harmonics(passage(450.0, voiced=False))
    assert np.isnan(measured.level_db).all()
    assert measured.band_db[10, BAND_EDGES_HZ.index(350)] == pytest.approx(-20, abs=0.5)


def test_passages_join_and_nothing_is_claimed_near_half_the_sample_rate():
    joined = Harmonics.join([measure_harmonics(passage(hz)) for hz in (200.0, 1000.0)])
    assert len(joined) == FRAMES
    assert np.isfinite(joined.level_db[-1]).sum() == 7

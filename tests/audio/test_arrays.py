import numpy as np
import pytest

from squillo.audio import Recording, read
from squillo.errors import AudioError, OptionError

RATE = 16_000
TONE = 0.5 * np.sin(2 * np.pi * 220 * np.arange(9 * RATE) / RATE)


def mono(samples, rate=RATE):
    return np.concatenate(list(Recording(samples, rate).blocks()))


@pytest.mark.parametrize(
    "samples",
    [
        TONE,
        TONE.tolist(),
        TONE[:, None],
        np.stack([TONE, TONE]),
        np.stack([TONE, TONE], axis=1),
        (TONE * 2**15).astype(np.int16),
        (TONE * 2**15).astype(">i2"),
        (TONE * 2**31).astype(np.int32),
        (TONE * 128 + 128).round().astype(np.uint8),
    ],
)
def test_every_shape_and_type_gives_the_same_samples(samples):
    np.testing.assert_allclose(mono(samples), TONE, atol=0.004)


def test_an_array_and_its_file_agree(tmp_path, save_media):
    stereo = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 9 * 44_100))
    path = save_media(tmp_path / "noise.wav", stereo, 44_100, codec="pcm_f32le")
    np.testing.assert_array_equal(mono(stereo, 44_100), read(path))


def test_the_callers_array_is_left_alone():
    samples = TONE.astype(np.float32)
    next(Recording(samples, RATE).blocks())[:] = 0
    np.testing.assert_array_equal(samples, TONE.astype(np.float32))


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (np.zeros(0), "holds no sound"),
        (np.zeros((2, 2, 100)), "one or two dimensions"),
        (np.zeros(100, complex), "real numbers"),
        (np.zeros((100, 100)), "100 channels"),
        (np.array([0, np.nan] * 50), "not numbers"),
        (np.array([0, 1e300] * 50), "infinite"),
        (np.broadcast_to(np.float32(0), 5 * 3600 * RATE), "limit of 4 hours"),
    ],
)
def test_bad_arrays(samples, message):
    with pytest.raises(AudioError, match=message):
        mono(samples)


@pytest.mark.parametrize(("source", "rate"), [(TONE, None), (TONE, 44.1), ("take.wav", RATE)])
def test_only_an_array_has_a_sample_rate(source, rate):
    with pytest.raises(OptionError, match="sample_rate"):
        Recording(source, rate)

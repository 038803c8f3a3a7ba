import numpy as np
import pytest

from squillo.audio import SUFFIXES, encode, read, write
from squillo.errors import AudioError, OptionError


def chirp(rate):
    time_s = np.arange(2 * rate) / rate
    return 0.4 * np.sin(2 * np.pi * (200 + 300 * time_s) * time_s)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("rate", [16_000, 44_100, 96_000])
def test_what_is_written_comes_back_on_time(tmp_path, suffix, rate):
    path = tmp_path / f"out{suffix}"
    write(path, np.split(chirp(rate), [0, 1, 777, rate]), rate)
    error = read(path)[:32_000] - chirp(16_000)
    assert np.sqrt(np.mean(error**2)) < 0.03


def test_the_bit_rate_sets_the_size():
    size = len(encode([chirp(48_000)], 48_000, ".mp3", bit_rate=32_000))
    assert size == pytest.approx(2 * 32_000 / 8, rel=0.1)


def test_a_failure_midway_leaves_the_old_file(tmp_path):
    def blocks():
        yield chirp(16_000)
        raise AudioError("gone")

    path = tmp_path / "out.wav"
    path.write_bytes(b"old")
    with pytest.raises(AudioError, match="gone"):
        write(path, blocks(), 16_000)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_an_unknown_suffix_lists_the_known(tmp_path):
    with pytest.raises(OptionError, match=r"\.wav, \.flac"):
        write(tmp_path / "out.txt", [chirp(16_000)], 16_000)

import numpy as np
import pytest

from squillo.audio import SUFFIXES, encode, read, write
from squillo.errors import AudioError, OptionError, OutputError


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


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("room_bytes", [10, 5_000, 50_000])
def test_a_full_disk_gives_a_plain_error_and_leaves_nothing(tmp_path, suffix, room_bytes):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, before[1]))
    try:
        with pytest.raises(OutputError, match="too large"):
            write(tmp_path / f"out{suffix}", [chirp(48_000)] * 5, 48_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert list(tmp_path.iterdir()) == []


def test_a_disk_that_fills_at_the_last_byte_is_noticed(tmp_path):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    for suffix in SUFFIXES:
        size = len(encode([chirp(48_000)], 48_000, suffix))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size - 1, before[1]))
        try:
            with pytest.raises(OutputError):
                write(tmp_path / f"out{suffix}", [chirp(48_000)], 48_000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

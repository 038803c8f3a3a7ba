import io
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from squillo.audio import encode
from squillo.library import playback
from squillo.library.errors import NotFoundError
from squillo.library.intake import add_take
from squillo.library.playback import RATE, WINDOW, WINDOW_RATE, Playback
from squillo.library.takes import delete_take


def burst(rate):
    """Give a 1 kHz tone from 1 s to 2 s, at half of full scale."""
    time_s = np.arange(2 * rate) / rate
    return (0.5 * np.sin(2 * np.pi * 1000 * time_s) * (time_s >= 1)).astype(np.float32)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".m4a", ".opus", ".mp4"])
def test_an_onset_is_played_at_its_own_time_from_every_format(
    library, suffix, save_media, tmp_path
):
    path = save_media(tmp_path / f"burst{suffix}", burst(48_000), 48_000, video=suffix == ".mp4")
    take = add_take(library, io.BytesIO(path.read_bytes()), path.name)
    with wave.open(str(Playback(library).track(take, "original"))) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16)
    assert np.argmax(samples > 8000) / RATE == pytest.approx(1, abs=0.002)


def test_windows_are_centred_on_their_times_and_silent_outside_the_take(library):
    take = add_take(library, io.BytesIO(encode([burst(44_100)], 44_100, ".wav")), "burst.wav")
    start, onset, end, beyond = Playback(library).windows(take, 0, 1, 4)
    assert 32 + np.argmax(onset[32:] > 0.1) == pytest.approx(WINDOW / 2, abs=2)
    assert np.abs(end[32:220]).max() == pytest.approx(0.5, abs=0.02)
    assert np.abs(np.fft.rfft(end)).argmax() == round(1000 * WINDOW / WINDOW_RATE)
    assert not start.any()
    assert not beyond.any()


def test_a_track_is_made_once_however_many_ask(library, add, monkeypatch):
    take, player, written = add(), Playback(library), []
    write = playback.write
    monkeypatch.setattr(playback, "write", lambda *given: written.append(write(*given)))
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(player.track, [take] * 4, ["original"] * 4))) == 1
    assert len(written) == 1


def test_the_cache_gives_up_what_was_played_longest_ago(library, add, monkeypatch):
    player, (first, second, third) = Playback(library), (add(), add(), add())
    size_bytes = player.track(first, "original").stat().st_size
    monkeypatch.setattr(playback, "CACHE_BYTES", 2.5 * size_bytes)
    for take in (second, first, third):
        player.track(take, "original")
    assert {path.name[:16] for path in library.cache.iterdir()} == {first.id, third.id}


def test_a_take_deleted_while_its_track_is_made_stays_deleted(library, add, monkeypatch):
    take, write = add(), playback.write
    monkeypatch.setattr(
        playback, "write", lambda *given: (write(*given), delete_take(library, take.id))
    )
    with pytest.raises(NotFoundError):
        Playback(library).track(take, "original")
    assert list(library.folder.glob("*/*")) == []

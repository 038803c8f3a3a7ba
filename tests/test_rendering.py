import numpy as np
import pytest

from squillo import audio
from squillo.errors import OptionError
from squillo.rendering import render
from squillo.synthesis import example_take
from squillo.units import midi_to_hz

RATE = 48_000


@pytest.fixture(scope="module")
def karaoke(tmp_path_factory):
    """Give a file, and the voice and the backing in it: a piano with a cymbal over 8 kHz."""
    voice = example_take(RATE).samples[: 6 * RATE]
    times_s = np.arange(len(voice)) / RATE
    chord = [(midi_to_hz(m) * k, 1 / k) for m in (41, 53, 57, 65) for k in range(1, 7)]
    backing = sum(level * np.sin(2 * np.pi * hz * times_s) for hz, level in chord)
    backing = (backing + 0.3 * np.sin(2 * np.pi * 14_000 * times_s)) * np.exp(-4 * (times_s % 0.5))
    backing *= voice.std() / backing.std()
    path = tmp_path_factory.mktemp("karaoke") / "take.flac"
    audio.write(path, [((voice + backing) / 2).astype(np.float32)], RATE)
    return path, voice / 2, backing / 2


def ratio_db(wanted, found):
    return 10 * np.log10(np.sum(wanted**2) / np.sum((wanted - found) ** 2))


def test_the_voice_and_the_backing_come_apart_and_add_up(karaoke):
    path, voice, backing = karaoke
    lifted, left = (np.concatenate(list(render(path, None, part))) for part in ("voice", "backing"))
    assert ratio_db(voice, lifted) > 8
    assert ratio_db(voice + backing, lifted + left) > 60
    cymbal, kept = (np.abs(np.fft.rfft(sound))[14_000 * 6] for sound in (backing, left))
    assert kept / cymbal > 0.5


def test_the_command_plays_the_melody_on_time(karaoke, run_command, tmp_path):
    out = tmp_path / "new" / "melody.wav"
    assert run_command("render", karaoke[0], "--part", "melody", "-o", out).status == 0
    samples = audio.read(out, RATE)
    assert len(samples) == 6 * RATE
    held = samples[round(4.5 * RATE) : round(5.5 * RATE)]
    assert np.abs(np.fft.rfft(held)).argmax() == pytest.approx(261.6, abs=2)
    assert not samples[: RATE // 2].any()


@pytest.mark.parametrize(("out", "message"), [(None, "the recording itself"), ("x.txt", ".wav")])
def test_a_wrong_output_is_refused_and_loses_nothing(karaoke, run_command, tmp_path, out, message):
    path = karaoke[0]
    before = path.read_bytes()
    run = run_command("render", path, "--part", "voice", "-o", tmp_path / out if out else path)
    assert (run.status, path.read_bytes()) == (2, before)
    assert message in run.err


def test_an_unreadable_file_leaves_no_output(run_command, tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    run = run_command(
        "render", tmp_path / "notes.wav", "--part", "backing", "-o", tmp_path / "b.mp3"
    )
    assert run.status == 1
    assert "notes.wav" in run.err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.wav"]


def test_an_unknown_part_is_named(karaoke):
    with pytest.raises(OptionError, match="drums"):
        render(karaoke[0], None, "drums")

"""PJS (Koguchi and Takamichi), with UtaUtaUtau's phone labels: one man, in Japanese."""

from collections.abc import Iterator
from pathlib import Path

from squillo import audio
from squillo.analysis import Analysis, Span
from squillo.learning.datasets.phones import read_htk, sounds_from_phones
from squillo.learning.datasets.take import Take, find_files
from squillo.units import SAMPLE_RATE

_HELD_OUT_FROM = "pjs095"


def voices(data: Path) -> Iterator[Take]:
    """Give each song with its sounds. Pauses stay unknown: the labels don't mark their breaths."""
    wavs = find_files(data, "soulx-singer-fixedllama/train/lora_jp/dataset/wavs/*_song.wav")
    for path, labels in zip(wavs, find_files(data, "pjs-manual-labels/lab/*.lab"), strict=True):
        samples = audio.read(path)
        sounds = [s for s in sounds_from_phones(read_htk(labels)) if s.label != "silence"]
        truth = Analysis(
            duration_s=len(samples) / SAMPLE_RATE,
            sounds=sounds,
            voice=[Span(start_s=sound.start_s, end_s=sound.end_s) for sound in sounds],
            covers={"sounds": [Span(start_s=s.start_s, end_s=s.end_s) for s in sounds]},
        )
        yield Take(labels.stem, "pjs", samples, truth, labels.stem >= _HELD_OUT_FROM)

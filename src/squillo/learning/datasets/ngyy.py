"""The English set of Nangong Yan & Yu: one singer in three colours, with phones."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from squillo import audio
from squillo.analysis import Analysis
from squillo.learning.datasets.phones import sounds_from_phones
from squillo.learning.datasets.take import Take, find_files
from squillo.units import SAMPLE_RATE

_HELD_OUT_SONGS = ("Lucky", "Skyfall")


def voices(data: Path) -> Iterator[Take]:
    """Give each phrase with its sounds. The set's notes are automatic, and are left out."""
    for table in find_files(data, "NGYY_ENG_Dataset/*/transcriptions.csv"):
        for row in csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()):
            samples = audio.read(table.parent / "wavs" / f"{row['name']}.wav")
            edges_s = np.cumsum([0, *map(float, row["ph_dur"].split())])
            phones = zip(edges_s[:-1], edges_s[1:], row["ph_seq"].split(), strict=True)
            sounds = sounds_from_phones(phones)
            truth = Analysis(duration_s=len(samples) / SAMPLE_RATE, sounds=sounds)
            colour = table.parent.name.split("_")[-1].lower()
            held_out = row["name"].startswith(_HELD_OUT_SONGS)
            yield Take(f"{colour}-{row['name']}", "ngyy", samples, truth, held_out, colour)

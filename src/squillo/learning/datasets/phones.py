"""Sound classes and vowels from phone labels, in ARPAbet and in romanised Japanese."""

from collections.abc import Iterable
from pathlib import Path

from squillo.analysis import Sound, SoundLabel

# English vowels that glide, or lie between the five, are vowels with no name.
_VOWELS: dict[str, str | None] = {
    **{vowel: vowel for vowel in "aeiou"},
    "aa": "a",
    "eh": "e",
    "ey": "e",
    "iy": "i",
    "ao": "o",
    "ow": "o",
    "uw": "u",
    **dict.fromkeys(("ae", "ah", "aw", "ax", "ay", "er", "ih", "oy", "uh")),
}
_NOT_PHONES: dict[str, SoundLabel] = {
    **dict.fromkeys(("SP", "pau", "pau0", "sil"), "silence"),
    **dict.fromkeys(("AP", "br"), "breath"),
}
_HTK_UNIT_S = 1e-7


def sounds_from_phones(phones: Iterable[tuple[float, float, str]]) -> list[Sound]:
    """Class each (start_s, end_s, phone). A vowel carries its name in the extra key `vowel`."""
    return [
        Sound.model_validate(
            {
                "start_s": start_s,
                "end_s": end_s,
                "label": "vowel" if phone in _VOWELS else _NOT_PHONES.get(phone, "consonant"),
                "vowel": _VOWELS.get(phone),
            }
        )
        for start_s, end_s, phone in phones
        if end_s > start_s
    ]


def read_htk(path: Path) -> list[tuple[float, float, str]]:
    """Read a data set's HTK label file."""
    rows = (line.split() for line in path.read_text(encoding="utf-8-sig").splitlines())
    return [(int(row[0]) * _HTK_UNIT_S, int(row[1]) * _HTK_UNIT_S, row[2]) for row in rows if row]

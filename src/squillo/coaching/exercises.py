"""Choosing an exercise, and moving it into the singer's own range."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median

from squillo.coaching.book import Book
from squillo.coaching.lesson import Exercise
from squillo.coaching.patterns import (
    NARROWEST_SEMITONES,
    choose_keys,
    in_words,
    midi_number,
    parse_pattern,
    write_out,
)
from squillo.coaching.take import Take
from squillo.coaching.words import times
from squillo.errors import OptionError
from squillo.units import PITCH_RANGE_HZ, hz_to_midi, note_name

# Nearly every voice can sing middle C, so a range that is too narrow is widened towards it.
_SHARED_MIDI = 60
_RANGE = re.compile(r"([A-Ga-g])([b#]?)(\d)\s*(?:-|–|to)\s*([A-Ga-g])([b#]?)(\d)")


@dataclass(frozen=True)
class Compass:
    """The notes that exercises may use, and the pitch at which the singer is most at home."""

    low: int
    high: int
    home: float


def parse_range(text: str) -> tuple[int, int]:
    """Read a range such as "G2-E4" or "Bb3 to F#5" as two MIDI numbers."""
    match = _RANGE.fullmatch(text.strip().replace("♭", "b").replace("♯", "#"))
    if not match:
        raise OptionError(f"Write a range as two notes, such as G2-E4 or Bb3-F#5, not {text!r}.")
    low, high = midi_number(*match.group(1, 2, 3)), midi_number(*match.group(4, 5, 6))
    check_range((low, high))
    return low, high


def check_range(comfortable_range: tuple[int, int]) -> None:
    """Refuse a range that runs backwards or that no voice has."""
    lowest, highest = (round(midi) for midi in hz_to_midi(PITCH_RANGE_HZ).tolist())
    if not lowest <= comfortable_range[0] <= comfortable_range[1] <= highest:
        raise OptionError(
            "A comfortable range goes from its low note to its high one, "
            f"within {note_name(lowest)} to {note_name(highest)} (MIDI {lowest} to {highest})."
        )


def find_compass(take: Take, comfortable_range: tuple[int, int] | None) -> Compass:
    """Use the singer's own comfortable range or, failing that, what they sang in the take."""
    # Patterns are played at A4 = 440 Hz, so only the tuning's part of a semitone is taken out.
    off = take.tuning_semitones - round(take.tuning_semitones)
    low, high = comfortable_range or (round(take.extremes[0] - off), round(take.extremes[1] - off))
    home = (low + high) / 2 if comfortable_range else median(note.midi for note in take.notes)
    while high - low < NARROWEST_SEMITONES:
        if (low + high) / 2 > _SHARED_MIDI:
            low -= 1
        else:
            high += 1
    return Compass(low, high, home)


def set_exercise(
    book: Book,
    names: Sequence[str],
    compass: Compass,
    focus_midi: float | None = None,
    already_set: Collection[str] = (),
) -> Exercise:
    """Give the first of the named exercises that fits the range, and is new if one is."""
    fitting = [name for name in names if book.exercise[name].span <= compass.high - compass.low]
    name = min(fitting, key=lambda each: each in already_set)
    drill = book.exercise[name]
    steps = parse_pattern(drill.pattern)
    centre = focus_midi if drill.place == "focus" and focus_midi is not None else compass.home
    keys = choose_keys(steps, compass.low, compass.high, centre, drill.place, drill.move)
    notes = write_out(steps, keys[0], drill.tempo)
    way = "higher" if drill.move == "up" else "lower"
    repeats = f"Repeat it {times(len(keys) - 1)}, {'each time ' * (len(keys) > 2)}a semitone {way}."
    return Exercise(
        id=name,
        title=drill.title,
        purpose=drill.purpose,
        do=drill.do,
        feel=drill.feel,
        sing_on=drill.sing_on,
        notes=notes,
        pattern=in_words(notes),
        shifts=[key - keys[0] for key in keys],
        repeats=repeats if len(keys) > 1 else "",
    )

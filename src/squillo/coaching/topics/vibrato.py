"""Vibrato: straight, even, or slow, fast, wide or uneven, on the notes long enough to show it."""

from collections import Counter
from collections.abc import Iterable
from statistics import median

from squillo.analysis import Note, Vibrato
from squillo.coaching.take import CANNOT_TELL, SURE_ENOUGH, Observation, Reading, Take, sung_s
from squillo.coaching.words import cents, share_of

_SWING = ("notes", "rate", "extent")
FACTS: dict[str, tuple[str, ...]] = {
    "vibrato": _SWING,
    "straight": ("notes",),
    "vibrato_late": ("notes", "delay"),
    "vibrato_slow": _SWING,
    "vibrato_fast": _SWING,
    "vibrato_wide": _SWING,
    "vibrato_uneven": _SWING,
}
# Nobody misses vibrato on a note shorter than this, about five cycles.
LONG_NOTE_S = 0.8
# The time on long notes from which a straight tone is worth a remark, and is plainly a habit.
_LEAST_STRAIGHT_S, _PLENTY_S = 1.5, 8.0
# Twice the time that classical singers take to get a vibrato going, about two cycles.
_LATE_S = 0.7


def read(take: Take) -> Reading:
    """Say what the vibrato does."""
    label = take.summary.vibrato
    if label is None:
        return take.withheld("vibrato")
    held = [note for note in take.notes if _swing(note).label]
    if label == "straight":
        return _straight(take, held)
    agreeing = [note for note in held if _swing(note).label == label]
    fault = None
    if label == "unidiomatic" and agreeing:
        commonest = Counter(_swing(note).fault for note in agreeing).most_common(1)[0][0]
        fault = take.summary.vibrato_fault or commonest
        agreeing = [note for note in agreeing if _swing(note).fault == fault]
    confidence = take.confidence("vibrato", (_swing(note).confidence for note in agreeing))
    notes = share_of(len(agreeing), len(held), "held note")
    extent = sung_s(agreeing) / max(sung_s(held), 1e-9)

    if agreeing and sung_s(agreeing) < LONG_NOTE_S:
        return Reading(CANNOT_TELL, "The pitch swings only briefly. Hold a note for longer.")
    rate = _typical(_swing(note).rate_hz for note in agreeing)
    width = _typical(_swing(note).extent_cents for note in agreeing)
    doubtful = label == "unidiomatic" and (fault is None or confidence < SURE_ENOUGH)
    if rate is None or width is None or doubtful:
        return Reading(CANNOT_TELL, "The held notes don't show a clear pattern.")
    facts = {"notes": notes, "rate": f"{rate:.1f}", "extent": cents(width)}
    finding = f"vibrato_{fault}" if fault else "vibrato"
    found = [Observation(finding, facts, take.clearest(agreeing), confidence, extent)]
    detail = f"{facts['rate']} swings a second, {facts['extent']} cents either way."
    if not fault and (late := _late(take, agreeing)):
        return Reading("even, starting late", detail, found + late)
    return Reading(fault or "even", detail, found)


def _straight(take: Take, held: list[Note]) -> Reading:
    """Remark on a straight tone only where there were long notes to put vibrato on."""
    long = [note for note in held if note.duration_s >= LONG_NOTE_S]
    plain = [note for note in long if _swing(note).label == "straight"]
    if 2 * len(plain) < len(long):
        return Reading("partly straight", "Short notes are straight, and longer ones have vibrato.")
    if sung_s(plain) < _LEAST_STRAIGHT_S:
        return Reading("straight", "With so few long notes, little vibrato would be expected.")
    notes = share_of(len(plain), len(long), "long note")
    extent = min(1.0, sung_s(plain) / _PLENTY_S) * sung_s(plain) / sung_s(long)
    confidence = take.confidence("vibrato", (_swing(note).confidence for note in plain))
    seen = Observation("straight", {"notes": notes}, take.clearest(plain), confidence, extent)
    return Reading("straight", f"On {notes}.", [seen])


def _late(take: Take, swinging: list[Note]) -> list[Observation]:
    late = [note for note in swinging if (_swing(note).delay_s or 0) >= _LATE_S]
    if len(late) < 2 or 2 * len(late) <= len(swinging):
        return []
    facts = {
        "notes": share_of(len(late), len(swinging), "held note"),
        "delay": f"{median(_swing(note).delay_s or 0 for note in late):.1f}",
    }
    confidence = take.confidence("vibrato")
    extent = len(late) / len(swinging)
    return [Observation("vibrato_late", facts, take.clearest(late), confidence, extent)]


def _swing(note: Note) -> Vibrato:
    return note.vibrato or Vibrato()


def _typical(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None

"""Ring: the singer's formant. Its moments are chosen by certainty and length, never by loudness."""

from squillo.analysis import Note
from squillo.coaching.take import CANNOT_TELL, SURE_ENOUGH, Observation, Reading, Take, sung_s
from squillo.coaching.words import share_of

FACTS: dict[str, tuple[str, ...]] = {"ring": ("notes",), "no_ring": ("notes",)}


def read(take: Take) -> Reading:
    """Say whether the voice rings."""
    label = take.summary.resonance
    if label is None:
        return take.withheld("resonance")
    judged = [note for note in take.notes if note.resonance and note.resonance.label]
    agreeing = [note for note in judged if note.resonance and note.resonance.label == label]
    confidence = take.confidence("resonance", map(_confidence, agreeing))
    if not agreeing or confidence < SURE_ENOUGH:
        return Reading(CANNOT_TELL, "It is on the border, where the microphone could decide it.")

    notes = share_of(len(agreeing), len(judged), "judged note")
    seen = Observation(
        "ring" if label == "present" else "no_ring",
        {"notes": notes},
        take.clearest(agreeing, lambda note: _confidence(note) * min(note.duration_s, 1.5)),
        confidence,
        sung_s(agreeing) / max(sung_s(judged), 1e-9),
    )
    if label == "absent":
        return Reading("little ring", f"Weak on {notes}.", [seen])
    centre_hz = take.summary.ring_centre_hz
    near = f", near {centre_hz / 1000:.1f} kHz" if centre_hz else ""
    return Reading("ringing", f"On {notes}{near}.", [seen])


def _confidence(note: Note) -> float:
    stated = note.resonance.confidence if note.resonance else None
    return 1.0 if stated is None else stated

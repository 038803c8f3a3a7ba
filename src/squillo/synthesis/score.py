"""What the synthesiser is asked to sing, and the singer who sings it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Phonation = Literal["breathy", "balanced", "pressed"]


@dataclass(frozen=True)
class Swing:
    """A vibrato. Its extent is the amplitude about the centre."""

    rate_hz: float = 5.6
    extent_cents: float = 60.0
    delay_s: float = 0.0  # the note starts straight, and the swing then grows
    unevenness: float = 0.0  # the share by which rate and extent wander, as a standard deviation


@dataclass(frozen=True)
class Tone:
    """One note. Its consonant comes first and takes time of its own.

    A tone that follows another is joined to it by a glide, unless a voiceless consonant or a rest
    parts them. A join between chest voice and falsetto is abrupt, and is a register break.
    """

    midi: float
    duration_s: float
    vowel: str = "a"
    consonant: str | None = None  # a key of `phonemes.CONSONANTS`
    phonation: Phonation = "balanced"
    vibrato: Swing | None = None
    falsetto: bool = False
    glide_s: float = 0.08  # from the tone before, centred on the join
    scoop_cents: float = 0.0  # how far below its pitch the note starts
    sag_cents: float = 0.0  # how far the pitch sinks over the note's end
    level_db: float = 0.0  # against the singer's level
    swell_db: float = 0.0  # how much louder the note ends than it starts


@dataclass(frozen=True)
class Rest:
    """A silence, or a pause with an audible breath in it."""

    duration_s: float
    breath: bool = False


Score = Sequence[Tone | Rest]


@dataclass(frozen=True)
class Singer:
    """A voice. The default is a clean man's voice that holds its pitch exactly."""

    formant_scale: float = 1.0  # about 1.17 for a woman and 1.3 for a child
    formant_strength: float = 1.0  # 0 leaves the bare source
    slope: float = 1.0  # harmonic k of the balanced source has amplitude k ** -slope
    fundamental_db: float = 0.0  # added to the first harmonic
    second_db: float = 0.0  # added to the second
    ring_db: float = 0.0  # height of the singer's formant
    noise_db: float = -38.0  # breath noise in a balanced tone, against its harmonics
    jitter_cents: float = 0.0  # quick unsteadiness of pitch, as a standard deviation
    wander_cents: float = 0.0  # slow unsteadiness of pitch, likewise
    shimmer_db: float = 0.0  # unsteadiness of level, likewise
    attack_s: float = 0.02  # how long the tone takes to start and to stop
    level_db: float = -20.0  # root mean square against full scale

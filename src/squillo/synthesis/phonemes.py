"""The vowels and consonants that the synthesiser knows, as a man would sing them."""

from dataclasses import dataclass

FORMANTS_HZ = {
    "a": (700, 1150, 2550, 3350, 4200),
    "e": (440, 1850, 2500, 3350, 4200),
    "i": (290, 2150, 2850, 3450, 4250),
    "o": (450, 800, 2550, 3250, 4150),
    "u": (320, 720, 2400, 3200, 4150),
}


@dataclass(frozen=True)
class Consonant:
    """A consonant's length, its voicing and its hiss. Levels are against the vowel that follows."""

    duration_s: float
    voiced_db: float | None = None
    formants_hz: tuple[int, ...] | None = None  # the vowel's own if none
    muffle: float = 0.0  # how much steeper the spectrum falls than the vowel's
    hiss_db: float | None = None
    hiss_hz: float | None = None  # centre of the hiss, which is shaped by the formants if none
    hiss_octaves: float = 0.5
    closure: float = 0.0  # the share of a stop that passes before its burst


CONSONANTS = {
    "s": Consonant(0.12, hiss_db=-11, hiss_hz=6000, hiss_octaves=0.35),
    "sh": Consonant(0.12, hiss_db=-9, hiss_hz=3300, hiss_octaves=0.45),
    "f": Consonant(0.10, hiss_db=-22, hiss_hz=4500, hiss_octaves=1.3),
    "h": Consonant(0.08, hiss_db=-17),
    "z": Consonant(0.09, -11, (250, 1500, 2550, 3400, 4200), 1.0, -15, 5800, 0.35),
    "v": Consonant(0.07, -10, (250, 1100, 2300, 3300, 4200), 1.2, -26, 4500, 1.3),
    "p": Consonant(0.08, hiss_db=-14, hiss_hz=900, hiss_octaves=1.3, closure=0.65),
    "t": Consonant(0.09, hiss_db=-10, hiss_hz=4300, hiss_octaves=0.7, closure=0.55),
    "k": Consonant(0.09, hiss_db=-11, hiss_hz=1900, hiss_octaves=0.5, closure=0.5),
    "b": Consonant(0.06, -15, (200, 850, 2200, 3300, 4200), 2.0, -18, 900, 1.3, 0.8),
    "d": Consonant(0.06, -15, (200, 1650, 2600, 3400, 4200), 2.0, -15, 3800, 0.7, 0.75),
    "m": Consonant(0.09, -6, (250, 1050, 2200, 3200, 4200), 1.0),
    "n": Consonant(0.08, -6, (250, 1500, 2500, 3300, 4200), 1.0),
    "l": Consonant(0.07, -5, (330, 1250, 2750, 3400, 4200), 0.6),
}

"""Turn a score into the movements of a voice: pitch, level, source and tract every 5 ms."""

from dataclasses import dataclass

import numpy as np

from squillo.synthesis.phonemes import CONSONANTS, FORMANTS_HZ, Consonant
from squillo.synthesis.score import Rest, Score, Singer, Swing, Tone
from squillo.units import A4_MIDI, HOP_S, BoolArray, FloatArray, midi_to_hz, runs

STEPS_PER_FRAME = 2
STEP_S = HOP_S / STEPS_PER_FRAME

# What each source adds to the balanced one: slope, first harmonic in dB, breath noise in dB.
_SOURCES = {"balanced": (0.0, 0.0, 0.0), "breathy": (0.6, 6.0, 24.0), "pressed": (-0.4, -6.0, -4.0)}
_FALSETTO = (0.9, 9.0, 6.0)
_FLIP_S = 0.03
_SCOOP_S = 0.18
_SAG_S = 0.4
_SWING_GROWS_S = 0.25
_TRACT_MOVES_S = 0.04
_BREATH_DB = -24.0
# A pitch repeated with no consonant is set apart by a dip in level.
_DIP_S, _DIP_DB = 0.1, -18.0


@dataclass(frozen=True)
class Placed:
    """An event of the score on the grid of steps. A tone's vowel lasts from `vowel` to `end`."""

    event: Tone | Rest
    start: int
    vowel: int
    end: int
    joined_to: Tone | None  # the tone from which the voice comes without stopping

    @property
    def is_break(self) -> bool:
        """Tell whether the voice flips into this tone."""
        tone, before = self.event, self.joined_to
        if isinstance(tone, Rest) or before is None:
            return False
        return tone.consonant is None and tone.falsetto != before.falsetto


@dataclass(frozen=True)
class Gestures:
    """One row for each step. Amplitudes are root mean squares."""

    pitch_hz: FloatArray  # defined everywhere, and sung where `voiced`
    voiced: BoolArray
    amplitude: FloatArray
    source: FloatArray  # (steps, 3): slope, first harmonic in dB, breath noise in dB
    formants_hz: FloatArray  # (steps, 5)
    aspiration: FloatArray  # amplitude of the noise that passes through the formants
    hiss: FloatArray  # (steps, 3): amplitude, centre in Hz, width in octaves


def place(score: Score) -> list[Placed]:
    """Lay the events end to end."""
    placed: list[Placed] = []
    time_s, before = 0.0, None
    for event in score:
        tone = event if isinstance(event, Tone) else None
        consonant = CONSONANTS[tone.consonant] if tone and tone.consonant else None
        vowel_s = time_s + (consonant.duration_s if consonant else 0.0)
        end_s = vowel_s + event.duration_s
        parted = tone is None or (consonant is not None and consonant.voiced_db is None)
        start, vowel, end = (round(edge / STEP_S) for edge in (time_s, vowel_s, end_s))
        placed.append(Placed(event, start, vowel, end, None if parted else before))
        time_s, before = end_s, tone
    return placed


def perform(placed: list[Placed], singer: Singer, rng: np.random.Generator) -> Gestures:
    """Work out the singer's movements."""
    steps = placed[-1].end + 1 if placed else 1
    voiced = np.zeros(steps, dtype=bool)
    level_db, aspiration = np.zeros(steps), np.zeros(steps)
    source = np.zeros((steps, 3))
    formants = np.tile(np.array(FORMANTS_HZ["a"], dtype=float), (steps, 1))
    hiss = np.tile([0.0, 4000.0, 1.0], (steps, 1))
    for item in placed:
        tone, whole, vowel = item.event, slice(item.start, item.end), slice(item.vowel, item.end)
        if isinstance(tone, Rest):
            if tone.breath:
                start, end = breath_steps(item)
                aspiration[start:end] = _gain(_BREATH_DB) * np.hanning(end - start) ** 0.5
            continue
        voiced[vowel] = True
        level_db[whole] = tone.level_db
        level_db[vowel] += np.linspace(-0.5, 0.5, item.end - item.vowel) * tone.swell_db
        source[whole] = np.add(_SOURCES[tone.phonation], np.multiply(_FALSETTO, tone.falsetto))
        formants[whole] = FORMANTS_HZ[tone.vowel]
        if tone.consonant:
            consonant, part = CONSONANTS[tone.consonant], slice(item.start, item.vowel)
            voiced[part] = consonant.voiced_db is not None
            level_db[part] += consonant.voiced_db or 0.0
            source[part, 0] += consonant.muffle
            formants[part] = consonant.formants_hz or FORMANTS_HZ[tone.vowel]
            noise = _gain(tone.level_db) * _consonant_noise(consonant, item.vowel - item.start)
            if consonant.hiss_hz is None:
                aspiration[part] = noise
            else:
                hiss[part] = 1.0, consonant.hiss_hz, consonant.hiss_octaves
                hiss[part, 0] = noise
        elif item.joined_to and abs(item.joined_to.midi - tone.midi) < 0.5:
            level_db += _DIP_DB * _bump(steps, item.start, _DIP_S)
    pitch_hz = midi_to_hz(_pitch_midi(placed, steps, singer, rng))
    level_db = _smooth(level_db, _FLIP_S) + singer.shimmer_db * _wobble(steps, 0.06, rng)
    formants = _smooth(formants, _TRACT_MOVES_S) * singer.formant_scale
    # Singers open the jaw on high notes, so that the first formant stays over the pitch.
    formants[:, 0] = np.maximum(formants[:, 0], np.minimum(1.05 * pitch_hz, 1100))
    formants[:, 1] = np.maximum(formants[:, 1], 1.35 * formants[:, 0])
    loudness = _gain(singer.level_db)
    hiss[:, 0] *= loudness
    return Gestures(
        pitch_hz=pitch_hz,
        voiced=voiced,
        amplitude=loudness * 10 ** (level_db / 20) * _gate(voiced, singer.attack_s),
        source=_smooth(source, _FLIP_S) + np.array([singer.slope, 0.0, singer.noise_db]),
        formants_hz=formants,
        aspiration=loudness * aspiration,
        hiss=hiss,
    )


def breath_steps(rest: Placed) -> tuple[int, int]:
    """Give the part of a rest that its breath fills: up to half a second, just before its end."""
    margin = (rest.end - rest.start) // 8
    return max(rest.start + margin, rest.end - margin - round(0.5 / STEP_S)), rest.end - margin


def _pitch_midi(
    placed: list[Placed], steps: int, singer: Singer, rng: np.random.Generator
) -> FloatArray:
    tones = [(item, item.event) for item in placed if isinstance(item.event, Tone)]
    midi = np.full(steps, tones[0][1].midi if tones else A4_MIDI, dtype=float)
    cents = singer.jitter_cents * _wobble(steps, 0.015, rng)
    cents += singer.wander_cents * _wobble(steps, 0.35, rng)
    for item, tone in tones:
        midi[item.start :] = tone.midi
    for item, tone in tones:
        since_s = np.arange(item.end - item.vowel) * STEP_S
        left_s = since_s[::-1]
        ornament = -tone.scoop_cents * (1 - _ease(since_s / min(_SCOOP_S, tone.duration_s / 2)))
        ornament -= tone.sag_cents * (1 - _ease(left_s / min(_SAG_S, tone.duration_s / 2)))
        if tone.vibrato:
            ornament += _swing_cents(tone.vibrato, since_s, rng) * _ease(left_s / 0.03)
        cents[item.vowel : item.end] += ornament
        if before := item.joined_to:
            glide_s = _FLIP_S if item.is_break else tone.glide_s
            half = round(min(glide_s, before.duration_s, tone.duration_s) / 2 / STEP_S)
            moved = _ease((np.arange(2 * half) + 0.5) / max(2 * half, 1))
            midi[item.start - half : item.start + half] = before.midi + moved * (
                tone.midi - before.midi
            )
        if before and tone.scoop_cents:
            lead_in = min(item.vowel, round(_TRACT_MOVES_S / STEP_S))
            cents[item.vowel - lead_in : item.vowel] -= np.linspace(0, tone.scoop_cents, lead_in)
    return np.asarray(midi + cents / 100)


def _swing_cents(swing: Swing, since_s: FloatArray, rng: np.random.Generator) -> FloatArray:
    rate, extent = (np.exp(swing.unevenness * _wobble(len(since_s), 0.4, rng)) for _ in range(2))
    cycles = (np.cumsum(rate) - rate[:1]) * swing.rate_hz * STEP_S
    grown = _ease((since_s - swing.delay_s) / _SWING_GROWS_S) if swing.delay_s else 1.0
    return np.asarray(swing.extent_cents * extent * grown * np.sin(2 * np.pi * cycles))


def _consonant_noise(consonant: Consonant, steps: int) -> FloatArray:
    noise = np.zeros(steps)
    if consonant.hiss_db is not None:
        closed = round(consonant.closure * steps)
        burst = np.exp(-2.0 * np.linspace(0, 1, steps - closed))
        noise[closed:] = burst if closed else np.hanning(steps + 2)[1:-1] ** 0.4
        noise *= _gain(consonant.hiss_db)
    return noise


def _gate(voiced: BoolArray, attack_s: float) -> FloatArray:
    """Fade each voiced stretch in and out, quickly at first, so that all of it can be heard."""
    gate = np.zeros(len(voiced))
    for start, end in runs(voiced):
        inside = np.arange(end - start) + 0.5
        edge_s = np.minimum(inside, inside[::-1]) * STEP_S
        gate[start:end] = np.sin(np.pi / 2 * np.minimum(edge_s / attack_s, 1))
    return gate


def _gain(level_db: float) -> float:
    return float(10 ** (level_db / 20))


def _ease(progress: FloatArray) -> FloatArray:
    return np.asarray(0.5 - 0.5 * np.cos(np.pi * np.clip(progress, 0, 1)))


def _bump(steps: int, centre: int, width_s: float) -> FloatArray:
    return _ease(1 - np.abs(np.arange(steps) - centre) * STEP_S / (width_s / 2))


def _smooth(track: FloatArray, width_s: float) -> FloatArray:
    half = round(width_s / STEP_S / 2)
    window = np.hanning(2 * half + 3)[1:-1]
    padded = np.pad(track, [(half, half)] + [(0, 0)] * (track.ndim - 1), mode="edge")
    return np.apply_along_axis(np.convolve, 0, padded, window / window.sum(), mode="valid")


def _wobble(steps: int, width_s: float, rng: np.random.Generator) -> FloatArray:
    """Make smooth noise with a standard deviation of one."""
    window = np.hanning(round(width_s / STEP_S) + 2)[1:-1]
    noise = rng.standard_normal(steps + len(window))
    return np.convolve(noise, window / np.linalg.norm(window), mode="valid")[:steps]

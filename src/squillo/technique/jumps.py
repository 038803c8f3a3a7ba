"""Quick jumps of pitch, and the named measures that tell a register break from a sung leap.

A change is that from the lower side of a jump to the higher, so that a flip into
falsetto and the drop back out of it look alike.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from squillo.listening.frames import SOUNDS, Frames
from squillo.listening.harmonics import FRAMES_PER_ROW, Harmonics, to_db, to_power
from squillo.units import BoolArray, FloatArray, IntArray, hz_to_midi, runs

# A wide vibrato moves by less than this in 60 ms, and no voice flips by more than the second.
JUMP_SEMITONES = (2.4, 20.0)
# The voice may fail for this many frames as it flips. A longer gap is a consonant or a rest.
LONGEST_GAP_FRAMES = 7

_REACH = 3
# A side is these frames from the jump, as far as they stay on the pitch that it lands on.
_SIDE = np.arange(2, 14)
_LANDING = slice(1, 4)
_SAME_PITCH_SEMITONES = 1.3
_FEWEST_FRAMES = 3
_PAD = int(_SIDE[-1]) + 1
_WORDS_REACH = 100
_RANGE_SHARE = 0.15
_HARMONICS = 32
_CONSONANT = SOUNDS.index("consonant")


@dataclass(frozen=True)
class Jumps:
    """One row for each jump, in order of time."""

    frame: IntArray
    from_midi: FloatArray
    to_midi: FloatArray
    measures: dict[str, FloatArray]


def find_jumps(frames: Frames, harmonics: Harmonics) -> Jumps:
    """Find and measure every jump that lands on a pitch at both ends."""
    heard = np.pad(hz_to_midi(frames.pitch_hz), _PAD, constant_values=np.nan)
    midi = _bridged(heard)
    at = _steepest(midi)
    # (before or after, jumps, frames away)
    sides = at[:, None] + np.array([-1, 1])[:, None, None] * _SIDE
    landed = np.sort(midi[sides[..., _LANDING]], axis=-1)[..., 1]
    near = np.abs(midi[sides] - landed[..., None]) < _SAME_PITCH_SEMITONES
    near[..., 2:] = np.logical_and.accumulate(near[..., 2:], axis=-1)
    on = near & ~np.isnan(heard[sides])
    measurable = on & ((sides - _PAD) % FRAMES_PER_ROW == 0)
    size = np.abs(landed[1] - landed[0])
    kept = (on.sum(axis=-1) >= _FEWEST_FRAMES).all(axis=0) & measurable.any(axis=-1).all(axis=0)
    kept &= (size >= JUMP_SEMITONES[0]) & (size <= JUMP_SEMITONES[1])
    at, sides, on, measurable = at[kept], sides[:, kept], on[:, kept], measurable[:, kept]

    before, after = _mean(midi[sides], on)
    # From here on the first axis is the lower side, then the higher.
    order = np.array([after < before, after >= before], dtype=int), np.arange(len(at))
    sides, on, measurable = sides[order], on[order], measurable[order]
    inside = np.clip(sides - _PAD, 0, len(frames) - 1)
    measures = {
        **_movement(midi, heard, at, before, after),
        **_hearing(frames, at - _PAD, inside, on),
        **_balance(harmonics, inside // FRAMES_PER_ROW, measurable),
    }
    return Jumps(at - _PAD, before, after, measures)


def _bridged(midi: FloatArray) -> FloatArray:
    """Draw a line across each short gap."""
    bridged = midi.copy()
    for start, end in runs(np.isnan(midi))[1:-1]:
        if end - start <= LONGEST_GAP_FRAMES:
            bridged[start - 1 : end + 1] = np.linspace(midi[start - 1], midi[end], end - start + 2)
    return bridged


def _steepest(midi: FloatArray) -> IntArray:
    """Find the middle of each move that is large enough."""
    moves = [np.nan_to_num(np.roll(midi, -n) - np.roll(midi, n)) for n in range(1, _REACH + 1)]
    speed = np.abs(sum(moves))
    around = sliding_window_view(np.pad(speed, _REACH), _REACH)
    large = np.flatnonzero(np.abs(moves[-1]) >= JUMP_SEMITONES[0])
    earlier, later = around[large].max(axis=1), around[large + _REACH + 1].max(axis=1)
    return np.asarray(large[(speed[large] > earlier) & (speed[large] >= later)])


def _mean(values: FloatArray, chosen: BoolArray) -> FloatArray:
    return np.asarray(np.where(chosen, values, 0).sum(axis=-1) / chosen.sum(axis=-1))


def _movement(
    midi: FloatArray, heard: FloatArray, at: IntArray, before: FloatArray, after: FloatArray
) -> dict[str, FloatArray]:
    size = np.maximum(np.abs(after - before), 1)
    from_halfway = np.abs(midi[at[:, None] + np.arange(-8, 9)] - ((before + after) / 2)[:, None])
    floor = np.nanquantile(heard, _RANGE_SHARE) if len(at) else 0.0
    return {
        "semitones": size,
        "share_in_40_ms": np.minimum(np.abs(midi[at + 2] - midi[at - 2]) / size, 1.2),
        "frames_under_way": (from_halfway < 0.35 * size[:, None]).sum(axis=1),
        "frames_unvoiced": np.isnan(heard[at[:, None] + np.arange(-4, 5)]).sum(axis=1),
        # A creak, or a slip of the tracker to the bass line, lands under most of the take.
        "under_range": np.clip(floor - np.minimum(before, after), 0, 12),
    }


def _hearing(frames: Frames, at: IntArray, sides: IntArray, on: BoolArray) -> dict[str, FloatArray]:
    """Give what the network makes of the jump. A nasal has a strong first harmonic too."""

    def around(values: FloatArray, reach: int) -> FloatArray:
        near = values.take(at[:, None] + np.arange(-reach, reach + 1), mode="clip")
        return np.asarray(near.mean(axis=1))

    consonant = frames.sounds[:, _CONSONANT]
    return {
        "consonant_low": _mean(consonant[sides[0]], on[0]),
        "consonant_high": _mean(consonant[sides[1]], on[1]),
        "consonant_around": around(consonant, _WORDS_REACH),
        "music": around(frames.music, _REACH),
        "overlap": around(frames.overlap, _REACH),
        "in_note": _mean(frames.in_note[sides], on).min(axis=0),
        "pitch_confidence": _mean(frames.confidence[sides], on).min(axis=0),
        "voice_share": _mean(frames.voice_share[sides], on).min(axis=0),
    }


def _balance(harmonics: Harmonics, rows: IntArray, chosen: BoolArray) -> dict[str, FloatArray]:
    def ratio_db(power: FloatArray, other: FloatArray) -> FloatArray:
        return np.asarray(np.clip(to_db(power) - to_db(other), -60, 45))

    power = (to_power(harmonics.level_db[rows, :_HARMONICS]) * chosen[..., None]).sum(axis=2)
    first = ratio_db(power[..., 0], power[..., 1:].sum(axis=-1))
    upper = ratio_db(power[..., 2:].sum(axis=-1), power.sum(axis=-1))
    return {
        "first_over_rest_low_db": first[0],
        "first_over_rest_change_db": first[1] - first[0],
        "third_and_up_change_db": upper[1] - upper[0],
    }

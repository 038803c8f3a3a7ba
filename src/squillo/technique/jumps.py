"""Quick jumps of pitch, and the named measures that tell a register break from a sung leap.

Each measure compares the two sides of a jump, the higher less the lower, so that a flip into
falsetto and the drop back out of it look alike.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from squillo.listening.frames import SOUNDS, Frames
from squillo.listening.harmonics import FRAMES_PER_ROW, Harmonics, to_db, to_power
from squillo.technique.contour import voice_level_db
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
_RANGE_SHARE = 0.15
_HARMONICS = 32
_UPPER_HZ = (1500.0, 4000.0)
_VOWEL, _CONSONANT = SOUNDS.index("vowel"), SOUNDS.index("consonant")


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
        "rises": (after > before).astype(float),
        "under_range": _under_range(heard, np.minimum(before, after)),
        **_movement(midi, heard, at, sides, on),
        **_continuity(frames, at - _PAD, inside, on),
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


def _under_range(midi: FloatArray, low_midi: FloatArray) -> FloatArray:
    """Give how far each pitch lies under most of the take, as a creak or a bass line would."""
    floor = np.nanquantile(midi, _RANGE_SHARE) if len(low_midi) else 0.0
    return np.asarray(np.clip(floor - low_midi, 0, 12))


def _mean(values: FloatArray, chosen: BoolArray) -> FloatArray:
    return np.asarray(np.where(chosen, values, 0).sum(axis=-1) / chosen.sum(axis=-1))


def _movement(
    midi: FloatArray, heard: FloatArray, at: IntArray, sides: IntArray, on: BoolArray
) -> dict[str, FloatArray]:
    low, high = centres = _mean(midi[sides], on)
    size = np.maximum(high - low, 1)
    path = midi[at[:, None] + np.arange(-8, 9)]
    under_way = np.abs(path - ((low + high) / 2)[:, None]) < 0.35 * size[:, None]
    unsteady = np.sqrt(_mean((midi[sides] - centres[..., None]) ** 2, on))
    return {
        "semitones": size,
        "low_midi": low,
        "from_octave": np.minimum(np.abs(size - 12), 1),
        "share_in_20_ms": np.minimum(np.abs(midi[at + 1] - midi[at - 1]) / size, 1.2),
        "share_in_40_ms": np.minimum(np.abs(midi[at + 2] - midi[at - 2]) / size, 1.2),
        "frames_under_way": under_way.sum(axis=1),
        "frames_unvoiced": np.isnan(heard[at[:, None] + np.arange(-4, 5)]).sum(axis=1),
        "frames_low": on[0].sum(axis=1),
        "frames_high": on[1].sum(axis=1),
        "unsteady_low": unsteady[0],
        "unsteady_high": unsteady[1],
    }


def _continuity(
    frames: Frames, at: IntArray, sides: IntArray, on: BoolArray
) -> dict[str, FloatArray]:
    level_db = voice_level_db(frames)
    across = np.clip(at[:, None] + np.arange(-3, 4), 0, len(frames) - 1)
    low_db, high_db = _mean(level_db[sides], on)
    return {
        "level_change_db": np.clip(high_db - low_db, -25, 25),
        "dip_db": np.clip(np.minimum(low_db, high_db) - level_db[across].min(axis=1), -5, 30),
        "consonant": frames.sounds[across, _CONSONANT].mean(axis=1),
        "in_note": _mean(frames.in_note[sides], on).min(axis=0),
        "overlap": frames.overlap[across].mean(axis=1),
        "vowel": _mean(frames.sounds[sides, _VOWEL], on).min(axis=0),
        "pitch_confidence": _mean(frames.confidence[sides], on).min(axis=0),
        "voice_share": _mean(frames.voice_share[sides], on).min(axis=0),
    }


def _balance(harmonics: Harmonics, rows: IntArray, chosen: BoolArray) -> dict[str, FloatArray]:
    def side_power(level_db: FloatArray) -> FloatArray:
        """Give the mean over each side's rows, (2, jumps, harmonics)."""
        powers = to_power(level_db[rows, :_HARMONICS]) * chosen[..., None]
        return np.asarray(powers.sum(axis=2) / chosen.sum(axis=-1)[..., None])

    def ratio_db(power: FloatArray, other: FloatArray) -> FloatArray:
        return np.asarray(np.clip(to_db(power) - to_db(other), -60, 45))

    power, noise = side_power(harmonics.level_db), side_power(harmonics.noise_db)
    hz = _mean(harmonics.pitch_hz[rows], chosen)[..., None] * np.arange(1, _HARMONICS + 1)
    total = power.sum(axis=-1)
    upper = (power * ((hz > _UPPER_HZ[0]) & (hz < _UPPER_HZ[1]))).sum(axis=-1)
    by_side = {
        "first_over_rest": ratio_db(power[..., 0], power[..., 1:].sum(axis=-1)),
        "first_over_second": ratio_db(power[..., 0], power[..., 1]),
        "third_and_up": ratio_db(power[..., 2:].sum(axis=-1), total),
        "upper_band": ratio_db(upper, total),
        # A pitch heard an octave low has no odd harmonics, and one heard high has "noise" between.
        "odd_over_even": ratio_db(power[..., 0:8:2].sum(axis=-1), power[..., 1:8:2].sum(axis=-1)),
        "clarity": np.minimum(ratio_db(total, noise[..., :6].sum(axis=-1)), 20),
    }
    return {
        **{f"{name}_low_db": low for name, (low, _) in by_side.items()},
        **{f"{name}_change_db": high - low for name, (low, high) in by_side.items()},
    }

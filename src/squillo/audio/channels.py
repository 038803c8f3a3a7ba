"""What is learnt from the channels as recorded: how to mix them, clipping and bandwidth."""

import numpy as np

from squillo.units import HOP_S, FloatArray, IntArray

# Statistics of amplitude need only some of the samples. A prime stride locks to no common pitch.
_STRIDE = 11

# Ordinary stereo correlates above zero and an inverted channel well below. Between the two
# thresholds a channel keeps its sign, so that unrelated channels don't flutter.
INVERT_BELOW = -0.3
RESTORE_ABOVE = 0.1
_CROSSFADE_S = 0.05

# Clipping piles samples up at one level. The top 1% of a sine's amplitude holds 0.46 times as many
# samples as the 9% under it, and a voice's fewer; a sine clipped by 0.3 dB holds 1.5 times as many.
_PLATEAU, _SHOULDER = 0.99, 0.9
_PILE_UP = 1.5
_LEAST_ON_PLATEAU = 8
# Under -50 dBFS, 16-bit steps are coarse enough to look like a plateau.
_LEAST_CEILING = 0.003
# Clipping touches only the peaks of each period, so nearby frames belong to one stretch.
_BRIDGE_FRAMES = 10

_WINDOW_S = 0.04
_WINDOWS_PER_BLOCK = 12
_KAISER_BETA = 14  # side lobes 105 dB down
_BAND_BINS = 4  # 100 Hz
# Within this of its peak, the long-term spectrum of each of 100 clean training takes reaches 14 kHz
# or more. What a codec leaves above a headset's limit mostly lies deeper.
_DEPTH_DB = 70
# The noise of 16-bit rounding is no sound, so a quiet take is searched less deeply, down to this.
_LEAST_DEPTH_DB = 60
_ROUNDING_POWER = 2.0**-30 / 2  # of a sample: twice what rounding with dither adds


class Downmix:
    """Averages the channels, turning over any that would cancel the loudest."""

    def __init__(self, sample_rate: int) -> None:
        self._fade = round(_CROSSFADE_S * sample_rate)
        self._signs: FloatArray | None = None

    def __call__(self, block: FloatArray) -> FloatArray:
        """Mix (channels, samples) to (samples,)."""
        if len(block) == 1:
            return block.ravel()
        before, self._signs = self._signs, self._choose_signs(block)
        mono: FloatArray = (self._signs / len(block)) @ block
        if before is not None and (before != self._signs).any():
            old = (before / len(block)) @ block[:, : self._fade]
            mono[: len(old)] += (old - mono[: len(old)]) * np.linspace(1, 0, len(old))
        return mono

    def _choose_signs(self, block: FloatArray) -> FloatArray:
        signs = np.ones(len(block), np.float32) if self._signs is None else self._signs
        covariance = np.cov(block[:, ::_STRIDE], bias=True)
        power = covariance.diagonal()
        loudest = power.argmax()
        correlation = covariance[loudest] / np.sqrt(power * power[loudest] + 1e-30)
        choices = [correlation < INVERT_BELOW, correlation > RESTORE_ABOVE]
        return np.asarray(np.select(choices, [-signs[loudest], signs[loudest]], signs))


class ClippingMeter:
    """Finds flattened peaks at any level, and overshoots of full scale in a lossy file."""

    def __init__(self, sample_rate: int, *, lossy: bool) -> None:
        self._sample_rate, self._lossy = sample_rate, lossy
        self._frames: list[int] = []
        self._clipped = self._samples = 0

    def add(self, block: FloatArray) -> None:
        """Take in the next (channels, samples)."""
        places = max((self._clipped_samples(channel) for channel in block), key=len)
        frames = ((self._samples + places) / (HOP_S * self._sample_rate)).astype(int)
        self._frames += np.unique(frames).tolist()
        self._clipped += len(places)
        self._samples += block.shape[1]

    def _clipped_samples(self, channel: FloatArray) -> IntArray:
        size = np.abs(channel[::_STRIDE])
        ceiling = size.max()
        on_plateau = np.count_nonzero(size >= _PLATEAU * ceiling)
        on_shoulder = np.count_nonzero(size >= _SHOULDER * ceiling) - on_plateau
        piled_up = on_plateau >= max(_LEAST_ON_PLATEAU, _PILE_UP * on_shoulder)
        if piled_up and ceiling > _LEAST_CEILING:
            return np.flatnonzero(np.abs(channel) >= _PLATEAU * ceiling)
        # A codec ripples the plateau, which then shows only by passing full scale.
        if self._lossy and np.count_nonzero(size > 1) >= _LEAST_ON_PLATEAU:
            return np.flatnonzero(np.abs(channel) >= _PLATEAU)
        return np.empty(0, int)

    @property
    def share(self) -> float:
        """The share of samples that are clipped, in the worst channel."""
        return self._clipped / self._samples

    def spans(self) -> list[tuple[float, float]]:
        """Give the start and end of each clipped stretch, in seconds."""
        if not self._frames:
            return []
        frames = np.array(self._frames)
        gaps = np.diff(frames) > _BRIDGE_FRAMES
        starts, ends = frames[np.r_[True, gaps]], frames[np.r_[gaps, True]] + 1
        times = np.minimum(np.c_[starts, ends] * HOP_S, self._samples / self._sample_rate)
        return [(start, end) for start, end in times.round(3).tolist()]


class BandwidthMeter:
    """Finds the frequency above which a recording holds nothing."""

    def __init__(self, sample_rate: int) -> None:
        self._sample_rate = sample_rate
        self._window = np.kaiser(round(_WINDOW_S * sample_rate), _KAISER_BETA).astype(np.float32)
        self._power = np.zeros(len(self._window) // 2 + 1)
        self._windows = 0

    def add(self, block: FloatArray) -> None:
        """Take in the next (channels, samples)."""
        if block.shape[1] < len(self._window):
            return
        windows = np.lib.stride_tricks.sliding_window_view(block, len(self._window), axis=1)
        chosen = windows[:, :: max(windows.shape[1] // _WINDOWS_PER_BLOCK, 1)]
        self._windows += chosen.shape[0] * chosen.shape[1]
        self._power += (np.abs(np.fft.rfft(chosen * self._window)) ** 2).sum(axis=(0, 1))

    def hz(self) -> float | None:
        """Give the bandwidth, or None for silence."""
        count = len(self._power) // _BAND_BINS
        bands = self._power[: count * _BAND_BINS].reshape(count, -1).mean(axis=1)
        # The lowest band holds any offset and rumble.
        if not (peak := bands[1:].max()):
            return None
        rounding = _ROUNDING_POWER * self._windows * np.square(self._window).sum()
        depth_db = np.clip(10 * np.log10(peak / rounding), _LEAST_DEPTH_DB, _DEPTH_DB)
        top = np.flatnonzero(bands > peak * 10 ** (-depth_db / 10))[-1] + 1
        return float(round(top * _BAND_BINS * self._sample_rate / len(self._window)))

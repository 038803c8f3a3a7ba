"""What singers, rooms, microphones and producers do to a sound, at random, on batches.

Signals are (batch, SAMPLES), with loud stretches at an RMS of about 1. Voices and instruments
pass through the same effects, so that no effect gives away which is which.
"""

import torch
from torch import Tensor
from torch.nn import functional

from squillo.learning.listener.bank import FRAMES, SAMPLES, SOURCE_FRAMES
from squillo.units import HOP, HOP_S, SAMPLE_RATE

_ENVELOPE_FFT = 512
HELD_FRAMES = 30


class Dice:
    """Random values for a batch, each (batch, 1)."""

    def __init__(self, batch: int, device: torch.device) -> None:
        """Draw from PyTorch's own generator on `device`."""
        self.batch, self.device = batch, device

    def uniform(self, low: float, high: float) -> Tensor:
        """Draw evenly between two bounds."""
        return low + (high - low) * torch.rand(self.batch, 1, device=self.device)

    def chance(self, probability: float | Tensor) -> Tensor:
        """Toss coins."""
        return self.uniform(0, 1) < probability

    def gain(self, low_db: float, high_db: float) -> Tensor:
        """Draw amplitudes, evenly in decibels."""
        return 10 ** (self.uniform(low_db, high_db) / 20)

    def normal(self, length: int) -> Tensor:
        """Draw white noise, (batch, length)."""
        return torch.randn(self.batch, length, device=self.device)

    def curve(self, knots: int, length: int) -> Tensor:
        """Draw slow wanderings of about unit size, (batch, length)."""
        return stretch(self.normal(knots), length)

    def count(self, length: int) -> Tensor:
        """Count from zero, on the device."""
        return torch.arange(length, device=self.device, dtype=torch.float32)


def stretch(values: Tensor, length: int) -> Tensor:
    """Interpolate each row to a new length."""
    return functional.interpolate(values[:, None], length, mode="linear", align_corners=True)[:, 0]


def smooth(values: Tensor, width: int) -> Tensor:
    """Average each row over an odd width."""
    return functional.avg_pool1d(values[:, None], width, 1, width // 2, count_include_pad=False)[
        :, 0
    ]


def rms(signal: Tensor) -> Tensor:
    """Give each row's level, never quite zero."""
    return signal.square().mean(dim=1, keepdim=True).sqrt() + 1e-7


def frame_power(signal: Tensor) -> Tensor:
    """Give the power of each frame, (batch, FRAMES)."""
    return torch.unflatten(signal.square(), 1, (FRAMES, HOP)).mean(dim=2)


def vibrato(dice: Dice) -> Tensor:
    """Draw a swing that comes and goes, in semitones at each source frame."""
    rate_hz = dice.uniform(3.5, 8.5) * (1 + 0.05 * dice.curve(40, SOURCE_FRAMES))
    extent = (
        1.8 * dice.uniform(0.3, 1) ** 2 * (0.8 + 0.6 * dice.curve(20, SOURCE_FRAMES)).clamp(0, 1)
    )
    return extent * torch.sin(2 * torch.pi * HOP_S * rate_hz.cumsum(dim=1))


def pitch_correction(midi: Tensor) -> Tensor:
    """Give the shift that snaps a contour to the nearest semitones."""
    return smooth((midi.round() - midi).nan_to_num(), 3)


def sustain(dice: Dice, steady: Tensor, probability: float) -> Tensor:
    """Give sample indices that hold a note for seconds, by rocking to and fro inside it.

    `steady`, (batch, FRAMES), marks the frames from which a note holds for HELD_FRAMES more.
    """
    merit = steady * (dice.count(FRAMES) < FRAMES // 2) * dice.normal(FRAMES).exp()
    best, frame = merit.max(dim=1, keepdim=True)
    half = dice.uniform(HELD_FRAMES / 2, HELD_FRAMES).floor() * HOP
    added = 2 * half * dice.uniform(4, 14).floor() * (dice.chance(probability) & (best > 0))
    held = (dice.count(SAMPLES) - frame * HOP).clamp(min=0).minimum(added)
    return (dice.count(SAMPLES) - held + half - (held % (2 * half) - half).abs()).long()


def reshape_voice(dice: Dice, signal: Tensor, midi: Tensor, formant_semitones: Tensor) -> Tensor:
    """Make another singer: move the formants but not the pitch, and add breath or a growl."""
    window = torch.hann_window(_ENVELOPE_FFT, device=dice.device)
    spectrum = torch.stft(signal, _ENVELOPE_FFT, HOP, window=window, return_complex=True).mT
    pitch_hz = 440 * 2 ** ((midi.nan_to_num(57) - 69) / 12)
    spacing = stretch(pitch_hz, FRAMES + 1)[..., None] * _ENVELOPE_FFT / SAMPLE_RATE
    bins = dice.count(spectrum.shape[2]).expand(spectrum.shape)
    width = spacing.clamp(min=7)
    envelope = spectrum.abs().square()
    for _ in range(2):
        # Summed from the top, where the power is least, so that rounding doesn't swamp it.
        above = envelope.flip(2).cumsum(dim=2).flip(2)
        envelope = ((_read(above, bins - width / 2) - _read(above, bins + width / 2)) / width).abs()
    envelope = (envelope + 1e-6).sqrt()
    source = (bins * 2 ** (-formant_semitones[..., None] / 12)).maximum(spacing)
    gain = (_read(envelope, source) / _read(envelope, bins.maximum(spacing))).clamp(0.1, 10)
    air = (dice.chance(0.15) * dice.gain(-22, -3))[..., None] * (bins / 80).clamp(max=1)
    spectrum = (spectrum + air * envelope * torch.randn_like(spectrum)) * gain
    moved = torch.istft(spectrum.mT, _ENVELOPE_FFT, HOP, window=window, length=SAMPLES)

    cycles = (stretch(pitch_hz, SAMPLES) / SAMPLE_RATE).cumsum(dim=1)
    # Every second cycle is louder, which puts partials between the harmonics.
    growl = dice.chance(0.3) * (dice.uniform(0.3, 1.2) * dice.curve(16, SAMPLES)).clamp(0, 1)
    rough = torch.sin(torch.pi * cycles + dice.uniform(0, 3)) + dice.uniform(0, 0.7) * dice.curve(
        2000, SAMPLES
    )
    return moved * (1 + growl * rough) * rms(signal) / rms(moved)


def _read(rows: Tensor, position: Tensor) -> Tensor:
    position = position.clamp(0, rows.shape[2] - 2)
    index = position.long()
    return rows.gather(2, index).lerp(rows.gather(2, index + 1), position.frac())


def compress(dice: Dice, signal: Tensor, probability: float) -> Tensor:
    """Even out the level."""
    power = smooth(frame_power(signal), 7) / rms(signal).square()
    slope = dice.chance(probability) * dice.uniform(0.1, 0.42)
    squeezed = signal * stretch((power + dice.gain(-44, -10)) ** -slope, SAMPLES)
    return squeezed * rms(signal) / rms(squeezed)


def overdrive(dice: Dice, signal: Tensor, probability: float) -> Tensor:
    """Saturate or clip."""
    driven = signal / rms(signal) * dice.gain(-14, 4)
    driven = torch.where(dice.chance(0.6), driven.tanh(), driven.clamp(-1, 1))
    return torch.where(dice.chance(probability), driven * rms(signal) / rms(driven), signal)


def double(dice: Dice, signal: Tensor, wanted: Tensor) -> Tensor:
    """Add two wandering copies, as a doubled or chorused track has."""
    result = signal
    for _ in range(2):
        delay = dice.uniform(120, 500) + dice.uniform(10, 70) * dice.curve(30, SAMPLES)
        copy = _read(signal[:, None], (dice.count(SAMPLES) - delay)[:, None])[:, 0]
        result = result + wanted * dice.gain(-12, -1) * copy
    return result * rms(signal) / rms(result)


def _hertz(dice: Dice) -> Tensor:
    return (dice.count(SAMPLES // 2 + 1) * SAMPLE_RATE / SAMPLES).clamp(min=1)


def colour(dice: Dice, depth_db: float) -> Tensor:
    """Draw an equaliser's response, with a tilt and sometimes no bass."""
    hertz = _hertz(dice)
    octaves = (hertz / 1000).clamp(min=0.04).log2()
    bumps = _read(dice.normal(12)[:, None], (1.4 * octaves + 6.6).expand(dice.batch, 1, -1))[:, 0]
    level_db = dice.uniform(0, depth_db) * (bumps + dice.uniform(-0.4, 0.6) * octaves)
    low_cut_hz = dice.chance(0.3) * dice.uniform(50, 260)
    return 10 ** (level_db / 20) / (1 + (low_cut_hz / hertz) ** 6).sqrt()


def microphone(dice: Dice) -> Tensor:
    """Draw a recorder's response: now and then a telephone's, or a low sample rate's."""
    hertz = _hertz(dice)
    top_hz = torch.where(dice.chance(0.15), dice.uniform(3000, 7500), 1e5)
    bottom_hz = dice.chance(0.1) * dice.uniform(100, 400)
    steepness = dice.uniform(8, 120)
    return (1 + (hertz / top_hz) ** steepness + (bottom_hz / hertz) ** 8).rsqrt()


def room(dice: Dice, measured: Tensor, probability: float) -> Tensor:
    """Draw the response of a room or a reverb, measured or made up, sometimes with an echo."""
    time_s = dice.count(SAMPLES) / SAMPLE_RATE
    decay_s = 0.15 + 2.4 * dice.uniform(0, 1) ** 2
    made_up = dice.normal(SAMPLES) * 10 ** (-3 * time_s / decay_s)
    tail = torch.where(dice.chance(0.25), measured * (time_s < 1.2), made_up)
    tail = tail * (time_s > dice.uniform(0.002, 0.04))
    hertz = _hertz(dice)
    dull = (1 + (hertz / dice.uniform(1500, 8000)) ** 2).rsqrt()
    wet = torch.fft.rfft(tail / (rms(tail) * SAMPLES**0.5)) * dull * dice.gain(-22, 1)
    echo = dice.gain(-24, -9) * torch.exp(-2j * torch.pi * hertz * dice.uniform(0.08, 0.45))
    response: Tensor = 1 + dice.chance(probability) * (
        wet + dice.chance(0.2) * dull * echo / (1 - echo)
    )
    return response


def filtered(signal: Tensor, response: Tensor) -> Tensor:
    """Apply a response and keep the level. Tails wrap round, like those of an earlier phrase."""
    result: Tensor = torch.fft.irfft(torch.fft.rfft(signal) * response)
    return result * rms(signal) / rms(result)


def hiss_and_hum(dice: Dice) -> Tensor:
    """Draw steady noise of any colour, sometimes with the mains in it."""
    hiss = filtered(dice.normal(SAMPLES), (_hertz(dice) + 30) ** dice.uniform(-1.1, 0.1))
    mains = 2 * torch.pi * torch.where(dice.chance(0.5), 50, 60) * dice.count(SAMPLES) / SAMPLE_RATE
    fall, odd = dice.uniform(0.3, 4), dice.chance(0.5)
    hum = torch.stack(
        [
            torch.sin(k * mains) * k**-fall * dice.gain(-6, 0) * (~odd | (k % 2 == 1))
            for k in range(1, 9)
        ]
    ).sum(dim=0)
    return torch.where(dice.chance(0.2), hum + hiss * dice.gain(-70, 0), hiss)

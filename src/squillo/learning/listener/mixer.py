"""Training examples mixed on the fly: a voice or none, a band or none, a room and a recorder."""

import math
from collections.abc import Mapping
from typing import NamedTuple, get_args

import torch
from torch import Tensor
from torch.nn import functional

from squillo.learning.listener import columns, effects
from squillo.learning.listener.bank import FRAMES, SAMPLES, SOURCE_FRAMES, Bank, follow
from squillo.learning.listener.effects import Dice
from squillo.learning.listener.shard import Role, Shard
from squillo.listening import spectra
from squillo.units import HOP, FloatArray

# These voices have their own backing, clip for clip: the hardest kind, as it shares their notes.
_KARAOKE, _KARAOKE_BACKING = "mir-1k", "mir-1k-backing"
# Kept mostly alone and unshifted: inside a band, such a voice is a synthesiser.
SYNTHETIC = "synthetic"
# A voice and its band share a tuning. A batch holds several, so that the statistics of batch
# normalisation can't give the tuning away.
_TUNINGS = 8
_NOBODY = (torch.nan, 0, 0, 0, torch.nan, 0, 0, 0, 1, *[torch.nan] * 5)


class Batch(NamedTuple):
    """Examples and what is true of them. NaN is unknown."""

    features: Tensor  # (batch, steps, FEATURES)
    labels: Tensor  # (batch, FRAMES, columns.WIDTH)
    music: Tensor  # (batch, FRAMES)
    overlap: Tensor  # (batch, FRAMES)
    mask: Tensor  # (batch, steps, MEL_BANDS): the voice's share of the power


class Voice(NamedTuple):
    """Dry voices, and where and how they were played."""

    samples: Tensor
    labels: Tensor
    starts: Tensor
    shift: Tensor  # in semitones, detuning included
    on_time: Tensor  # whether it still keeps time with its own backing


class Stems(NamedTuple):
    """Finished parts, a row each, that can be mixed in many ways."""

    vocal: Tensor
    labels: Tensor
    overlap: Tensor
    synthetic: Tensor
    band: Tensor
    own: Tensor  # whether the band is the one that the voice in its row sang to
    lead: Tensor
    noise: Tensor


class Mixer:
    """Makes examples from one split of the cache."""

    def __init__(
        self, shards: Mapping[str, Shard], *, held_out: bool, device: torch.device
    ) -> None:
        """Load the split on to the device."""
        self.device = device
        self.banks = {
            role: Bank(chosen, held_out=held_out, device=device)
            for role in get_args(Role)
            if (chosen := {name: shard for name, shard in shards.items() if shard.role == role})
        }
        self._nobody = torch.tensor(_NOBODY, device=device)

    def voice(self, dice: Dice, detuning: Tensor) -> Voice:
        """Draw dry voices, moved in pitch and in timbre."""
        bank = self.banks["voice"]
        starts = bank.draw(dice.batch)
        source, real = bank.source_labels(starts), ~bank.within(SYNTHETIC, starts)[:, None]
        steps = torch.where(dice.chance(0.15), dice.uniform(-10, 12), dice.uniform(-4.5, 5)).round()
        steps = steps * (real & dice.chance(0.8))
        shift = steps + real * detuning
        swung, snapped = real & dice.chance(0.17), real & dice.chance(0.12)
        semitones = shift + swung * effects.vibrato(dice)
        semitones = semitones + snapped * effects.pitch_correction(source[..., columns.MIDI])
        samples, position = bank.play(starts, semitones)
        labels = follow(source, position, semitones)
        labels[..., columns.SPEECH] += torch.where(swung | (steps.abs() > 4), torch.nan, 0)

        formants = dice.uniform(-2, 2) - steps * dice.uniform(0.6, 1)
        reshaped = effects.reshape_voice(dice, samples, labels[..., columns.MIDI], formants)
        samples = torch.where(real & ((steps.abs() > 3) | dice.chance(0.5)), reshaped, samples)

        # No set has many notes that outlast the network's context, and songs and exercises do.
        vowel_midi = torch.where(
            labels[..., columns.IS_VOWEL] > 0.8, labels[..., columns.MIDI], torch.nan
        )
        held = effects.sustain(dice, _stays_within(vowel_midi, 0.8), 0.17)
        labels = labels.gather(1, (held[:, ::HOP, None] // HOP).expand(labels.shape))
        on_time = ~snapped & (held[:, -1:] == SAMPLES - 1)
        return Voice(samples.gather(1, held), labels, starts, shift, on_time)

    def produce(self, dice: Dice, dry: Tensor) -> Tensor:
        """Put a soloist through a studio's effects, and into a room."""
        dry = dry * 10 ** (dice.uniform(0, 4) * dice.curve(5, SAMPLES) / 20)
        dry = effects.overdrive(dice, effects.compress(dice, dry, 0.4), 0.14)
        dry = effects.double(dice, dry, dice.chance(0.1))
        return effects.filtered(dry, effects.colour(dice, 5) * self._room(dice, 0.48))

    def mix(self, size: int) -> Batch:
        """Draw a batch."""
        return self.combine(self.stems(size))

    def stems(self, size: int) -> Stems:
        """Draw the parts of a batch. The rows take turns through a few tunings."""
        dice = Dice(size, self.device)
        tunings = math.gcd(size, _TUNINGS)
        detuning = (dice.count(size)[:, None] % tunings + dice.uniform(0, 1)[0]) / tunings - 0.5
        voice = self.voice(dice, detuning)
        # Rests begin and end between notes.
        pitched = voice.labels[..., columns.VOICED] != 0
        last_gap = (dice.count(FRAMES) * ~pitched).cummax(dim=1).values.long()
        singing = ~(dice.chance(0.3) & _stretch_of_time(dice)).gather(1, last_gap)
        labels = torch.where(singing[..., None], voice.labels, self._nobody)
        dry = voice.samples * effects.stretch(singing.float(), SAMPLES)
        second, labels, overlap = self._second_voice(dice, labels, dice.chance(0.08))
        band, own = self._band(dice, voice, detuning)
        synthetic = self.banks["voice"].within(SYNTHETIC, voice.starts)[:, None]
        vocal, lead = self.produce(dice, dry + second), self._lead(dice, detuning)
        # Test signals come with no room and no colour.
        vocal = torch.where(synthetic & dice.chance(0.5), dry + second, vocal)
        return Stems(vocal, labels, overlap, synthetic, band, own, lead, self._noise(dice))

    def combine(self, stems: Stems) -> Batch:
        """Mix the stems, differently at each call, which costs far less than drawing new ones."""
        dice = Dice(len(stems.vocal), self.device)
        sung = dice.chance(0.82)
        backed = dice.chance(torch.where(sung, torch.where(stems.synthetic, 0.25, 0.72), 0.55))
        led = dice.chance(torch.where(sung, torch.where(backed, 0.3, 0.04), 0.7))
        band = torch.where(stems.own & dice.chance(0.6), stems.band, _shuffled(stems.band))
        band = band + _shuffled(stems.band) * dice.chance(0.25) * dice.gain(-12, -2)
        lead = _shuffled(stems.lead) + _shuffled(stems.lead) * dice.chance(0.25) * dice.gain(-9, 0)
        music = band * backed + lead * led * torch.where(sung, dice.gain(-14, 0), dice.gain(-4, 8))
        music_db = 10 * effects.smooth(effects.frame_power(music), 31).log10()
        playing = torch.where(music_db > -25, 1, torch.where(music_db < -42, 0, torch.nan))
        balance = torch.where(dice.chance(0.75), dice.gain(-5, 8), dice.gain(-24, 11))
        vocal, rest = stems.vocal * sung, music * balance + _shuffled(stems.noise)

        vocal_power, rest_power = (_mel_power(_short_power(part)).sum(2) for part in (vocal, rest))
        mixed = effects.overdrive(dice, effects.compress(dice, vocal + rest, 0.15), 0.1)
        scale = dice.gain(-72, -15)
        mixed = effects.filtered(mixed, effects.microphone(dice)) * scale
        mixed = torch.where(dice.chance(0.4), (mixed * 2**15).round() / 2**15, mixed)
        # Half the examples start a recording; the others follow something, perhaps much louder.
        before_db = 20 * scale.log10() + 38 * dice.uniform(0, 1) ** 3
        level_db = torch.where(dice.chance(0.5), before_db, spectra.QUIETEST_LEVEL_DB)
        return Batch(
            features=features(mixed, level_db),
            labels=torch.where(sung[..., None], stems.labels, self._nobody),
            music=playing,
            overlap=stems.overlap * sung,
            mask=vocal_power / (vocal_power + rest_power + 1e-9),
        )

    def _second_voice(
        self, dice: Dice, labels: Tensor, wanted: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Draw a quieter voice. Where it is alone, only the fact of a voice is known."""
        bank = self.banks["voice"]
        starts, semitones = bank.draw(dice.batch), dice.uniform(-2, 2).round()
        samples, position = bank.play(starts, semitones)
        other = follow(bank.source_labels(starts), position, semitones)
        sounding = wanted & (other[..., columns.IS_NO_VOICE] < 0.5)
        leading = labels[..., columns.VOICED] == 1
        alone = sounding & (labels[..., columns.IS_NO_VOICE] > 0.5)
        other[..., : columns.SOUND.start] = torch.nan
        both = (leading & wanted & (other[..., columns.IS_VOWEL] > 0.5)).float()
        return (
            samples * wanted * dice.gain(-14, -3),
            torch.where(alone[..., None], other, labels),
            both,
        )

    def _band(self, dice: Dice, voice: Voice, detuning: Tensor) -> tuple[Tensor, Tensor]:
        """Draw backing tracks, and tell which are the voice's own."""
        voices, bank = self.banks["voice"], self.banks["backing"]
        own = voices.within(_KARAOKE, voice.starts)[:, None] & voice.on_time & dice.chance(0.65)
        offset = (
            bank.extent.get(_KARAOKE_BACKING, (0, 0))[0] - voices.extent.get(_KARAOKE, (0, 0))[0]
        )
        starts = torch.where(own[:, 0], voice.starts + offset, bank.draw(dice.batch))
        shift = torch.where(own, voice.shift, dice.uniform(-5, 5).round() + detuning)
        band = effects.overdrive(dice, bank.play(starts, shift)[0], 0.1)
        band = effects.filtered(band, effects.colour(dice, 4) * self._room(dice, 0.2))
        resting = dice.chance(0.12) & _stretch_of_time(dice)
        return band * effects.stretch((~resting).float(), SAMPLES), own

    def _lead(self, dice: Dice, detuning: Tensor) -> Tensor:
        bank = self.banks["lead"]
        semitones = dice.uniform(-5, 5).round() + detuning
        semitones = semitones + dice.chance(0.25) * 0.5 * effects.vibrato(dice)
        semitones = semitones + dice.chance(0.2) * 0.2 * dice.curve(100, SOURCE_FRAMES)
        samples = bank.play(bank.draw(dice.batch), semitones)[0]
        power = effects.frame_power(samples)
        steady = _stays_within(10 * power.log10(), 5) & (power > 0.1)
        return self.produce(dice, samples.gather(1, effects.sustain(dice, steady, 0.12)))

    def _room(self, dice: Dice, probability: float) -> Tensor:
        bank = self.banks["room"]
        measured = bank.play(bank.draw(dice.batch, clip_starts=True), dice.uniform(-6, 6))[0]
        return effects.room(dice, measured, probability)

    def _noise(self, dice: Dice) -> Tensor:
        bank = self.banks["noise"]
        events = bank.play(bank.draw(dice.batch), dice.uniform(-4, 4))[0]
        steady = effects.hiss_and_hum(dice) * dice.chance(0.55) * dice.gain(-60, -12)
        return steady + events * dice.chance(0.15) * dice.gain(-40, -6)


def _stays_within(values: Tensor, spread: float) -> Tensor:
    """Mark the frames after which values hold steady for long enough to sustain."""
    ahead = functional.pad(values, (0, effects.HELD_FRAMES), value=torch.nan)
    windows = ahead.unfold(1, effects.HELD_FRAMES + 1, 1)
    return windows.amax(dim=2) - windows.amin(dim=2) < spread


def _shuffled(rows: Tensor) -> Tensor:
    """Reorder the rows, each to a place with its own tuning."""
    rounds = torch.unflatten(rows, 0, (-1, math.gcd(len(rows), _TUNINGS)))
    return rounds[torch.randperm(len(rounds), device=rows.device)].flatten(0, 1)


def _stretch_of_time(dice: Dice) -> Tensor:
    """Mark one stretch of each example, (batch, FRAMES)."""
    return (dice.count(FRAMES) - dice.uniform(0, FRAMES)).abs() < dice.uniform(50, 400)


def features(samples: Tensor, level_db: Tensor) -> Tensor:
    """Do `spectra.transform` on the device, for a batch that starts at its first frame."""
    long_power = _power(samples, spectra.LONG_HANN, spectra.LONG_FFT, spectra.STEP)
    short_power = _short_power(samples)
    mel_power = _mel_power(short_power)
    fall_db = spectra.LEVEL_FALL_DB_PER_STEP * (
        1 + torch.arange(FRAMES // 2, device=samples.device)
    )
    now_db = (10 * mel_power[:, :, 0].sum(dim=2).log10()).clamp(min=spectra.QUIETEST_LEVEL_DB)
    running_db = (now_db + fall_db).cummax(dim=1).values.maximum(level_db) - fall_db
    logs = [
        long_power @ samples.new_tensor(spectra.LONG_TO_LOG),
        short_power[:, ::2] @ samples.new_tensor(spectra.SHORT_TO_LOG),
    ]
    power = torch.cat([*logs, mel_power.flatten(2)], dim=2)
    relative = power * 10 ** ((spectra.DEPTH_DB - running_db[..., None]) / 10)
    return 10 / spectra.DB_PER_UNIT * (1 + relative).log10()


def _power(samples: Tensor, window: FloatArray, fft: int, hop: int) -> Tensor:
    half = len(window) // 2
    frames = functional.pad(samples, (half, half - 1)).unfold(1, len(window), hop)
    power: Tensor = torch.fft.rfft(frames * samples.new_tensor(window), fft).abs().square()
    return power


def _short_power(samples: Tensor) -> Tensor:
    return _power(samples, spectra.SHORT_HANN, spectra.SHORT_FFT, HOP)


def _mel_power(short_power: Tensor) -> Tensor:
    return torch.unflatten(short_power @ short_power.new_tensor(spectra.SHORT_TO_MEL), 1, (-1, 2))

"""Audio held on the training device, and played from any point at any changing speed."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from squillo.learning.listener import columns
from squillo.learning.listener.shard import LOUD_RMS, Shard
from squillo.units import HOP

# The length of an example, which holds most of what the context stage can see.
FRAMES = 800
SAMPLES = FRAMES * HOP
# The source frames that an example can use up, played a little over an octave higher.
SOURCE_FRAMES = 1800
_TAPS, _PHASES, _CUTOFFS = 12, 256, 13


def _interpolators() -> Tensor:
    """Make windowed sincs, (semitones up * phases, taps), that cut what would alias."""
    offset = torch.arange(_TAPS) - (_TAPS // 2 - 1) - torch.arange(_PHASES)[:, None] / _PHASES
    cutoff = 2 ** (-torch.arange(_CUTOFFS)[:, None, None] / 12)
    taps = torch.sinc(offset * cutoff) * torch.cos(torch.pi * offset / _TAPS) ** 2
    return (taps / taps.sum(dim=2, keepdim=True) / LOUD_RMS).flatten(0, 1)


class Bank:
    """The clips of one role and one split, end to end."""

    def __init__(
        self, shards: Mapping[str, Shard], *, held_out: bool, device: torch.device
    ) -> None:
        """Gather the clips. A shard with too few to hold any out serves both splits."""
        samples, labels, chances, lengths, first = [], [], [], [], 0
        self.extent: dict[str, tuple[int, int]] = {}  # the frames of each shard
        for name, shard in shards.items():
            chosen = shard.held_out == held_out if shard.held_out.any() else ~shard.held_out
            frames = np.diff(shard.ends, prepend=0)
            rows = np.repeat(chosen, frames)
            samples.append(shard.samples.reshape(-1, HOP)[rows].ravel())
            labels.append(shard.labels[rows[: len(shard.labels)]])
            # A singer with four times the audio is heard twice as often.
            singer = np.unique(shard.singers, return_inverse=True)[1]
            chance = (frames / np.sqrt(np.bincount(singer, frames)[singer]))[chosen]
            chances.append(shard.weight * chance / chance.sum())
            lengths.append(frames[chosen])
            self.extent[name] = (first, first + int(rows.sum()))
            first = self.extent[name][1]
        self.samples, self.labels, self._chances, self._lengths = (
            torch.from_numpy(np.concatenate(parts)).to(device)
            for parts in (samples, labels, chances, lengths)
        )
        self._starts = self._lengths.cumsum(0) - self._lengths
        # Stored by column: on a GPU, picking short contiguous rows is ten times slower.
        self._interpolators = _interpolators().T.contiguous().to(device).T

    def draw(self, count: int, *, clip_starts: bool = False) -> Tensor:
        """Choose frames to play from."""
        clips = torch.multinomial(self._chances, count, replacement=True)
        into = torch.rand(count, device=clips.device) * self._lengths[clips]
        return self._starts[clips] + (0 if clip_starts else into.long())

    def within(self, name: str, starts: Tensor) -> Tensor:
        """Tell which of the frames belong to a shard."""
        first, end = self.extent.get(name, (0, 0))
        return (starts >= first) & (starts < end)

    def source_labels(self, starts: Tensor) -> Tensor:
        """Give the labels from each start on, (batch, SOURCE_FRAMES, WIDTH)."""
        frames = starts[:, None] + torch.arange(SOURCE_FRAMES, device=starts.device)
        return self.labels[frames % len(self.labels)]

    def play(self, starts: Tensor, semitones: Tensor) -> tuple[Tensor, Tensor]:
        """Play like a tape, shifted by `semitones` at each source frame, (batch, SOURCE_FRAMES).

        Gives the samples, (batch, SAMPLES), and the source frame reached at each of the frames.
        """
        semitones = semitones.expand(len(starts), SOURCE_FRAMES)
        frames = torch.arange(FRAMES + 1.0, device=starts.device).repeat(len(starts), 1)
        reached = torch.searchsorted((2 ** (-semitones / 12)).cumsum(dim=1), frames)
        speed = 2 ** (semitones.gather(1, reached.clamp(max=SOURCE_FRAMES - 1)) / 12)
        speed = functional.interpolate(
            speed[:, None], SAMPLES + 1, mode="linear", align_corners=True
        )
        position = speed[:, 0, :-1].double().cumsum(dim=1) - speed[:, 0, :1]
        phase = (position.frac() * _PHASES).long()
        cutoff = semitones.mean(dim=1, keepdim=True).round().clamp(0, _CUTOFFS - 1).long()
        windows = self.samples.unfold(0, _TAPS, 1)
        first = (starts[:, None] * HOP + position.long() - (_TAPS // 2 - 1)) % len(windows)
        samples = (windows[first] * self._interpolators[cutoff * _PHASES + phase]).sum(dim=2)
        return samples, (position[:, ::HOP] / HOP).float()


def follow(labels: Tensor, position: Tensor, semitones: Tensor) -> Tensor:
    """Carry source labels to the frames that `Bank.play` gave, (batch, FRAMES, WIDTH)."""
    labels = labels.clone()
    labels[..., columns.MIDI] += semitones
    index = position.long().clamp(max=SOURCE_FRAMES - 2)[..., None].expand(-1, -1, columns.WIDTH)
    before, after = labels.gather(1, index), labels.gather(1, index + 1)
    share = position.frac()[..., None]
    nearest = torch.where(share < 0.5, before, after)
    # Not across a jump of pitch, nor into the unknown.
    return torch.where((after - before).abs() <= 1.5, before.lerp(after, share), nearest)

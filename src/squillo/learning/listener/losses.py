"""What the network is trained towards. Frames whose label is unknown count for nothing."""

import torch
from torch import Tensor
from torch.nn import functional

from squillo.learning.listener import columns
from squillo.learning.listener.mixer import Batch
from squillo.listening.spectra import BINS_PER_SEMITONE, LOWEST_PITCH_MIDI, PITCH_BINS

# Wide enough for the mean of neighbouring bins to give back the pitch between them.
_TARGET_WIDTH_BINS = 0.7
WEIGHTS = {
    "salience": 0.6,
    "revised": 1.0,
    "voiced": 2.0,
    "live_voiced": 0.6,
    "sound": 1.5,
    "vowel": 0.3,
    "onset": 4.0,
    "in_note": 0.7,
    "music": 0.3,
    "speech": 0.2,
    "overlap": 0.4,
    "mask": 1.5,
}


def losses(logits: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
    """Give each output's mean loss."""
    labels = batch.labels
    place = (labels[:, ::2, columns.MIDI, None] - LOWEST_PITCH_MIDI) * BINS_PER_SEMITONE
    distance = (torch.arange(PITCH_BINS, device=labels.device) - place) / _TARGET_WIDTH_BINS
    pitch = torch.exp(-(distance**2) / 2) / (_TARGET_WIDTH_BINS * (2 * torch.pi) ** 0.5)
    vowel = labels[..., columns.IS_VOWEL]
    binary = {
        "voiced": labels[..., columns.VOICED],
        "live_voiced": labels[..., columns.VOICED],
        "onset": labels[..., columns.ONSET],
        "in_note": labels[..., columns.IN_NOTE],
        "speech": torch.where(vowel > 0.5, labels[..., columns.SPEECH], torch.nan),
        "music": batch.music,
        "overlap": batch.overlap,
        "mask": batch.mask,
    }
    choices = {
        "salience": pitch,
        "revised": pitch,
        "sound": labels[..., columns.SOUND],
        "vowel": labels[..., columns.VOWEL] * vowel[..., None],
    }
    return {
        **{name: _binary_loss(logits[name], truth) for name, truth in binary.items()},
        **{name: choice_loss(logits[name], truth) for name, truth in choices.items()},
    }


def total_loss(parts: dict[str, Tensor]) -> Tensor:
    """Weigh the outputs' losses into one."""
    return torch.stack([weight * parts[name] for name, weight in WEIGHTS.items()]).sum()


def choice_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Give the cross-entropy against a distribution over the last axis."""
    truth = truth.nan_to_num()
    return -(truth * logits.float().reshape(truth.shape).log_softmax(dim=-1)).sum() / (
        truth.sum() + 1
    )


def _binary_loss(logits: Tensor, truth: Tensor) -> Tensor:
    known = ~truth.isnan()
    logits = logits.float().reshape(truth.shape)
    loss = functional.binary_cross_entropy_with_logits(logits, truth.nan_to_num(), reduction="none")
    return (loss * known).sum() / (known.sum() + 1)


def accuracies(logits: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
    """Give figures that a person can read, before any path decoding."""
    labels = batch.labels[:, ::2]
    midi, voiced = labels[..., columns.MIDI], labels[..., columns.VOICED]
    found = LOWEST_PITCH_MIDI + logits["revised"].argmax(dim=2) / BINS_PER_SEMITONE
    right, said = (found - midi).abs() < 0.5, logits["voiced"][..., 0] > 0
    sound = logits["sound"][..., :4].argmax(dim=2)
    nobody = (labels[..., columns.IS_NO_VOICE] == 1).all(dim=1)
    return {
        "right pitch": right[~midi.isnan()].float().mean(),
        "right frame": torch.where(voiced == 0, ~said, said & right)[(voiced == 0) | ~midi.isnan()]
        .float()
        .mean(),
        "right sound": (sound == labels[..., columns.SOUND].argmax(dim=2)).float().mean(),
        "false voice": said[nobody].float().mean(),
    }

"""The training loop, which runs for a given time and keeps the best network on held-out singers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from time import monotonic

import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from squillo.learning.listener.checkpoint import save_weights
from squillo.learning.listener.losses import accuracies, losses, total_loss
from squillo.learning.listener.mixer import Batch, Mixer
from squillo.learning.listener.network import Network, half_precision
from squillo.learning.listener.shard import Shard

_LEARNING_RATE, _WEIGHT_DECAY = 1.6e-3, 0.06
_WARM_UP_STEPS = 100
# The rate holds, then falls to nothing over this share of the time.
_COOLING = 0.9
# What is checked and kept is a moving average of every tenth step's weights.
_AVERAGING = 0.8
_CHECKS, _CHECK_BATCHES = 10, 12
# Mixing costs little more for several batches than for one.
_BATCHES_A_MIX, _MIXES_OF_STEMS = 4, 3


def train_network(
    network: Network,
    shards: Mapping[str, Shard],
    checkpoint: Path,
    *,
    minutes: float,
    batch_size: int,
    report: Callable[[str], None],
) -> None:
    """Train on the network's device, and write the best weights to `checkpoint`."""
    device = next(network.parameters()).device
    torch.backends.cudnn.benchmark = True
    held_out = Mixer(shards, held_out=True, device=device)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        checks = [held_out.mix(batch_size) for _ in range(_CHECK_BATCHES)]
    batches = _batches(Mixer(shards, held_out=False, device=device), batch_size)

    optimisers = _optimisers(network.train())
    decay = get_ema_multi_avg_fn(_AVERAGING)  # type: ignore[no-untyped-call]
    average = AveragedModel(network, multi_avg_fn=decay, use_buffers=True)
    # A run that only gets worse leaves the weights that it started from.
    save_weights(network, checkpoint)
    best = _check(average.module, checks)["loss"]
    start, checked = monotonic(), 0
    for step in count(1):
        done = min(1, (monotonic() - start) / (60 * minutes))
        rate = _LEARNING_RATE * min(1, step / _WARM_UP_STEPS, (1 - done) / _COOLING)
        network.zero_grad()
        batch = next(batches)
        # Not compiled: under torch.compile on CUDA (2.11), the revised salience diverges.
        with half_precision(device):
            logits = network(batch.features)
        torch.autograd.backward(total_loss(losses(logits, batch)))
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        if step % 10 == 1:
            average.update_parameters(network)
        if done * _CHECKS >= checked + 1:
            checked = int(done * _CHECKS)
            figures = _check(average.module, checks)
            report(f"step {step}: " + ", ".join(f"{k} {v:.3f}" for k, v in figures.items()))
            if figures["loss"] < best:
                best = figures["loss"]
                save_weights(average.module, checkpoint)
        if done == 1:
            return


def _batches(mixer: Mixer, size: int) -> Iterator[Batch]:
    while True:
        stems = mixer.stems(_BATCHES_A_MIX * size)
        for _ in range(_MIXES_OF_STEMS):
            parts = (torch.split(part, size) for part in mixer.combine(stems))
            yield from map(Batch._make, zip(*parts, strict=True))


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Give Muon the hidden layers' weights, and AdamW the rest."""
    named = dict(network.named_parameters())
    hidden = [named.pop(name) for name in list(named) if name.endswith(".kernel")]
    return [
        torch.optim.Muon(hidden, weight_decay=_WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(named.values(), weight_decay=0.01, fused=True),
    ]


@torch.no_grad()
def _check(network: nn.Module, batches: Sequence[Batch]) -> dict[str, float]:
    rows = []
    for batch in batches:
        logits = network.eval()(batch.features)
        parts = losses(logits, batch)
        rows.append({"loss": total_loss(parts), **accuracies(logits, batch), **parts})
    return {name: torch.stack([row[name] for row in rows]).nanmean().item() for name in rows[0]}

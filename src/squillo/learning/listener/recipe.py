"""From checkouts of the data sets to a model folder, in order. Finished caches are reused."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from squillo import models
from squillo.files import replacing, write_text
from squillo.learning.listener import teacher
from squillo.learning.listener.checkpoint import load_weights
from squillo.learning.listener.export import export_network
from squillo.learning.listener.mixer import SYNTHETIC, Mixer
from squillo.learning.listener.network import Network
from squillo.learning.listener.preparation import prepare_cache
from squillo.learning.listener.shard import Shard
from squillo.learning.listener.training import train_network

CHECKPOINT = "listener.npz"
_HEARD = "teacher/heard.npz"
_CALIBRATION_BATCHES, _CALIBRATION_BATCH = 8, 8


@dataclass(frozen=True)
class Plan:
    """Where to read and write, and how long to train."""

    data: Path
    cache: Path
    out: Path
    minutes: float
    batch_size: int
    resume: Path | None = None


def train_listener(plan: Plan, report: Callable[[str], None]) -> None:
    """Train the network and write a whole model, with the shipped technique classifiers."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = Network().to(device)
    if plan.resume:
        load_weights(network, plan.resume)
    prepare_cache(plan.data, plan.cache, report)
    shards = load_cache(plan.cache, device, report)
    if plan.minutes:
        checkpoint = plan.cache / "checkpoints" / CHECKPOINT
        train_network(
            network,
            shards,
            checkpoint,
            minutes=plan.minutes,
            batch_size=plan.batch_size,
            report=report,
        )
        load_weights(network, checkpoint)
        report(f"The float weights are in {checkpoint}.")
    write_model(network, Mixer(shards, held_out=False, device=device), plan.out)


def load_cache(
    cache: Path, device: torch.device, report: Callable[[str], None]
) -> dict[str, Shard]:
    """Read the shards, and complete their labels from the teacher, tuning it if need be."""
    shards = {path.stem: Shard.load(path) for path in sorted(cache.glob("*.npz"))}
    pupils = [name for name, shard in shards.items() if shard.role == "voice" and name != SYNTHETIC]
    heard = dict(np.load(cache / _HEARD)) if (cache / _HEARD).exists() else {}
    if any(len(heard.get(name, ())) != len(shards[name].labels) for name in pupils):
        tuned = teacher.tune_teacher(shards, device, report)
        heard = {name: teacher.hear(tuned, shards[name]).astype(np.float16) for name in pupils}
        with replacing(cache / _HEARD) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **heard)
    for name in pupils:
        labels = teacher.complete_labels(shards[name].labels, heard[name].astype(np.float32))
        shards[name] = replace(shards[name], labels=labels)
    return shards


def write_model(network: Network, mixer: Mixer, folder: Path) -> None:
    """Export the network into a model folder, and name the model after its weights."""
    torch.manual_seed(0)
    examples = [mixer.mix(_CALIBRATION_BATCH).features for _ in range(_CALIBRATION_BATCHES)]
    export_network(network, torch.cat(examples), folder)
    for path in models.SHIPPED.glob("*.json"):
        if not (folder / path.name).exists():
            shutil.copyfile(path, folder / path.name)
    digest = hashlib.sha256((folder / models.HEADS).read_bytes()).hexdigest()
    manifest = models.Manifest(name=f"listener-{digest[:8]}")
    write_text(folder / models.MANIFEST, manifest.model_dump_json(indent=2) + "\n")

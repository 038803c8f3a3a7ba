"""Run the network's two stages, and apply its last layers."""

import numpy as np

from squillo.errors import ModelError
from squillo.listening.outputs import FRAME_HEADS
from squillo.models import HEADS, Model
from squillo.units import FloatArray


def run_pitch_stage(model: Model, features: FloatArray, *names: str) -> list[FloatArray]:
    """Give the named outputs, each (steps, width), for (steps, FEATURES)."""
    return [output[0] for output in model.pitch.run(list(names), {"steps": features[None]})]


def run_context_stage(model: Model, summary: FloatArray) -> FloatArray:
    """Give the features of the sound, (steps, width), for the pitch stage's summary."""
    return np.asarray(model.context.run(None, {"steps": summary[None]})[0][0])


def probabilities(model: Model, head: str, features: FloatArray) -> FloatArray:
    """Apply a last layer, and give a row for each frame. The mask has a row for each step."""
    try:
        logits = features @ model.heads[f"{head}.weight"].T + model.heads[f"{head}.bias"]
    except (KeyError, ValueError) as error:
        raise ModelError(f"{model.folder / HEADS} doesn't fit the network beside it.") from error
    odds = np.exp(logits.clip(-40, 40))
    if (classes := FRAME_HEADS.get(head, 1)) > 1:
        odds = odds.reshape(-1, classes)
        return np.asarray(odds / (odds @ np.ones((classes, 1), odds.dtype)))
    shares = odds / (1 + odds)
    return np.asarray(shares if head == "mask" else shares.ravel())

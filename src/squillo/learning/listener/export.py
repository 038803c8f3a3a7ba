"""Write a trained network into a model folder: two ONNX graphs and the last layers."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn

from squillo.learning.listener.network import SUMMARY, Network, PitchOutputs
from squillo.listening.spectra import FEATURES

# Weights with more values than this are stored at half precision, and widened when loaded.
_LEAST_HALVED = 10_000


def export_network(network: Network, folder: Path) -> None:
    """Write `pitch.onnx`, `context.onnx` and `heads.npz`."""
    network = network.cpu().eval()
    folder.mkdir(parents=True, exist_ok=True)
    _export(network.pitch, FEATURES, list(PitchOutputs._fields), folder / "pitch.onnx")
    _export(network.context, SUMMARY, ["features"], folder / "context.onnx")
    heads = {name: values.numpy() for name, values in network.heads.state_dict().items()}
    np.savez(folder / "heads.npz", allow_pickle=False, **heads)


def _export(stage: nn.Module, width: int, output_names: list[str], path: Path) -> None:
    torch.onnx.export(
        stage,
        (torch.zeros(1, 300, width),),
        path,
        input_names=["steps"],
        output_names=output_names,
        dynamic_shapes=({1: torch.export.Dim.DYNAMIC},),
        opset_version=18,
        external_data=False,
        verbose=False,
    )
    model = onnx.load(path)
    graph = model.graph
    # The exporter notes source paths and stack traces on every node.
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]
    for weights in graph.initializer:
        del weights.metadata_props[:]
        values, name = numpy_helper.to_array(weights), weights.name
        if values.size > _LEAST_HALVED:
            weights.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
    onnx.save(model, path)

import shutil

import numpy as np
import pytest

import squillo
from squillo import models
from squillo.errors import ModelError


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(models.SHIPPED, tmp_path / "modèle")


def test_the_shipped_model_is_under_five_megabytes():
    assert sum(path.stat().st_size for path in models.SHIPPED.iterdir()) < 5_000_000


def test_a_copy_loads_under_its_own_name(folder):
    (folder / models.MANIFEST).write_text('{"format": 1, "name": "choir"}')
    assert models.load_model(folder).name == "choir"


@pytest.mark.parametrize(
    "name", [models.MANIFEST, models.HEADS, models.PITCH_GRAPH, models.CONTEXT_GRAPH]
)
@pytest.mark.parametrize("kept", [None, 0, 20])
def test_a_missing_or_cut_file_is_named(folder, name, kept):
    path = folder / name
    start = path.read_bytes()[:kept]
    path.unlink()
    if kept is not None:
        path.write_bytes(start)
    with pytest.raises(ModelError, match=name):
        models.load_model(folder)


def test_a_newer_model_asks_for_an_upgrade(folder):
    (folder / models.MANIFEST).write_text('{"format": 2, "name": "later"}')
    with pytest.raises(ModelError, match="newer squillo"):
        models.load_model(folder)


def test_the_name_follows_the_weights_and_the_classifiers(folder):
    models.write_manifest(folder)
    assert models.load_model(folder).name == models.load_model().name
    (folder / "phonation.json").write_text("{}")
    models.write_manifest(folder)
    assert models.load_model(folder).name != models.load_model().name


def test_last_layers_of_another_network_are_refused(folder):
    np.savez(folder / models.HEADS, other=np.zeros(3))
    with pytest.raises(ModelError, match="doesn't fit"):
        squillo.analyze(np.zeros(8000), sample_rate=8000, model=folder)

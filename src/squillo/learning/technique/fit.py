"""Rebuilding every technique classifier of a model folder.

`python -m squillo.learning.technique.fit DATA [MODEL]` changes nothing, and prints the figures of
docs/technique.md.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from squillo.learning.technique.examples import make_examples
from squillo.learning.technique.fitting import RECIPES, fit, fit_folds
from squillo.learning.technique.limits import Step, degrade
from squillo.learning.technique.melody_fitting import fit_melody
from squillo.learning.technique.scores import score, score_by_kind
from squillo.models import Model, load_model


def fit_technique(data: Path, model_folder: Path) -> None:
    """Fit the classifiers on what the folder's network hears, and write them there."""
    examples = list(make_examples(data, load_model(model_folder)))
    for recipe in RECIPES:
        fit(recipe, examples).save(model_folder / recipe.file)
    fit_melody(data, model_folder)


def figures(data: Path, model: Model) -> Iterator[str]:
    """Score phonation and resonance on singers left out of the fit, and then under each fault."""
    examples = list(make_examples(data, model))
    fitted = [(recipe, fit_folds(recipe, examples)) for recipe in RECIPES]
    for recipe, folds in fitted:
        for kind, result in score_by_kind(recipe, folds, examples).items():
            yield f"{Path(recipe.file).stem}, {kind}: {result}"
    for step in degrade(data, model):
        yield f"{step.fault} {step.amount:g}: {_as_measured(step)}"
        held = [example for example in step.examples if example.group == "arpeggios"]
        songs = [example for example in step.examples if example.group != "arpeggios"]
        for recipe, folds in fitted:
            yield f"  {Path(recipe.file).stem}, arpeggios: {score(recipe, folds, held)}"
        yield f"  phonation, songs: {score(*fitted[0], songs)}"


def _as_measured(step: Step) -> str:
    parts = []
    for name in ("snr_db", "voice_to_music_db", "reverberation_s"):
        values = [value for each in step.qualities if (value := getattr(each, name)) is not None]
        if values:
            low, middle, high = np.percentile(values, [5, 50, 95])
            parts.append(f"{name} {middle:.1f} ({low:.1f} to {high:.1f}, {len(values)} takes)")
    return ", ".join(parts)


if __name__ == "__main__":
    for line in figures(Path(sys.argv[1]), load_model(*sys.argv[2:])):
        sys.stdout.write(line + "\n")

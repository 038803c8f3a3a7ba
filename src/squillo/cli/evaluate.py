"""`squillo evaluate`: how well the engine agrees with labelled recordings."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from squillo.cli.terminal import (
    Engine,
    EngineOption,
    JobsOption,
    ModelOption,
    complain,
    progress_bar,
)
from squillo.files import printable

if TYPE_CHECKING:
    from squillo.learning.evaluation import Evaluation


def evaluate(
    folder: Annotated[
        Path,
        typer.Argument(metavar="FOLDER", help="Recordings, each with its NAME.truth.json."),
    ],
    jobs: JobsOption = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    model: ModelOption = None,
    _engine: EngineOption = Engine.NEURAL,
) -> None:
    """Score the analysis of labelled recordings against their labels."""
    from squillo.learning import evaluation

    with progress_bar("Scoring") as show:
        result = evaluation.evaluate(folder, model=model, workers=jobs, progress=show)
    for problem in result.problems:
        complain(problem)
    typer.echo(json.dumps(asdict(result), indent=2) if as_json else _table(result))
    if result.problems:
        raise typer.Exit(1)


def _table(result: "Evaluation") -> str:
    lines = []
    for field, score in result.scores.items():
        lines.append(f"{field}  (recordings: {score.recordings}, {score.unit}: {score.count:,})")
        lines += [
            f"  {name:<28}{'-' if value is None else format(value, '.3f'):>8}"
            for name, value in score.figures.items()
        ]
    if result.unscored:
        lines.append(printable(f"Not scored: {', '.join(result.unscored)}"))
    return "\n".join(lines)

"""`squillo analyze`: a document for each recording."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from squillo.cli.terminal import (
    A4Option,
    Engine,
    EngineOption,
    JobsOption,
    ModelOption,
    complain,
    progress_bar,
    tell,
)
from squillo.files import check_folder, printable
from squillo.options import FIELDS, check_a4, choose_fields


class Format(StrEnum):
    """What is written."""

    JSON = "json"


def analyze(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="FILE_OR_FOLDER...", help="Audio or video.", readable=False),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the documents.")],
    only: Annotated[
        str | None,
        typer.Option(metavar="FIELD,...", help=f"Just these fields: {', '.join(FIELDS)}."),
    ] = None,
    jobs: JobsOption = 1,
    a4_hz: A4Option = None,
    model: ModelOption = None,
    _engine: EngineOption = Engine.NEURAL,
    _format: Annotated[Format, typer.Option("--format", help="What is written.")] = Format.JSON,
) -> None:
    """Write the pitch, notes and technique of each recording to DIR/NAME.json."""
    fields = None if only is None else choose_fields(only)
    check_a4(a4_hz)

    from squillo import batch

    planned, problems = batch.plan(inputs, out)
    for problem in problems:
        complain(problem)
    check_folder(out)
    done = failed = 0
    with progress_bar("Analysing") as show:

        def within(_job: batch.Job, done_s: float, total_s: float | None) -> None:
            show(done + min(done_s / total_s if total_s else 0, 1), len(planned))

        for outcome in batch.run(planned, batch.Settings(fields, model, a4_hz), jobs, within):
            done += 1
            show(done, len(planned))
            for notice in outcome.notices:
                tell(f"{outcome.job.source}: {notice}")
            if outcome.error:
                failed += 1
                complain(outcome.error)
            else:
                print(printable(str(outcome.job.output)), flush=True)  # noqa: T201
    if failed and len(planned) > 1:
        tell(f"{done - failed} of {len(planned)} recordings were analysed.")
    if failed or problems:
        raise typer.Exit(1)

"""Evaluating a folder of recordings with NAME.truth.json beside them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from squillo import batch
from squillo.analysis import Analysis
from squillo.errors import DatasetError, DocumentError
from squillo.learning.evaluation.scorer import Score, Scorer

TRUTH_SUFFIX = ".truth.json"
# Labels that the document can hold but the engine doesn't give.
_UNSCORED = ("beats", "chords", "sections")
# Encoders pad a file by less than this. Labels that differ by more are of another recording.
_LENGTH_TOLERANCE_S = 1.0


@dataclass(frozen=True)
class Evaluation:
    """The scores by field, the labelled fields that have none, and what went wrong."""

    scores: dict[str, Score]
    unscored: list[str]
    problems: list[str]


def evaluate(
    folder: Path,
    *,
    model: Path | None = None,
    workers: int = 1,
    progress: Callable[[float, float], None] | None = None,
) -> Evaluation:
    """Analyse and score the labelled recordings under a folder.

    A recording that can't be analysed scores as if nothing had been found in it.
    """
    problems: list[str] = []
    recordings = _labelled_recordings(folder, problems)
    scorer, unscored = Scorer(), set[str]()
    with TemporaryDirectory() as results:
        jobs = [batch.Job(path, Path(results, f"{n}.json")) for n, path in enumerate(recordings)]
        for done, outcome in enumerate(batch.run(jobs, batch.Settings(model=model), workers), 1):
            if outcome.error:
                problems.append(outcome.error)
            try:
                truth, found = _load(outcome)
            except DocumentError as error:
                problems.append(str(error))
            else:
                scorer.add(truth, found)
                unscored.update(field for field in _UNSCORED if getattr(truth, field, None))
            if progress:
                progress(done, len(jobs))
    return Evaluation(scorer.scores(), sorted(unscored), problems)


def _labelled_recordings(folder: Path, problems: list[str]) -> list[Path]:
    by_truth: dict[Path, Path] = {}
    for path in batch.find_recordings(folder, problems):
        if (truth := path.with_suffix(TRUTH_SUFFIX)).exists():
            first = by_truth.setdefault(truth, path)
            if first != path:
                problems.append(f"{truth} fits two recordings. {first.name} was scored.")
    if not by_truth:
        raise DatasetError(
            problems[0] if problems else f"No recording in {folder} has a NAME{TRUTH_SUFFIX}."
        )
    problems += [
        f"{truth} has no recording beside it."
        for truth in sorted(folder.rglob(f"*{TRUTH_SUFFIX}"))
        if truth not in by_truth
        and not any(part.startswith(".") for part in truth.relative_to(folder).parts)
    ]
    return list(by_truth.values())


def _load(outcome: batch.Outcome) -> tuple[Analysis, Analysis]:
    path = outcome.job.source.with_suffix(TRUTH_SUFFIX)
    truth = Analysis.load(path)
    if outcome.error:
        return truth, Analysis(duration_s=truth.duration_s)
    found = Analysis.load(outcome.job.output)
    outcome.job.output.unlink()
    if abs(truth.duration_s - found.duration_s) > _LENGTH_TOLERANCE_S:
        raise DocumentError(
            f"{path} describes {truth.duration_s:g} s, "
            f"but its recording lasts {found.duration_s:g} s."
        )
    return truth, found

"""Many recordings: finding them, giving each its own output, and going on past a bad one."""

import json
import multiprocessing
import os
import signal
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from pathlib import Path

from squillo.errors import OutputError, SquilloError
from squillo.models import load_model
from squillo.pipeline import Progress, analyze

# What is taken from a folder. A file that is named outright is tried whatever its name.
MEDIA_SUFFIXES = frozenset({
    ".3gp", ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".au", ".avi", ".caf",
    ".flac", ".flv", ".m4a", ".m4b", ".m4v", ".mka", ".mkv", ".mov", ".mp2", ".mp3", ".mp4",
    ".mpeg", ".mpg", ".mts", ".oga", ".ogg", ".ogv", ".opus", ".w64", ".wav", ".weba", ".webm",
    ".wma", ".wmv", ".wv",
})  # fmt: skip


@dataclass(frozen=True)
class Job:
    """One recording, and where its document goes."""

    source: Path
    output: Path


@dataclass(frozen=True)
class Settings:
    """What every recording of a batch is analysed with."""

    only: frozenset[str] | None = None
    model: Path | None = None
    a4_hz: float | None = None


@dataclass(frozen=True)
class Outcome:
    """How a job ended. The error names the recording; the notices don't."""

    job: Job
    error: str | None = None
    notices: Sequence[str] = ()


def find_recordings(folder: Path, problems: list[str]) -> list[Path]:
    """List the audio and video under a folder, but nothing hidden, and add to `problems`."""
    found = []

    def unreadable(error: OSError) -> None:
        problems.append(f"Can't read {error.filename}: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    # A pipe that nobody writes to would hold up the batch for ever.
    return sorted(p for p in found if p.suffix.lower() in MEDIA_SUFFIXES and not _is_pipe(p))


def _is_pipe(path: Path) -> bool:
    with suppress(OSError):
        return path.is_fifo()
    return False


def plan(inputs: Iterable[Path], out: Path) -> tuple[list[Job], list[str]]:
    """Give a job for each recording, once, and what is wrong with any of the folders."""
    places: dict[str, tuple[Path, Path]] = {}
    problems: list[str] = []
    for given in inputs:
        if os.path.isdir(given):  # noqa: PTH112  # Path.is_dir raises on a name that is too long
            found = [(path, path.relative_to(given)) for path in find_recordings(given, problems)]
            if not found:
                problems.append(f"There are no recordings in {given}.")
        else:
            found = [(given, Path(given.name))]
        for source, relative in found:
            places.setdefault(str(source.absolute()), (source, relative))
    names = _distinct([_names(source, relative) for source, relative in places.values()])
    sources = [source for source, _ in places.values()]
    return [Job(s, out / f"{name}.json") for s, name in zip(sources, names, strict=True)], problems


def _names(source: Path, relative: Path) -> list[str]:
    """Give ever fuller names for an output: take, take.wav, monday-take.wav."""
    top = source.absolute().parents[len(relative.parts) - 1].name
    names = (relative.stem, relative.name, f"{top}-{relative.name}")
    return [str(relative.parent / name) for name in names]


def _on_disk(name: str) -> str:
    """Fold the differences that the disks of Windows and macOS don't see."""
    return unicodedata.normalize("NFD", name).casefold()


def _distinct(choices: list[list[str]]) -> Iterator[str]:
    """Take each input's first name that no other could want, or else number it."""
    wanted = Counter(key for names in choices for key in set(map(_on_disk, names)))
    for names in choices:
        name = next((name for name in names if wanted[_on_disk(name)] == 1), None)
        if name is None:
            numbered = (f"{names[0]}-{number}" for number in count(1))
            name = next(name for name in numbered if not wanted[_on_disk(name)])
            wanted[_on_disk(name)] += 1
        yield name


def run(
    jobs: Sequence[Job],
    settings: Settings,
    workers: int = 1,
    progress: Callable[[Job, float, float | None], None] | None = None,
) -> Iterator[Outcome]:
    """Analyse and save each job, and yield outcomes as they come.

    `progress` hears from inside a recording only when there is one worker.
    """
    _model(settings.model)  # A bad model is one error, not one for each recording.
    workers = min(workers, len(jobs), os.cpu_count() or 1)
    if workers <= 1:
        for job in jobs:
            yield _attempt(job, settings, partial(progress, job) if progress else None)
        return
    pool = ProcessPoolExecutor(
        workers,
        multiprocessing.get_context("spawn"),
        initializer=signal.signal,  # so that Ctrl-C ends a worker without a traceback
        initargs=(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        futures = {pool.submit(_attempt, job, settings, None): job for job in jobs}
        for future in as_completed(futures):
            job = futures[future]
            try:
                yield future.result()
            except BrokenExecutor:
                yield Outcome(job, f"{job.source} wasn't analysed: a worker died. Try fewer jobs.")
    finally:
        pool.shutdown(cancel_futures=True)


_model = cache(load_model)


def _attempt(job: Job, settings: Settings, progress: Progress | None) -> Outcome:
    try:
        _check_replaceable(job)
        analysis = analyze(
            job.source,
            only=settings.only,
            model=_model(settings.model),
            a4_hz=settings.a4_hz,
            progress=progress,
        )
        analysis.save(job.output)
    except SquilloError as error:
        return Outcome(job, str(error))
    except Exception as error:  # noqa: BLE001  # one recording must not cost a night's batch
        return Outcome(job, f"{job.source} met a fault in squillo. Please report it: {error!r}")
    return Outcome(job, notices=analysis.notices)


def _check_replaceable(job: Job) -> None:
    """Protect the labels and metadata that data sets keep as NAME.json beside their audio."""
    with suppress(OSError, ValueError, RecursionError):
        content = json.loads(job.output.read_bytes())
        if not (isinstance(content, dict) and "made_by" in content):
            raise OutputError(
                f"The analysis of {job.source} would replace {job.output}, "
                "which squillo didn't write. Move it, or choose another folder."
            )

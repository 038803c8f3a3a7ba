"""A take's analysis, and the lesson from it. Analyses are caches: a lost one is made again."""

import threading
from functools import lru_cache
from pathlib import Path

from squillo.analysis import Analysis
from squillo.coaching import coach
from squillo.coaching.lesson import Lesson, Style
from squillo.errors import DocumentError
from squillo.library.errors import LibraryError, NotReadyError
from squillo.library.records import Digest, Take
from squillo.library.singers import get_singer
from squillo.library.store import Library, keep
from squillo.library.tables import recordings
from squillo.library.takes import get_take, update_take

_NOT_READY = "This take is still being analysed."
# A page asks for the analysis and the lesson at once, and the second should find the first's work.
_loading = threading.Lock()


def store_analysis(library: Library, take_id: str, document: bytes, digest: Digest) -> None:
    """Keep a take's analysis, and drop the audio that was rendered from an earlier one."""
    with library.draft() as draft:
        draft.write_bytes(document)
        with library.changing:
            keep(draft, library.analysis(get_take(library, take_id)))
            update_take(library, take_id, status="ready", problem=None, digest=digest)
            for path in library.cache.glob(f"{take_id}.*.wav"):
                if not path.match("*.original.wav"):
                    path.unlink()


def analyse_again(library: Library, take_id: str | None = None) -> None:
    """Make a take wait for a new analysis; with no id, every take."""
    chosen = [] if take_id is None else [recordings.c.id == take_id]
    with library.writing() as connection:
        connection.execute(
            recordings.update().where(*chosen).values(status="waiting", problem=None)
        )


def load_analysis(library: Library, take: Take) -> Analysis:
    """Read a take's analysis, or say why there is none."""
    if take.status == "failed":
        raise LibraryError(take.problem)
    if take.status != "ready":
        raise NotReadyError(_NOT_READY)
    path = library.analysis(take)
    try:
        with _loading:
            return _load(path, path.stat().st_mtime_ns)
    except (FileNotFoundError, DocumentError) as error:
        analyse_again(library, take.id)
        raise NotReadyError(_NOT_READY) from error


@lru_cache(maxsize=2)
def _load(path: Path, _modified_ns: int) -> Analysis:
    return Analysis.load(path)


def lesson_on(
    library: Library,
    take: Take,
    style: Style | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
) -> Lesson:
    """Coach a take or a passage within its singer's range, by default in its own style."""
    singer = get_singer(library, take.singer_id)
    lesson = coach(
        load_analysis(library, take),
        style or take.style or singer.style,
        start_s,
        end_s,
        comfortable_range=(
            (singer.low_midi, singer.high_midi) if singer.low_midi and singer.high_midi else None
        ),
    )
    return lesson.model_copy(update={"name": take.title})

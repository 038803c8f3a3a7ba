"""Files: reading one within a limit, writing one whole or not at all, and showing its name."""

import secrets
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from squillo.errors import DocumentError, OutputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write, which takes the place of `path` if all goes well.

    Missing folders are made. On any failure an earlier file at `path` stays as it was.
    """
    # Its own name is short, since `path` may already be as long as the disk allows.
    draft = path.parent / f".squillo-{secrets.token_hex(6)}.part"
    try:
        if path.exists() and not path.is_file():
            raise OutputError(f"Can't write {path}: it is a folder or a device, not a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise OutputError(f"Can't write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def check_folder(folder: Path) -> None:
    """Make a folder and see that it takes files, before long work that ends in writing there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError as error:
        raise OutputError(f"Can't write in {folder}: it is a file, not a folder.") from error
    except OSError as error:
        raise OutputError(f"Can't write in {folder}: {error.strerror}.") from error


def read_bytes(path: str | PathLike[str], limit: int) -> bytes:
    """Read a document, unless it has more than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise DocumentError(f"Can't read {path}: {error.strerror}.") from error
    if len(content) > limit:
        raise DocumentError(f"{path} is over the limit of {limit // 10**6} MB.")
    return content


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def printable(name: str) -> str:
    """Replace what a file's name may hold but text may not: control codes and stray bytes."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)

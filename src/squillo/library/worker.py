"""A process that analyses one recording at a time.

Apart from the server, it can't slow the pages down, can be stopped in the middle of an hour, and
takes nothing with it if a file crashes the decoder.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from squillo.errors import SquilloError
from squillo.library.digest import digest_of
from squillo.library.records import Digest

_NICENESS = 5


class Worker:
    """Starts at once, so that the model is loaded by the time that the first take comes."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()

    @property
    def alive(self) -> bool:
        """Whether it can take another recording."""
        return self._process.is_alive()

    def analyse(
        self, path: Path, name: str, on_progress: Callable[[float], None]
    ) -> tuple[bytes, Digest]:
        """Give the document as JSON, and its digest. EOFError means that the process ended."""
        try:
            self._pipe.send((path, name))
            while isinstance(message := self._pipe.recv(), float):
                on_progress(message)
        except OSError as error:
            raise EOFError from error
        if isinstance(message, SquilloError):
            raise message
        document, digest = message
        return document, digest

    def stop(self) -> None:
        """End the process, whatever it is doing."""
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to answer.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)

    # The server itself has no need of the network.
    from squillo.models import load_model
    from squillo.pipeline import analyze

    with suppress(SquilloError):  # A damaged model is reported with each take.
        load_model()

    def report(done_s: float, total_s: float | None) -> None:
        if total_s:
            pipe.send(min(float(done_s / total_s), 1.0))

    try:
        while True:
            path, name = pipe.recv()
            try:
                analysis = analyze(path, name=name, progress=report)
                pipe.send((analysis.to_json().encode(), digest_of(analysis)))
            except SquilloError as error:
                pipe.send(error)
    except (EOFError, ConnectionError):
        return  # The server has gone.


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)

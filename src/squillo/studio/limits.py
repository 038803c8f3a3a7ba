"""Refuses a request that is too large, or that the disk has no room for, before reading it."""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from squillo.library.errors import TooLargeError
from squillo.library.intake import MAX_UPLOAD_BYTES, TOO_LARGE
from squillo.library.store import Library

_FORM_BYTES = 2**16
# A backup is as large as its library, so only the disk limits it.
_LIMITS = {"/api/recordings": MAX_UPLOAD_BYTES + _FORM_BYTES, "/api/restore": float("inf")}


class Limits:
    """Checks the declared length when a route first reads the body, and counts what then comes."""

    def __init__(self, app: ASGIApp, library: Library) -> None:
        self._app, self._library = app, library

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on with a body that raises past the limit."""
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        declared = int(Headers(scope=scope).get("content-length", 0))
        is_file = scope["path"] in _LIMITS
        limit = _LIMITS.get(scope["path"], _FORM_BYTES)
        received = 0

        def check(size_bytes: int) -> None:
            if size_bytes > limit:
                raise TooLargeError(
                    f"The file {TOO_LARGE}" if is_file else "The request is too large."
                )

        async def counted() -> Message:
            nonlocal received
            if declared and not received:
                check(declared)
                if is_file:  # It is on the disk twice for a moment: as received, and as kept.
                    await run_in_threadpool(self._library.make_room, 2 * declared)
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        await self._app(scope, counted, send)

"""Running the studio on a loopback address."""

import socket
import tempfile
from contextlib import suppress
from pathlib import Path

import uvicorn

from squillo.errors import OptionError, SquilloError
from squillo.library.store import Library
from squillo.studio.app import create_app
from squillo.studio.guard import is_loopback

# The same from day to day, since the browser keeps the microphone's permission by address.
USUAL_PORT = 8440
_ADDRESS = "address"
_GRACE_S = 2


def check_host(host: str) -> None:
    """Refuse any address that another machine could reach."""
    if not is_loopback(host):
        raise OptionError(
            f"The studio has no login, so it can't listen on {host}: anyone on the network could "
            "hear the recordings. Use 127.0.0.1, localhost or ::1."
        )


def listen(host: str, port: int | None) -> socket.socket:
    """Open a port. With none given, that is the usual one or, if it is taken, any other."""
    check_host(host)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        raise SquilloError(
            f"Can't listen on {host}, port {port or 0}: it is in use or not allowed. "
            "Choose another with --port."
        ) from error


def address_of(listener: socket.socket) -> str:
    """Give the address to open in a browser."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def running_address(folder: Path) -> str | None:
    """Give the address of the studio that has a library open, if it left one."""
    with suppress(OSError):
        address = (folder.expanduser() / _ADDRESS).read_text(encoding="utf-8")
        return address if address.startswith("http://") else None
    return None


def serve(library: Library, listener: socket.socket) -> None:
    """Answer requests until interrupted."""
    # Uploads are spooled to the temporary folder, which may be small or in memory.
    tempfile.tempdir = str(library.scratch)
    # asyncio sets this only on sockets that it opens. Without it, each answer stalls for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(OSError):  # A full disk must not keep anyone from opening the studio to clear it.
        (library.folder / _ADDRESS).write_text(address_of(listener), encoding="utf-8")
    config = uvicorn.Config(
        create_app(library),
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_S,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])

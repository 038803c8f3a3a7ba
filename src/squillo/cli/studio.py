"""`squillo studio`: start the server and open the browser."""

import threading
from pathlib import Path
from typing import Annotated

import typer

from squillo.cli.terminal import tell


def studio(
    library: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where takes are kept. By default, in your data folder."),
    ] = None,
    host: Annotated[
        str, typer.Option("--host", metavar="HOST", help="A loopback address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option("--port", metavar="PORT", min=0, max=65535, help="By default 8440, if free."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the studio in your browser.")] = True,
    reanalyze: Annotated[
        bool, typer.Option("--reanalyze", help="Analyse every take again, in the background.")
    ] = False,
) -> None:
    """Record, see and hear your singing in the browser."""
    from squillo.library.analyses import analyse_again
    from squillo.library.errors import InUseError
    from squillo.library.store import Library, default_folder
    from squillo.studio import server

    server.check_host(host)
    folder = library or default_folder()
    try:
        opened = Library(folder)
    except InUseError:
        address = server.running_address(folder)
        if address is None or port is not None or reanalyze:
            raise
        tell("The studio is already running.")
        _show(address, browser=browser)
        return
    with opened, server.listen(host, port) as listener:
        if reanalyze:
            analyse_again(opened)
        tell(f"Your takes are kept in {opened.folder}")
        tell("Leave this window open while you use the studio. Ctrl+C stops it.")
        _show(server.address_of(listener), browser=browser)
        server.serve(opened, listener)


def _show(address: str, *, browser: bool) -> None:
    typer.echo(address)
    if browser:
        import webbrowser

        # Some browsers don't return until their window is closed.
        threading.Thread(target=webbrowser.open, args=(address,)).start()

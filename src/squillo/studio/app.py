"""Puts the studio together around an open library."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI

from squillo import __version__
from squillo.library.analyser import WORKERS, Analyser
from squillo.library.playback import Playback
from squillo.library.store import Library
from squillo.studio import assets, pages
from squillo.studio.api import backups, recordings, results, singers
from squillo.studio.failures import handle_failures
from squillo.studio.guard import Guard
from squillo.studio.limits import Limits
from squillo.studio.services import Services


def create_app(library: Library, workers: int = WORKERS) -> FastAPI:
    """Make the application. While it runs, so many processes analyse the waiting takes."""

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, Services]]:
        with (
            closing(Analyser(library, workers)) as analyser,
            closing(Playback(library)) as playback,
        ):
            yield {"services": Services(library, analyser, playback)}

    app = FastAPI(
        title="squillo studio",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    for part in (recordings, results, singers, backups):
        app.include_router(part.router, prefix="/api")
    app.include_router(pages.router)
    assets.serve_assets(app)
    handle_failures(app)
    app.add_middleware(Limits, library=library)
    app.add_middleware(Guard, script_hash=assets.IMPORT_MAP_HASH)
    return app

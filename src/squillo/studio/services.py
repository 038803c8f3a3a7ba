"""What the routes work with, as dependencies that FastAPI fills in."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Request

from squillo.library.analyser import Analyser
from squillo.library.playback import Playback
from squillo.library.records import Take
from squillo.library.store import Library
from squillo.library.takes import get_take


@dataclass(frozen=True)
class Services:
    """An open library and what runs beside it."""

    library: Library
    analyser: Analyser
    playback: Playback


async def _services(request: Request) -> Services:
    services: Services = request.state.services
    return services


Studio = Annotated[Services, Depends(_services)]


def _take(studio: Studio, take_id: Annotated[str, Path(alias="id")]) -> Take:
    return studio.analyser.live(get_take(studio.library, take_id))


ChosenTake = Annotated[Take, Depends(_take)]

"""The singers, each with a style and a comfortable range."""

from typing import Annotated

from fastapi import APIRouter, Path

from squillo.library import singers
from squillo.library.records import Singer, SingerDetails
from squillo.studio.services import Studio

router = APIRouter(prefix="/singers", tags=["Singers"])

_Id = Annotated[str, Path(alias="id")]


@router.get("")
def list_singers(studio: Studio) -> list[Singer]:
    """List the singers. The first gets the takes that name none."""
    return singers.list_singers(studio.library)


@router.post("", status_code=201)
def add_singer(studio: Studio, details: SingerDetails) -> Singer:
    """Add a singer."""
    return singers.add_singer(studio.library, details)


@router.put("/{id}")
def change_singer(studio: Studio, singer_id: _Id, details: SingerDetails) -> Singer:
    """Replace a singer's name, style and range."""
    return singers.change_singer(studio.library, singer_id, details)


@router.delete("/{id}", status_code=204)
def delete_singer(studio: Studio, singer_id: _Id) -> None:
    """Remove a singer who has no takes."""
    singers.delete_singer(studio.library, singer_id)

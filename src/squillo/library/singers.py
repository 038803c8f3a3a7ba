"""The singers in a library. There is always at least one."""

import sqlalchemy as sa

from squillo.library import tables
from squillo.library.errors import LibraryError, NotFoundError
from squillo.library.records import Singer, SingerDetails
from squillo.library.store import Library, new_id


def list_singers(library: Library) -> list[Singer]:
    """List the singers in the order in which they were added."""
    with library.engine.connect() as connection:
        rows = connection.execute(tables.singers.select().order_by(sa.text("rowid")))
        return [Singer.model_validate(row) for row in rows]


def get_singer(library: Library, singer_id: str | None) -> Singer:
    """Find a singer, by default the first."""
    for singer in list_singers(library):
        if singer_id in (singer.id, None):
            return singer
    raise NotFoundError("That singer isn't in the library.")


def namesake(library: Library, name: str) -> Singer | None:
    """Find the singer with a name, in whatever case."""
    return next((s for s in list_singers(library) if s.name.casefold() == name.casefold()), None)


def add_singer(library: Library, details: SingerDetails, singer_id: str | None = None) -> Singer:
    """Add a singer whose name is new."""
    singer = Singer(id=singer_id or new_id(), owner_id=library.owner_id, **details.model_dump())
    with library.writing() as connection:
        _check_name(library, singer)
        connection.execute(tables.singers.insert().values(singer.model_dump()))
    return singer


def change_singer(library: Library, singer_id: str, details: SingerDetails) -> Singer:
    """Replace a singer's name, style and range."""
    with library.writing() as connection:
        singer = get_singer(library, singer_id).model_copy(update=details.model_dump())
        _check_name(library, singer)
        row = tables.singers.c.id == singer_id
        connection.execute(tables.singers.update().where(row).values(details.model_dump()))
    return singer


def delete_singer(library: Library, singer_id: str) -> None:
    """Remove a singer who has no takes."""
    with library.writing() as connection:
        singer = get_singer(library, singer_id)
        if connection.scalar(
            sa.select(sa.exists().where(tables.recordings.c.singer_id == singer_id))
        ):
            raise LibraryError(
                f"{singer.name} still has takes. Delete them or give them to another singer first."
            )
        if len(list_singers(library)) == 1:
            raise LibraryError("A library needs one singer. Rename this one instead.")
        connection.execute(tables.singers.delete().where(tables.singers.c.id == singer_id))


def _check_name(library: Library, singer: Singer) -> None:
    other = namesake(library, singer.name)
    if other and other.id != singer.id:
        raise LibraryError(f"There is already a singer called {other.name}.")

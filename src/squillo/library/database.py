"""Opening a library's SQLite file and bringing its tables up to date."""

import sqlite3
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from squillo.library.errors import DiskFullError, LibraryError, is_disk_full

_BUSY_S = 30


def open_database(path: Path, name: str) -> sa.Engine:
    """Open or create a database, migrated to this release. `name` is what errors call it."""
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _BUSY_S},
        max_overflow=-1,
    )
    sa.event.listen(engine, "connect", _configure)
    try:
        _migrate(engine, name)
    except BaseException as error:
        engine.dispose()
        if is_disk_full(error):
            raise DiskFullError from error
        if isinstance(error, sa.exc.DBAPIError):
            raise LibraryError(f"Can't open {name}: {error.orig}.") from error
        raise
    return engine


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    # The rollback journal stays, not a write-ahead log: with it a library still opens on a full
    # disk, and a deleted title lingers nowhere.
    for pragma in ("foreign_keys = ON", "synchronous = EXTRA", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(engine: sa.Engine, name: str) -> None:
    config = Config()
    config.set_main_option("script_location", "squillo.library:migrations")
    scripts = ScriptDirectory.from_config(config)
    with engine.connect() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current not in {None, *(script.revision for script in scripts.walk_revisions())}:
            raise LibraryError(f"A newer squillo made {name}. Upgrade squillo to open it.")
        # Python's driver opens no transaction for CREATE or ALTER, and half a migration is fatal.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        connection.commit()

"""Make a new archive's tables, or bring an old archive's up to date."""

import importlib
from contextlib import closing

import sqlalchemy as sa

from ...core.errors import ArchiveError
from .database import Database
from .embedded import Embedded
from .schema import FORMAT, alembic_version, metadata


def all_tables() -> sa.MetaData:
    """The parts of the store define their tables when they are imported."""
    for part in ("alerts", "faces", "live"):
        importlib.import_module(f".{part}", __package__)
    return metadata


def format_of(database: Database) -> int:
    """0 if the database is no archive."""
    with database.reading() as connection:
        if database.is_embedded:
            return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())
        if not sa.inspect(connection).has_table("passage_keys"):
            return 0
        return int(connection.scalar(sa.select(alembic_version.c.version_num)) or 0)


def make_current(database: Database, create: bool) -> None:
    found = format_of(database)
    if not found and create:
        _create(database)
        found = format_of(database)
    if not found:
        raise ArchiveError(f"{database.name}: is not a newsspot archive; make one with `newsspot index`")
    if found > FORMAT:
        raise ArchiveError(f"{database.name}: has format {found}, and this newsspot reads up to {FORMAT}; upgrade newsspot")


def _create(database: Database) -> None:
    if isinstance(database.backend, Embedded):
        _prepare_file(database.backend)
    with database.transaction() as connection:
        database.lock("schema")
        if format_of(database):  # another process was quicker
            return
        if sa.inspect(connection).get_table_names():
            raise ArchiveError(f"{database.name}: holds tables that are not newsspot's; name an empty database")
        all_tables().create_all(connection, checkfirst=False)
        connection.execute(alembic_version.insert().values(version_num=str(FORMAT)))
        if database.is_embedded:
            connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT}")


def _prepare_file(backend: Embedded) -> None:
    """These cannot be set in a transaction, and two processes that set them at once do not wait for each other."""
    from filelock import FileLock

    with FileLock(backend.folder / "create.lock"), closing(backend.connect()) as connection:
        if not connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
            connection.execute("PRAGMA page_size = 2048")
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            connection.execute("PRAGMA journal_mode = WAL")

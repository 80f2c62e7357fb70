"""Make a new archive's tables, or bring an old archive's up to date."""

import importlib
import logging
import shutil

import sqlalchemy as sa

from ....core.errors import ArchiveError
from ..backends.embedded import Embedded
from ..database import Database
from ..schema import FORMAT, alembic_version, metadata

log = logging.getLogger(__name__)


def all_tables() -> sa.MetaData:
    """The parts of the store define their tables when they are imported."""
    for part in ("alerts", "faces", "live"):
        importlib.import_module(f"..{part}", __package__)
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
        raise ArchiveError(
            f"{database.name}: has format {found}, and this newsspot reads up to {FORMAT}; upgrade newsspot"
        )
    if found < FORMAT:
        _migrate(database)


def _migrate(database: Database) -> None:
    backend = database.backend
    if not isinstance(backend, Embedded):
        _run_migrations(database)
        return
    if not backend.is_read_only:
        try:
            with backend.changing_tables():
                _run_migrations(database)
        except ArchiveError as error:
            if "disk" not in str(error):  # SQLite's "database or disk is full", and "disk I/O error"
                raise
            log.warning("%s", error)
        else:
            for index in backend.folder.glob("whoosh-*"):  # format 1's postings
                shutil.rmtree(index, ignore_errors=True)
            return
    log.warning("%s cannot be written, so a temporary copy is migrated and read", database.name)
    with database.errors_named(), backend.temporary_copy(), backend.changing_tables():
        _run_migrations(database)


def _run_migrations(database: Database) -> None:
    """In one transaction, so a kill at any point leaves the old format whole."""
    from .. import migrations

    with database.transaction() as connection:
        database.lock("schema")
        found = format_of(database)
        if found < FORMAT:  # unless another process was quicker
            log.info("migrating %s from format %d to format %d", database.name, found, FORMAT)
            migrations.upgrade(connection)
            _mark_file(connection)


def _mark_file(connection: sa.Connection) -> None:
    """Every release looks here for the format, and refuses one that is newer than its own."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT}")


def _create(database: Database) -> None:
    if isinstance(database.backend, Embedded):
        with database.errors_named():
            database.backend.prepare_new_file()
    with database.transaction() as connection:
        database.lock("schema")
        if format_of(database):  # another process was quicker
            return
        if sa.inspect(connection).get_table_names():
            raise ArchiveError(f"{database.name}: holds tables that are not newsspot's; name an empty database")
        all_tables().create_all(connection, checkfirst=False)
        connection.execute(alembic_version.insert().values(version_num=str(FORMAT)))
        _mark_file(connection)

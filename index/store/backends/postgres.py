"""An archive on a PostgreSQL server."""

import os
import re
from pathlib import Path

import sqlalchemy as sa
from platformdirs import user_data_path

from ....core.errors import ArchiveError
from ..database import Backend

FOLDER_VARIABLE = "NEWSSPOT_FOLDER"

# A server that has gone silent is noticed within half a minute. The URL may set any of these otherwise.
_DEFAULTS = {
    "application_name": "newsspot",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}


def settings_in(url: str) -> dict[str, str]:
    """The URL as libpq reads it. Its own complaints are not passed on, since they quote the URL."""
    try:
        import psycopg
    except ImportError:
        raise ArchiveError("a PostgreSQL archive needs psycopg: install newsspot[postgres]") from None
    malformed = ArchiveError(
        "the database's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/NAME?OPTION=VALUE;"
        " in a password, write @ as %40, / as %2F and % as %25"
    )
    # With a raw @ or / in the password, libpq would take a piece of it for the host, and that would be shown.
    address = url.partition("://")[2]
    if "@" in address.partition("@")[2] or re.match(r"[^@]*/[^?]*@|[^@]*:[^@]*[/?].*@.*/", address):
        raise malformed
    try:
        return {name: str(value) for name, value in psycopg.conninfo.conninfo_to_dict(url).items()}
    except psycopg.Error, UnicodeError:
        raise malformed from None


class Postgres(Backend):
    is_embedded = False

    def __init__(self, url: str) -> None:
        self.settings = _DEFAULTS | settings_in(url)
        host, port, database = (self.settings.get(name, "") for name in ("host", "port", "dbname"))
        server = f"{host}:{port}" if port else host
        self.name = f"postgresql://{server}/{database}"
        plain_name = re.sub(r"[^\w.]+", "-", f"{server}-{database}").strip("-")
        self.folder = Path(os.environ.get(FOLDER_VARIABLE) or user_data_path("newsspot") / plain_name)
        # The ping replaces connections that a restart of the server has broken.
        self.engine = sa.create_engine(
            "postgresql+psycopg://", connect_args=self.settings, pool_pre_ping=True, pool_size=4, max_overflow=-1
        )
        sa.event.listen(self.engine, "connect", _configure)

    def begin(self, connection: sa.Connection, is_writing: bool) -> None:
        if not is_writing:
            connection.execution_options(isolation_level="REPEATABLE READ")
        connection.begin()

    def explain(self, error: BaseException) -> str:
        line = " ".join(super().explain(error).split())
        password = self.settings.get("password")
        return line.replace(password, "…") if password else line


def _configure(connection: sa.engine.interfaces.DBAPIConnection, _record: object) -> None:
    """Our queries are short, and the best plan for one depends on the words and times that it is given.

    Each lookup reads all the postings that are waiting to be merged, so few are let wait.
    """
    cursor = connection.cursor()
    cursor.execute("SET jit = off; SET max_parallel_workers_per_gather = 0; SET plan_cache_mode = force_custom_plan")
    cursor.execute("SET gin_pending_list_limit = '64kB'")
    cursor.close()
    connection.commit()

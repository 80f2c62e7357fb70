"""Empty archives of both kinds. A test that takes `location` or `store` runs once on each."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from live import free_port
from newsspot.index.store import Store

PASSWORD = "sw0rdfish-secret"


def _program(name):
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    return shutil.which(name) or (str(debian[-1]) if debian else None)


class PostgresServer:
    """A real server in a temporary folder, which listens on this machine only."""

    def __init__(self, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="newsspot-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self._names = (f"archive{number}" for number in itertools.count())
        self.port = free_port()
        (self.folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self.folder, self._user)
            shutil.chown(self.folder / "password", self._user)
        self._run(
            "initdb", "--no-sync", "--username=news", "--pwfile=password", "--auth=password", "-EUTF8", "--no-locale"
        )
        self.configure(port=self.port, listen_addresses="127.0.0.1", unix_socket_directories="", fsync=durable)

    def _run(self, program, *arguments):
        command = [_program(program), "-D", self.folder / "data", *arguments]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def configure(self, **settings):
        with (self.folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, mode="fast"):
        """The mode `immediate` is a crash."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    @property
    def pid(self):
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def url(self, database):
        return f"postgresql://news:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        import psycopg

        name = next(self._names)
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)


@pytest.fixture(scope="session")
def postgres():
    """A test that stops it must start it again."""
    pytest.importorskip("psycopg")
    if not _program("initdb") or not _program("pg_ctl"):
        pytest.skip("PostgreSQL is not installed")
    with PostgresServer() as server:
        yield server


@pytest.fixture
def postgres_url(postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSSPOT_FOLDER", str(tmp_path / "local"))
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """What --data takes. No archive is there yet."""
    return str(tmp_path / "archive") if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def store(location):
    with Store.open(location, create=True) as opened:
        yield opened

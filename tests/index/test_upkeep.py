"""Pruning, backups, copies, and archives that cannot be written."""

import logging
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import newsspot
import pytest
from made_up import LIVE, ZERO, all_rows, batch, passage, random_batches, stored, with_word
from newsspot.core.errors import ArchiveError
from newsspot.core.records.passages import Origin, Snapshot, StoredReading
from newsspot.core.records.samples import Span
from newsspot.core.runtime.observer import Observer
from newsspot.index import upkeep
from newsspot.index.store import Store, sources
from newsspot.index.store.backends import embedded
from newsspot.index.store.maintenance import copying
from newsspot.ingest.recording import recordings
from newsspot.query.scope import Scope
from stores import PASSWORD
from test_upgrade import unpacked_in

NOT_COPIED = ["postings_parts", "shared_files"]


def save_piece(store, seconds, content=b"video"):
    folder = recordings.folder_of(store.folder, recordings.SAVED, "one")
    folder.mkdir(parents=True, exist_ok=True)
    piece = folder / f"{int((ZERO + seconds) * 1000)}.ts"
    piece.write_bytes(content)
    store.clips.publish_piece(piece)


def pieces_in(folder):
    return [path.read_bytes() for path in sorted(folder.glob("clips/*/*"))]


def test_pruning_takes_only_what_live_channels_showed_and_says_so(store, caplog, monkeypatch):
    monkeypatch.setattr(sources, "_ROWS_A_STEP", 3)
    file = store.sources.add(Origin("one", "old.ts", ZERO)).origin
    earlier = replace(LIVE, zero=ZERO - 1000)
    store.write(batch(passage("from a file", 0, 5, origin=file), watched=(0, 10)))
    store.write(batch(passage("earlier", 0, 5, origin=earlier), watched=(0, 10)))
    live = [passage(f"news {second}", second, second + 5) for second in range(0, 100, 10)]
    store.write(batch(*live, watched=(0, 100), snapshots=[Snapshot(1, b"old"), Snapshot(90, b"new")]))
    save_piece(store, 0, b"old")
    save_piece(store, 90, b"new")

    with caplog.at_level(logging.INFO):
        upkeep.prune(store, ZERO + 82)
        upkeep.prune_clips(store, ZERO + 82)
        upkeep.prune(store, ZERO + 82)
    assert [text for text, _, _ in stored(store)] == ["from a file", "news 80", "news 90"]
    assert [one.span for one in store.sources.coverage()] == [(ZERO, ZERO + 10), (ZERO + 82, ZERO + 100)]
    assert len(store.sources.all()) == 2
    store.clips.fetch("one", Span(ZERO, ZERO + 100))
    assert pieces_in(store.folder) == [b"new"]
    removals = [message.partition(" from")[0] for message in caplog.messages]
    assert removals == ["pruned 9 passages, 1 snapshots", "pruned 1 pieces of saved clips"]


def test_a_backup_is_an_archive_even_while_another_writes(store, tmp_path):
    store.write_all(random_batches(1, 50))
    store.alias_file.set(b"a,b\n")
    save_piece(store, 0)
    (last,) = store.write(batch(passage("withdrawn", 0, 0, "early", is_whole=False)))
    store.write(batch(withdrawn=["early"]))
    before = all_rows(store, NOT_COPIED)
    with store.transaction():
        store.write(batch(passage("not yet committed", 0, 1)))
        backing_up = threading.Thread(target=upkeep.back_up, args=[store, tmp_path / "backup"])
        backing_up.start()
        backing_up.join()
    with Store.open(tmp_path / "backup") as copy:
        assert all_rows(copy, NOT_COPIED) == before
        assert copy.aliases() == (("a", "b"),)
        assert copy.write(batch(passage("new", 0, 1)))[0].id > last.id
    assert pieces_in(tmp_path / "backup") == [b"video"]
    with pytest.raises(ArchiveError, match="holds an archive already"):
        upkeep.back_up(store, tmp_path / "backup")


class Stopper(Observer):
    def __init__(self, after):
        self.after, self.steps = after, 0

    def progress(self, source, done, total):
        self.steps += 1
        if self.steps == self.after:
            raise KeyboardInterrupt


def test_a_copy_to_postgresql_is_whole_and_resumes(tmp_path, postgres_url, monkeypatch):
    monkeypatch.setattr(copying, "_ROWS_A_STEP", 7)
    old = unpacked_in(tmp_path)
    with Store.open(old) as store, pytest.raises(KeyboardInterrupt):
        upkeep.copy_to_server(store, postgres_url, Stopper(after=5))
    with Store.open(old) as store:
        store.write(batch(passage("written since, so the copy begins again", 0, 1)))
    for _ in range(100):
        with pytest.raises(ArchiveError, match="still being copied"):
            Store.open(postgres_url)
        with Store.open(old) as store:
            try:
                upkeep.copy_to_server(store, postgres_url, Stopper(after=6))
                break
            except KeyboardInterrupt:
                continue
    with Store.open(old) as store, Store.open(postgres_url) as copy:
        assert all_rows(copy, NOT_COPIED) == all_rows(store, NOT_COPIED)
        assert copy.aliases() == store.aliases() != ()
        copy.clips.fetch("live", Span(0, 2e9))
        assert pieces_in(copy.folder) == pieces_in(old) != []
        new = batch(passage("new", 5, 6, origin=replace(LIVE, channel="new")), watched=(0, 9))
        assert copy.write(new) == store.write(new)
        with pytest.raises(ArchiveError, match="holds an archive already"):
            upkeep.copy_to_server(store, postgres_url)


def test_the_commands(tmp_path, postgres_url, cli):
    old = unpacked_in(tmp_path)
    (tmp_path / "names.csv").write_text("Zorblatt; Знаменитость\n", "utf-16")
    printed = [
        cli("copy", postgres_url, "--data", old),
        cli("reindex", "--data", postgres_url),
        cli("aliases", tmp_path / "names.csv", "--data", postgres_url),
        cli("backup", tmp_path / "backup", "--data", postgres_url),
        cli("backup", postgres_url, "--data", old, expect=1),
    ]
    assert PASSWORD not in "".join(done.stdout + done.stderr for done in printed)
    assert cli("aliases", "--data", tmp_path / "backup").stdout == '"Zorblatt","Знаменитость"\n'
    found = [
        cli("search", "Знаменитость", "--json", "--data", data).rows for data in (postgres_url, tmp_path / "backup")
    ]
    assert found[0] == found[1] != []


def test_readings_of_another_model_are_not_believed(data, caplog):
    def hits():
        return newsspot.search(keywords=["zorblatt", "New Delhi", "airport", "सरकार"], data=data)

    before = hits()
    with Store.open(data) as store:
        passages = store.passages.get_all([one.id for one in store.scan(Scope())], with_pictures=True)
        nonsense = StoredReading("older", ("en",), "hospital", "hospital", ("hospital",), b"?")
        store.passages.replace_readings([replace(one, reading=nonsense) for one in passages])
        store.postings.update("afresh")
        assert hits() == before != []
        assert "newsspot reindex" in caplog.text
        assert upkeep.reindex(store) == len(passages)
        assert store.passages.get_all([one.id for one in passages], with_pictures=True) == passages


def test_a_restart_of_the_server_is_an_error_and_then_is_over(postgres, postgres_url):
    with Store.open(postgres_url, create=True) as store:
        store.write(batch(passage("before", 0, 1)))
        with pytest.raises(ArchiveError), store.transaction():
            store.write(batch(passage("lost", 2, 3)))
            postgres.stop()
        try:
            with pytest.raises(ArchiveError, match="refused") as refusal:
                stored(store)
        finally:
            postgres.start()
        store.write(batch(passage("after", 4, 5)))
        assert [text for text, _, _ in stored(store)] == ["before", "after"]
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://news:hunter2@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgres://127.0.0.1:{port}/postgres?user=news&password=hunter2", "password authentication failed"),
        ("postgresql://news:{password}@127.0.0.1:{port}/missing", "does not exist"),
        ("postgresql://news:{password}@127.0.0.1:{port}/postgres", "is not a newsspot archive"),
        ("postgresql://news:hunter2%zz@127.0.0.1:{port}/postgres", "not of the form"),
        ("postgresql://news:a@hunter2@127.0.0.1:{port}/postgres", "not of the form"),
        ("postgresql://news:hunter2/a@127.0.0.1:{port}/postgres", "not of the form"),
        ("postgresql://news:hunter2@127.0.0.1:{port}/postgres?colour=red", "not of the form"),
        ("postgresql:/news:hunter2@127.0.0.1:{port}/postgres", "a folder, or a URL"),
        ("mysql://news:hunter2@127.0.0.1:{port}/postgres", "a folder, or a URL"),
    ],
)
def test_a_bad_url_is_named_without_its_password(postgres, url, cause):
    with pytest.raises(ArchiveError, match=cause) as error:
        Store.open(url.format(port=postgres.port, password=PASSWORD))
    assert not any(secret in str(error.value) for secret in ("hunter2", PASSWORD, "\n"))


def test_missing_damaged_foreign_and_newer_archives(tmp_path):
    def refusal(create=False):
        with pytest.raises(ArchiveError) as error:
            Store.open(tmp_path, create)
        return str(error.value)

    assert "no archive is here" in refusal()
    with closing(sqlite3.connect(tmp_path / "archive.db")) as connection:
        connection.execute("CREATE TABLE recipes (name)")
        assert "not newsspot's" in refusal(create=True)
        connection.execute("PRAGMA user_version = 99")
        assert "upgrade newsspot" in refusal()
    (tmp_path / "archive.db").write_bytes(b"x" * 5000)
    assert "not a database" in refusal()


def test_many_may_create_an_archive_at_once(location):
    def create_and_write(name):
        with Store.open(location, create=True) as store:
            store.write(batch(passage(name, 0, 1, origin=replace(LIVE, channel=name))))

    threads = [threading.Thread(target=create_and_write, args=[name]) for name in "abcd"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with Store.open(location) as store:
        assert store.sources.channels() == list("abcd")


def test_writers_take_turns_where_sqlite_has_its_wal_fault(tmp_path, monkeypatch):
    from filelock import FileLock

    monkeypatch.setattr(embedded, "HAS_WAL_FAULT", True)
    monkeypatch.setattr(embedded, "PATIENCE", 0.05)
    with Store.open(tmp_path, create=True) as store:
        with FileLock(tmp_path / "write.lock"), pytest.raises(ArchiveError, match="locked"):
            store.note("a", 1)
        store.note("a", 2)
        assert store.fact("a") == 2


# Root may write anywhere, so it first loads all that it needs, and then becomes another user.
RESTRICTED = """
import os, resource, sys
from pathlib import Path
from newsspot.core.errors import ArchiveError
from newsspot.index import upkeep
from newsspot.index.store import Store
from newsspot.query.scope import Scope

how, folder, backup, warm_up = sys.argv[1:]
def use(folder, backup):
    with Store.open(folder) as store:
        count = len(list(store.scan(Scope())))
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        upkeep.back_up(store, Path(backup))
        try:
            store.note("a", 1)
        except ArchiveError as error:
            return count, "refused"
        return count, "written"

use(warm_up, warm_up + "-backup")
if how == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
elif os.geteuid() == 0:
    os.setuid(65534)
print(*use(folder, backup))
"""


@pytest.fixture
def open_folder():
    """One that any user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.mark.skipif(os.name != "posix", reason="it sets Unix permissions and limits")
@pytest.mark.parametrize(
    ("how", "state"),
    [
        ("read-only", "closed"),
        ("read-only", "crashed"),
        ("read-only", "format 1"),
        ("full", "closed"),
        ("full", "crashed"),
    ],
)
def test_an_archive_that_cannot_be_written_is_searched_and_backed_up(tmp_path, open_folder, how, state):
    """A limit of nothing on the size of files stands in for a full disk, and is lifted for the backup's other disk."""
    folder, count = open_folder / "archive", 30
    if state == "format 1":
        folder, count = unpacked_in(open_folder), 29
    else:
        with Store.open(tmp_path / "running", create=True) as store:
            store.write_all(random_batches(1, count))
            if state == "closed":
                store.close()
            shutil.copytree(store.folder, folder, ignore=shutil.ignore_patterns("*-shm"))
    if how == "read-only":
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o555)
    before = (folder / "archive.db").read_bytes()
    command = [sys.executable, "-c", RESTRICTED, how, folder, open_folder / "backup", unpacked_in(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.split() == [str(count), "refused"], done.stderr
    assert (folder / "archive.db").read_bytes() == before
    with Store.open(open_folder / "backup") as backup:
        assert backup.passages.count() == count
        assert with_word(backup, "w0")

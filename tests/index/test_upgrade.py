"""The archive in tests/archives was written by the release that had format 1."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import newsspot
import pytest
import sqlalchemy as sa
from made_up import all_rows
from newsspot.index import upkeep
from newsspot.index.store import Store
from newsspot.index.store.schema import FORMAT
from newsspot.query.scope import Scope

ARCHIVES = Path(__file__).parent.parent / "archives"
RELEASED = json.loads((ARCHIVES / "format1.json").read_text("utf-8"))
SEARCHES = {
    command["arguments"][1]: command["printed"]
    for command in RELEASED["commands"]
    if command["arguments"][0] == "search" and len(command["arguments"]) == 3
}


def unpacked_in(folder):
    with tarfile.open(ARCHIVES / "format1.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    return folder / "archive"


@pytest.fixture
def old(tmp_path):
    return unpacked_in(tmp_path)


def asked(folder, sql):
    with closing(sqlite3.connect(folder / "archive.db")) as connection:
        return connection.execute(sql).fetchall()


def definitions(store):
    with store.reading() as connection:
        inspector = sa.inspect(connection)
        numbered = "SELECT name FROM sqlite_schema WHERE sql LIKE '%AUTOINCREMENT%' ORDER BY name"
        return connection.exec_driver_sql(numbered).all(), {
            name: (
                {column["name"]: (str(column["type"]), column["nullable"]) for column in inspector.get_columns(name)},
                inspector.get_pk_constraint(name)["constrained_columns"],
                sorted(map(repr, inspector.get_foreign_keys(name))),
                sorted(map(repr, inspector.get_unique_constraints(name))),
                sorted(map(repr, inspector.get_indexes(name))),
            )
            for name in inspector.get_table_names()
        }


def test_migrating_gives_the_tables_of_a_new_archive(old, tmp_path):
    with Store.open(old) as migrated, Store.open(tmp_path / "new", create=True) as new:
        assert definitions(migrated) == definitions(new)
        assert all_rows(migrated)["alembic_version"] == all_rows(new)["alembic_version"]
    # The release refuses any other value than 1, and says to upgrade.
    assert asked(old, "PRAGMA user_version") == asked(tmp_path / "new", "PRAGMA user_version") == [(FORMAT,)]


def test_nothing_is_lost(old):
    kept = [
        "SELECT id, channel, name, path, size, zero, done_until FROM sources",
        "SELECT source, state, start, end FROM coverage",
        "SELECT number, id, rule, channel, zero, start, end, matched, caption, score, box, held, picture FROM alerts",
        "SELECT alert, target, state, due, tries FROM deliveries",
        "SELECT channel, start, end, state, alert FROM appearances",
        "SELECT id, source, key, start, end, box, reach FROM faces",
        "SELECT face, name, is_right FROM face_corrections",
        *(f"SELECT * FROM {table}" for table in ("face_portraits", "face_descriptions", "face_links")),
    ]
    before = [set(asked(old, sql)) for sql in kept]
    captions = asked(old, "SELECT id, start, end, box_left, picture FROM captions JOIN pictures ON caption = id")
    lessons = asked(old, "SELECT id, channel, word, is_right, caption, left, right, picture FROM lessons")
    ties, snoozes = asked(old, "SELECT face, caption FROM face_ties"), asked(old, "SELECT * FROM snoozes")
    (last_id,) = asked(old, "SELECT seq FROM sqlite_sequence WHERE name = 'captions'")
    clips = sorted(old.glob("clips/*/*"))

    with Store.open(old) as store:
        passages = store.passages.get_all([row[0] for row in captions], with_pictures=True)
        assert [(one.id, one.start, one.end, one.box.left, *one.pictures) for one in passages] == captions
        corrections = store.corrections.all()
        assert [
            (c.id, c.channel, c.word, c.is_right, c.passage, *c.extent[1:], *c.pictures) for c in corrections
        ] == lessons
        assert store.sources.get(3).own_words == ("Quillfeather",)
        assert store.aliases()
    assert all(before)
    assert [set(asked(old, sql)) for sql in kept] == before
    assert asked(old, "SELECT face, passage FROM face_ties ORDER BY 1, 2") == ties
    assert asked(old, "SELECT name, snoozed_until FROM rules WHERE snoozed_until") == snoozes
    assert asked(old, "SELECT name FROM rules WHERE NOT is_from_config ORDER BY 1") == [("coast",), ("sport",)]
    assert asked(old, "SELECT count(*) FROM alerts WHERE clip_due") == [(RELEASED["rows"]["wanted_clips"],)]
    assert asked(old, "SELECT count(*) FROM alerts WHERE rule_id IS NULL") == [(0,)]
    assert asked(old, "SELECT seq FROM sqlite_sequence WHERE name = 'passages'") == [last_id]
    assert asked(old, "PRAGMA foreign_key_check") == []
    assert sorted(old.glob("clips/*/*")) == clips != []
    assert not list(old.glob("whoosh-*"))


def seconds_on_air(hits):
    return {(channel, second) for channel, start, end in hits for second in range(round(start), round(end) + 1)}


def check_searches(data, changed=()):
    """The release joined some hits that are now apart, so the times that they cover are compared."""
    for query, printed in SEARCHES.items():
        now = seconds_on_air((hit.channel, hit.start, hit.end) for hit in newsspot.search(query, data=data))
        then = seconds_on_air((hit["channel"], hit["start"], hit["end"]) for hit in printed)
        is_in_crawl = any(word in query for word in ("airport", "storm"))  # whose repeats were joined across gaps
        assert query in changed or now == then or (is_in_crawl and now and now <= then), query


def test_searches_give_what_they_gave_and_reindex_makes_proper_passages(old, caplog):
    check_searches(old)
    assert "newsspot reindex" in caplog.text
    assert [hit.id.split("-")[0] for hit in newsspot.search("election", data=old)] == ["1"]

    with Store.open(old) as store:
        assert upkeep.reindex(store) == RELEASED["rows"]["captions"]
        crawl = [passage.text.casefold() for passage in store.scan(Scope(kinds=("crawl",)))]
        before = all_rows(store, leaving_out=["passage_keys", "postings_parts"])
        assert upkeep.reindex(store) == 0
        assert upkeep.reindex(store, everything=True) == store.passages.count()
        assert all_rows(store, leaving_out=["passage_keys", "postings_parts"]) == before
    caplog.clear()
    check_searches(old, changed=['"Bank of America"'])
    assert "reindex" not in caplog.text
    assert len(newsspot.search('"Bank of America"', data=old)) == 1
    assert "storm closes northern airport" in crawl


def test_a_correction_follows_its_word_into_a_regrouped_passage(old):
    from newsspot.index.corrections import correct

    with Store.open(old) as store:
        for word in ("America", "airport"):
            for hit in newsspot.search(word, data=old):
                correct(store, hit.id, word, is_right=False)
        correct(store, "6-23-129", "Columbia", is_right=True)
        upkeep.reindex(store)
    assert newsspot.search("America OR airport", data=old) == []
    assert [hit.box.top for hit in newsspot.search("Columbia", data=old)] == [283]


KILLED_AT_EACH_STATEMENT = """
import itertools, os, signal, sys
import sqlalchemy as sa
from newsspot.index.store import Store, migrations
from PIL import Image

for last in itertools.count(1, 9):
    if child := os.fork():
        _, status = os.waitpid(child, 0)
        print(os.waitstatus_to_exitcode(status), flush=True)
        sys.stdin.readline()
        if not status:
            break
        continue
    statements = itertools.count()
    def kill(*arguments):
        if next(statements) == last:
            os.kill(os.getpid(), signal.SIGKILL)
    sa.event.listen(sa.Engine, "after_cursor_execute", kill)
    sa.event.listen(sa.Engine, "begin", lambda c: c.connection.execute("PRAGMA cache_size = 5"))
    Store.open(sys.argv[1]).close()
    os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_kill_at_any_point_leaves_format_1_whole(old, tmp_path):
    """The small cache makes SQLite write to its log before the commit, as it does for a large archive."""

    def dump():
        with closing(sqlite3.connect(old / "archive.db")) as connection:
            return list(connection.iterdump()), connection.execute("PRAGMA user_version").fetchone()

    before, kills = dump(), 0
    command = [sys.executable, "-c", KILLED_AT_EACH_STATEMENT, old]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as parent:
        while int(parent.stdout.readline()) == -signal.SIGKILL:
            assert dump() == before
            kills += 1
            parent.stdin.write("\n")
    assert kills > 10
    with Store.open(old) as store, Store.open(unpacked_in(tmp_path / "undisturbed")) as undisturbed:
        assert all_rows(store, leaving_out=["rules"]) == all_rows(undisturbed, leaving_out=["rules"])


def test_a_current_archive_opens_without_alembic(old):
    Store.open(old).close()
    code = "import sys; from newsspot.index.store import Store; Store.open(sys.argv[1]).close(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code, old], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"alembic", "numba", "whoosh", "psycopg"} & set(loaded)

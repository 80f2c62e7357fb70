"""The statements that write batches. Building one costs several times as much as running it, so each is built once."""

from typing import Any

import sqlalchemy as sa

from ..database import Database, among_parameter, greatest
from ..schema import Id, Real, coverage, passage_data, passage_keys, passages, snapshots, sources


class Statements:
    def __init__(self, database: Database) -> None:
        def among(column: sa.ColumnElement[Any], name: str) -> sa.ColumnElement[bool]:
            return among_parameter(column, sa.bindparam(name), database.is_embedded)

        number = sa.bindparam("number", type_=Id)
        since, until = sa.bindparam("since", type_=Real), sa.bindparam("until", type_=Real)

        # Sources are locked in the order of their ids, so that two writers cannot each wait for the other.
        columns = sources.c.id, sources.c.channel, sources.c.identity, sources.c.zero, sources.c.is_dated
        held = sa.select(*columns).order_by(sources.c.id).with_for_update(key_share=True)
        has_channel = among(sources.c.channel.concat(""), "channels")  # not by its index
        self.sources_by_id = held.where(among(sources.c.id, "numbers"))
        self.sources_by_identity = held.where(among(sources.c.identity, "identities"), has_channel)
        own_source = sources.update().where(sources.c.id == number)
        self.note_progress = own_source.values(done_until=greatest(sources.c.done_until, until))

        has_key = among(passages.c.key, "keys")
        overlaps = (passages.c.aired_end >= since) & (passages.c.aired_start <= until)
        nearby = sa.select(passages).where(among(passages.c.source, "sources"), overlaps)
        is_fragment = (passages.c.kind == "caption") & ~passages.c.is_whole
        self.passages_by_key = sa.select(passages).where(has_key)
        self.passages_nearby = nearby.order_by(passages.c.source, passages.c.aired_end)
        self.update_passage = passages.update().where(passages.c.id == number)
        self.delete_fragments = passages.delete().where(has_key, is_fragment).returning(passages.c.id)

        self.insert_keys = passage_keys.insert()
        self.update_period = passage_keys.update().where(passage_keys.c.passage == sa.bindparam("refiled"))
        self.delete_keys = passage_keys.delete().where(among(passage_keys.c.passage, "numbers"))
        self.insert_data = passage_data.insert()
        self.delete_data = passage_data.delete().where(among(passage_data.c.passage, "numbers"))

        is_recent = coverage.c.aired_end >= since
        self.coverage_since = sa.select(coverage).where(among(coverage.c.source, "sources"), is_recent)
        self.update_coverage = coverage.update().where(coverage.c.id == number)
        self.insert_snapshot = database.insert(snapshots).on_conflict_do_nothing()


_by_backend: dict[type, Statements] = {}


def statements_of(database: Database) -> Statements:
    backend = type(database.backend)
    if backend not in _by_backend:
        _by_backend[backend] = Statements(database)
    return _by_backend[backend]

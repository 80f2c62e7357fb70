"""The tables of format 2, as they were released. They never change: a later format alters them in its own revision."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Double, Integer, LargeBinary, Text


def _table(
    name: str,
    key: tuple[str, ...],
    columns: dict[str, Any],
    *constraints: Any,
    nullable: tuple[str, ...] = (),
    autoincrement: bool = False,
) -> None:
    defined = [sa.Column(column, kind, nullable=column in nullable) for column, kind in columns.items()]
    op.create_table(
        name,
        *defined,
        sa.PrimaryKeyConstraint(*key, name=f"{name}_key"),
        *constraints,
        sqlite_autoincrement=autoincrement,
    )


def _owned(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=f"{table}_to_{column}", ondelete="CASCADE")


def _unique(table: str, *columns: str) -> sa.UniqueConstraint:
    return sa.UniqueConstraint(*columns, name="_".join([table, "unique", *columns]))


def create_tables() -> None:
    """For SQLite. No archive on PostgreSQL is older than format 2."""
    _table("addresses", ("name",), {"name": Text, "service": Text, "paused_until": Double})
    _table(
        "alerts",
        ("number",),
        {
            "number": Integer,
            "id": Text,
            "rule": Text,
            "rule_id": Integer,
            "cause": Text,
            "channel": Text,
            "zero": Double,
            "start": Double,
            "end": Double,
            "matched": Text,
            "terms": JSON,
            "caption": Text,
            "score": Double,
            "box": JSON,
            "kind": Text,
            "programme": Text,
            "hit_id": Text,
            "held": Integer,
            "raised": Double,
            "clip_due": Double,
            "picture": LargeBinary,
            "snapshot": LargeBinary,
        },
        _unique("alerts", "id"),
        nullable=("rule_id", "box", "kind", "programme", "hit_id", "clip_due", "picture", "snapshot"),
        autoincrement=True,
    )
    op.create_index("alerts_by_clip_due", "alerts", ["clip_due"])
    op.create_index("alerts_by_end", "alerts", ["end"])
    op.create_index("alerts_by_rule", "alerts", ["rule_id", "channel", "matched", "end"])
    _table(
        "appearances",
        ("rule_id", "subject"),
        {
            "rule_id": Integer,
            "subject": Text,
            "channel": Text,
            "start": Double,
            "end": Double,
            "wording": Text,
            "is_whole": Boolean,
            "state": Text,
            "alert": Text,
        },
    )
    op.create_index("appearances_by_alert", "appearances", ["alert"])
    op.create_index("appearances_by_rule", "appearances", ["rule_id", "channel", "end"])
    _table(
        "corrections",
        ("id",),
        {
            "id": Integer,
            "channel": Text,
            "word": Text,
            "is_right": Boolean,
            "passage": Integer,
            "line": Integer,
            "left": Integer,
            "right": Integer,
            "made": Double,
            "shown": Text,
            "wording": Text,
            "model": Text,
            "languages": JSON,
            "pictures": LargeBinary,
        },
        autoincrement=True,
    )
    _table("facts", ("name",), {"name": Text, "value": JSON}, nullable=("value",))
    _table("leases", ("name",), {"name": Text, "holder": Text, "until": Double})
    _table(
        "live_channels",
        ("channel",),
        {
            "channel": Text,
            "muted_phrases": JSON,
            "muted_regions": JSON,
            "updated": Double,
            "aired": Double,
            "state": Text,
            "reason": Text,
            "lag": Double,
            "captions": JSON,
            "programme": Text,
            "recorder_url": Text,
            "recorder_token": Text,
            "preview": LargeBinary,
        },
        nullable=("programme", "recorder_url", "recorder_token", "preview"),
    )
    _table("postings_parts", ("name",), {"name": Text, "first": Integer, "last": Integer, "size": Integer})
    _table("readers", ("id",), {"id": Integer, "model": Text, "vocabulary": Integer})
    _table(
        "rules",
        ("id",),
        {
            "id": Integer,
            "name": Text,
            "is_from_config": Boolean,
            "definition": Text,
            "version": Integer,
            "snoozed_until": Double,
            "reported_until": Double,
        },
        _unique("rules", "name", "is_from_config"),
        autoincrement=True,
    )
    _table(
        "shared_files",
        ("folder", "name"),
        {"folder": Text, "name": Text, "time": Double, "size": BigInteger, "content": LargeBinary},
    )
    op.create_index("shared_files_by_time", "shared_files", ["folder", "time"])
    _table(
        "sources",
        ("id",),
        {
            "id": Integer,
            "channel": Text,
            "identity": Text,
            "programme": Integer,
            "name": Text,
            "path": Text,
            "size": BigInteger,
            "vocabulary": Integer,
            "zero": Double,
            "is_dated": Boolean,
            "is_live": Boolean,
            "done_until": Double,
            "with_faces": Boolean,
            "details": JSON,
        },
        nullable=("path", "size"),
        autoincrement=True,
    )
    op.create_index("sources_by_channel", "sources", ["channel"])
    op.create_index("sources_by_identity", "sources", ["identity"])
    op.create_index("sources_by_path", "sources", ["path"])
    _table("vocabularies", ("id",), {"id": Integer, "languages": JSON, "own_words": JSON})
    _table(
        "coverage",
        ("id",),
        {"id": Integer, "source": Integer, "state": Text, "start": Double, "end": Double, "aired_end": Double},
        _owned("coverage", "source", "sources"),
    )
    op.create_index("coverage_by_source", "coverage", ["source", "aired_end"])
    _table(
        "deliveries",
        ("alert", "target"),
        {
            "alert": Text,
            "target": Text,
            "batch": Text,
            "digest_of": Integer,
            "state": Text,
            "due": Double,
            "tries": Integer,
            "reason": Text,
        },
        _owned("deliveries", "alert", "alerts"),
        nullable=("batch", "digest_of"),
    )
    op.create_index("deliveries_by_batch", "deliveries", ["batch"])
    op.create_index("deliveries_due", "deliveries", ["target", "state", "due"])
    _table(
        "faces",
        ("id",),
        {
            "id": Integer,
            "source": Integer,
            "key": Text,
            "revision": Integer,
            "run": Double,
            "start": Double,
            "end": Double,
            "page": Integer,
            "box": JSON,
            "reach": JSON,
            "frame": JSON,
            "tie_after": Double,
            "to_link": Integer,
        },
        _owned("faces", "source", "sources"),
        _unique("faces", "source", "key"),
        nullable=("page", "frame", "tie_after"),
        autoincrement=True,
    )
    op.create_index("faces_by_end", "faces", ["source", "end", "start"])
    op.create_index("faces_to_link", "faces", ["to_link"])
    op.create_index("faces_to_tie", "faces", ["tie_after"])
    _table(
        "passages",
        ("id",),
        {
            "id": Integer,
            "source": Integer,
            "key": Text,
            "revision": Integer,
            "kind": Text,
            "start": Double,
            "end": Double,
            "aired_start": Double,
            "aired_end": Double,
            "is_long": Boolean,
            "is_whole": Boolean,
            "page": Integer,
            "programme": Text,
            "reader": Integer,
            "text": Text,
            "wording": Text,
            "layout": LargeBinary,
        },
        _owned("passages", "source", "sources"),
        _unique("passages", "key"),
        nullable=("page", "programme"),
        autoincrement=True,
    )
    op.create_index("passages_by_reader", "passages", ["reader", "aired_end"])
    op.create_index("passages_by_source", "passages", ["source", "aired_end"])
    op.create_index("passages_by_time", "passages", ["is_long", "aired_end", "source"])
    _table(
        "snapshots",
        ("source", "page", "time"),
        {"source": Integer, "page": Integer, "time": Double, "picture": LargeBinary},
        _owned("snapshots", "source", "sources"),
    )
    _table(
        "face_corrections",
        ("id",),
        {"id": Integer, "face": Integer, "name": Text, "is_right": Boolean, "made": Double},
        _owned("face_corrections", "face", "faces"),
        autoincrement=True,
    )
    op.create_index("face_corrections_by_face", "face_corrections", ["face"])
    _table(
        "face_descriptions",
        ("face",),
        {"face": Integer, "description": LargeBinary},
        _owned("face_descriptions", "face", "faces"),
    )
    _table(
        "face_links",
        ("face", "labelled"),
        {"face": Integer, "labelled": Integer, "likeness": Double},
        _owned("face_links", "face", "faces"),
        _owned("face_links", "labelled", "faces"),
    )
    op.create_index("face_links_by_labelled", "face_links", ["labelled"])
    _table(
        "face_portraits",
        ("face",),
        {"face": Integer, "portraits": LargeBinary},
        _owned("face_portraits", "face", "faces"),
    )
    _table(
        "face_ties",
        ("face", "passage"),
        {"face": Integer, "passage": Integer},
        _owned("face_ties", "face", "faces"),
        _owned("face_ties", "passage", "passages"),
    )
    op.create_index("face_ties_by_passage", "face_ties", ["passage"])
    _table(
        "passage_data",
        ("passage",),
        {"passage": Integer, "lattices": LargeBinary, "pictures": LargeBinary},
        _owned("passage_data", "passage", "passages"),
    )
    _table(
        "passage_keys",
        ("number",),
        {"number": Integer, "passage": Integer, "period": BigInteger, "keys": Text},
        _owned("passage_keys", "passage", "passages"),
        _unique("passage_keys", "passage"),
        autoincrement=True,
    )

"""From format 1, which only SQLite ever had: each caption becomes a passage of one line, under the same id.

Its reading is left stale, since that takes a model, and a migration must give the same whichever model is installed.
"""

import hashlib
import io
import json
import time
import unicodedata
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op
from newsspot.index.store.migrations.tables_2 import create_tables  # Alembic loads this file outside any package
from PIL import Image

revision = "2"
down_revision = None

_MODEL = "format 1"

# Readings, clusters and the state of live channels are made again. They go first, so that their space is used again.
_DROPPED = "second_looks", "lattices", "readings", "cluster_counts", "clusters", "segments", "live"
_CARRIED = (
    *("readers", "sources", "coverage", "captions", "pictures", "lessons", "facts"),
    *("rules", "snoozes", "alerts", "deliveries", "appearances", "wanted_clips"),
    *("faces", "face_portraits", "face_descriptions", "face_ties", "face_corrections", "face_links"),
)
_NUMBERED = {
    "sources": "sources",
    "captions": "passages",
    "lessons": "corrections",
    "alerts": "alerts",
    "faces": "faces",
}

_PASSAGES = """
INSERT OR IGNORE INTO vocabularies (id, languages, own_words)
SELECT vocabulary_id(languages, own_words), languages, own_words FROM old_readers;

CREATE TEMPORARY TABLE new_ids AS
SELECT id AS old, vocabulary_id(languages, own_words) AS vocabulary,
    reader_id(vocabulary_id(languages, own_words)) AS reader
FROM old_readers;

INSERT OR IGNORE INTO readers (id, model, vocabulary) SELECT reader, :model, vocabulary FROM new_ids;

INSERT INTO sources (id, channel, identity, programme, name, path, size, vocabulary, zero, is_dated, is_live,
    done_until, with_faces, details)
SELECT id, channel, iif(live, printf('%.3f', zero), identity), programme, name, path, size, vocabulary, zero, dated,
    live, done_until, with_faces, '{}'
FROM old_sources JOIN new_ids ON old = old_sources.reader;

INSERT INTO coverage (source, state, start, "end", aired_end)
SELECT source, state, start, "end", zero + "end" FROM old_coverage JOIN old_sources ON id = source;

INSERT INTO passages (id, source, key, revision, kind, start, "end", aired_start, aired_end, is_long, is_whole, page,
    reader, text, wording, layout)
SELECT old_captions.id, source, source || '/format 1 ' || key, revision, iif(speed, 'crawl', 'caption'), start, "end",
    zero + start, zero + "end", "end" - start > 300, TRUE, page, new_ids.reader, '', '',
    layout(box_left, box_top, box_right, box_bottom, origin, scale, speed, picture)
FROM old_captions
JOIN old_pictures ON caption = old_captions.id
JOIN old_sources ON old_sources.id = source
JOIN new_ids ON old = old_sources.reader
ORDER BY old_captions.id;

INSERT INTO passage_data (passage, lattices, pictures) SELECT caption, x'', as_list(picture) FROM old_pictures;

INSERT INTO passage_keys (passage, period, keys) SELECT id, period(aired_start, is_long), '' FROM passages;

INSERT INTO corrections (id, channel, word, is_right, passage, line, "left", "right", made, shown, wording, model,
    languages, pictures)
SELECT old_lessons.id, channel, word, is_right, caption, 0, "left", "right", made, '', '', :model, languages,
    as_list(picture)
FROM old_lessons JOIN old_readers ON old_readers.id = reader;

DROP TABLE new_ids
"""

_ALERTS = """
INSERT INTO rules (name, is_from_config, definition, version, snoozed_until, reported_until)
SELECT name, is_from_config, definition, 1, coalesce((SELECT until FROM old_snoozes WHERE rule = name), 0), :now
FROM (
    SELECT json_extract(one.value, '$.name') AS name, TRUE AS is_from_config, one.value AS definition
    FROM old_facts, json_each(old_facts.value) AS one WHERE old_facts.name = 'config rules'
    UNION ALL SELECT name, FALSE, rule FROM old_rules
);

INSERT OR IGNORE INTO addresses (name, service, paused_until)
SELECT one.value, service_of(one.value), 0
FROM old_facts, json_each(old_facts.value) AS one WHERE old_facts.name = 'targets';

-- A rule of the config hid a stored one of the same name.
CREATE TEMPORARY TABLE rule_ids AS
SELECT name, id FROM rules WHERE is_from_config OR name NOT IN (SELECT name FROM rules WHERE is_from_config);

-- A clip began 5 seconds before its alert, and ended 15 seconds after.
INSERT INTO alerts (number, id, rule, rule_id, cause, channel, zero, start, "end", matched, terms, caption, score, box,
    held, raised, clip_due, picture)
SELECT number, old.id, rule, rule_ids.id, iif(box IS NULL, 'trouble', 'hit'), channel, zero, start, "end", matched,
    iif(box IS NULL, '[]', json_array(matched)), caption, score, box, held, raised,
    (SELECT old.start + 15 FROM old_wanted_clips AS clip
        WHERE saved AND clip.channel = old.channel AND abs(clip.start + 5 - old.start) < 0.01),
    picture
FROM old_alerts AS old LEFT JOIN rule_ids ON name = rule;

INSERT INTO deliveries (alert, target, batch, digest_of, state, due, tries, reason)
SELECT alert, target, iif(digest IS NOT NULL AND state = 'pending' AND NOT tries, NULL, batch),
    iif(digest IS NULL, NULL, coalesce(rule_ids.id, 0)), state, due, tries, ''
FROM old_deliveries LEFT JOIN rule_ids ON name = digest;

-- The cooldown compared glyphs, which no later model shares. The caption of the alert stands in for them.
INSERT INTO appearances (rule_id, subject, channel, start, "end", wording, is_whole, state, alert)
SELECT rule_ids.id, 'old-' || old.id, old.channel, old.start, old."end", wording(coalesce(caption, '')), FALSE, state,
    alert
FROM old_appearances AS old JOIN rule_ids ON name = old.rule LEFT JOIN old_alerts ON old_alerts.id = alert;

DROP TABLE rule_ids
"""

_FACES = """
UPDATE sources SET with_faces = TRUE WHERE is_live AND id IN (SELECT source FROM old_faces);

INSERT INTO faces (id, source, key, revision, run, start, "end", page, box, reach, tie_after, to_link)
SELECT id, source, key, revision, run, start, "end", page, box, reach, tie_after, to_link FROM old_faces;

INSERT INTO face_portraits (face, portraits) SELECT face, portraits FROM old_face_portraits;

INSERT INTO face_descriptions (face, description) SELECT face, description FROM old_face_descriptions;

INSERT INTO face_ties (face, passage) SELECT face, caption FROM old_face_ties;

INSERT INTO face_corrections (face, name, is_right, made) SELECT face, name, is_right, 0 FROM old_face_corrections;

INSERT INTO face_links (face, labelled, likeness) SELECT face, labelled, likeness FROM old_face_links
"""


def upgrade() -> None:
    connection = op.get_bind()
    _set_aside(connection)
    create_tables()
    _define_functions(connection.connection.driver_connection)
    for script in (_PASSAGES, _ALERTS, _FACES):
        for statement in script.split(";\n"):
            connection.execute(sa.text(statement), {"model": _MODEL, "now": time.time()})
    for old, new in _NUMBERED.items():  # the id of something that was pruned must not come to mean something else
        op.execute(f"DELETE FROM sqlite_sequence WHERE name = '{new}'")
        op.execute(f"UPDATE sqlite_sequence SET name = '{new}' WHERE name = 'old_{old}'")
    for name in _CARRIED:
        op.drop_table(f"old_{name}")


def _set_aside(connection: sa.Connection) -> None:
    """Free the names of the old tables and indexes."""
    named = "SELECT type, name FROM sqlite_schema WHERE type IN ('index', 'trigger') AND sql IS NOT NULL"
    for kind, name in connection.exec_driver_sql(named).all():
        op.execute(f'DROP {kind} "{name}"')
    for name in _DROPPED:
        op.drop_table(name)
    for name in _CARRIED:
        op.rename_table(name, f"old_{name}")


def _define_functions(sqlite: Any) -> None:
    for function in (vocabulary_id, reader_id, layout, as_list, period, service_of, wording):
        sqlite.create_function(function.__name__, -1, function, deterministic=True)


def _id_of(content: list[object]) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(content).encode()).digest()[:8]) >> 1


def vocabulary_id(languages: str, own_words: str) -> int:
    return _id_of([json.loads(languages), json.loads(own_words)])


def reader_id(vocabulary: int) -> int:
    return _id_of([_MODEL, vocabulary])


def layout(
    left: int, top: int, right: int, bottom: int, offset: float, scale: float, speed: float, picture: bytes
) -> bytes:
    """Format 1 did not record the frame's size. A stretch of a crawl may begin and end within an item."""
    try:
        width = Image.open(io.BytesIO(picture), formats=["WEBP", "PNG"]).width
    except OSError:  # one damaged picture must not keep the whole archive shut
        width = round((right - left) / scale)
    line = (left, top, right, bottom), width, offset, scale, False
    return msgspec.msgpack.encode([[line], [], speed, (0, 0), bool(speed)])


def as_list(picture: bytes) -> bytes:
    return msgspec.msgpack.encode([picture])


def period(aired_start: float, is_long: int) -> int:
    return -(2**62) if is_long else int(aired_start // 60)


def service_of(address: str) -> str:
    return address.rpartition("-")[0]


def wording(caption: str) -> str:
    return "".join(character for character in caption if unicodedata.category(character)[0] in "LMN")

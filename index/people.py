"""Find a person's faces by name."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.records import Hit
from ..core.text import scripts_in
from ..core.times import utc
from ..faces.names import gives_name
from ..match.learned.keys import signatures_of
from ..match.learned.reader import Reader, Reading, model_name
from ..match.learned.watchlist import Watchlist, folded_keywords, keyword_words, reader_for
from .archive import Archive
from .captions import picture_of, reading_of
from .face_links import is_part_of, may_be_one
from .faces import ID_PREFIX, box_in
from .search import Scope

_TIE_SURENESS = 0.95


class _Named(NamedTuple):
    score: float
    spelling: str


def person_hits(archive: Archive, names: Sequence[str], scope: Scope) -> list[Hit]:
    """One hit for each track of the person, the one that ended last first. The first spelling is their `keyword`."""
    folded_keywords(names)
    scope = scope.checked(archive)
    within = f"""sources CROSS JOIN faces ON faces.source = sources.id
        WHERE {scope.sql[0]} AND end >= ? - zero AND start <= ? - zero"""
    values = scope.sql[1], scope.since, scope.until
    links = archive.rows(f"SELECT * FROM face_links WHERE face IN (SELECT faces.id FROM {within})", *values)
    labelled = {link["labelled"] for link in links} | {
        row[0]
        for table in ("face_ties", "face_corrections")
        for row in archive.rows(f"SELECT faces.id FROM {within} AND faces.id IN (SELECT face FROM {table})", *values)
    }
    named = _named(archive, names, json.dumps(list(labelled)), links)
    rows = archive.rows(
        f"""SELECT faces.*, name, channel, zero, dated FROM faces CROSS JOIN sources ON source = sources.id
        WHERE faces.id IN (SELECT value FROM json_each(?)) AND {scope.sql[0]}
            AND end >= ? - zero AND start <= ? - zero ORDER BY zero + end DESC, page""",
        *(json.dumps(list(named)), *values),
    )
    return [face_hit(row, names[0], *named[row["id"]]) for row in rows]


def _named(archive: Archive, names: Sequence[str], labelled: str, links: Sequence[sqlite3.Row]) -> dict[int, _Named]:
    """The user's word comes before a caption's, and either before a likeness."""
    said = archive.rows("SELECT * FROM face_corrections WHERE face IN (SELECT value FROM json_each(?))", labelled)
    related = [row for row in said if any(may_be_one(name, row["name"]) for name in names)]
    denied = {row["face"] for row in related if not row["is_right"]}
    others = {row["face"] for row in said if row["is_right"]} - {row["face"] for row in related}
    sure = {face: named for face, named in sorted(_by_captions(archive, names, labelled)) if face not in denied}
    confirmed = [row for row in related if row["is_right"]]
    sure |= {row["face"]: _Named(1, name) for row in confirmed for name in names if is_part_of(name, row["name"])}
    likely: dict[int, _Named] = {}
    decided = denied | others
    for face, model, likeness in sorted(links, key=lambda link: -link["likeness"]):
        if face not in decided and (model in sure or model in denied):  # it follows the one that it is most like
            decided.add(face)
            if model in sure:
                likely[face] = sure[model]._replace(score=sure[model].score * likeness * _TIE_SURENESS)
    return likely | sure


def _by_captions(archive: Archive, names: Sequence[str], labelled: str) -> Iterator[tuple[int, _Named]]:
    ties: dict[int, list[sqlite3.Row]] = defaultdict(list)
    for tie in archive.rows(
        """SELECT face, face_ties.caption, reader, model, signatures FROM face_ties JOIN faces ON face = faces.id
        JOIN sources ON source = sources.id LEFT JOIN readings ON readings.caption = face_ties.caption
        WHERE face IN (SELECT value FROM json_each(?))""",
        labelled,
    ):
        ties[tie["reader"]].append(tie)
    for number, own_ties in ties.items():
        reader = archive.reader(number)
        for name in (name for name in names if scripts_in(name) <= reader.scripts | {"Latn"}):
            watchlist = Watchlist([name], reader.lexicon)
            for face, reading in _readings(archive, reader, name, own_ties):
                sightings = (one for one in watchlist.find(reading) if gives_name(reading, one))
                yield from ((face, _Named(one.score * _TIE_SURENESS, name)) for one in sightings)


def _readings(
    archive: Archive, reader: Reader, name: str, ties: Sequence[sqlite3.Row]
) -> Iterator[tuple[int, Reading]]:
    """Of the tied captions that may hold the name. One with a glyph that the reader lacks is sought in pictures."""
    if not reader.can_see(keyword_words(name)):
        fuller = reader_for([name], reader.languages, reader.own_words)
        yield from ((tie["face"], fuller.read(picture_of(archive, tie["caption"]))) for tie in ties)
        return
    needed = signatures_of(name, reader)
    for tie in ties:
        present = set(np.frombuffer(tie["signatures"] or b"", "<i4").tolist())
        if tie["model"] != model_name() or any(some <= present for some in needed):
            yield tie["face"], reading_of(archive, tie["caption"], reader)


def face_hit(face: sqlite3.Row, keyword: str, score: float, spelling: str | None = None) -> Hit:
    """From a row of `faces` with its source's name, channel and date."""
    return Hit(
        *(face["name"], face["channel"], keyword, face["start"], face["end"], score, box_in(face)),
        at=utc(face["zero"] + face["start"]) if face["dated"] else None,
        page=face["page"],
        matched=spelling if spelling != keyword else None,
        id=f"{ID_PREFIX}{face['id']}",
        inferred=True,
    )

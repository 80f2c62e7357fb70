"""The tables of faces, which are stored only when asked for. Times count seconds from their source's `zero`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import batched
from math import dist
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Connection, Index, Integer, Table

from ...core.records.live import WATCHED
from ...core.records.samples import Box
from ...faces.tracks import FaceTrack, centre
from ...query.scope import Scope
from .database import Database, greatest
from .schema import (
    Blob,
    Json,
    Real,
    Text,
    coverage,
    id_column,
    metadata,
    owned_by,
    passage_keys,
    passages,
    sources,
)

# Values of `faces.to_link`.
LINKED = 0
UNLINKED = 1  # it is yet to be compared with the labelled faces
NEWLY_LABELLED = 2  # and earlier faces are yet to be compared with it

_IDS_IN_A_STATEMENT = 500

faces = Table(
    "faces",
    metadata,
    id_column(),
    owned_by("source", sources),
    Column("key", Text, nullable=False),  # `FaceTrack` explains the columns from here to `reach`
    Column("revision", Integer, nullable=False),
    Column("run", Real, nullable=False),
    Column("start", Real, nullable=False),
    Column("end", Real, nullable=False),
    Column("page", Integer),
    Column("box", Json, nullable=False),
    Column("reach", Json, nullable=False),
    Column("frame", Json),  # NULL for a face that was stored in format 1
    Column("tie_after", Real),  # its captions are weighed again once its source is read past this; NULL when settled
    Column("to_link", Integer, nullable=False),
    sa.UniqueConstraint("source", "key"),
    Index("faces_by_end", "source", "end", "start"),
    Index("faces_to_tie", "tie_after"),
    Index("faces_to_link", "to_link"),
    sqlite_autoincrement=True,
)

face_portraits = Table(
    "face_portraits",
    metadata,
    owned_by("face", faces, primary_key=True),
    Column("portraits", Blob, nullable=False),
)

face_descriptions = Table(
    "face_descriptions",
    metadata,
    owned_by("face", faces, primary_key=True),
    Column("description", Blob, nullable=False),
)

# A face is labelled by a tie or by a correction. A tie holds no name: a name is sought in its passage by sight.
face_ties = Table(
    "face_ties",
    metadata,
    owned_by("face", faces, primary_key=True),
    owned_by("passage", passages, primary_key=True),
    Index("face_ties_by_passage", "passage"),
)

face_corrections = Table(
    "face_corrections",
    metadata,
    id_column(),
    owned_by("face", faces),
    Column("name", Text, nullable=False),
    Column("is_right", Boolean, nullable=False),
    Column("made", Real, nullable=False),
    Index("face_corrections_by_face", "face"),
    sqlite_autoincrement=True,
)

# A face takes the names of the labelled faces that it clusters with.
face_links = Table(
    "face_links",
    metadata,
    owned_by("face", faces, primary_key=True),
    owned_by("labelled", faces, primary_key=True),
    Column("likeness", Real, nullable=False),
    Index("face_links_by_labelled", "labelled"),
)

type Row = sa.Row[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class StoredFace:
    id: int
    source: int
    start: float
    end: float
    page: int | None
    box: Box
    reach: Box
    frame: tuple[int, int]
    tie_after: float | None
    to_link: int


class Tie(NamedTuple):
    face: int
    passage: int
    reader: int
    keys: frozenset[str]
    """The passage's, which say whether it is worth reading for a name."""


class Link(NamedTuple):
    face: int
    labelled: int
    likeness: float


@dataclass(frozen=True, slots=True)
class FaceCorrection:
    """The user's word that a face is, or is not, a person."""

    id: int
    face: int
    name: str
    is_right: bool
    made: float
    """In Unix time."""
    channel: str


class Faces:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.labels = Labels(database)

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """A transaction in which nobody else changes any face."""
        with self._database.transaction() as connection:
            self._database.lock("faces")
            yield connection

    def write(self, origin_id: int, tracks: Sequence[FaceTrack]) -> None:
        """Storing the same again, or an older revision, changes nothing."""
        if tracks:
            with self.changing() as connection:
                for track in tracks:
                    self._write(connection, origin_id, track)

    def get(self, numbers: Iterable[int]) -> list[StoredFace]:
        return [_face_in(row) for row in _rows_for(self._database, sa.select(faces), faces.c.id, numbers)]

    def newest(self, scope: Scope, limit: int | None) -> list[StoredFace]:
        newest_first = (sources.c.zero + faces.c.end).desc(), faces.c.page, faces.c.id
        return self._faces(_in_scope(scope, faces).order_by(*newest_first).limit(limit))

    def beside(self, face: StoredFace) -> list[StoredFace]:
        """The other faces that were on screen with it."""
        return self._faces(
            sa.select(faces).where(
                faces.c.source == face.source,
                faces.c.end >= face.start,
                faces.c.start <= face.end,
                faces.c.page == face.page,
                faces.c.id != face.id,
            )
        )

    def id_range(self) -> range:
        ((first, last),) = self._database.rows(sa.select(sa.func.min(faces.c.id), sa.func.max(faces.c.id)))
        return range(0) if first is None else range(first, last + 1)

    def portraits(self, number: int) -> bytes:
        return bytes(self._database.value(sa.select(face_portraits.c.portraits).where(face_portraits.c.face == number)))

    def descriptions(self, numbers: Iterable[int]) -> dict[int, bytes]:
        rows = _rows_for(self._database, sa.select(face_descriptions), face_descriptions.c.face, numbers)
        return {row.face: row.description for row in rows}

    def due_for_ties(self) -> dict[int, float]:
        """The faces whose captions should be weighed now, each with the time up to which its source is stored."""
        watched = sa.select(coverage.c.end).where(coverage.c.source == sources.c.id, coverage.c.state == WATCHED)
        watched_until = watched.order_by(coverage.c.end.desc()).limit(1).scalar_subquery()
        stored_until = sa.case((sources.c.is_live, watched_until), else_=sources.c.done_until).label("stored_until")
        due = sa.select(faces.c.id, stored_until).join_from(faces, sources)
        due = due.where(faces.c.tie_after.is_not(None), faces.c.tie_after < stored_until)
        return {row.id: row.stored_until for row in self._database.rows(due)}

    def put_off_ties(self, number: int, until: float | None) -> None:
        """With None, the face's captions are settled."""
        with self.changing() as connection:
            connection.execute(faces.update().where(faces.c.id == number).values(tie_after=until))

    def due_for_links(self, limit: int) -> list[StoredFace]:
        return self._faces(sa.select(faces).where(faces.c.to_link > LINKED).limit(limit))

    def mark(self, numbers: Iterable[int], to_link: int) -> None:
        """Set `to_link`. Only LINKED lowers it."""
        value = LINKED if to_link == LINKED else greatest(faces.c.to_link, to_link)
        with self.changing() as connection:
            for some in batched(numbers, _IDS_IN_A_STATEMENT, strict=False):
                connection.execute(faces.update().where(faces.c.id.in_(some)).values(to_link=value))

    def remove(self, numbers: Iterable[int] | None) -> list[int]:
        """With None, every face. Returns the ids of those that were there."""
        removal = faces.delete().returning(faces.c.id)
        with self.changing() as connection:
            if numbers is None:
                return list(connection.scalars(removal))
            return [row.id for row in _rows_for(self._database, removal, faces.c.id, numbers)]

    def prune(self, before: float) -> dict[str, int]:
        """Erase the faces that live channels showed before a Unix time."""
        old = sa.select(faces.c.id).join_from(sources, faces)
        old = old.where(sources.c.is_live, faces.c.end < before - sources.c.zero).limit(_IDS_IN_A_STATEMENT)
        count = 0
        while rows := self._database.rows(old):
            count += len(self.remove(row.id for row in rows))
        return {"faces": count}

    def _faces(self, query: sa.Executable) -> list[StoredFace]:
        return [_face_in(row) for row in self._database.rows(query)]

    def _write(self, connection: Connection, source: int, track: FaceTrack) -> None:
        own = connection.execute(sa.select(faces).where(faces.c.source == source, faces.c.key == track.key)).first()
        old = own or _seen_in_another_run(connection, source, track)
        if old is None:
            self._write_portraits(_insert(connection, source, track), track)
            return
        change = faces.update().where(faces.c.id == old.id)
        if track.end > old.end:
            reach = Box(*old.reach).union(track.reach)
            tie_after = old.end if old.tie_after is None else old.tie_after
            connection.execute(change.values(end=track.end, reach=reach, tie_after=tie_after))
        if own and track.revision > own.revision:
            connection.execute(change.values(revision=track.revision, to_link=max(own.to_link, UNLINKED)))
            self._write_portraits(own.id, track)

    def _write_portraits(self, number: int, track: FaceTrack) -> None:
        self._database.upsert(face_portraits, {"face": number, "portraits": track.portraits})
        self._database.upsert(face_descriptions, {"face": number, "description": track.description})


class Labels:
    """What names faces: ties to captions, corrections, and links to the faces that have either."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def tie(self, face: int, passage: int) -> bool:
        """Returns whether the tie is new."""
        insert = self._database.insert(face_ties).on_conflict_do_nothing().returning(face_ties.c.face)
        with self._database.transaction() as connection:
            return connection.execute(insert, {"face": face, "passage": passage}).first() is not None

    def ties(self, numbers: Iterable[int]) -> list[Tie]:
        query = sa.select(face_ties, passages.c.reader, passage_keys.c["keys"].label("spaced_keys"))
        query = query.join_from(face_ties, passages).outerjoin(passage_keys).order_by(face_ties.c.passage)
        rows = _rows_for(self._database, query, face_ties.c.face, numbers)
        return [Tie(row.face, row.passage, row.reader, frozenset((row.spaced_keys or "").split())) for row in rows]

    def labelled_in(self, scope: Scope) -> set[int]:
        in_scope = _in_scope(scope, faces.c.id)
        return {
            row.id
            for table in (face_ties, face_corrections)
            for row in self._database.rows(in_scope.where(sa.exists().where(table.c.face == faces.c.id)))
        }

    def newest_labelled(self, limit: int) -> set[int]:
        """So many tied faces, and so many corrected ones."""
        return {
            row.face
            for table in (face_ties, face_corrections)
            for row in self._database.rows(
                sa.select(table.c.face).distinct().order_by(table.c.face.desc()).limit(limit)
            )
        }

    def links_of(self, numbers: Iterable[int]) -> list[Link]:
        return [Link(*row) for row in _rows_for(self._database, sa.select(face_links), face_links.c.face, numbers)]

    def links_in(self, scope: Scope) -> list[Link]:
        query = _in_scope(scope, face_links).join(face_links, face_links.c.face == faces.c.id)
        return [Link(*row) for row in self._database.rows(query)]

    def replace_links(self, numbers: Collection[int], links: Sequence[Link]) -> None:
        """`links` are now all that lead from these faces."""
        with self._database.transaction() as connection:
            connection.execute(face_links.delete().where(face_links.c.face.in_(numbers)))
            self._database.upsert(face_links, [link._asdict() for link in links])

    def remove_links_to(self, labelled: int) -> list[int]:
        """Returns the faces that they led from."""
        removal = face_links.delete().where(face_links.c.labelled == labelled).returning(face_links.c.face)
        with self._database.transaction() as connection:
            return list(connection.scalars(removal))

    def add_correction(self, face: int, name: str, is_right: bool, made: float) -> int:
        insert = face_corrections.insert().values(face=face, name=name, is_right=is_right, made=made)
        with self._database.transaction() as connection:
            return int(connection.execute(insert.returning(face_corrections.c.id)).scalar_one())

    def remove_correction(self, number: int) -> int | None:
        """Returns the face that it was about, if it was there."""
        removal = face_corrections.delete().where(face_corrections.c.id == number)
        with self._database.transaction() as connection:
            face: int | None = connection.scalar(removal.returning(face_corrections.c.face))
        return face

    def corrections(self, numbers: Iterable[int] | None = None) -> list[FaceCorrection]:
        """Of these faces or of all, newest first."""
        query = sa.select(face_corrections, sources.c.channel).join_from(face_corrections, faces).join(sources)
        if numbers is None:
            rows = self._database.rows(query)
        else:
            rows = _rows_for(self._database, query, face_corrections.c.face, numbers)
        return sorted((FaceCorrection(**row._mapping) for row in rows), key=lambda one: -one.id)


def _in_scope(scope: Scope, wanted: Table | Column[Any]) -> sa.Select[*tuple[Any, ...]]:
    """Select from the faces that touch a scope's period, on its channels."""
    query = sa.select(wanted).select_from(sources).join(faces, faces.c.source == sources.c.id)
    query = query.where(faces.c.end >= scope.since - sources.c.zero, faces.c.start <= scope.until - sources.c.zero)
    if scope.dated_only:
        query = query.where(sources.c.is_dated)
    return query.where(sources.c.channel.in_(scope.channels)) if scope.channels else query


def _rows_for(database: Database, query: Any, column: sa.ColumnElement[Any], numbers: Iterable[int]) -> list[Row]:
    """A statement's rows where a column has one of these values. A statement can hold only so many of them."""
    parts = batched(sorted(set(numbers)), _IDS_IN_A_STATEMENT, strict=False)
    return [row for some in parts for row in database.rows(query.where(column.in_(some)))]


def _face_in(row: Row) -> StoredFace:
    box, reach = Box(*row.box), Box(*row.reach)
    width, height = row.frame or (0, 0)
    frame = width, height
    return StoredFace(row.id, row.source, row.start, row.end, row.page, box, reach, frame, row.tie_after, row.to_link)


def _insert(connection: Connection, source: int, track: FaceTrack) -> int:
    insert = faces.insert().values(
        source=source,
        key=track.key,
        revision=track.revision,
        run=track.run,
        start=track.start,
        end=track.end,
        page=track.page,
        box=track.box,
        reach=track.reach,
        frame=track.frame,
        tie_after=None if track.page else track.start,  # a still has no timing to tie a caption by
        to_link=UNLINKED,
    )
    return int(connection.execute(insert.returning(faces.c.id)).scalar_one())


def _seen_in_another_run(connection: Connection, source: int, track: FaceTrack) -> Row | None:
    """The face that was in this place at this time, before a replay."""
    least_overlap = min(1, (track.end - track.start) / 2)
    at_the_time = sa.select(faces).where(
        faces.c.source == source,
        faces.c.end >= track.start + least_overlap,
        faces.c.start < track.end,
        faces.c.run != track.run,
        faces.c.page.is_(None),
    )
    across, down = centre(track.box)
    in_the_place = []
    for row in connection.execute(at_the_time):
        reach = Box(*row.reach)
        is_inside = reach.left < across < reach.right and reach.top < down < reach.bottom
        if is_inside and 0.6 < Box(*row.box).width / track.box.width < 1.6:
            in_the_place.append(row)
    return min(in_the_place, key=lambda row: dist(centre(Box(*row.reach)), (across, down)), default=None)

"""What users have taught about words."""

from typing import Any

import msgspec
import sqlalchemy as sa

from ...core.errors import NotFoundError
from ...core.records.corrections import Correction
from ...core.records.passages import Extent
from .database import Database, Row
from .schema import LARGEST_ID, corrections

_ALL = sa.select(corrections).order_by(corrections.c.id)


class Corrections:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, correction: Correction) -> int:
        with self._database.transaction() as connection:
            added = connection.execute(corrections.insert().returning(corrections.c.id), _row_of(correction))
            return int(added.scalar_one())

    def replace(self, correction: Correction) -> None:
        """Overwrite the one that has the same id, if it is still there."""
        with self._database.transaction() as connection:
            connection.execute(corrections.update().where(corrections.c.id == correction.id), _row_of(correction))

    def remove(self, number: int) -> None:
        removal = corrections.delete().where(corrections.c.id == number)
        with self._database.transaction() as connection:
            if abs(number) > LARGEST_ID or not connection.execute(removal).rowcount:
                raise NotFoundError(f"there is no correction {number}")

    def all(self) -> list[Correction]:
        """Oldest first."""
        return [_correction_in(row) for row in self._database.rows(_ALL)]

    def version(self) -> tuple[int, int | None]:
        """Changes when one is added or removed. It is cheap enough to ask for every second."""
        ((count, newest),) = self._database.rows(sa.select(sa.func.count(), sa.func.max(corrections.c.id)))
        return count, newest


def _row_of(correction: Correction) -> dict[str, Any]:
    return {
        "channel": correction.channel,
        "word": correction.word,
        "is_right": correction.is_right,
        "passage": correction.passage,
        "line": int(correction.extent.line),
        "left": int(correction.extent.left),
        "right": int(correction.extent.right),
        "made": correction.made,
        "shown": correction.shown,
        "wording": correction.wording,
        "model": correction.model,
        "languages": correction.languages,
        "pictures": msgspec.msgpack.encode(correction.pictures),
    }


def _correction_in(row: Row) -> Correction:
    return Correction(
        channel=row.channel,
        word=row.word,
        is_right=row.is_right,
        passage=row.passage,
        extent=Extent(row.line, row.left, row.right),
        made=row.made,
        shown=row.shown,
        wording=row.wording,
        model=row.model,
        languages=tuple(row.languages),
        pictures=tuple(msgspec.msgpack.decode(row.pictures)),
        id=row.id,
    )

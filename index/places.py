"""A hit's id names a place in the archive: a caption, and two pixel columns of its picture."""

import re
import sqlite3
from typing import NamedTuple, Self

from ..core.errors import NotFoundError
from ..core.pictures import marked
from ..match.learned.features import COLUMN_WIDTH
from ..match.queries import item_around
from .archive import Archive
from .captions import caption_from, picture_of, reading_of
from .faces import ID_PREFIX, face_picture


class Place(NamedTuple):
    caption: int
    left: int
    right: int

    @classmethod
    def named(cls, hit: str) -> Self:
        if not (numbers := re.fullmatch(r"(\d{1,18})-(\d{1,6})-(\d{1,6})", hit, re.ASCII)):
            raise NotFoundError(f"no hit or alert has the id {hit[:40]!r}; `search` prints the ids")
        return cls(*map(int, numbers.groups()))

    def __str__(self) -> str:
        return "-".join(map(str, self))

    def row(self, archive: Archive) -> sqlite3.Row:
        """The caption's columns, and its source's."""
        both = "SELECT * FROM captions JOIN sources ON sources.id = source WHERE captions.id = ?"
        for row in archive.rows(both, self.caption):
            return row
        raise NotFoundError(f"the archive has no hit {self}; it may have been pruned")

    def picture(self, archive: Archive, tight: bool = False) -> bytes:
        """A PNG of the caption, or of the crawl's item, with the word marked."""
        row = self.row(archive)
        reading = reading_of(archive, self.caption, archive.reader(row["reader"]))
        first, last = item_around(caption_from(row), reading, (self.left + self.right) / 2)
        shown = (self.left - 4, self.right + 4) if tight else (first * COLUMN_WIDTH, last * COLUMN_WIDTH)
        return marked(picture_of(archive, self.caption), self.left, self.right, shown)


def picture_of_hit(archive: Archive, hit: str, tight: bool = False) -> bytes:
    return face_picture(archive, hit) if hit.startswith(ID_PREFIX) else Place.named(hit).picture(archive, tight)

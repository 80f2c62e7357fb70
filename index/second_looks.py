"""Read a caption's picture with glyphs that its channel lacks, and keep the lattice for later searches."""

import hashlib
import logging
from contextlib import AbstractContextManager
from functools import cache

from ..core.errors import ArchiveError
from ..match.learned.lattice import Lattice
from ..match.learned.reader import Reader, Reading, model_name
from .archive import Archive
from .captions import picture_of

log = logging.getLogger(__name__)

_A_TRANSACTION = 500


def _name_of(reader: Reader) -> bytes:
    return hashlib.sha256(model_name().encode() + reader.bank.shapes.tobytes()).digest()[:8]


class SecondLooks(AbstractContextManager["SecondLooks"]):
    def __init__(self, archive: Archive) -> None:
        self._archive, self._new = archive, list[tuple[bytes, bytes, int]]()
        self._name_of = cache(_name_of)

    def reading(self, caption: int, first_reading: int, reader: Reader) -> Reading:
        """What is kept goes when the first reading does, as when the picture changes."""
        kept = "SELECT lattice FROM second_looks WHERE reading = ? AND bank = ?"
        if lattice := self._archive.value(kept, first_reading, self._name_of(reader)):
            return Reading(Lattice.from_bytes(lattice), reader.lexicon)
        reading = reader.read(picture_of(self._archive, caption))
        self._new.append((self._name_of(reader), reading.lattice.to_bytes(), first_reading))
        if len(self._new) >= _A_TRANSACTION:
            self._keep()
        return reading

    def __exit__(self, *error: object) -> None:
        if self._new:
            self._keep()

    def _keep(self) -> None:
        new, self._new = self._new, []
        try:
            with Archive(self._archive.folder, patience=1) as own, own.transaction():  # the search is in mid-read
                own.db.executemany("REPLACE INTO second_looks SELECT number, ?, ? FROM readings WHERE number = ?", new)
        except ArchiveError as error:  # a search works in an archive that is busy or cannot be written
            log.debug("second looks were not kept: %s", error)

"""A passage as rows of three tables, and back."""

import dataclasses
from operator import attrgetter
from typing import Any

import msgspec

from ....core.records.passages import Line, Origin, Passage, StoredReading
from ....core.records.samples import Box
from ..database import Row
from ..readers import Reader, Vocabulary
from ..schema import LONG_SECONDS

PERIOD_SECONDS = 60
ANY_PERIOD = -(2**62)
_LONGEST_KEY = 200  # PostgreSQL's index refuses very long ones

_line_values = attrgetter(*(field.name for field in dataclasses.fields(Line)))
_encode = msgspec.msgpack.Encoder(enc_hook=lambda number: number.item()).encode  # the hook takes NumPy's numbers


def is_long(passage: Passage) -> bool:
    return bool(passage.end - passage.start > LONG_SECONDS)


def period_of(passage: Passage) -> int:
    """Postings are looked up by period: the minute in which a passage begins, unless it is long."""
    return ANY_PERIOD if is_long(passage) else int(passage.aired.start // PERIOD_SECONDS)


def filed(key: str) -> str:
    """A key as it is stored and sought."""
    return key[:_LONGEST_KEY] if key.isprintable() else key.encode("unicode_escape").decode()[:_LONGEST_KEY]


def row_key(source: int | None, key: str) -> str:
    return f"{source}/{key}"


def reader_of(passage: Passage) -> Reader:
    return Reader(passage.reading.model, Vocabulary(passage.reading.languages, passage.origin.own_words))


def layout_of(passage: Passage) -> bytes:
    """What no query needs, in MessagePack: [lines, word times, speed, frame, is cut]. A line lists its fields."""
    lines = [_line_values(line) for line in passage.lines]
    return _encode((lines, passage.word_times, passage.speed, passage.frame, passage.is_cut))


def passage_row(passage: Passage) -> dict[str, Any]:
    return {
        "source": passage.origin.id,
        "key": row_key(passage.origin.id, passage.key),
        "revision": int(passage.revision),
        "kind": passage.kind,
        "page": passage.page,
        "programme": passage.programme,
        "reader": reader_of(passage).id,
        "text": passage.text,
        "wording": passage.reading.wording,
        "layout": layout_of(passage),
        **times_row(passage),
    }


def times_row(passage: Passage) -> dict[str, Any]:
    """The columns that change while a passage stays on air."""
    aired = passage.aired
    return {
        "start": float(passage.start),
        "end": float(passage.end),
        "aired_start": float(aired.start),
        "aired_end": float(aired.end),
        "is_long": is_long(passage),
        "is_whole": bool(passage.is_whole),
    }


def data_row(passage: Passage) -> dict[str, Any]:
    return {"passage": passage.id, "lattices": passage.reading.lattices, "pictures": _encode(passage.pictures)}


def keys_row(passage: Passage) -> dict[str, Any]:
    return {"passage": passage.id, "period": period_of(passage), "keys": " ".join(map(filed, passage.reading.keys))}


def pictures_in(column: bytes) -> tuple[bytes, ...]:
    return tuple(msgspec.msgpack.decode(column))


def passage_in(
    row: Row, origin: Origin, reader: Reader, keys: str = "", lattices: bytes = b"", pictures: tuple[bytes, ...] = ()
) -> Passage:
    """From a row of `passages`. What the other two tables hold may be left out."""
    # Taking a row's columns by name would cost as much as all the rest.
    number, _, key, revision, kind, start, end, _, _, _, is_whole, page, programme, _, text, wording, layout, *_ = row
    lines, word_times, speed, frame, is_cut = msgspec.msgpack.decode(layout)
    languages, own_words = reader.vocabulary
    if origin.own_words != own_words:  # the reading was made before the source's words were changed
        origin = dataclasses.replace(origin, own_words=own_words)
    return Passage(
        origin=origin,
        key=key.partition("/")[2],
        revision=revision,
        kind=kind,
        start=start,
        end=end,
        reading=StoredReading(reader.model, languages, text, wording, tuple(keys.split()), lattices),
        lines=tuple([Line(Box(*box), *others) for box, *others in lines]),
        pictures=pictures,
        word_times=tuple(map(tuple, word_times)),
        speed=speed,
        frame=tuple(frame),
        page=page,
        is_whole=is_whole,
        is_cut=is_cut,
        programme=programme,
        id=number,
    )

"""Write results as CSV, WebVTT or SRT. What is exported may be sent on, so it names files without their folders."""

import csv
import html
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import tzinfo
from pathlib import PurePath
from typing import Literal

from ...core.errors import UsageError
from ...core.records.results import Hit
from ...core.secrets import is_url
from ..captions import Caption

type FileFormat = Literal["csv", "vtt", "srt"]

HIT_COLUMNS = (
    "channel", "at", "start", "end", "score", "keyword", "matched", "caption", "inferred", "source", "page", "id",
    "kind", "programme",
)  # fmt: skip
CAPTION_COLUMNS = "channel", "at", "start", "end", "kind", "programme", "text", "repeats", "source", "page", "id"
MEDIA_TYPES = {"csv": "text/csv", "vtt": "text/vtt", "srt": "text/plain"}

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_SHORTEST_CUE = 1.0


def file_name(source: str) -> str:
    return source if is_url(source) else PurePath(source).name


def exported(one: Hit | Caption) -> dict[str, object]:
    """As JSON that may leave the machine."""
    return one.to_json() | {"source": file_name(one.source)}


def _row(one: Hit | Caption, zone: tzinfo | None) -> dict[str, object]:
    at = one.at.astimezone(zone).isoformat(timespec="milliseconds") if one.at else None
    return exported(one) | {"at": at}


def hits_as(kind: FileFormat, hits: Iterable[Hit], zone: tzinfo | None) -> Iterator[bytes]:
    if kind == "csv":
        return as_csv(HIT_COLUMNS, (_row(hit, zone) for hit in hits))
    cues = list(_as_subtitles(sorted(hits, key=lambda hit: hit.start), kind))  # any refusal comes before the first cue
    return iter(cues)


def captions_as(kind: FileFormat, captions: Iterable[Caption], zone: tzinfo | None) -> Iterator[bytes]:
    if kind == "csv":
        return as_csv(CAPTION_COLUMNS, (_row(caption, zone) for caption in captions))
    return _as_subtitles(captions, kind)


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = "; ".join(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue()


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[bytes]:
    """With a byte order mark, without which Excel misreads UTF-8. No cell can be taken for a formula."""
    yield _csv_line(columns).encode("utf-8-sig")
    for row in rows:
        yield _csv_line(row.get(column) for column in columns).encode("utf-8", "backslashreplace")


def _stamp(seconds: float, kind: FileFormat) -> str:
    whole, thousandths = divmod(round(max(seconds, 0) * 1000), 1000)
    minutes, second = divmod(whole, 60)
    hour, minute = divmod(minutes, 60)
    separator = "." if kind == "vtt" else ","
    return f"{hour:02}:{minute:02}:{second:02}{separator}{thousandths:03}"


def _is_same_recording(one: Hit | Caption, other: Hit | Caption) -> bool:
    if (one.source, one.channel) != (other.source, other.channel):
        return False
    if not one.at or not other.at:
        return one.at == other.at
    # Two connections to one live channel count from different moments.
    return abs((one.at - other.at).total_seconds() - (one.start - other.start)) < 1


def _as_subtitles(items: Iterable[Hit | Caption], kind: FileFormat) -> Iterator[bytes]:
    """Cues count from the first frame of the one recording that the items are of."""
    if kind == "vtt":
        yield b"WEBVTT\n\n"
    first = None
    for number, one in enumerate(items, 1):
        first = first or one
        if not _is_same_recording(first, one):
            raise UsageError("subtitles belong to one recording; choose it with --channel, --since and --until")
        words = one.text if isinstance(one, Caption) else one.caption or one.keyword
        text = html.escape(" ".join(words.split()), quote=False)
        end = max(one.end, one.start + _SHORTEST_CUE)
        cue = f"{number}\n{_stamp(one.start, kind)} --> {_stamp(end, kind)}\n{text}\n\n"
        yield cue.encode("utf-8", "backslashreplace")

"""Write results as CSV, WebVTT or SRT."""

import csv
import html
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from ..core.errors import UsageError
from ..core.records import Hit

HIT_COLUMNS = (
    "channel",
    "at",
    "start",
    "end",
    "score",
    "keyword",
    "matched",
    "caption",
    "inferred",
    "source",
    "page",
    "id",
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_SHORTEST_CUE = 1.0


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8. No cell can be taken for a formula."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(columns)
    for row in rows:
        cells = (row.get(column) for column in columns)
        writer.writerow(f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells)
    return file.getvalue().encode("utf-8-sig", "backslashreplace")


def as_subtitles(hits: Sequence[Hit], kind: str) -> bytes:
    """Cues count from the first frame of the one source that the hits are of."""
    if len({(hit.source, hit.channel, hit.at and round(hit.at.timestamp() - hit.start)) for hit in hits}) > 1:
        raise UsageError("subtitles belong to one recording; narrow the search with --channel, --since and --until")

    def stamp(seconds: float) -> str:
        whole, thousandths = divmod(round(max(seconds, 0) * 1000), 1000)
        return (
            f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{'.' if kind == 'vtt' else ','}{thousandths:03}"
        )

    cues = ["WEBVTT\n"] if kind == "vtt" else []
    for number, hit in enumerate(sorted(hits, key=lambda hit: hit.start), 1):
        text = html.escape(" ".join((hit.caption or hit.keyword).split()), quote=False)
        cues.append(f"{number}\n{stamp(hit.start)} --> {stamp(max(hit.end, hit.start + _SHORTEST_CUE))}\n{text}\n")
    return "\n".join(cues).encode("utf-8", "backslashreplace")

"""What a channel's tile on the Live page shows."""

import io
from collections.abc import Iterable

from ....core.pictures import colour_frame
from ....core.records.passages import Passage
from ....core.records.samples import Sample
from ....core.wording import clear_letters

_PREVIEW_WIDTH, _PREVIEW_QUALITY = 320, 60
_FEWEST_CLEAR_LETTERS, _FULL_LENGTH = 4, 30
_MOST_CAPTIONS = 8


def preview_of(sample: Sample) -> bytes:
    file = io.BytesIO()
    colour_frame(sample, _PREVIEW_WIDTH).save(file, "JPEG", quality=_PREVIEW_QUALITY)
    return file.getvalue()


def headline_first(passages: Iterable[Passage]) -> tuple[str, ...]:
    readable = [one for one in passages if clear_letters(one.reading.wording) >= _FEWEST_CLEAR_LETTERS]
    readable.sort(key=_prominence, reverse=True)
    return tuple(passage.text for passage in readable[:_MOST_CAPTIONS])


def _prominence(passage: Passage) -> tuple[bool, float]:
    """A headline stands still, and is both large and long. A logo is only large, and small print only long."""
    size = max(min(line.box.height, line.box.width) for line in passage.lines)
    return passage.kind == "caption", size * min(clear_letters(passage.reading.wording), _FULL_LENGTH)

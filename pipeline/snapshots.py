"""Keep a small colour picture of the moments at which there may be hits."""

import io
from math import inf

from PIL.WebPImagePlugin import WebPImageFile  # or saving would load every plugin that Pillow has

from ..core.pictures import colour_frame
from ..core.records.passages import Snapshot
from ..core.records.samples import Sample

_WIDTH, _QUALITY = 256, 35
_BYTES_A_SECOND = 780  # 2.8 MB an hour
_MOST_SAVED_UP = 15_000
_LONGEST_WAIT = 10.0  # crawls and speech have no moment of arrival


class SnapshotTaker:
    def __init__(self) -> None:
        self.last_time = -inf
        self._allowance, self._allowed_at = float(_MOST_SAVED_UP), -inf

    def take(self, sample: Sample, is_news: bool) -> list[Snapshot]:
        """One if something new has come on screen, or the last is old, and the budget has room."""
        if sample.page is None:
            earned = abs(sample.time - self._allowed_at) * _BYTES_A_SECOND
            self._allowance, self._allowed_at = min(self._allowance + earned, _MOST_SAVED_UP), sample.time
            if self._allowance < 0 or not (is_news or abs(sample.time - self.last_time) >= _LONGEST_WAIT):
                return []
        file = io.BytesIO()
        colour_frame(sample, _WIDTH).save(file, WebPImageFile.format, quality=_QUALITY, method=2)
        self._allowance, self.last_time = self._allowance - file.tell(), sample.time
        return [Snapshot(sample.time, file.getvalue(), sample.page)]

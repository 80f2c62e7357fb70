"""DVB bitmap subtitles become a picture of each line: light letters on black, cropped to their ink."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from math import inf
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import BitmapSubtitle

from ...core.arrays import Grey
from ...core.records.cues import Cue
from .decoder import Decoder
from .dvb_palettes import Palettes

_GROWTH_INTERVAL = 1.0
"""Live subtitles grow by a word several times a second. To read each state would cost three times as much."""
_LEAST_CONTRAST = 40
_LOWEST_LINE, _MOST_LINES = 6, 12
_LOWEST_HALVED = 40
"""A line so high has far more pixels than the reader uses. It is halved, since each costs time to pack and to send."""
_REMEMBERED_REGIONS = 8
_SAMPLE_STEP = 3  # pixels each way; a plate shows as well in a ninth of them
_UNFILTERED = cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE  # smaller and quicker for so few shades


class _Region:
    """Most regions stand unchanged through several pages, so each is worked on once."""

    def __init__(self, numbers: bytes, width: int, palette: bytes) -> None:
        self.grey = _grey(
            np.frombuffer(numbers, np.uint8).reshape(-1, width), np.frombuffer(palette, np.uint8).reshape(-1, 2)
        )

    @cached_property
    def pictures(self) -> list[bytes]:
        return [_as_png(line) for line in islice(_lines(self.grey), _MOST_LINES)]

    def is_within(self, whole: _Region) -> bool:
        if self is whole:
            return True
        return self.grey.shape == whole.grey.shape and not cv2.countNonZero(cv2.subtract(self.grey, whole.grey))


class _Page(NamedTuple):
    time: float
    regions: list[_Region]


class DvbBitmaps(Decoder):
    def __init__(self, stream: SubtitleStream, track: str, language: str | None) -> None:
        self._decoder, self._track, self._language = stream.codec_context, track, language
        self._palettes = Palettes()
        self._region_of = lru_cache(_REMEMBERED_REGIONS)(_Region)
        self._given = _Page(-inf, [])
        self._held: _Page | None = None

    def feed(self, packet: av.Packet[Any], time: float) -> Iterator[Cue]:
        self._palettes.feed(bytes(packet))
        try:
            subtitles = self._decoder.decode2(packet)
        except av.FFmpegError:
            return
        if subtitles is None or not self._palettes.is_acquired:
            return
        bitmaps = [one for one in subtitles if isinstance(one, BitmapSubtitle) and one.planes]
        bitmaps.sort(key=lambda bitmap: (bitmap.y, bitmap.x))
        page = _Page(time, [self._region(bitmap) for bitmap in bitmaps])
        if self._held and not self._keeps_held_words(page, self._held):
            yield from self._give(self._held)
        self._held = page
        yield from self.advance(time)

    def advance(self, time: float) -> Iterator[Cue]:
        if self._held and not 0 <= max(time, self._held.time) - self._given.time < _GROWTH_INTERVAL:
            yield from self._give(self._held)

    @property
    def held_since(self) -> float:
        return self._given.time if self._held else inf

    def _region(self, bitmap: BitmapSubtitle) -> _Region:
        palette = self._palettes.at(bitmap.x, bitmap.y, bitmap.nb_colors)
        return self._region_of(bytes(bitmap.planes[0]), bitmap.width, palette.tobytes())

    def _keeps_held_words(self, page: _Page, held: _Page) -> bool:
        others = page.regions + self._given.regions
        return bool(held.regions) and all(any(map(one.is_within, others)) for one in held.regions)

    def _give(self, page: _Page) -> Iterator[Cue]:
        before, self._held = self._given.regions, None
        pictures = _pictures_of(page.regions)
        if len(before) == len(page.regions) and pictures == _pictures_of(before):
            return
        self._given = page
        yield Cue(page.time, self._track, pictures=pictures, language=self._language)


def _pictures_of(regions: list[_Region]) -> tuple[bytes, ...]:
    return tuple([picture for region in regions for picture in region.pictures][:_MOST_LINES])


def _as_png(line: Grey) -> bytes:
    return cv2.imencode(".png", line, _UNFILTERED)[1].tobytes()


def _grey(numbers: Grey, palette: Grey) -> Grey:
    brightness, opacity = palette.T.astype(np.float32)
    plate = _plate_colour(np.ascontiguousarray(numbers[::_SAMPLE_STEP, ::_SAMPLE_STEP]), palette[:, 1].copy())
    if plate is not None:  # the letters are whatever differs from it, darker or lighter
        brightness = np.abs(brightness - brightness[plate])
    return np.asarray(cv2.LUT(numbers, (brightness * opacity / 255).astype(np.uint8)))


def _plate_colour(numbers: Grey, opacity: Grey) -> int | None:
    """The colour that fills most of the box around all that is not transparent."""
    _, _, width, height = cv2.boundingRect(cv2.LUT(numbers, opacity))
    counts = cv2.calcHist([numbers], [0], None, [256], [0, 256]).ravel() * (opacity > 0)
    return int(counts.argmax()) if counts.max() > 0.55 * width * height else None


def _lines(region: Grey) -> Iterator[Grey]:
    row_peaks = region.max(axis=1)
    brightest = int(row_peaks.max())
    if brightest < _LEAST_CONTRAST:
        return
    faintest_ink = int(0.4 * brightest) + 1
    for top, bottom in _rows_of_lines(np.flatnonzero(row_peaks >= faintest_ink).tolist()):
        inked = np.flatnonzero(region[top:bottom].max(axis=0) >= faintest_ink)
        left, right = max(inked[0] - 1, 0), inked[-1] + 2
        if bottom - top < _LOWEST_HALVED:
            yield region[top:bottom, left:right]
        else:  # cut at even pixels, so that the words of a growing line stay the same
            yield _halved(region[top - top % 2 : bottom + bottom % 2, left - left % 2 : right + right % 2])


def _halved(line: Grey) -> Grey:
    height, width = line.shape
    return np.asarray(cv2.resize(line, (-(-width // 2), -(-height // 2)), interpolation=cv2.INTER_AREA))


def _rows_of_lines(inked_rows: list[int]) -> list[tuple[int, int]]:
    """The top and bottom of each line. A low band of ink, such as accents or dots, belongs to the nearest line."""
    inked = set(inked_rows)
    tops = [row for row in inked_rows if row - 1 not in inked]
    bottoms = [row + 1 for row in inked_rows if row + 1 not in inked]
    bands = list(zip(tops, bottoms, strict=True))
    tallest = max(bottom - top for top, bottom in bands)
    lines = [[top, bottom] for top, bottom in bands if bottom - top >= max(0.5 * tallest, _LOWEST_LINE)]
    if not lines:
        return []
    for top, bottom in bands:
        nearest = min(lines, key=lambda line: max(line[0] - bottom, top - line[1]))
        nearest[:] = min(nearest[0], top), max(nearest[1], bottom)
    return [(top, bottom) for top, bottom in lines]

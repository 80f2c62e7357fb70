"""Windows on generated lines, as the detector would cut them, with the glyphs that each one shows."""

import random
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import exp, log
from typing import NamedTuple

import cv2
import numpy as np
from newsspot.core.arrays import Floats, Grey
from newsspot.core.pictures import packed, unpacked
from newsspot.detect.strips import LINE_HEIGHT
from newsspot.match.render.glyphs import GAP

from .scenery import Scenery
from .scripts import Script
from .typeset import Line, Token, Typesetter, Weigh

WINDOW = 256
_ROWS, _COLUMNS = 48, WINDOW * 48 // LINE_HEIGHT
_FEWEST_ROWS = {"nastaliq": 23, "han": 19, "hangul": 18, "latin": 12, "cyrillic": 12, "greek": 12, "hebrew": 12}
_PRINTED = {"latin": 0.2, "kannada": 0.45}


class Sample(NamedTuple):
    """Up to `loose_start` first labels and `loose_end` last ones may be missing, being cut by the window's edge."""

    picture: Grey
    labels: list[int]
    loose_start: int
    loose_end: int
    tokens: Sequence[Token] = ()
    whole_tokens: Sequence[Token] = ()


class _Label(NamedTuple):
    label: int
    left: float
    right: float
    doubt: float


class LineSampler:
    def __init__(
        self, latin: Script, scenery: Scenery, labels_of: Callable[[str], list[int]], difficulty: Weigh | None = None
    ) -> None:
        self.latin, self.scenery, self.labels_of, self.difficulty = latin, scenery, labels_of, difficulty
        self.rng: random.Random = scenery.rng

    def without_text(self) -> Sample:
        return Sample(self._captured(self.scenery.background(_ROWS, _COLUMNS), 1), [GAP], 0, 0)

    def sample(self, script: Script, hardness: float = 1.0) -> Sample:
        rng = self.rng
        if rng.random() < 0.025:
            return self.without_text()
        printed = rng.random() < _PRINTED.get(script.name, 0.06)
        typesetter = Typesetter(script, self.latin, rng, printed, self.difficulty)
        nastaliq = script.name == "nastaliq"
        stretch = rng.triangular(0.75, 1.7, 1.05) if nastaliq else rng.triangular(0.6, 1.35, 1)
        if rng.random() < 0.1:  # a long headline, squeezed to fit
            stretch = rng.uniform(0.5, 0.75)
        ems = (24 if nastaliq else 13) / stretch * (rng.uniform(0.1, 0.8) if rng.random() < 0.3 else 1)
        line = typesetter.line(28 if nastaliq else 38, ems * (28 if nastaliq else 38))
        height = max(len(line.ink), 0.62 * line.em)
        above, below = (rng.triangular(-0.05, 0.38, 0.1) * height for _ in range(2))
        if line.depth > 0.4 * line.em and rng.random() < 0.3:  # a line's box may miss its few deepest subscripts
            below = -rng.uniform(0, 0.3) * line.depth
        if rng.random() < (0.25 if nastaliq else 0.06):  # or the tops of its tallest strokes and accents
            above = -rng.uniform(0, 0.14 if nastaliq else 0.1) * height
        scale = _ROWS / (height + above + below)
        span = _COLUMNS / (scale * stretch)
        spare = line.ink.shape[1] - span
        start = rng.uniform(0, max(spare, 0) + line.em) if rng.random() < 0.45 else -rng.uniform(0.1, 1.3) * height
        if -0.5 * span < spare < 0 and rng.random() < 0.3:
            start = spare + rng.uniform(-0.3, 1) * height
        ink = self._placed(line, scale, stretch, start, above, nastaliq)
        if printed:
            picture = self._printed(ink)
        else:
            picture = self._broadcast(ink, -start * scale * stretch, (line.ink.shape[1] - start) * scale * stretch)
        least = _FEWEST_ROWS.get(script.name, 14)
        least += round((1 - hardness) * 20)
        rows = round(exp(rng.triangular(log(least), log(64), log(least + 11))))
        strip = self._captured(picture, min(rows / _ROWS, 1))
        margin = 0.3 * line.em
        whole = [token for token in line.tokens if start + margin < token.left < token.right < start + span - margin]
        labels, loose_start, loose_end = self._labels(line, start, start + span)
        return Sample(strip, labels, loose_start, loose_end, line.tokens, whole)

    def _placed(self, line: Line, scale: float, stretch: float, start: float, above: float, wavy: bool) -> Grey:
        """The window's ink: slanted, skewed and bent a little, with slivers of the lines above and below."""
        rng = self.rng
        slant = rng.uniform(-0.25, 0.1) if rng.random() < 0.12 else 0
        skew = rng.gauss(0, 0.007) if rng.random() < 0.3 else 0
        shift = -start * scale * stretch - slant * scale * len(line.ink) / 2, above * scale - skew * _COLUMNS / 2
        matrix = np.array([[scale * stretch, slant * scale, shift[0]], [skew * scale * stretch, scale, shift[1]]])
        ink = cv2.warpAffine(line.ink, matrix, (_COLUMNS, _ROWS))
        for side in (-1, 1):
            if rng.random() < 0.25:
                moved = matrix + np.array([[0, 0, rng.uniform(-90, 90)], [0, 0, 0]])
                moved[1, 2] += side * len(line.ink) * scale * rng.uniform(0.97, 1.3)
                ink = cv2.max(ink, cv2.warpAffine(line.ink, moved, (_COLUMNS, _ROWS)))
        if rng.random() < 0.05:  # a rule, or the edge of a plate
            row = rng.choice((rng.randint(0, 4), rng.randint(_ROWS - 6, _ROWS - 2)))
            ink[row : row + rng.randint(1, 2)] |= np.uint8(rng.choice((127, 255)))
        if rng.random() < (0.7 if wavy else 0.35):
            fields = (cv2.resize(self.scenery.grain(4, 28), (_COLUMNS, _ROWS)) * rng.uniform(0.4, 1.4) for _ in "xy")
            columns = next(fields) + np.arange(_COLUMNS, dtype=np.float32)
            ink = cv2.remap(ink, columns, next(fields) + np.arange(_ROWS, dtype=np.float32)[:, None], cv2.INTER_LINEAR)
        return np.asarray(ink)

    def _broadcast(self, ink: Grey, left: float, right: float) -> Floats:
        rng, scenery = self.rng, self.scenery
        area = scenery.background(_ROWS, _COLUMNS)
        if rng.random() < 0.2:
            tone = rng.uniform(195, 255) if rng.random() < 0.85 else rng.uniform(0, 60)
            area += (255 - tone - area) * rng.uniform(0, 0.5)
            scenery.paint(area, ink, tone, 36, edged=True)
            return area
        top, bottom = (rng.choice((0, 0, rng.randint(0, 5))) for _ in range(2))
        first = max(0, int(left - rng.uniform(4, 60)))
        edges = [first, max(first + 1, min(_COLUMNS, int(right + rng.uniform(4, 90))))]
        empty = np.flatnonzero(cv2.blur(ink.max(0, keepdims=True), (7, 1))[0, edges[0] : edges[1]] == 0)
        if len(empty) and rng.random() < 0.15:  # a label and a headline side by side, on different plates
            edges.insert(1, first + int(rng.choice(empty)))
        for begin, end in pairwise(edges):
            plate, tone = scenery.tones()
            if end > begin:
                scenery.plate(area[top : _ROWS - bottom, begin:end], plate)
                scenery.paint(area[:, begin:end], ink[:, begin:end], tone, 30, rng.random() < 0.1 and tone > 150)
        return area

    def _printed(self, ink: Grey) -> Floats:
        """Ink that spreads or breaks up on paper, sometimes thresholded by the scanner."""
        rng = self.rng
        if rng.random() < 0.4:  # letters that are set from pieces, or cracked
            ink = ink.copy()
            ink[:, rng.sample(range(_COLUMNS), rng.randint(8, 40))] = 0
        soft = cv2.GaussianBlur(ink.astype(np.float32), (5, 5), rng.uniform(0.4, 1.0))
        soft += cv2.resize(self.scenery.grain(_ROWS // 2, _COLUMNS // 2), (_COLUMNS, _ROWS)) * rng.uniform(4, 22)
        if rng.random() < 0.5:  # worn type inks unevenly, and loses its hairlines
            patches = cv2.resize(self.scenery.grain(4, 24), (_COLUMNS, _ROWS))
            soft = cv2.GaussianBlur(soft, (5, 5), rng.uniform(0.4, 1.1)) + patches * rng.uniform(5, 25)
        cover = np.clip((soft - rng.uniform(65, 165)) / rng.choice((10, 60, 150)) + 0.5, 0, 1)
        paper = cv2.resize(self.scenery.grain(_ROWS // 3, _COLUMNS // 3), (_COLUMNS, _ROWS)) * rng.uniform(0, 3) ** 2
        return np.asarray(paper + rng.uniform(190, 255) - cover * rng.uniform(120, 190), np.float32)

    def _captured(self, picture: Floats, scale: float) -> Grey:
        rng = self.rng
        squeeze = rng.choice((1, 1, 1, 0.75)) if scale > 0.4 else 1
        size = round(_COLUMNS * scale * squeeze), round(_ROWS * scale)
        small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        if rng.random() < 0.1 and scale > 0.5:  # interlaced fields that do not quite line up
            small[::2] = np.roll(small[::2], 1, 1)
        if rng.random() < 0.06 and scale > 0.5:  # a crawl's motion
            small = cv2.blur(small, (3, 1))
        spoilt = self.scenery.spoilt(np.asarray(small), min(1, 1.5 * scale))
        method = cv2.INTER_AREA if len(spoilt) > LINE_HEIGHT else cv2.INTER_LINEAR
        strip = np.asarray(cv2.resize(spoilt, (WINDOW, LINE_HEIGHT), interpolation=method))
        return unpacked(packed(strip)) if rng.random() < 0.6 else strip  # as an archive keeps it

    def _labels(self, line: Line, start: float, end: float) -> tuple[list[int], int, int]:
        labels: list[_Label] = []
        last_right = -1e6
        for text, left, right, has_space_to_left in line.tokens:
            if has_space_to_left or not labels:
                labels.append(_Label(GAP, last_right, left, 0))
            glyphs = self.labels_of(text)
            step = (right - left) / max(len(glyphs), 1)
            is_cut = left < start or right > end
            doubt = max(0.8 * line.em, 0.15 * (right - left)) if is_cut else 0
            labels += [_Label(g, left + i * step, left + (i + 1) * step, doubt) for i, g in enumerate(glyphs)]
            last_right = right
        labels.append(_Label(GAP, last_right, 1e6, 0))
        shown = [one for one in labels if one.right + one.doubt > start and one.left - one.doubt < end]
        sliver = 0.2 * line.em
        loose_start = sum(o.right < start + sliver if o.label == GAP else o.left - o.doubt < start for o in shown)
        loose_end = sum(o.left > end - sliver if o.label == GAP else o.right + o.doubt > end for o in shown)
        return [one.label for one in shown], loose_start, loose_end

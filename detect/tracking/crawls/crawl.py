"""Follow a line that scrolls sideways, and stitch its samples into one long strip: its tape."""

import numba
import numpy as np

from ....core.arrays import Floats, Grey
from ....core.records.passages import Line
from ....core.records.samples import Box, Sample, Span
from ...sliding import best_shift, slid
from ...strips import LINE_HEIGHT, cut
from ..records import TapePlace
from ..strokes import power, strokes

_MOVING, _INKED, _SAME_INK = 0.15, 0.1, 0.6  # powers of strokes
_SPEED_SAMPLES = 8


class Crawl:
    """Works in strip pixels across the whole frame, mirrored where need be so that the text always moves left.

    A column of the tape keeps its number when those before it are dropped.
    """

    def __init__(self, first: Sample, band: Box) -> None:
        self.key = f"{first.time:.2f}@{band.left},{band.top},{band.width}"
        self.window, self.born = band, first.time
        self.steps = 0
        self.is_mirrored = False
        self.first_column = 0
        self._frame_row = Box(0, band.top, first.picture.shape[1], band.bottom)
        self._strip = cut(first, self._frame_row)
        self._scale: float = self._frame_row.width / self._strip.shape[1]
        self._time, self._speed = first.time, 0.0
        self._tape = self._strip[:, :0]
        self._tape_left = 0  # the column of the frame's strip at which the tape now starts, often far off screen
        self._overshoot = 0.0  # the part of a column by which `_tape_left` is rounded
        self._counts = np.ones(0, np.float32)  # how many samples each of the tape's columns is the mean of

    @property
    def is_confirmed(self) -> bool:
        """A caption that slides into place also moves once."""
        return self.steps > 1

    @property
    def end_column(self) -> int:
        return self.first_column + int(self._tape.shape[1])

    @property
    def first_visible_column(self) -> int:
        return self.first_column + self._columns(self.window)[0] - self._tape_left

    @property
    def speed(self) -> float:
        """In frame pixels a second, positive to the right."""
        return self._speed * self._scale * (1 if self.is_mirrored else -1)

    def advance(self, sample: Sample, reach: Box) -> bool:
        """Take in the next sample, where lines are seen across `reach`. False if the crawl does not go on in it."""
        strip = cut(sample, self._frame_row)
        strip = strip[:, ::-1] if self.is_mirrored else strip
        left, right = self._columns(self.window.union(reach))
        before, after = strokes(self._strip[:, left:right]), strokes(strip[:, left:right])
        moving = np.flatnonzero(power(before, less=after) > _MOVING)
        elapsed = sample.time - self._time
        if not len(moving) or elapsed <= 0:
            return False
        first, last = int(moving[0]), int(moving[-1])
        shift = best_shift(before, after, slice(first, last + 1), self._speed * elapsed if self.steps else None)
        if shift is None:
            return False
        # Blank plate beyond the moving ink is kept, as it shows that the first and last words are whole.
        inked = np.minimum(power(before, 3), power(after, 3)) > _INKED
        left, right = left + _past_blank(inked, first, -1), left + _past_blank(inked, last, 1) + 1
        if shift < 0:
            self.is_mirrored, self._strip, strip = True, self._strip[:, ::-1], strip[:, ::-1]
            left, right, shift = strip.shape[1] - right, strip.shape[1] - left, -shift
        if not self._move_tape(strip, left, right, shift):
            return False
        self.steps += 1
        self._speed += (shift / elapsed - self._speed) / min(self.steps, _SPEED_SAMPLES)
        self._strip, self._time = strip, sample.time
        left, right = self._unmirrored(left, right)
        self.window = self.window._replace(left=round(left * self._scale), right=round(right * self._scale))
        return True

    def strip_of(self, first: int, end: int) -> Grey:
        """Some columns of the tape, the right way round."""
        part = self.tape_between(first, end)
        return np.ascontiguousarray(part[:, ::-1] if self.is_mirrored else part)

    def place_of(self, first: int, end: int) -> TapePlace:
        return TapePlace(self.key, -end if self.is_mirrored else first)

    def tape_between(self, first: int, end: int) -> Grey:
        return self._tape[:, first - self.first_column : end - self.first_column]

    def course_of(self, first: int, end: int) -> tuple[Span, Line]:
        """When any of these columns is on screen, and where they lie at the start of that time."""
        window_left, window_right = self._columns(self.window)
        left, width = self._tape_left + first - self.first_column, end - first
        enters = self._time - (window_right - left) / self._speed
        leaves = self._time - (window_left - left - width) / self._speed
        start = min(max(self.born, enters), self._time)
        left_at_start = left + self._speed * (self._time - start)
        offset = self._strip.shape[1] - left_at_start - width if self.is_mirrored else left_at_start
        line = Line(self.window, width, offset * self._scale, self._scale)
        return Span(start, max(start, min(self._time, leaves))), line

    def drop_before(self, column: int) -> None:
        count = column - self.first_column
        self._tape, self._counts = self._tape[:, count:], self._counts[count:]
        self._tape_left, self.first_column = self._tape_left + count, column

    def _move_tape(self, strip: Grey, left: int, right: int, shift: float) -> bool:
        if not self.steps:
            self._tape, self._tape_left = self._strip[:, left:right], left
            self._counts = np.ones(right - left, np.float32)
        step = round(shift + self._overshoot)
        tape_left = self._tape_left - step
        # The seam lies in the middle of what both samples show, away from fades and labels at the window's ends.
        seam = min(max((left + right - step) // 2, tape_left), tape_left + self._tape.shape[1])
        if seam < 0:
            return False
        self._tape_left, self._overshoot = tape_left, shift + self._overshoot - step
        self._splice(slid(strip, self._overshoot), left, seam, right)
        return True

    def _splice(self, strip: Grey, left: int, seam: int, right: int) -> None:
        """Where the two agree they are averaged, so that noise fades. Elsewhere the strip takes over at the seam."""
        kept = seam - self._tape_left
        tape = np.ascontiguousarray(np.hstack([self._tape[:, :kept], strip[:, seam:right]]))
        counts = np.append(self._counts[:kept], np.ones(max(right - seam, 0), np.float32))
        first = max(left + LINE_HEIGHT - self._tape_left, 0)
        end = min(tape.shape[1], self._tape.shape[1], right - self._tape_left) - LINE_HEIGHT
        if end > first:
            old = self._tape[:, first:end].copy()
            new = strip[:, first + self._tape_left : end + self._tape_left].copy()
            agree = power(strokes(old), LINE_HEIGHT + 1, less=strokes(new)) < _SAME_INK
            raised_counts = self._counts[first:end] + 1
            _average(old, new, raised_counts, agree, tape, first)
            np.copyto(counts[first:end], raised_counts, where=agree)
        self._tape, self._counts = tape, counts

    def _columns(self, box: Box) -> tuple[int, int]:
        return self._unmirrored(round(box.left / self._scale), round(box.right / self._scale))

    def _unmirrored(self, left: int, right: int) -> tuple[int, int]:
        width = self._strip.shape[1]
        return (width - right, width - left) if self.is_mirrored else (left, right)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _average(old: Grey, new: Grey, counts: Floats, agree: np.ndarray, tape: Grey, first: int) -> None:
    """Write running means into the tape from column `first`, where old and new agree."""
    for row in range(len(tape)):
        means, olds, news = tape[row, first:], old[row], new[row]
        for x in range(len(counts)):
            mean = np.float32(olds[x]) + (np.float32(news[x]) - np.float32(olds[x])) / counts[x] + np.float32(0.5)
            means[x] = np.int32(mean) if agree[x] else means[x]


def _past_blank(inked: np.ndarray, column: int, step: int) -> int:
    for _ in range(LINE_HEIGHT // 2):
        if not 0 <= column + step < len(inked) or inked[column + step]:
            break
        column += step
    return column

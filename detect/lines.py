"""Find the text lines in a frame."""

from collections import defaultdict
from collections.abc import Sequence

from ..core.arrays import Grey
from ..core.records.samples import Box, Sample
from .detector import Detection, Proposal, detect, lies_in, part_of, scaled, widened
from .vertical import vertical_lines

VIDEO_ROWS = 480
_MOST_VIDEO_ROWS = 720
_LEAST_HEIGHT, _LEAST_WIDTH = 6, 8
_NARROWEST = 0.7  # of its height. A narrower box would pass for a vertical line.

# The network knows lines up to about 100 pixels high, so larger ones are sought in a thumbnail.
_THUMBNAIL_ROWS = 64
_HUGE = 0.17  # of the frame's height
_HUGE_LOGIT = 2.5
_BEST_HEIGHT = 28  # pixels, at which the network places a line's edges best

_SAME_ROW = 0.3  # of a line's height: how far the tops and bottoms of its pieces may differ
_WIDEST_SPACE = 0.7  # of a line's height
_WIDEST_SPREAD = 1.5  # the same, between single Chinese characters
_BAND = 16  # pixels


def find_lines(sample: Sample, rows: int | None = None) -> list[Box]:
    """The box round each line's ink, from the top. The frame is looked at with at most `rows` rows."""
    return LineFinder(sample, rows).lines()


class LineFinder:
    """Making one is the part of `find_lines` that is the same whichever lines are known from earlier frames."""

    def __init__(self, sample: Sample, rows: int | None = None) -> None:
        self._picture = picture = sample.picture
        height, width = picture.shape
        rows = rows or max(VIDEO_ROWS, min(height // 2, _MOST_VIDEO_ROWS))
        self._scale, self._frame = min(1.0, rows / height), Box(0, 0, width, height)
        self._small = scaled(picture[::2] if sample.interlaced else picture, width * self._scale, height * self._scale)
        self._proposal = Proposal(self._small, self._frame) if sample.page is None else None
        self._huge = self._roughly_huge_lines()

    def lines(self, known: Sequence[Box] = ()) -> list[Box]:
        """The `known` lines are horizontal. Each is given back as it is, unless there is other text close beside it."""
        detections, settled = self._proposal.detect(known) if self._proposal else (detect(self._small, self._frame), [])
        boxes = _sure_boxes(detections)
        upright = vertical_lines(self._picture, detections, self._scale)
        lines = _joined([box for box in boxes if not any(_is_crossed(box, column) for column in upright)]) + settled
        lines = _with_huge_lines(lines, self._huge, self._picture) + upright
        return sorted(lines, key=lambda line: (line.top, line.left))

    def _roughly_huge_lines(self) -> list[Box]:
        frame = self._frame
        if len(self._small) < 3 * _THUMBNAIL_ROWS:
            return []
        thumbnail = scaled(self._small, frame.width * _THUMBNAIL_ROWS / frame.height, _THUMBNAIL_ROWS)
        detections = detect(thumbnail, frame)
        return [
            box for box, logit in detections if logit >= _HUGE_LOGIT and _HUGE * frame.height <= box.height <= box.width
        ]


def _sure_boxes(detections: list[Detection]) -> list[Box]:
    boxes = (one.box for one in detections if one.is_sure)
    return [
        box for box in boxes if box.height >= _LEAST_HEIGHT and box.width >= max(_LEAST_WIDTH, _NARROWEST * box.height)
    ]


def _is_crossed(box: Box, column: Box) -> bool:
    """Whether a box is a row of characters of which one belongs to a vertical line."""
    return (
        box.shared_width(column) > 0.5 * min(box.width, column.width) and box.shared_height(column) > 0.5 * box.height
    )


def _with_huge_lines(lines: list[Box], rough_lines: list[Box], picture: Grey) -> list[Box]:
    """Add the lines that are too large to be found whole at the usual size, in place of their fragments."""
    for rough in rough_lines:
        inside = [line for line in lines if lies_in(line, rough)]
        if sum(line.width * line.height for line in inside) > 0.45 * rough.width * rough.height:
            continue  # it was found already, or it is a paragraph seen from afar
        huge = _looked_at_closely(rough, picture)
        if huge is not None:
            fragments = [line for line in inside if line.height > 0.3 * huge.height]
            lines = [line for line in lines if line not in fragments] + [huge]
    return lines


def _looked_at_closely(rough: Box, picture: Grey) -> Box | None:
    area = widened(rough, rough.height, rough.height / 2, picture)
    scale = _BEST_HEIGHT / rough.height
    detections = detect(scaled(part_of(picture, area), area.width * scale, area.height * scale), area)
    clear = _joined(_sure_boxes([one for one in detections if one.logit > _HUGE_LOGIT]))
    return max((box for box in clear if box.in_row_with(rough)), key=lambda box: box.width, default=None)


def _joined(boxes: list[Box]) -> list[Box]:
    """Join the pieces of a line that broke at a space, or between characters that are set far apart."""
    lines: list[Box] = []
    last_pieces: list[Box] = []
    by_band: dict[int, list[int]] = defaultdict(list)  # so that a page's thousands of lines are not all compared
    for box in sorted(boxes):
        for number in by_band[(box.top + box.bottom) // 2 // _BAND]:
            if _continues(lines[number], last_pieces[number], box):
                lines[number], last_pieces[number] = _extended(lines[number], box), box
                break
        else:
            for band in range(box.top // _BAND, box.bottom // _BAND + 1):
                by_band[band].append(len(lines))
            lines.append(box)
            last_pieces.append(box)
    return lines


def _continues(line: Box, last_piece: Box, box: Box) -> bool:
    if max(abs(line.top - box.top), abs(line.bottom - box.bottom)) >= _SAME_ROW * max(line.height, box.height):
        return False
    is_spread = all(piece.width < 1.25 * piece.height for piece in (last_piece, box))
    return -line.shared_width(box) < (_WIDEST_SPREAD if is_spread else _WIDEST_SPACE) * line.height


def _extended(line: Box, box: Box) -> Box:
    """The top and bottom are means, weighted by width."""
    share = box.width / (line.width + box.width)
    top = round(line.top + (box.top - line.top) * share)
    bottom = round(line.bottom + (box.bottom - line.bottom) * share)
    return Box(line.left, top, max(line.right, box.right), bottom)

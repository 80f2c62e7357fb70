"""A decoded frame as the picture that a viewer sees."""

import av
import cv2
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.plane import VideoPlane

from ...core.arrays import Grey
from ...core.records.samples import Sample

MOST_PIXELS = 64_000_000
_PLANAR = {"gray", "yuv411p", "yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}


class Aspect:
    """The shape of a stream's pixels. The container's word counts, until the codec announces a change."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._stated = float(stream.sample_aspect_ratio or 0)
        self._first_coded = float(stream.codec_context.sample_aspect_ratio or 0)

    def now(self, decoder: VideoCodecContext) -> float:
        coded = float(decoder.sample_aspect_ratio or 0)
        aspect = self._stated if coded == self._first_coded else coded
        return aspect if 0.25 <= aspect <= 4 else 1.0


def quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def sample_of(frame: av.VideoFrame, time: float, pixel_aspect: float) -> Sample:
    """Upright, with square pixels, and sharing no memory with the decoder."""
    planes = (frame if frame.format.name in _PLANAR else frame.reformat(format="yuv420p", threads=1)).planes
    picture = _pixels_of(planes[0])
    turns, interlaced = quarter_turns(frame), bool(frame.interlaced_frame)
    if interlaced and turns % 2:  # turned, the two fields would alternate from column to column
        picture, interlaced = picture[::2], False
    size = max(round(frame.width * pixel_aspect), 1), frame.height
    is_square = picture.shape[::-1] == size
    picture = picture.copy() if is_square else np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC))
    chroma = np.ascontiguousarray(np.rot90(_chroma_of(frame, planes), turns)) if len(planes) == 3 else None
    return Sample(time, np.ascontiguousarray(np.rot90(picture, turns)), interlaced, chroma=chroma)


def _pixels_of(plane: VideoPlane) -> Grey:
    rows = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)
    return rows[: plane.height, : plane.width]


def _chroma_of(frame: av.VideoFrame, planes: tuple[VideoPlane, ...]) -> Grey:
    """At half the frame's width and height, as most video is coded."""
    row_step = 2 if planes[1].height == frame.height else 1
    column_step = 2 if planes[1].width == frame.width else 1
    blue, red = (_pixels_of(plane)[::row_step, ::column_step] for plane in planes[1:])
    pairs = red.astype("<u2")  # as 16-bit numbers, which is three times as quick as interleaving bytes
    pairs <<= 8
    pairs |= blue
    return pairs[..., None].view(np.uint8)

"""A decoded frame as the grey picture that a viewer sees."""

import av
import cv2
import numpy as np
from av.video.codeccontext import VideoCodecContext

from ...core.arrays import Grey

_LUMA_FIRST = {"gray", "nv12", "yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}
_PREVIEW_WIDTH = 480


class Aspect:
    """The shape of a stream's pixels. The container's word counts, until the codec announces a change."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._stated, self._first_coded = stream.sample_aspect_ratio, stream.codec_context.sample_aspect_ratio

    def now(self, decoder: VideoCodecContext) -> float:
        aspect = self._stated if decoder.sample_aspect_ratio == self._first_coded else decoder.sample_aspect_ratio
        return float(aspect) if aspect and 0.25 <= aspect <= 4 else 1.0


def shown_picture(frame: av.VideoFrame, pixel_aspect: float) -> tuple[Grey, bool]:
    """The frame upright and with square pixels, and whether its rows still alternate between two fields."""
    plane = (frame if frame.format.name in _LUMA_FIRST else frame.reformat(format="gray")).planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)  # type: ignore[call-overload]
    picture: Grey = rows[: frame.height, : frame.width]
    turns, interlaced = round(frame.rotation / 90) % 4, bool(frame.interlaced_frame)
    if interlaced and turns % 2:
        picture, interlaced = picture[::2], False
    size = round(frame.width * pixel_aspect), frame.height
    if picture.shape[::-1] != size:
        picture = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC))
    return np.rot90(picture, turns).copy(), interlaced


def preview_of(frame: av.VideoFrame, shown: Grey) -> bytes:
    """A small JPEG in colour, shaped like the picture that is shown."""
    turns = round(frame.rotation / 90) % 4
    size = _PREVIEW_WIDTH, min(max(len(shown) * _PREVIEW_WIDTH // shown.shape[1], 2), 2 * _PREVIEW_WIDTH)
    width, height = size[::-1] if turns % 2 else size
    small = frame.reformat(width, height, "bgr24", interpolation="AREA", threads=1).to_ndarray()
    return cv2.imencode(".jpg", np.rot90(small, turns), [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()

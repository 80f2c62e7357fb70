"""A decoded frame as the grey picture that a viewer sees."""

import av
import cv2
import numpy as np

from ..core.arrays import Grey

_LUMA_FIRST = {"gray", "nv12", "yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}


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

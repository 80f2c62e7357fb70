"""Draw the lexicons and compile the kernels before the first frame, which a first run would otherwise hold up."""

from collections.abc import Iterable

import cv2
import numpy as np

from ....core.records.samples import Sample
from ...extractor import Extractor, ExtractorSettings
from ..settings import ChannelSettings

_SAMPLES, _CRAWL_SPEED = 5, 40
_CRAWL = "Markets rally  |  Storm closes the airport  |  Rail strike ends"
_GREY = np.full((90, 240, 2), 128, np.uint8)
_warm: set[ChannelSettings] = set()


def warm_up(channels: Iterable[ChannelSettings]) -> None:
    for settings in set(channels) - _warm:
        extractor = Extractor(settings.origin("", 0.0), ExtractorSettings(settings.faces, is_live=True))
        for second in range(1 if _warm else _SAMPLES):  # tracking is the same in every language
            extractor.feed(Sample(float(second), _made_up_frame(second), interlaced=True, chroma=_GREY))
        extractor.close()
        _warm.add(settings)


def _made_up_frame(second: int) -> np.ndarray:
    """A headline above a crawl."""
    picture = np.full((180, 480), 40, np.uint8)
    cv2.putText(picture, "Talks open today", (20, 100), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255,), 2, cv2.LINE_AA)
    cv2.putText(
        picture, _CRAWL, (10 - _CRAWL_SPEED * second, 160), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,), 2, cv2.LINE_AA
    )
    return picture

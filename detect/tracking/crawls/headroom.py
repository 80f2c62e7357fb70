"""Leave room above a crawl for the accents of words that have yet to scroll in."""

import numpy as np

from ....core.arrays import Grey
from ....core.records.samples import Box

_HEADROOM = 0.1  # of the band's height. With the band's own margin, that holds an accent over a capital
_SAME_PLATE = 10  # grey levels


def with_headroom(band: Box, picture: Grey) -> Box:
    """The band, raised as far as an accent needs but not past its plate's edge."""
    highest = max(band.top - round(band.height * _HEADROOM), 0)
    tones = np.median(picture[highest : band.top + 1, band.left : band.right], axis=1)
    is_plate = np.abs(tones[::-1] - tones[-1]) < _SAME_PLATE
    rows_above = int(np.cumprod(is_plate).sum()) - 1
    return band._replace(top=band.top - rows_above)

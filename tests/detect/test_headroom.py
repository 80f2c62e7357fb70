"""A crawl's band is set by its first words, and must hold the accents of later ones."""

import numpy as np
import pytest
from frames import passages_in
from newsspot.core.records.samples import Box, Sample
from newsspot.detect.tracking.crawls.headroom import with_headroom
from newsspot.match.render.fonts import reference_fonts
from newsspot.match.render.shaping import render


@pytest.mark.parametrize(("plate_top", "top"), [(0, 97), (99, 99), (100, 100)])
def test_the_room_ends_at_the_edge_of_the_plate(plate_top, top):
    picture = np.full((200, 300), 160, np.uint8)
    picture[plate_top:] = 30
    assert with_headroom(Box(0, 100, 300, 130), picture) == Box(0, top, 300, 130)


def test_accents_that_scroll_in_late_are_read():
    text = (
        "MARKETS CLOSE HIGHER AS THE BANK HOLDS ITS RATES AND THE TALKS ON TRADE MOVE FROM ZÜRICH TO MALMÖ AND BOGOTÁ"
    )
    ink = render(text, reference_fonts(), 20).picture
    tape = np.full((80, 3000), 20, np.uint8)
    tape[30 : 30 + len(ink), 100 : 100 + ink.shape[1]] += (ink * 0.9).astype(np.uint8)
    samples = [Sample(second, tape[:, second * 90 : second * 90 + 640].copy()) for second in range(12)]
    assert passages_in(samples)[-1].text.endswith("ZÜRICH TO MALMÖ AND BOGOTÁ")

"""Feed generated frames to an extractor without coding them as video."""

import cv2
from newsspot.core.records.passages import Origin
from newsspot.core.records.samples import Sample
from newsspot.pipeline.extractor import Extractor, ExtractorSettings


def samples_of(footage, seconds):
    return [Sample(float(second), cv2.cvtColor(footage.frame(second), cv2.COLOR_RGB2GRAY)) for second in range(seconds)]


def batches_of(samples, origin=None, is_live=False):
    origin = origin or Origin("one", "one", 0.0, languages=("en",), is_live=is_live)
    extractor = Extractor(origin, ExtractorSettings(is_live=is_live))
    return [*map(extractor.feed, samples), extractor.close()]


def passages_in(samples, **options):
    """The last that was given of each, in order of time."""
    latest = {passage.key: passage for batch in batches_of(samples, **options) for passage in batch.passages}
    return sorted(latest.values(), key=lambda passage: (passage.start, passage.end, passage.box.top))

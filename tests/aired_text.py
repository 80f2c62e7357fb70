"""Fill an archive with passages given as text, which needs no footage."""

from datetime import UTC, datetime
from math import inf
from uuid import uuid4

import pytest
from newsspot.core.records.live import WATCHED
from newsspot.core.records.passages import Origin, Passage
from newsspot.core.records.samples import Span
from newsspot.index.batch import Batch
from newsspot.index.store import Store
from newsspot.match.readings import text_reading

EVENING = datetime(2026, 5, 4, 18, tzinfo=UTC).timestamp()
HOUR, DAY = 3600, 86_400


def air(store, channel, lines, zero=EVENING, seconds=HOUR, language="en", coverage=(), with_faces=False, **origin):
    """One source. A line is (start, end, text), with the passage's other fields in a dict after them if it has any."""
    origin = {"source": f"/srv/private/{channel}.ts", "is_dated": True} | origin
    origin = Origin(channel, zero=zero, languages=(language,), **origin)
    origin = store.sources.add(origin, uuid4().hex, with_faces=with_faces).origin
    passages = [passage(origin, *line) for line in lines]
    store.write(Batch(origin, passages, coverage=[(WATCHED, Span(0, seconds)), *coverage], done_until=inf))
    return origin


def still(store, channel, text, zero=EVENING, **origin):
    return air(store, channel, [(0, 0, text, {"page": 1})], zero, seconds=0, source="/srv/private/frame.jpg", **origin)


def passage(origin, start, end, text, others=()):
    fields = {"kind": "caption"} | dict(others)
    reading = text_reading(text, origin.languages).stored()
    return Passage(origin, uuid4().hex, 0, start=start, end=end, reading=reading, **fields)


CRAWL, SUBTITLE = {"kind": "crawl"}, {"kind": "subtitle"}


@pytest.fixture
def archive(tmp_path):
    """Empty, in the folder `archive.name`."""
    with Store.open(tmp_path / "archive", create=True) as store:
        yield store

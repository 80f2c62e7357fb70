"""Passages for the store's tests. Their keys are their words."""

import random
from dataclasses import replace

from newsspot.core.records.live import WATCHED
from newsspot.core.records.passages import Line, Origin, Passage, StoredReading
from newsspot.core.records.samples import Box, Span
from newsspot.index.batch import Batch
from newsspot.index.store.maintenance.versions import all_tables
from newsspot.match.readings import current_models
from newsspot.query.scope import Scope

ZERO = 1_800_000_000.0
LIVE = Origin("one", "one", ZERO, is_dated=True, is_live=True)
HEADLINE = Box(100, 600, 900, 640)
WORDS = [f"w{number}" for number in range(40)] + ["मोदी", "it's", "a%_b", 'q"{,}', "w" * 5000]


def passage(text, start, end, key=None, revision=0, origin=LIVE, box=HEADLINE, model=None, **others):
    model = min(current_models()) if model is None else model
    reading = StoredReading(model, origin.languages, text, text.replace(" ", ""), tuple(text.split()), text.encode())
    fields = {"kind": "caption", "lines": (Line(box, 640, box.left, 1.25),), "pictures": (b"picture " + text.encode(),)}
    fields |= others
    return Passage(origin, key or f"{start} {text[:30]}", revision, start=start, end=end, reading=reading, **fields)


def batch(*passages, origin=None, watched=None, **others):
    coverage = [(WATCHED, Span(*watched))] if watched else []
    return Batch(origin or (passages[0].origin if passages else LIVE), list(passages), coverage=coverage, **others)


def random_batches(seed, count, channels=("one", "two", "three")):
    """Over two days, with ties in time, passages of all lengths, rare words, and a few stale readings."""
    chance = random.Random(seed)
    origins = [replace(LIVE, channel=name, source=name, zero=ZERO + 7 * place) for place, name in enumerate(channels)]
    made = {origin: [] for origin in origins}
    for number in range(count):
        origin = chance.choice(origins)
        start = chance.choice([chance.randrange(20) * 60.0, chance.uniform(0, 3000), chance.uniform(0, 170_000)])
        length = chance.choice([0, 5, 5, 60, 299, 300, 301, 5000])
        words = chance.choices(WORDS, [1 / (rank + 1) for rank in range(len(WORDS))], k=4)
        words.append(f"n{seed}x{number}")
        kind = chance.choice(["caption", "caption", "subtitle"])
        model = "older" if chance.random() < 0.02 else None
        key = f"{seed} {number}"
        made[origin].append(passage(" ".join(words), start, start + length, key, 0, origin, model=model, kind=kind))
    return [batch(*passages, origin=origin, watched=(0, 175_000)) for origin, passages in made.items()]


def stored(store):
    """Each passage's text, start and end, oldest first."""
    return [(one.text, one.start, one.end) for one in store.scan(Scope(), newest_first=False)]


def with_word(store, word):
    return [one.id for one in store.scan(Scope(), lambda languages, own_words: [frozenset([word])])]


def all_rows(store, leaving_out=()):
    with store.reading() as connection:
        tables = [table for table in all_tables().sorted_tables if table.name not in leaving_out]
        return {table.name: sorted(map(repr, connection.execute(table.select()))) for table in tables}

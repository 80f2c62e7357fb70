import random
import threading
from dataclasses import replace
from math import inf

import numpy as np
import pytest
import sqlalchemy as sa
from made_up import HEADLINE, LIVE, ZERO, all_rows, batch, passage, stored, with_word
from newsspot.core.errors import ArchiveError, NotFoundError
from newsspot.core.records.corrections import Correction
from newsspot.core.records.live import WATCHED
from newsspot.core.records.passages import Extent, Line, Origin, Snapshot
from newsspot.core.records.samples import Box, Span
from newsspot.query.scope import Scope

FILE = Origin("one", "news.ts", ZERO, is_dated=True, languages=("hi",), own_words=("Zorblatt",))
BAND = Box(0, 680, 1280, 710)


def crawl_item(text, start, key, offset=1280.0, **others):
    lines = (Line(BAND, 300, offset, 1.0),)
    return passage(text, start, start + 15, key, kind="crawl", speed=-100.0, lines=lines, **others)


def sentence(text, start, end, key):
    return passage(text, start, end, key, kind="subtitle", lines=(), pictures=())


def test_a_passage_comes_back_as_it_was_given(store):
    origin = store.sources.add(FILE, "hash", path="/tv/news.ts", details={"stamp": [1, 2]}).origin
    lines = Line(Box(*np.array([1, 2, 300, 40])), 200, np.float32(1.5), 1.25), Line(HEADLINE, 90, 7.0, 0.5, True)
    given = passage("मोदी 'x' \\ %s :a", 1.5, 4.25, "a/b", 3, origin, lines=lines, pictures=(b"\0one", b"two"))
    given = replace(given, frame=(1280, 720), page=2, programme="News", is_cut=True, word_times=((0, 1.5),))
    (written,) = store.write(batch(given))
    assert written == replace(given, id=written.id) == store.passages.get(written.id)
    assert list(store.scan(Scope())) == [replace(written, pictures=())]
    assert store.passages.pictures(written.id) == given.pictures
    assert store.passages.languages() == [(("hi",), ("Zorblatt",))]
    assert store.sources.get(origin.id).details == {"stamp": [1, 2]}


def test_text_that_a_database_would_refuse_is_stored(store):
    origin = store.sources.add(replace(FILE, source="caf\udce9.ts"), path="/tv/caf\udce9.ts").origin
    store.write(batch(passage("a\0b c", 0, 1, "key", origin=origin, pictures=(b"",))))
    assert stored(store) == [("a\ufffdb c", 0, 1)]
    assert len(with_word(store, "a\0b")) == len(store.sources.find(path="/tv/caf\udce9.ts")) == 1


@pytest.mark.parametrize("number", [0, 99, 10**30])
def test_unknown_ids(store, number):
    for call in (store.passages.get, store.sources.get, store.sources.remove, store.corrections.remove):
        with pytest.raises(NotFoundError):
            call(number)


def test_a_higher_revision_replaces_and_another_only_lengthens(store):
    (first,) = store.write(batch(passage("storm", 0, 2, "k", is_whole=False)))
    (second,) = store.write(batch(passage("storm closes", 0, 4, "k", 1, is_whole=False)))
    (third,) = store.write(batch(passage("storm", 0, 6, "k")))
    assert first.id == second.id == third.id
    assert (third.text, third.end, third.is_whole) == ("storm closes", 6, False)
    assert third == store.passages.get(first.id)
    (whole,) = store.write(batch(passage("storm closes", 0, 5, "k", 1)))
    assert whole == replace(third, is_whole=True) == store.passages.get(first.id)
    assert with_word(store, "closes") == [first.id]


def test_a_replay_joins_and_the_fuller_reading_stays(store):
    (first,) = store.write(batch(passage("storm closes the", 10, 14, "a", is_whole=False)))
    (joined,) = store.write(batch(passage("storm closes the airport", 13, 20, "b")))
    (again,) = store.write(batch(passage("storm closes", 8, 11, "c", is_whole=False)))
    assert first.id == joined.id == again.id
    assert stored(store) == [("storm closes the airport", 8, 20)]
    assert again == store.passages.get(first.id)


def test_what_is_no_replay_stays_apart(store):
    others = [
        passage("storm closes airport", 10, 20, "a"),
        passage("storm closes harbour", 12, 20, "other words"),
        passage("storm closes airport", 21, 30, "later"),
        passage("storm closes airport", 10, 20, "elsewhere", box=Box(100, 50, 900, 90)),
        passage("storm closes airport", 10, 20, "another page", page=2),
        sentence("storm closes airport", 10, 20, "said"),
        sentence("storm closes airport", 20, 25, "said again"),
        crawl_item("breaking news", 10, "item"),
        crawl_item("breaking news", 14, "the next item"),
    ]
    for one in others:
        store.write(batch(one))
    store.write(batch(passage("storm closes airport", 10, 20, "a", origin=replace(LIVE, channel="two"))))
    assert store.passages.count() == len(others) + 1


def test_a_withdrawn_caption_goes_unless_it_has_become_a_crawl(store):
    early = [
        passage("sto", 9, 9, "part", is_whole=False),
        passage("markets", 10, 10, "glimpse", box=BAND, is_whole=False),
    ]
    store.write(batch(*early))
    (item,) = store.write(batch(crawl_item("markets rally", 10, "item", offset=500.0), withdrawn=["part", "glimpse"]))
    assert (item.key, item.kind) == ("glimpse", "crawl")
    assert stored(store) == [("markets rally", 10, 25)]


def test_a_replayed_crawl_item_keeps_its_words_in_their_places(store):
    original = crawl_item("markets rally", 10, "a", is_cut=True)
    store.write(batch(original))
    (joined,) = store.write(batch(crawl_item("markets rally today", 14, "b", offset=880.0)))
    assert (joined.text, joined.start, joined.end) == ("markets rally today", 10, 29)
    assert joined.locate(Extent(0, 0, 100)) == original.locate(Extent(0, 0, 100))


@pytest.mark.parametrize("seed", range(4))
def test_writing_any_batch_again_changes_nothing(store, seed):
    chance = random.Random(seed)
    batches = []
    for run in range(3):  # each is a worker that starts afresh, somewhere in the same footage
        for second in range(chance.randrange(30), 60, 4):
            first = second // 12 * 12
            words = f"headline number {first} says more".split()[: 3 + (second - first) // 4]
            one = passage(" ".join(words), first, second + 3, f"{run} {first}", len(words), is_whole=len(words) == 5)
            batches.append(batch(one, watched=(second, second + 4), snapshots=[Snapshot(second, b"frame")]))
    store.write_all(batches)
    before = all_rows(store)
    assert [text for text, _, _ in stored(store)][-2:] == [f"headline number {first} says more" for first in (36, 48)]
    for one in chance.sample(batches, len(batches)):
        store.write(one)
    assert all_rows(store) == before


def test_many_channels_cost_no_more_statements_than_two(store):
    def statements_for(count, second):
        origins = [replace(LIVE, channel=f"{count} {number}") for number in range(count)]
        batches = [
            batch(
                passage("logo", 0, second, origin=origin, box=Box(0, 0, 90, 30)),
                passage(f"news {second}", second - 1, second, origin=origin),
                watched=(second - 1, second),
            )
            for origin in origins
        ]
        statements.clear()
        store.write_all(batches)
        return len(statements)

    statements = []
    sa.event.listen(store.backend.engine, "before_execute", lambda *arguments: statements.append(arguments))
    counts = [statements_for(count, second) for second in (1, 2) for count in (2, 40)]
    assert counts[3] <= counts[2] <= 12


def test_a_batch_is_all_or_nothing(store):
    with pytest.raises(ZeroDivisionError), store.transaction():
        store.write(batch(passage("lost", 0, 1), watched=(0, 1)))
        raise ZeroDivisionError
    assert not any(all_rows(store, leaving_out=["alembic_version"]).values())
    store.write(batch(passage("kept", 0, 1)))
    assert stored(store) == [("kept", 0, 1)]


def test_writers_of_the_same_footage_do_not_double_it(store):
    def write(name):
        for second in range(0, 60, 6):
            store.write(batch(passage(f"news {second}", second, second + 5, f"{name} {second}"), watched=(0, second)))

    threads = [threading.Thread(target=write, args=[name]) for name in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (store.passages.count(), len(store.sources.all()), len(store.sources.coverage())) == (10, 1, 1)


def test_coverage_joins_by_state(store):
    for span in [(0, 10), (30, 40), (11, 20), (60, 60), (20, 29)]:
        store.write(batch(watched=span))
    store.write(replace(batch(), coverage=[("frozen", Span(40, 50))]))
    periods = [(one.state, one.span.start - ZERO, one.span.end - ZERO) for one in store.sources.coverage()]
    assert periods == [(WATCHED, 0, 40), ("frozen", 40, 50), (WATCHED, 60, 60)]
    assert [one.state for one in store.sources.coverage(["one"], ZERO + 45, ZERO + 55)] == ["frozen"]
    assert store.sources.coverage(["two"]) == []
    assert store.sources.covering(LIVE, WATCHED, 25) == Span(0, 40)
    assert store.sources.covering(LIVE, WATCHED, 50) is None
    assert list(store.sources.summaries().values()) == [(0, 60, 40, 0)]


def test_a_source_can_be_moved_renamed_and_removed(store):
    origin = store.sources.add(FILE).origin
    (one,) = store.write(batch(passage("storm", 5, 9, origin=origin), watched=(0, 10), done_until=inf))
    store.write(batch(origin=origin, done_until=3))
    record = store.sources.update(origin.id, zero=ZERO - 86_400, channel="two")
    assert (record.done_until, store.sources.channels()) == (inf, ["two"])
    yesterday = Scope(channels=("two",), until=ZERO - 86_000)
    assert [found.id for found in store.scan(yesterday, lambda *_: [frozenset(["storm"])], newest_first=False)] == [
        one.id
    ]
    assert store.sources.coverage(until=ZERO - 86_000)[0].span == (ZERO - 86_400, ZERO - 86_390)
    store.sources.update(origin.id, languages=("ta",))
    assert with_word(store, "anything") == [one.id]
    store.sources.remove_span(origin.id, Span(4, 9))
    assert [row.span.end - row.span.start for row in store.sources.coverage()] == [4, 1]
    store.sources.remove(origin.id)
    assert not any(all_rows(store, leaving_out=["alembic_version", "readers", "vocabularies"]).values())
    with pytest.raises(ArchiveError, match="was removed"):
        store.write(batch(origin=origin, watched=(0, 1)))


def test_snapshots(store):
    (one,) = store.write(batch(passage("a", 0, 1), snapshots=[Snapshot(2, b"early"), Snapshot(6, b"late")]))
    spans = Span(1, 9), Span(5, 9), Span(7, 9), Span(0, 1), Span(900, 901)
    assert [store.passages.snapshot(one.origin.id, span) for span in spans] == [b"early", b"late", b"late", None, None]


def test_corrections_and_aliases_change_the_edit_stamp(store):
    stamps = [store.edit_stamp()]
    given = Correction("one", "राज", False, 7, Extent(1, 2, 3), ZERO, "राजू", "राजू", "m", ("hi",), (b"a", b"b"))
    number = store.corrections.add(given)
    stamps.append(store.edit_stamp())
    store.corrections.replace(replace(given, id=number, model="n"))
    assert store.corrections.all() == [replace(given, id=number, model="n")]
    store.alias_file.set("Modi, मोदी\n".encode())
    stamps.append(store.edit_stamp())
    assert store.aliases() == (("Modi", "मोदी"),)
    store.corrections.remove(number)
    assert store.corrections.add(given) > number
    assert len({*stamps, store.edit_stamp()}) == 4

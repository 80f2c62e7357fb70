"""A scan gives exactly what a plain filter over all passages would, whatever state the postings are in."""

import random
import shutil
from dataclasses import replace
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import WORDS, ZERO, batch, passage, random_batches, with_word
from newsspot.index import upkeep
from newsspot.index.postings import checked_files, whoosh_parts
from newsspot.index.search import questions_of, search
from newsspot.index.store import Store
from newsspot.index.store.passages import postings, scanning
from newsspot.index.store.passages.keys import KeySets
from newsspot.match.readings import text_reading
from newsspot.query.evaluator import Evaluator
from newsspot.query.scope import Scope


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    """So that a small archive takes every path that a large one does."""
    monkeypatch.setattr(scanning, "_ROWS_AT_ONCE", 7)
    monkeypatch.setattr(scanning, "_CROWDED_WINDOW", 3)
    monkeypatch.setattr(scanning, "_FIRST_PAGE", 4)
    monkeypatch.setattr(postings.WhooshPostings, "newest_tried", 7)
    monkeypatch.setattr(postings.PostgresPostings, "newest_tried", 7)
    monkeypatch.setattr(postings, "SMALLEST_PART", 10)
    monkeypatch.setattr(postings, "LARGEST_PART", 200)
    monkeypatch.setattr(postings, "_MANY_POSTINGS", 3)
    monkeypatch.setattr(postings, "_BLOCK_BITS", 2)
    monkeypatch.setattr(postings, "_MOST_SETS_IN_SQL", 10)
    monkeypatch.setattr(checked_files, "BLOCK", 256)


def written(store, seed, count):
    return [one for some in store.write_all(random_batches(seed, count)) for one in some]


def check_scans(store, everything, chance, count):
    for _ in range(count):
        since = chance.choice([-inf, ZERO + chance.uniform(0, 3000), ZERO + 600])
        until = chance.choice([inf, max(since, ZERO) + chance.choice([0, 100, 5000])])
        channels = chance.choice([(), (), ("one",), ("two", "three")])
        kinds = chance.choice([(), (), ("subtitle",)])
        scope = Scope(since=since, until=until, channels=channels, kinds=kinds)
        sets = [frozenset(chance.sample(WORDS, chance.choice([1, 1, 2]))) for _ in range(chance.choice([0, 1, 2, 60]))]
        sets = chance.choice([sets, sets, sets, [*sets, frozenset()], None])
        also = {one.id for one in chance.sample(everything, 2)}
        newest_first = chance.random() < 0.6

        expected = [
            one
            for one in everything
            if scope.covers(one.aired)
            and one.origin.channel in (channels or [one.origin.channel])
            and one.kind in (kinds or [one.kind])
            and (sets is None or one.reading.model == "older" or one.id in also or has_any(one, sets))
        ]
        expected.sort(key=lambda one: (-one.aired.end, -one.id) if newest_first else (one.aired.start, one.id))
        wanted = None if sets is None else lambda languages, own_words, sets=sets: sets
        assert [one.id for one in store.scan(scope, wanted, also, newest_first)] == [one.id for one in expected]


def has_any(one, sets):
    return any(keys <= set(one.reading.keys) for keys in sets)


def test_a_scan_is_a_filter_in_time_order(store):
    chance = random.Random(1)
    everything = {one.id: one for one in written(store, 1, 300)}
    upkeep.update_postings(store)
    for one in chance.sample(list(everything.values()), 40):  # after the postings were made
        revised = replace(passage(chance.choice(WORDS), one.start, one.end, one.key, 1, one.origin), kind=one.kind)
        (everything[one.id],) = store.write(batch(chance.choice([revised, replace(one, end=one.end + 400)])))
    everything |= {one.id: one for one in written(store, 2, 60)}
    check_scans(store, list(everything.values()), chance, 150)


def test_a_search_of_subtitles_finds_what_evaluating_each_would(store):
    chance = random.Random(2)
    words = ["new", "New-", "york", "York,", "café", "cafe", "$1.5", "5%", "U.S.", "US", "北京", "下雨", "दिल्ली"]
    readings = [text_reading(" ".join(chance.choices(words, k=4)), ("en",)).stored() for _ in range(200)]
    said = [
        replace(passage("", 9 * at, 9 * at + 1), kind="subtitle", lines=(), pictures=(), reading=one)
        for at, one in enumerate(readings)
    ]
    stored = store.write(batch(*said))
    queries = (
        '"new york"',
        "newyork",
        '"cafe new"',
        '"$1.5 york"',
        '"5 US"',
        "北京下雨",
        '"york caf*"',
        "new NOT york",
        '"दिल्ली new" OR "us us"',
    )
    for query in queries:
        scope = Scope(queries=(query,))
        expected = {found.hit.id for found in Evaluator(questions_of(store, scope)).evaluate(stored)}
        assert expected and {found.hit.id for found in search(store, scope)} == expected, query


def test_a_scan_sees_one_moment(store):
    store.write(batch(*(passage(f"news {second}", second, second + 1) for second in range(0, 200, 2))))
    scan = store.scan(Scope(), lambda *_: [frozenset(["news"])])
    first = next(scan)
    store.write(batch(passage("news 0", 0, 250)))
    assert len({first.id, *(one.id for one in scan)}) == 100


def test_the_share_of_minutes(store):
    some = [
        passage(f"{word} {second}", second, second + 1) for word, second in [("a", 0), ("a", 9), ("a", 70), ("b", 5)]
    ]
    store.write(batch(*some, watched=(0, 200 * 60)))
    assert [store.passages.share_with(keys) for keys in (["a"], ["a", "9"], ["c"])] == [2 / 200, 1 / 200, 0]


def zeroed(path, chance):
    path.write_bytes(bytes(path.stat().st_size))


def torn(path, chance):
    size = path.stat().st_size
    path.write_bytes(
        path.read_bytes()[: chance.choice([0, chance.randrange(size), chance.randrange(size // 260) * 260])]
    )


def partly_zeroed(path, chance):
    content = bytearray(path.read_bytes())
    for _ in range(3):
        start = chance.randrange(len(content) - 40)
        content[start : start + 40] = bytes(40)
    path.write_bytes(content)


def swapped(path, chance):
    path.write_bytes(chance.choice([other for other in sorted(path.parent.iterdir()) if other != path]).read_bytes())


def deleted(path, chance):
    shutil.rmtree(path.parent) if chance.random() < 0.5 else path.unlink()


@pytest.mark.parametrize("harm", [zeroed, torn, partly_zeroed, swapped, deleted])
@pytest.mark.parametrize("seed", range(2))
def test_damaged_postings_change_no_result_and_are_mended(tmp_path, harm, seed):
    chance = random.Random(f"{harm.__name__} {seed}")
    with Store.open(tmp_path, create=True) as store:
        everything = written(store, seed, 250)
        upkeep.update_postings(store)
    harm(chance.choice(sorted(tmp_path.glob("postings/*"), key=lambda path: path.stat().st_size)), chance)
    with Store.open(tmp_path) as store:
        check_scans(store, everything, chance, 20)
        upkeep.update_postings(store)
        assert [checked_files.is_sound(path) for path in tmp_path.glob("postings/*")] == [True, True]
        check_scans(store, everything, chance, 5)


def test_postings_of_another_history_are_not_believed(tmp_path):
    data = tmp_path / "archive"
    with Store.open(data, create=True) as store:
        everything = written(store, 1, 50)
        upkeep.update_postings(store)
        upkeep.back_up(store, tmp_path / "backup")
        written(store, 2, 50)
        store.postings.update("afresh")
    shutil.copy(tmp_path / "backup" / "archive.db", data)
    with Store.open(data) as store:
        everything += written(store, 3, 120)
        check_scans(store, everything, random.Random(1), 30)
        upkeep.update_postings(store)
        check_scans(store, everything, random.Random(2), 30)


def test_a_thorough_update_makes_only_the_damaged_parts_again(tmp_path):
    with Store.open(tmp_path, create=True) as store:
        everything = written(store, 1, 250)
        store.postings.update("thorough")
        damaged, *sound = sorted(tmp_path.glob("postings/*"))
        zeroed(damaged, random.Random(1))
        store.postings.update("thorough")
        assert set(tmp_path.glob("postings/*")) > set(sound) != set()
        assert not damaged.exists()
        check_scans(store, everything, random.Random(1), 5)


def test_passages_without_keys_are_indexed(tmp_path):
    with Store.open(tmp_path, create=True) as store:
        store.write(batch(*(passage("", second, second + 0.5) for second in range(12))))
        upkeep.update_postings(store)
        assert len(list(tmp_path.glob("postings/*"))) == 1
        assert with_word(store, "any") == []


def test_the_postings_are_used_merged_and_shed(tmp_path, monkeypatch):
    def sizes():
        return [path.stat().st_size for path in tmp_path.glob("postings/*")]

    with Store.open(tmp_path, create=True) as store:
        for step in range(9):
            store.write(batch(*(passage(f"n{n} all", n, n + 0.5) for n in range(step * 12, step * 12 + 12))))
            upkeep.update_postings(store)
        before = sizes()
        assert len(before) == 2
        with monkeypatch.context() as patch:
            patch.setattr(whoosh_parts, "search", lambda path, key_sets: [])
            assert with_word(store, "n3") == []
        assert len(with_word(store, "n3")) == 1
        upkeep.prune(store, ZERO + 90)
        upkeep.update_postings(store)
        assert sum(sizes()) < 0.7 * sum(before)
        assert len(with_word(store, "all")) == 18


@given(st.lists(st.frozensets(st.sampled_from("abcdef"), max_size=3), max_size=12), st.sets(st.sampled_from("abcdef")))
def test_products_want_what_their_key_sets_do(sets, held):
    wanted = KeySets(sets)
    is_wanted = any(all(keys & held for keys in product) for product in wanted.as_products())
    assert is_wanted == wanted.admits(" ".join(held))

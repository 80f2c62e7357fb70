"""Operators, on passages that came as text."""

from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.core.records.passages import Origin, Passage
from newsspot.match.readings import text_reading
from newsspot.query.evaluator import Evaluator, Mutes, Question
from newsspot.query.grammar import parse

DAY = 86_400
_numbers = count(1)


def said(text, start=0.0, zero=0.0, channel="one", seconds=2.0, **fields):
    origin = Origin(channel, f"{channel}-{zero}.ts", zero, is_dated=True, languages=("en",), id=int(zero))
    number, reading = next(_numbers), text_reading(text, ("en",)).stored()
    return Passage(origin, str(number), 1, "subtitle", start, start + seconds, reading, id=number, **fields)


def captions(query, passages, **options):
    return [found.hit.caption for found in Evaluator([Question("q", parse(query))], **options).evaluate(passages)]


def test_each_passage_is_one_hit_however_many_terms_it_has():
    passages = [said("Boeing grounds a Boeing jet"), said("Boeing chief faces senators", 2)]
    assert captions("boeing OR senators", passages) == [passage.text for passage in passages]


def test_a_multiplex_stands_for_its_programmes():
    passages = [said("storm one", channel="mux#1"), said("storm two", channel="muxed")]
    assert captions("storm channel:MUX", passages) == ["storm one"]
    assert captions("storm NOT channel:mux", passages) == ["storm two"]


def test_programme_takes_whole_words_of_the_title():
    passages = [said("storm one", programme="BBC News at Ten"), said("storm two", programme="Tennis"), said("storm")]
    assert captions("storm programme:ten", passages) == ["storm one"]


def test_hits_a_day_apart_stay_apart_under_or_with_near():
    passages = [said(text, start, zero) for zero in (0, DAY) for text, start in (("strike", 1), ("railway", 5))]
    assert captions("strike NEAR railway OR nobody", passages) == ["strike", "strike"]


def test_near_crosses_from_one_file_of_a_channel_to_the_next_but_not_to_another_channel():
    strike = said("strike", 3595)
    assert captions("strike NEAR railway", [strike, said("railway", 3, zero=3600)]) == ["strike"]
    assert not captions("strike NEAR railway", [strike, said("railway", 3, zero=3600, channel="two")])


def test_files_with_no_date_are_never_near_each_other():
    passages = [said("strike"), said("railway", zero=1)]
    undated = [replace(passage, origin=replace(passage.origin, is_dated=False)) for passage in passages]
    assert not captions("strike NEAR railway", undated)


def test_mutes_hold_on_both_sides_of_near():
    passages, mutes = [said("Strike TV"), said("railway", 3)], {"one": Mutes(phrases=("strike tv",))}
    assert captions("railway NEAR strike", passages)
    for query in ("strike", "strike NEAR railway", "railway NEAR strike"):
        assert not captions(query, passages, mutes=mutes)


def test_not_waits_until_the_passage_is_whole():
    growing = said("The premier meets", is_whole=False)
    assert captions("premier", [growing])
    assert not captions("premier NOT cricket", [growing])


def test_a_hit_names_the_form_that_was_met_and_the_term_that_asked_for_it():
    evaluator = Evaluator([Question("modi OR x", parse("modi OR x"))], aliases=[("Modi", "premier")])
    ((hit, *_),) = evaluator.evaluate([said("The premier speaks")])
    assert (hit.keyword, hit.term, hit.matched) == ("modi OR x", "modi", "premier")


stays = st.tuples(st.sampled_from(["red", "blue", "green", "red blue"]), st.integers(0, 900), st.integers(0, 40))
QUERIES = ["red", "red NOT blue", "red NEAR/5s blue", "green NEAR/3s (red NEAR/9s blue) OR red blue"]


@given(st.lists(stays, min_size=90, max_size=150), st.sampled_from(QUERIES))
def test_streaming_gives_the_same_hits_newest_first(stays, query):
    passages = sorted((said(text, start, seconds=seconds) for text, start, seconds in stays), key=lambda p: -p.end)
    evaluator = Evaluator([Question(query, parse(query))])
    streamed = list(evaluator.newest_first(passages))
    assert sorted(found.hit.id for found in streamed) == sorted(found.hit.id for found in evaluator.evaluate(passages))
    assert [found.hit.end for found in streamed] == sorted((found.hit.end for found in streamed), reverse=True)


@pytest.mark.parametrize("query", ["red", "red NEAR/5s blue"])
def test_streaming_takes_few_passages_for_the_newest_hit(query):
    passages = (said("red blue", start) for start in range(10_000, 0, -3))
    next(Evaluator([Question(query, parse(query))]).newest_first(passages))
    assert next(passages).start > 9000

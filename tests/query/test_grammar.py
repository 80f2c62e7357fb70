import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot import QueryError
from newsspot.core.records.terms import Term
from newsspot.query.grammar import All, Any, Field, Not, parse
from newsspot.query.logic import evidence
from newsspot.query.nearness import leaves_of


def test_precedence():
    a, b, c = map(Term, "abc")
    assert parse('a b OR “New Delhi” AND NOT (c OR a) channel:"x y"') == Any(
        (All((a, b)), All((Term("New Delhi"), Not(Any((c, a))), Field("channel", "x y"))))
    )


def test_named_values():
    assert parse('case:WHO Kind:Speech programme:"The Source"') == All(
        (Term("WHO", match_case=True), Field("kind", "speech"), Field("programme", "The Source"))
    )
    assert parse("10:30") == Term("10:30")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("a OR", "missing, at character 5"), ("a (b", r"never closed, at character 3: a ▶\(b"), ('a "b', "quote"),
        ("a)", "closes nothing"), ("NOT a", "must be there"), ("a OR NOT b", "must be there"), ("a -b", "write NOT"),
        ("(" * 50 + "a", "deeper"), ("a kind:x", "caption, crawl"), ("a" * 20_000, "limit"), ("", "missing"),
        ("a NEAR/soon b", "NEAR/30s"), ("a NEAR", "missing"), ("a NEAR/2h b", "an hour"), ("case:", "missing"),
        ("a NOT (b NEAR c)", "cannot stand"), ("person:", "missing"), ("person:a NOT b", "of their own"),
    ],
)  # fmt: skip
def test_a_fault_is_pointed_at(query, message):
    with pytest.raises(QueryError, match=message):
        parse(query)


TOKENS = ["a", "b", "OR", "AND", "NOT", "NEAR", "(", ")", '"', "kind:crawl", "channel:x", "person:p", "case:A", " "]


@given(st.lists(st.sampled_from(TOKENS) | st.text(max_size=3)))
def test_whatever_parses_needs_a_word_in_each_of_its_parts(tokens):
    with contextlib.suppress(QueryError):
        for leaf in leaves_of(parse(" ".join(tokens))):
            assert evidence(leaf, {}, "x", "crawl", None) is None

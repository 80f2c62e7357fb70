"""What is stored finds what a fresh reading finds, and an index that shortlists by keys loses none of it."""

import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.core.errors import KeywordError
from newsspot.core.records.terms import THRESHOLD, Term
from newsspot.core.text import fold
from newsspot.match.language.tags import word_frequencies
from newsspot.match.learned.encoding.bank import script_bank
from newsspot.match.readings import current_models, reading_of, text_reading
from newsspot.match.render.fonts import FontStack, bundled_fonts
from newsspot.match.term_sets import TermSet
from typeset_strips import met, passage_of


def near_misses(words, rng):
    letters = "".join(words)
    for word in words:
        for _ in range(30):
            place = rng.randrange(len(word))
            yield word[:place] + rng.choice(["", rng.choice(letters)]) + word[place + 1 :]


@pytest.mark.parametrize("language", ["en", "ru", "vi", "ar", "hi", "zh"])
def test_every_hit_is_shortlisted_and_keys_cost_almost_none(language):
    rng = random.Random(language)
    vocabulary = [word for word in islice(word_frequencies(language), 4000) if fold(word) == word and " " not in word]
    hits = hits_without_keys = 0
    for seed in range(12):
        words = rng.sample(vocabulary, 5)
        passage = passage_of(" ".join(words), (language,), blur=rng.uniform(0.8, 2), seed=seed)
        texts = [
            *words,
            *near_misses(words, rng),
            *rng.sample(vocabulary, 200),
            " ".join(words[1:3]),
            words[0][:4] + "*",
        ]
        terms = [Term(text, is_loose=seed % 2 == 0) for text in texts if fold(text)]
        term_set, reading, keys = TermSet(terms), reading_of(passage), set(passage.reading.keys)
        found = reading.find(term_set)
        for match in found:
            assert any(wanted <= keys for wanted in term_set.keys_for(match.term, reading.languages, ()))
        assert {fold(word.text) for word in reading.words} <= keys
        assert not any(character.isspace() for key in keys for character in key)
        hits += len(found)
        hits_without_keys += sum(match.score >= THRESHOLD for match in reading.find(TermSet(terms, THRESHOLD - 0.01)))
    assert hits >= 0.97 * hits_without_keys > 30


@given(st.text(st.sampled_from("aB1.,-$%* \u200d'ıßé天ก่िक्ب٣½") | st.characters(codec="utf-8"), max_size=14), st.data())
def test_any_text_can_be_read_and_a_term_from_it_is_shortlisted(text, data):
    reading = text_reading(text, ("en",), is_heard=True)
    keys = set(reading.stored().keys)
    term = Term(text[data.draw(st.integers(0, len(text))) :], is_loose=data.draw(st.booleans()))
    try:
        terms = TermSet([term])
    except KeywordError:
        assert not fold(term.text) or not term.text.isascii()
        return
    found = reading.find(terms)
    assert found or term.text != text
    assert not found or any(wanted <= keys for wanted in terms.keys_for(term, reading.languages, ()))


@pytest.mark.parametrize("stray", ["⠁⠃", "\U0001da00\U0001da01", "\U00018b00\u0301", "\u0301", "\u0640"])
def test_text_that_no_font_draws_spoils_nothing_around_it(stray):
    reading = text_reading(f"Storm {stray} warning", ("en",), is_heard=True)
    assert {"storm", "warning"} <= set(reading.stored().keys)
    assert reading.words[-1].is_listed


def test_a_score_does_not_depend_on_the_other_terms():
    reading = reading_of(passage_of("Minister opens the harbour", blur=1.8))
    alone = reading.find(TermSet([Term("harbour")]))
    crowded = reading.find(TermSet(map(Term, ["harbour", *near_misses(["harbour"], random.Random(0))])))
    assert alone
    assert alone == [match for match in crowded if match.term.text == "harbour"]


@pytest.mark.parametrize(
    "change", [{}, {"keys": ()}, {"model": "older", "text": "", "keys": ("x",)}, {"lattices": b""}]
)
def test_a_stale_or_damaged_reading_is_made_again(change):
    passage = passage_of("Storm closes northern\nairports")
    changed = replace(passage, reading=replace(passage.reading, **change), pictures=())
    reading = reading_of(changed, lambda: passage.pictures)
    assert reading.stored() == passage.reading
    assert met(reading, "northern airports") == ["northern airports"]
    assert passage.reading.model in current_models()


def test_any_damage_to_a_lattice_is_noticed():
    passage = passage_of("Storm closes airports")
    lattices = passage.reading.lattices
    for place in range(0, len(lattices), 7):
        damaged = lattices[:place] + bytes([lattices[place] ^ 1]) + lattices[place + 1 :]
        assert (
            reading_of(replace(passage, reading=replace(passage.reading, lattices=damaged))).stored() == passage.reading
        )


CHANGED_RENDERING = """
import pickle, sys, regex
from newsspot.match.render import glyphs
regex.__version__ += ".changed"
{change}
from newsspot.core.records.terms import Term
from newsspot.match.learned.encoding.bank import script_bank
from newsspot.match.readings import TermSet, current_models, reading_of
passage = pickle.load(sys.stdin.buffer)
found = reading_of(passage).find(TermSet([Term("airports")]))
print(len(found), passage.reading.model in current_models(), float(script_bank("Latn").vectors.sum()))
"""


@pytest.mark.parametrize(
    ("change", "is_current"),
    [("glyphs._EM = 26.5", True), ("regex.__version__ += 'ɖ'; glyphs._EVERYDAY_LETTERS['Latn'] += 'ɖ'", False)],
)
def test_a_changed_rendering_loses_no_hit(change, is_current):
    """Other pixels leave stored readings as they are. Other glyphs make them stale. Neither uses the old cache."""
    script = CHANGED_RENDERING.format(change=change)
    stored = pickle.dumps(passage_of("Storm closes airports"))
    hits, current, checksum = subprocess.check_output([sys.executable, "-c", script], input=stored).split()
    assert (int(hits), current.decode()) == (1, str(is_current))
    assert float(checksum) != float(script_bank("Latn").vectors.sum())


def test_threads_choose_the_same_fonts():
    characters = "天கกبאሀ" * 4
    expected = [FontStack(bundled_fonts()).font_for(character).path for character in characters[:6]] * 4
    for _ in range(10):
        fonts = FontStack(font for font in bundled_fonts() if font.covers(""))
        with ThreadPoolExecutor(8) as threads:
            assert [font.path for font in threads.map(fonts.font_for, characters)] == expected

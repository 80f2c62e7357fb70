"""The lexicon is a prior for the text and gives terms their rivals."""

import numpy as np
import pytest
from newsspot.core.text import fold
from newsspot.match.language.common_words import common_words
from newsspot.match.language.lexicon import lexicon_of, surprise_of
from newsspot.match.learned.warping.decision import opposed
from newsspot.match.learned.warping.warp import Warped


@pytest.mark.parametrize(("language", "word_for_and"), [("te-IN", "మరియు"), ("th", "และ"), ("am", "እና"), ("hy", "եւ")])
def test_a_language_that_wordfreq_lacks_has_its_commonest_words(language, word_for_and):
    assert word_for_and in list(common_words(language))[:20]


def test_a_language_without_a_list_has_no_common_words():
    assert common_words("und-Thaa") == common_words("en") == {}


def test_thai_is_cut_into_words():
    text = "รัฐบาลและประชาชน"
    lexicon = lexicon_of(("th",))
    assert [text[start:end] for start, end in lexicon.word_spans(text)] == ["รัฐบาล", "และ", "ประชาชน"]
    assert lexicon.frequency_of(fold("และ")) > lexicon.frequency_of(fold("รัฐบาล")) > 0


def unspaced_place(word, first, last, chance):
    return Warped(*(np.array([value]) for value in (word, first, last, True, chance)))


@pytest.mark.parametrize(
    ("first", "last", "chance", "is_opposed"),
    [
        (20, 30, 0.1, True),
        (5, 45, 0.9, True),
        (5, 45, 0.1, False),
        (26, 45, 0.9, True),
        (26, 45, 0.3, False),
        (5, 45, 0.3, True),
        (26, 30, 0.9, False),
    ],
)
def test_without_spaces_a_rival_must_be_in_the_same_place_or_likelier_and_reach_out(first, last, chance, is_opposed):
    against = opposed(unspaced_place(0, 20, 30, 0.06), np.array([-1]), unspaced_place(7, first, last, chance))
    assert against.tolist() == [[is_opposed]]


def test_a_colon_after_a_word_is_no_evidence_for_a_longer_word():
    assert surprise_of("कहाः") == surprise_of("कहा") > 0

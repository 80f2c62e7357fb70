"""A floor under accuracy, on generated channels."""

import newsspot
import pytest
from channels import Channel


@pytest.mark.parametrize(("language", "floor"), [("en", 0.97), ("hi", 0.9), ("ar", 0.9), ("zh", 0.9), ("te", 0.85)])
def test_f1(tmp_path, language, floor):
    channel = Channel(language, 15)
    path = channel.write(tmp_path)
    assert channel.marks(lambda words: newsspot.spot(path, words, lang=language)).f1 >= floor


def test_the_papers_matcher_finds_english_words(tmp_path):
    channel = Channel("en", 15)
    path = channel.write(tmp_path)
    assert channel.marks(lambda words: newsspot.spot(path, words, lang="en", features="profiles")).f1 >= 0.5

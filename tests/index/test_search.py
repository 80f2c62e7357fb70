"""What a user asks of an archive."""

import subprocess
import sys
from datetime import timedelta

import newsspot
import numpy as np
import pytest
from conftest import AIRED, SMALL
from newsspot.app.demo.footage import Footage, Shown
from newsspot.index.ranking import idf
from newsspot.index.search import names_of
from newsspot.index.store import Store
from newsspot.match.render.fonts import reference_fonts
from newsspot.match.render.shaping import render
from PIL import Image


def stills(folder, lines, **options):
    """Index each line as a still of its own, a minute after the one before."""
    (folder / "media").mkdir(exist_ok=True)
    for number, line in enumerate(lines):
        path = folder / f"media/{number}.png"
        Image.fromarray(Footage([Shown(line, 0, 1)], format=SMALL, seed=number).frame(0)).save(path)
        newsspot.index(path, data=folder, channel="one", start=AIRED + timedelta(minutes=number), **options)
    return folder


def captions(query, data, **options):
    return [hit.caption for hit in newsspot.search(query, data=data, **options)]


def starts(query, data, **options):
    return [round(hit.start) for hit in newsspot.search(query, data=data, **options)]


def test_a_hit_quotes_its_passage_whatever_the_query(indexed):
    assert captions("election", indexed) == captions("ZORBLATT", indexed) == ["Zorblatt wins the election"]
    (hit,) = newsspot.search("zorblatt", data=indexed)
    assert (hit.at, hit.kind) == (AIRED + timedelta(seconds=hit.start), "caption")


def test_a_script_that_was_not_named_is_found(indexed):
    assert captions("सरकार", indexed) == ["मोदी सरकार का नया बजट"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("hospital", [9, 5]), ("hospital*", [9, 5]), ("hospital NOT opens", [9]), ("hospital AND opens", [5]),
        ("hospital election", []), ('"ward closes" OR "wins the"', [9, 1]), ("closes kind:caption", [9]),
        ("opens kind:crawl", []), ("markets airport", []), ("zorblatt channel:ONE", [1]),
        ("zorblatt NEAR/3s opens", [1]), ("zorblatt NEAR/2s closes delhi", []),
        ("closes kind:caption NEAR zorblatt", [9]), ("(zorblatt NEAR opens) channel:one", [1]),
        ("zorblatt NEAR nobody OR opens", [5]),
    ],
)  # fmt: skip
def test_operators(indexed, query, expected):
    assert starts(query, indexed, exact=True) == expected


def test_and_not_and_phrases_see_every_line_of_a_passage(tmp_path):
    lines = ["Profits fall at the Bank of\nAmerica as rates bite", "Premier meets the team\nafter the cricket final"]
    data = stills(tmp_path, lines)
    counts = [len(captions(query, data)) for query in ('"Bank of America"', "profits rates", "premier NOT cricket")]
    assert counts == [1, 1, 0]


def test_a_period_takes_the_hits_that_touch_it(indexed):
    assert starts("zorblatt", indexed, channel="ONE", until=AIRED + timedelta(seconds=3)) == [1]
    assert starts("zorblatt NEAR closes", indexed, until=AIRED + timedelta(seconds=3)) == [1]
    assert not starts("zorblatt", indexed, since=AIRED + timedelta(seconds=8))


@pytest.mark.parametrize("asked", [{"query": "zorblatt", "channel": "two"}, {"query": "zorblatt channel:two"}])
def test_an_unknown_channel_is_refused(indexed, asked):
    with pytest.raises(newsspot.UsageError, match="it has one"):
        newsspot.search(**asked, data=indexed)


def test_stems_other_languages_and_aliases(tmp_path):
    lines = ["He possessed a lease", "Plans to modify the law", "मोदी सरकार का बजट", "The premier speaks"]
    data = stills(tmp_path, lines, lang=["en", "hi"])
    assert [hit.matched for hit in newsspot.search("possess", data=data)] == ["possessed"]
    assert not captions("ease", data)
    assert [hit.matched for hit in newsspot.search("Modi", data=data)] == ["मोदी"]
    (data / "aliases.csv").write_bytes("\ufeffModi; premier\r\n\r\n".encode())
    assert [hit.matched for hit in newsspot.search("modi", data=data)] == ["premier", "मोदी"]
    assert not captions("possess OR Modi", data, exact=True)


def test_a_declined_name_is_a_hit_but_names_no_face(tmp_path):
    data = stills(tmp_path, ["Помощник Ивана Петрова"], lang="ru")
    assert [hit.matched for hit in newsspot.search('"Иван Петров"', data=data)] == ["Ивана Петрова"]
    with Store.open(data) as store:
        assert "Ивана Петрова" not in names_of(store, "Иван Петров")


def test_relevance_and_pages(tmp_path):
    data = stills(tmp_path, ["Volcano erupts again", "Storm after storm", "Storm nears the coast", "Storm is over"])
    newest, ranked = (captions("storm OR volcano", data, order=order) for order in ("newest", "relevance"))
    assert newest[0] == "Storm is over"
    assert ranked[:2] == ["Storm after storm", "Volcano erupts again"]
    assert captions("storm OR volcano", data, limit=2, offset=1) == newest[1:3]
    assert idf(0.9) == 0 < idf(0.01)


def test_a_picture_of_a_word_is_a_query(tmp_path, indexed):
    Image.fromarray(255 - np.pad(render("Zorblatt", reference_fonts(), 40).picture, 3)).save(tmp_path / "word.png")
    assert starts(None, indexed, picture=tmp_path / "word.png") == [1]
    Image.new("L", (90, 30)).save(tmp_path / "blank.png")
    with pytest.raises(newsspot.UsageError, match="no clear word"):
        newsspot.search(picture=tmp_path / "blank.png", data=indexed)


def test_a_search_for_shown_words_loads_no_kernels(indexed):
    code = "import newsspot, sys; assert newsspot.search('storm OR zorblatt', data=sys.argv[1]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, indexed], capture_output=True, text=True, check=True)
    assert not {"numba", "cv2", "onnxruntime", "wordfreq"} & set(done.stdout.split())

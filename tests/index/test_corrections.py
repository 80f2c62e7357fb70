"""Corrections stick, on footage that is as poor as real TV."""

import shutil
from datetime import timedelta

import newsspot
import pytest
from conftest import AIRED, SMALL
from newsspot.app.demo.footage import Footage, Format, Shown
from newsspot.index.corrections import correct, undo
from newsspot.index.search import scanned
from newsspot.index.store import Store
from newsspot.match.readings import reading_of
from newsspot.query.hit_ids import id_of
from newsspot.query.scope import Scope
from PIL import Image

POOR = Format(480, 270, "libx264", 1.0, 90_000)
HEADLINES = [
    "राज ठाकरे का मोदी को समर्थन",
    "Quixtrel wins 31 seats\nin the north",
    "राजू पाटील बने उम्मीदवार",
    "Aajtak.in has 3 stories",
]
CRAWL = ["राज ने कहा देश में चुनाव", "Quixtrel meets farmers", "मोदी की रैली आज"]


@pytest.fixture(scope="module")
def poor_archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("poor")
    shown = [Shown(text, 4 * number, 4 * number + 4) for number, text in enumerate(HEADLINES)]
    video = Footage(shown, CRAWL, "NEWS", POOR, slide_seconds=0.6).write(folder / "poor.ts", 16)
    newsspot.index(video, data=folder / "archive", lang="hi", channel="one", start=AIRED)
    return folder / "archive"


@pytest.fixture
def poor(tmp_path, poor_archive):
    return shutil.copytree(poor_archive, tmp_path / "archive")


def exact(word, data):
    return newsspot.search(keywords=[word], data=data, exact=True)


def archive_of_stills(folder, lines, **options):
    for number, line in enumerate(lines):
        Image.fromarray(Footage([Shown(line, 0, 1)], format=SMALL, seed=number).frame(0)).save(folder / f"{number}.png")
        newsspot.index(
            folder / f"{number}.png", data=folder, channel="one", start=AIRED + timedelta(minutes=number), **options
        )
    return folder


def test_every_rejected_hit_stays_away_even_after_reindexing(poor, cli):
    words = sorted({word for line in HEADLINES + CRAWL for word in line.split()})
    hits = newsspot.search(keywords=words, data=poor, exact=True)
    assert len(hits) > 30
    with Store.open(poor) as store:
        for hit in hits:
            correct(store, hit.id, hit.keyword, is_right=False)
    assert not newsspot.search(keywords=words, data=poor, exact=True)
    cli("reindex", "--all", "--data", poor)
    assert not newsspot.search(keywords=words, data=poor, exact=True)


def test_every_word_can_be_named_and_is_then_found_there(poor):
    with Store.open(poor) as store:
        places = [id_of(one, word.extent) for one in scanned(store, Scope()) for word in reading_of(one).words]
        names = {f"Name{number}x": place for number, place in enumerate(places)}
        for name, place in names.items():
            correct(store, place, name, is_right=True, everywhere=True)
    found = {(hit.keyword, hit.id.partition("-")[0]) for hit in newsspot.search(keywords=names, data=poor, exact=True)}
    assert len(names) > 30
    assert found >= {(name, place.partition("-")[0]) for name, place in names.items()}


def test_a_name_spreads_to_the_same_unknown_word_but_not_to_a_number(tmp_path):
    data = archive_of_stills(tmp_path, ["Quixtrel opens 3 wards", "Quixtrel ends the war", "Only 3 days to go"])
    with Store.open(data) as store:
        name = correct(store, exact("quixtrel", data)[0].id, "Kwikstrel", is_right=True, everywhere=True)
        correct(store, exact("3", data)[0].id, "31", is_right=True, everywhere=True)
        assert [hit.caption for hit in exact("kwikstrel", data)] == [
            "Kwikstrel ends the war",
            "Kwikstrel opens 3 wards",
        ]
        assert [hit.caption for hit in exact("31", data)] == ["Only 31 days to go"]
        undo(store, name)
    assert not exact("kwikstrel", data)


def test_rejecting_another_form_leaves_that_form_its_own_hit(tmp_path):
    data = archive_of_stills(tmp_path, ["The premier speaks", "Modi speaks", "The premier resigns"])
    (data / "aliases.csv").write_text("Modi, premier")
    hit = newsspot.search("Modi", data=data)[0]
    assert hit.matched == "premier"
    with Store.open(data) as store:
        correct(store, hit.id, "Modi", is_right=False)
    assert [hit.caption for hit in newsspot.search("Modi", data=data)] == ["Modi speaks"]
    assert len(exact("premier", data)) == 2


def test_rejecting_a_word_as_it_is_spelt_hides_only_that_wording(data):
    with Store.open(data) as store:
        correct(store, exact("hospital", data)[0].id, "hospital", is_right=False)
    assert [round(hit.start) for hit in exact("hospital", data)] == [5]


def test_undoing_a_confirmation_keeps_the_name_that_was_taught_before(data):
    with Store.open(data) as store:
        correct(store, exact("zorblatt", data)[0].id, "Zorba", is_right=True)
        undo(store, correct(store, exact("zorba", data)[0].id, "Zorba", is_right=True))
        assert exact("zorba", data)
        undo(store, correct(store, exact("zorba", data)[0].id, "Zorba", is_right=False))
    assert exact("zorba", data)

import shutil
import time
import wave

import newsspot
import numpy as np
import pytest
from conftest import SMALL
from newsspot.app.demo.footage import Footage, Format, Shown
from newsspot.core.errors import SourceError
from newsspot.core.runtime.observer import Observer
from newsspot.match.render.fonts import reference_fonts
from newsspot.match.render.shaping import render
from newsspot.pipeline.files import for_each_source
from PIL import Image


def spans(hits, keyword):
    return [(hit.start, hit.end) for hit in hits if hit.keyword == keyword]


def near(start, end):
    return pytest.approx((start, end), abs=1.3)


@pytest.fixture(scope="module")
def hits(news):
    words = ["ZORBLATT", "hospital", "opens", "closes", "New Delhi", "Delhi new", "मोदी", "airport", "elect*"]
    return list(newsspot.spot(news, [*words, "war", "wards", "elect", "electron", "Zorblast", "wins election"]))


def test_names_phrases_prefixes_and_other_scripts(hits):
    assert spans(hits, "ZORBLATT") == spans(hits, "elect*") == [near(1, 5)]
    assert spans(hits, "New Delhi") == spans(hits, "hospital") == [near(5, 9), near(9, 13)]
    assert spans(hits, "मोदी") == [near(13, 17)]


def test_a_change_of_one_word_is_noticed(hits):
    assert spans(hits, "opens") == [near(5, 9)]


def test_near_misses_and_parts_of_words_are_not_hits(hits):
    assert not {hit.keyword for hit in hits} & {
        "war",
        "wards",
        "elect",
        "electron",
        "Zorblast",
        "Delhi new",
        "wins election",
    }


def test_a_crawling_word_is_found_once_a_pass(hits, footage):
    passes = [item for item in footage.crawl_times(18) if "airport" in item.text]
    assert len(spans(hits, "airport")) == len(passes) == 2
    for (start, end), item in zip(spans(hits, "airport"), passes, strict=True):
        assert item.start - 1 <= start < end <= item.end + 1


def test_the_box_is_round_the_word(hits):
    (box,) = (hit.box for hit in hits if hit.keyword == "ZORBLATT")
    assert box == pytest.approx((42, 283, 130, 305), abs=10)


def test_a_crawl_to_the_right(tmp_path):
    crawl = ["ارتفاع أسعار القمح عالميا", "تأجيل المباراة بسبب المطر", "مؤتمر المناخ يبدأ غدا في العاصمة"]
    video = Footage([], crawl, format=Format()).write(tmp_path / "a.ts", 8)
    found = {hit.keyword for hit in newsspot.spot(video, ["المباراة", "مؤتمر المناخ", "المناخ مؤتمر", "المطار"])}
    assert found == {"المباراة", "مؤتمر المناخ"}


def test_outlined_text_is_one_appearance_across_a_cut(tmp_path):
    video = Footage([Shown("Parliament meets today", 2, 8)], format=SMALL, bare=True).write(tmp_path / "a.mp4", 9)
    assert spans(newsspot.spot(video, "parliament"), "parliament") == [near(2, 8)]


def test_skewed_pages_of_a_tiff(tmp_path):
    pages = [
        Footage([Shown(text, 0, 1)]).frame(0) for text in ("Treaty signed in Geneva", "Harvest begins early this year")
    ]
    first, second = (Image.fromarray(page).rotate(2, Image.Resampling.BICUBIC) for page in pages)
    first.save(tmp_path / "a.tiff", save_all=True, append_images=[second])
    found = [(hit.keyword, hit.page, hit.start) for hit in newsspot.spot(tmp_path, ["geneva", "harvest"])]
    assert found == [("geneva", 1, 0), ("harvest", 2, 0)]


def test_the_papers_profiles(news):
    found = list(newsspot.spot(news, ["hospital", "election", "banana"], features="profiles"))
    assert {hit.keyword for hit in found} == {"hospital", "election"}


def test_failures_are_told_in_the_order_of_their_sources(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(4)]
    for path in paths:
        path.touch()

    def fail(location):
        time.sleep(0.2 if location == str(paths[0]) else 0)
        raise SourceError(location)

    told = []
    observer = Observer()
    observer.failed = lambda error: told.append(str(error))
    assert list(for_each_source(map(str, paths), fail, observer)) == []
    assert told == list(map(str, paths))


def test_bad_sources_are_named_and_the_rest_go_on(tmp_path, news, cli):
    (tmp_path / "empty.ts").touch()
    (tmp_path / "text.mp4").write_text("not a video")
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    bad = [tmp_path / name for name in ("missing.ts", "empty.ts", "text.mp4", "sound.wav")]
    done = cli("spot", *bad, news, "-k", "zorblatt", "--json", expect=1)
    errors = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    assert all(
        cause in line for cause, line in zip(("No such", "empty", "not a video", "only audio"), errors, strict=True)
    )
    assert [set(row) for row in done.rows] == [
        {"source", "channel", "keyword", "start", "end", "at", "score", "box", "kind", "programme", "caption"}
    ]


def test_python_raises_after_the_good_sources(tmp_path, news):
    hits = newsspot.spot([tmp_path / "missing.ts", news], "zorblatt")
    assert next(hits).keyword == "zorblatt"
    with pytest.raises(newsspot.SourceError, match="missing"):
        next(hits)


def test_probe(tmp_path, news, cli):
    (row,) = cli("probe", news, "--frame", tmp_path / "a.png", "--at", "3", "--json").rows
    assert (row["sizes"], round(row["seconds"])) == (["640x360"], 18)
    assert row["lines"] >= 3
    with Image.open(tmp_path / "a.png") as frame:
        assert frame.size == (640, 360)


def test_a_conjunct_that_is_written_apart_is_the_same_word(tmp_path):
    Image.fromarray(Footage([Shown("హైదరాబాద్\u200cలో భారీ వర్షం", 0, 1)]).frame(0)).save(tmp_path / "a.png")
    assert len(list(newsspot.spot(tmp_path / "a.png", ["హైదరాబాద్\u200cలో", "హైదరాబాద్లో"]))) == 2


def test_a_word_that_print_breaks_in_two_is_found(tmp_path):
    page = Image.new("L", (900, 300), 255)
    for number, line in enumerate(["They happily said that the old govern-", "ment would be paying for the bridge"]):
        page.paste(Image.fromarray(255 - render(line, reference_fonts(), 36).picture), (60, 80 + 50 * number))
    page.save(tmp_path / "page.png")
    assert [hit.keyword for hit in newsspot.spot(tmp_path / "page.png", "government")] == ["government"]


@pytest.mark.parametrize("angle", [-8, 5])
def test_slanted_scenery_does_not_turn_a_level_caption(tmp_path, footage, angle):
    frame = Image.fromarray(footage.frame(2))
    bricks = np.kron(
        np.random.default_rng(0).integers(0, 2, (20, 200)) * (np.arange(20)[:, None] % 2), np.ones((14, 4))
    )
    frame.paste(Image.fromarray((bricks * 255).astype(np.uint8)).rotate(angle).crop((80, 40, 720, 240)))
    frame.save(tmp_path / "a.png")
    assert list(newsspot.spot(tmp_path / "a.png", "zorblatt"))


def test_short_videos_side_by_side_give_what_each_gives_alone(tmp_path, news):
    clips = [shutil.copy(news, tmp_path / f"{number}.ts") for number in range(9)]
    alone = [(hit.keyword, hit.start, hit.end) for hit in newsspot.spot(news, ["zorblatt", "airport"])]
    together = [(hit.source, hit.keyword, hit.start, hit.end) for hit in newsspot.spot(clips, ["zorblatt", "airport"])]
    assert len(alone) == 3
    assert together == [(str(clip), *hit) for clip in clips for hit in alone]

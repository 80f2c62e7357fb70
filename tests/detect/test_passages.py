"""What a viewer reads as one thing is one passage."""

import numpy as np
import pytest
from conftest import CRAWL, SMALL
from frames import batches_of, passages_in, samples_of
from newsspot.app.demo.footage import Footage, Shown
from newsspot.core.records.samples import Box, Sample
from newsspot.detect.tracking.tracker import Tracker
from newsspot.match.render.fonts import reference_fonts
from newsspot.match.render.shaping import render


def listed(samples, **options):
    return [(passage.text, round(passage.start), round(passage.end)) for passage in passages_in(samples, **options)]


def written(frame, text, top, tone, em=24, left=50):
    ink = render(text, reference_fonts(), em).picture / 255
    area = frame[top : top + len(ink), left : left + ink.shape[1]]
    area[:] = area * (1 - ink) + tone * ink
    return frame


def test_a_wrapped_headline_is_one_passage_and_the_next_is_another():
    shown = [
        Shown("Profits fall at the Bank of\nAmerica as rates bite", 0, 4),
        Shown("Bank chief faces senators", 4, 8),
    ]
    assert listed(samples_of(Footage(shown, format=SMALL), 8)) == [
        ("Profits fall at the Bank of America as rates bite", 0, 3),
        ("Bank chief faces senators", 4, 7),
    ]


@pytest.mark.parametrize(("lower_plate", "lower_ink", "count"), [(40, 255, 1), (240, 0, 2), (90, 255, 2)])
def test_lines_on_different_plates_stay_apart(lower_plate, lower_ink, count):
    frame = np.full((360, 640), 120, np.uint8)
    frame[250:290], frame[290:330] = 40, lower_plate
    written(frame, "SENATE DELAYS BUDGET VOTE", 262, 255)
    written(frame, "Storm closes northern airports", 298, lower_ink, em=20)
    assert len(passages_in([Sample(second, frame) for second in range(3)])) == count


@pytest.mark.parametrize(
    ("room", "gutter", "right_plate", "count"), [(5, 0, 30, 1), (5, 2, 30, 2), (4, 6, 30, 2), (-2, 0, 85, 2)]
)
def test_lines_on_plates_side_by_side_stay_apart(room, gutter, right_plate, count):
    edge = 50 + render("SENATE DELAYS VOTE", reference_fonts(), 24).picture.shape[1] + room
    frame = np.full((360, 640), 150, np.uint8)
    frame[250:290, :edge], frame[250:290, edge + gutter :] = 30, right_plate
    written(frame, "SENATE DELAYS VOTE", 261, 255)
    written(frame, "STORM CLOSES PORTS", 261, 255, left=edge + gutter + 5)
    passages = passages_in([Sample(second, frame) for second in range(3)])
    assert len(passages) == count
    assert " ".join(one.text for one in sorted(passages, key=lambda one: one.box.left)).count(" ") == 5


def test_a_bar_in_the_text_parts_no_plates():
    frame = written(np.full((360, 640), 30, np.uint8), "JANE DOE | FINANCE MINISTER", 261, 255)
    assert [passage.text for passage in passages_in([Sample(0, frame)])] == ["JANE DOE | FINANCE MINISTER"]


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize("arrival", [{"slide_seconds": 1.6}, {"type_seconds": 2.7}])
def test_a_caption_that_is_arriving_is_the_passage_that_it_becomes(arrival, is_live):
    footage = Footage([Shown("Parliament visits Indiana over budget", 0.2, 8)], format=SMALL, **arrival)
    assert listed(samples_of(footage, 8), is_live=is_live) == [("Parliament visits Indiana over budget", 1, 7)]


def test_a_caption_that_blinks_is_one_passage_unless_it_stays_away():
    shown = [Shown("Zorblatt wins the election", start, end) for start, end in ((0, 3), (4, 7), (12, 14))]
    assert [stay for _, *stay in listed(samples_of(Footage(shown, format=SMALL), 15))] == [[0, 6], [12, 13]]


def test_a_changed_digit_is_a_new_passage():
    shown = [
        Shown(f"Flood leaves {count} dead in the north of the country", 4 * n, 4 * n + 4)
        for n, count in enumerate((5, 6))
    ]
    assert [text for text, *_ in listed(samples_of(Footage(shown, format=SMALL), 8))] == [one.text for one in shown]


@pytest.mark.parametrize("is_live", [False, True])
def test_a_crawl_is_cut_into_its_items(is_live):
    footage = Footage([], CRAWL, format=SMALL)
    # In each round the items reach the frame's edge at another point between two samples.
    passages = passages_in(samples_of(footage, 50), is_live=is_live)
    expected = sorted(footage.crawl_times(49), key=lambda item: (item.start, item.end))
    assert {passage.kind for passage in passages} == {"crawl"}
    assert [passage.text for passage in passages[:-1]] == [item.text for item in expected[: len(passages) - 1]]
    assert len(passages) >= len(expected) - 1
    for passage, item in zip(passages[:-1], expected, strict=False):
        assert (passage.start, passage.end) == pytest.approx((item.start, item.end), abs=1.2)


def test_a_crawls_items_are_the_same_whether_or_not_they_were_asked_for_early():
    samples = samples_of(Footage([], CRAWL, format=SMALL), 25)
    from_file, live = (passages_in(samples, is_live=is_live) for is_live in (False, True))
    assert [one.pictures for one in from_file] == [one.pictures for one in live]
    assert len(live) > 6


@pytest.mark.parametrize("speed", [90, -90])
def test_a_live_item_is_given_word_by_word_whichever_way_it_runs(speed):
    text = "The council votes to close seven libraries and two pools before the winter as its budget shrinks"
    tape = written(np.full((60, 1300), 30, np.uint8), text, 20, 255, em=24, left=20)
    lefts = range(0, 700, speed) if speed > 0 else range(660, 0, speed)
    samples = [Sample(second, tape[:, left : left + 480].copy()) for second, left in enumerate(lefts)]
    given = [one for batch in batches_of(samples, is_live=True) for one in batch.passages if one.kind == "crawl"]
    early = [one.text.split()[1:-1] for one in given if not one.is_whole]
    assert len(early) == len(samples) - 2
    assert all(" ".join(some) in text for some in early)
    assert len(early[-1]) > len(early[0]) + 3


def test_a_caption_that_takes_a_crawls_place_is_seen_at_once():
    tape = written(np.full((60, 1200), 30, np.uint8), " • ".join(CRAWL[:3]), 20, 255, em=20, left=5)
    frames = [tape[:, left : left + 640].copy() for left in range(0, 400, 100)]
    frames.append(written(np.full((60, 640), 30, np.uint8), "Back after the break", 20, 255, em=20))
    assert ("Back after the break", 4, 4) in listed([Sample(*one) for one in enumerate(frames)])


def test_a_crawl_whose_separator_changes_is_cut_at_each():
    items = [f"{text} {number}" for number in (1, 2) for text in CRAWL[:4]]
    text = " • ".join(items[:5]) + "  |  " + "  |  ".join(items[5:])
    tape = written(np.full((60, 3600), 30, np.uint8), text, 20, 255, em=20, left=5)
    last = np.flatnonzero(tape.max(0) > 100)[-1] - 450
    samples = [Sample(second, tape[:, left : left + 640].copy()) for second, left in enumerate(range(0, last, 110))]
    from_file, live = (passages_in(samples, is_live=is_live) for is_live in (False, True))
    assert [one.text for one in from_file] == items
    assert [one.pictures for one in from_file] == [one.pictures for one in live]


def test_a_crawl_is_clearer_than_any_one_of_its_samples():
    noise = np.random.default_rng(0)
    samples = samples_of(Footage([], ["a story that goes on and on " * 6], format=SMALL), 8)
    tracker = Tracker(_Unread())
    for sample in samples:
        noisy = (sample.picture + noise.normal(0, 8, sample.picture.shape)).clip(0, 255).astype(np.uint8)
        tracker.update(Sample(sample.time, noisy), lambda known: [Box(0, 326, 640, 343)])
    (crawl,) = tracker.close()
    grain = np.abs(np.diff(crawl.strips[0][:2].astype(float)))
    seen_once, seen_often = grain[:, 10:60].mean(), grain[:, 600:700].mean()
    assert seen_often < 0.7 * seen_once


@pytest.mark.parametrize(("later", "texts"), [("WAR", ["WAR"]), ("WARS", ["WAR", "WARS"])])
def test_a_label_outlasts_what_passes_in_its_margin_but_not_a_new_letter(later, texts):
    noise, samples = np.random.default_rng(0), []
    for second, word in enumerate(["WAR"] * 5 + [later] * 3):
        frame = written(np.zeros((120, 320), np.uint8), word, 50, 255, em=30, left=120)
        frame[:, :105] = noise.integers(0, 60, 105)
        samples.append(Sample(second, frame))
    assert [passage.text for passage in passages_in(samples)] == texts


@pytest.mark.parametrize(("first_ink", "keeps_first"), [(250, True), (110, False)])
def test_a_caption_is_stored_as_first_read_unless_later_samples_are_much_clearer(first_ink, keeps_first):
    inks = [first_ink] + [255] * 7
    frames = [written(np.full((120, 480), 30, np.uint8), "Senate delays vote", 50, ink) for ink in inks]
    samples = [Sample(second, frame) for second, frame in enumerate(frames)]
    [glimpsed], [watched] = passages_in(samples[:1]), passages_in(samples)
    assert watched.text == "Senate delays vote"
    assert (watched.pictures == glimpsed.pictures) == keeps_first


class _Unread:
    """Takes every strip for the same text, so that only pixels are tested."""

    def wording_of(self, strip):
        return "text"

    def separators_in(self, strip):
        return []

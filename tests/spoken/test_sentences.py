from dataclasses import replace
from textwrap import wrap

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.core.records.cues import SUBTITLED, Cue, Sound
from newsspot.core.records.passages import Extent, Origin
from newsspot.match.learned.reader import Reader
from newsspot.match.readings import text_reading
from newsspot.pipeline.extractor import ExtractorSettings
from newsspot.pipeline.transcript import Transcript
from newsspot.pipeline.transcript.readings import stored_reading
from newsspot.pipeline.transcript.rows import NewText, Rows
from subtitle_streams import cues_in, dvb_page, write_subtitles

ORIGIN = Origin("one", "one.ts", 0.0, languages=("en",))
SENTENCES = [
    "Mr. Okafor said that that bridge would open in May.",
    "The council has not agreed.",
    "Will the U.S. Senate pay for it?",
    "The the the minister declined to say!",
]


def transcribed(cues, is_live=False, origin=ORIGIN):
    transcript = Transcript(origin, ExtractorSettings(is_live=is_live))
    batch = transcript.open()
    for cue in cues:
        batch.extend(transcript.feed(cue))
        batch.extend(transcript.advance(cue.time))
    batch.extend(transcript.close())
    return batch


def texts(cues, **options):
    latest = {passage.key: passage for passage in transcribed(cues, **options).passages}
    return [passage.text for passage in latest.values()]


def rolled_up(text, width=32, rows=2, track="CC1", delay=0.0):
    cues, above = [], []
    for row in wrap(text, width):
        words = row.split()
        for count in range(1, len(words) + 1):
            cues.append(Cue(delay + 0.4 * len(cues), track, (*above, " ".join(words[:count]))))
        above = [*above, row][1 - rows :]
    return cues


@given(st.permutations(SENTENCES), st.integers(10, 40), st.integers(2, 4), st.booleans())
def test_each_word_of_roll_up_captions_counts_once(sentences, width, rows, is_live):
    assert texts(rolled_up(" ".join(sentences), width, rows), is_live=is_live) == sentences


@given(st.permutations(SENTENCES), st.integers(6, 12))
def test_each_word_of_a_sliding_window_counts_once(sentences, size):
    words = " ".join(sentences).split()
    windows = [" ".join(words[max(end - size, 0) : end]) for end in range(1, len(words) + 1)]
    cues = [Cue(0.5 * number, "a", tuple(wrap(text, 24)), duration=0.5) for number, text in enumerate(windows)]
    assert texts(cues) == sentences


@given(st.permutations(SENTENCES), st.floats(-2, 2), st.integers(20, 40), st.booleans())
def test_the_same_words_in_two_tracks_are_one_passage(sentences, delay, width, is_live):
    text = " ".join(sentences)
    both = rolled_up(text.upper(), delay=2) + rolled_up(text, width, track="708 service 1", delay=2 + delay)
    found = texts(sorted(both, key=lambda cue: cue.time), is_live=is_live)
    assert [one.upper() for one in found] == [one.upper() for one in sentences]


@pytest.mark.parametrize("is_live", [False, True])
def test_tracks_that_only_begin_alike_are_both_kept(is_live):
    both = rolled_up("Paris is flooded.") + rolled_up("Paris est inondé.", track="CC3")
    found = texts(sorted(both, key=lambda cue: cue.time), is_live=is_live)
    assert found == ["Paris is flooded.", "Paris est inondé."]


def test_a_sentence_crosses_cues_and_its_words_keep_their_times():
    cues = [Cue(1, "a", ("Talks will",)), Cue(3, "a"), Cue(4, "a", ("resume on", "Monday. Next")), Cue(8, "a")]
    first, second = transcribed(cues).passages
    assert (first.text, first.start, first.end, first.kind) == ("Talks will resume on Monday.", 1, 8, "subtitle")
    assert first.locate(Extent(0, 21, 27))[0] == (4, 8)
    assert (second.text, second.start) == ("Next", 4)


def test_a_word_that_is_really_said_twice_counts_twice():
    cues = [Cue(0, "a", ("He said no",)), Cue(2, "a", ("no way.",)), Cue(4, "a"), Cue(5, "a", ("no way.",))]
    assert texts(cues) == ["He said no no way. no way."]


def test_a_row_that_begins_like_the_last_pop_on_cue_is_kept_whole():
    cues = [Cue(0, "a", ("Thank you very much.",)), Cue(2, "a", ("Thank you",)), Cue(4, "a", ("for coming.",))]
    assert texts(cues) == ["Thank you very much.", "Thank you for coming."]


def test_overlapping_cues_and_their_repeats_count_once():
    cues = [Cue(0, "a", ("One.",), duration=4), Cue(1, "a", ("Two.",), duration=3)]
    assert texts(cues + [replace(cue, time=4) for cue in cues]) == ["One.", "Two."]


def test_a_new_speaker_and_a_long_pause_end_a_sentence():
    cues = [Cue(0, "a", (">> and so we", ">>THANKS"), duration=2), Cue(30, "a", ("later",), duration=2)]
    assert texts(cues) == ["and so we", "THANKS", "later"]


def test_scripts_without_spaces_are_joined_without_them():
    cues = [Cue(0, "a", ("今天北",)), Cue(1, "a", ("今天北京",)), Cue(2, "a", ("今天北京", "下雨。明天晴"))]
    assert texts(cues, origin=replace(ORIGIN, languages=("zh",))) == ["今天北京下雨。", "明天晴"]


def test_text_without_full_stops_is_cut_into_bounded_passages():
    words = [f"word{number}" for number in range(400)]
    found = texts(rolled_up(" ".join(words)))
    assert " ".join(found).split() == words and max(map(len, found)) < 520


def test_live_each_word_is_given_at_once_under_one_key():
    transcript = Transcript(ORIGIN, ExtractorSettings(is_live=True))
    given = [transcript.feed(cue).passages for cue in rolled_up("Markets fell sharply.")]
    given.append(transcript.advance(13).passages)
    passages = [passage for (passage,) in given]
    assert [(one.text, one.is_whole) for one in passages] == [
        ("Markets", False),
        ("Markets fell", False),
        ("Markets fell sharply.", False),
        ("Markets fell sharply.", True),
    ]
    assert len({one.key for one in passages}) == 1
    assert [one.revision for one in passages] == sorted({one.revision for one in passages})


def test_a_file_gives_each_sentence_once():
    assert [one.text for one in transcribed(rolled_up(" ".join(SENTENCES))).passages] == SENTENCES


def test_a_checkpoint_of_a_file_gives_only_what_has_changed_since_the_last():
    transcript = Transcript(ORIGIN, ExtractorSettings())
    transcript.feed(Cue(0, "a", ("One. Two",), duration=2))
    assert [one.text for one in transcript.open().passages] == ["One.", "Two"]
    transcript.feed(Cue(2, "a", ("three.",), duration=2))
    assert [one.text for one in transcript.close().passages] == ["Two three."]


ODD_WORDS = [
    "Paris",
    "L'AILE",
    "allí,",
    "inter-",
    "‐",
    "-",
    "♪",
    "$",
    "5",
    "%",
    "$1.5",
    "3.",
    "حرکت",
    "दिल्ली",
    "Київ",
    "今天",
    "北京。",
    "ไทย",
    "\u200d",
]


@given(st.lists(st.sampled_from(ODD_WORDS), max_size=5).map(" ".join), st.booleans())
def test_a_sentence_reads_the_same_word_by_word_as_whole(text, is_heard):
    assert stored_reading(text, ("en",), is_heard, ()) == text_reading(text, ("en",), is_heard).stored()


def test_coverage_bridges_pauses_but_shows_where_subtitles_stopped():
    cues = [Cue(time, "a", (f"At {time}.",), duration=2) for time in (5, 20, 100)]
    assert transcribed(cues).coverage == [(SUBTITLED, (5, 22)), (SUBTITLED, (100, 102))]


def test_bitmaps_are_read_as_they_grow(tmp_path):
    screens = [
        ["The storm has"],
        ["The storm has closed", "the"],
        ["The storm has closed", "the northern airport."],
        [],
    ]
    pages = [(2 * number, dvb_page(lines, number)) for number, lines in enumerate(screens)]
    cues, _ = cues_in(write_subtitles(tmp_path / "a.ts", "dvbsub", pages))
    assert [text.rstrip(".") for text in texts(cues)] == ["The storm has closed the northern airport"]


def test_only_the_new_words_of_a_growing_bitmap_are_read(tmp_path, monkeypatch):
    lines = ["The storm has closed", "The storm has closed the airport", "The storm has closed the airports"]
    pages = [(2 * number, dvb_page([line], number)) for number, line in enumerate(lines)]
    cues, _ = cues_in(write_subtitles(tmp_path / "a.ts", "dvbsub", pages))
    read, best_line = [], Reader.best_line

    def noted(reader, strip, first_look):
        read.append(best_line(reader, strip, first_look))
        return read[-1]

    monkeypatch.setattr(Reader, "best_line", noted)
    assert texts(cues) == [lines[-1]]
    assert [line.text for line in read] == [lines[0], "the airport", lines[2]]  # a letter is not a new word


def test_a_bitmap_that_ends_with_the_line_before_has_not_grown_from_it(tmp_path):
    pages = [(0, dvb_page(["Thank you"], 0)), (2, dvb_page(["Night and Thank you"], 1))]
    cues, _ = cues_in(write_subtitles(tmp_path / "a.ts", "dvbsub", pages))
    assert texts(cues) == ["Thank you Night and Thank you"]


def test_a_grown_bitmap_that_is_read_in_another_case_repeats_no_word():
    rows, cue = Rows(), Cue(0, "a", pictures=(b"",))
    rows.show(cue, ("СВОИМ",))
    assert rows.show(cue, ("своим ходом",)) == [NewText("ходом")]


def test_cues_and_sounds_can_be_sent():
    for item in Cue(1.5, "a", ("é",), (b"\0",), 2.0, "fr"), Sound(2.0, b"\0\1"):
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(item), type=type(item)) == item

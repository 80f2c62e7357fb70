import codecs
import logging
from math import inf

import av
import pytest
from newsspot.core.pictures import unpacked
from newsspot.ingest.subtitles.captioning import Captioner, with_caption_data
from newsspot.ingest.subtitles.captions.cea608 import BASIC_CHARACTERS, EXTENDED_CHARACTERS, SPECIAL_CHARACTERS
from newsspot.ingest.subtitles.captions.video import ClosedCaptions
from newsspot.ingest.subtitles.renditions import Rendition
from subtitle_streams import (
    cea608,
    cea708,
    cues_in,
    dvb_page,
    ffmpeg,
    teletext_header,
    teletext_packet,
    teletext_row,
    teletext_triplets,
    window708,
    write_subtitles,
    write_video,
)
from ttconv.scc.codes.standard_characters import SCC_STANDARD_CHARACTERS_MAPPING
from ttconv.scc.word import SccWord

ROLL_UP, RETURN, BOTTOM_ROW = b"\x14\x25", b"\x14\x2d", b"\x14\x60"
POP_ON, SHOW, ERASE, BACKSPACE, TEXT_SERVICE = b"\x14\x20", b"\x14\x2f", b"\x14\x2c", b"\x14\x21", b"\x14\x2a"
PAINT_ON, TOP_ROW, ERASE_REST = b"\x14\x29", b"\x11\x40", b"\x14\x24"
SRT = "1\n00:00:01,000 --> 00:00:02,500\n<i>Die Brücke über den Fluß</i>\nist für Züge geöffnet.\n"
TTML = """<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter" ttp:frameRate="25">
<body><div begin="11s">
<p begin="00:00:00:05" dur="2s">Rail <span>strike</span><br/>ends &amp; fares rise</p></div></body>
</tt>"""


def shown(cues, track=None):
    return [" / ".join(cue.lines) for cue in cues if track in (None, cue.track)]


def captions(tmp_path, triplets, codec="libx264"):
    return cues_in(write_video(tmp_path / "a.ts", len(triplets) // 25 + 2, triplets, codec))[0]


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
def test_roll_up_captions_come_in_whole_words_despite_reordered_frames(tmp_path, codec):
    triplets = cea608(ROLL_UP, BOTTOM_ROW, "THE WARDEN OF", RETURN, BOTTOM_ROW, "WARSAW")
    assert shown(captions(tmp_path, triplets, codec)) == [
        "THE",
        "THE WARDEN",
        "THE WARDEN OF",
        "THE WARDEN OF / WARSAW",
    ]


def test_a_pop_on_caption_is_timed_by_when_it_is_shown(tmp_path):
    triplets = cea608(POP_ON, BOTTOM_ROW, "Se~or Mu", b"\x12\x25", "ller") + [b""] * 16 + cea608(SHOW)
    triplets += [b""] * 23 + cea608(ERASE)
    first, second = captions(tmp_path, triplets)
    assert (first.lines, second.lines) == (("Señor Müller",), ())
    assert first.time == pytest.approx(1.12, abs=0.05)
    assert second.time - first.time == pytest.approx(1)


def test_paint_on_captions_are_read_as_they_are_painted_and_replaced(tmp_path):
    triplets = cea608(PAINT_ON, TOP_ROW, "STORM WARNING", BOTTOM_ROW, "FOR KENT", BOTTOM_ROW, ERASE_REST, "LIFTED")
    lines = shown(captions(tmp_path, triplets + cea608(ERASE)))
    assert lines[-1] == ""
    assert {"STORM WARNING / FOR KENT", "STORM WARNING / LIFTED"} <= set(lines)
    assert {word for line in lines for word in line.split()} == {"STORM", "WARNING", "/", "FOR", "KENT", "LIFTED"}


def test_captions_of_a_second_field_lie_deep_in_their_packets():
    decoder, cues = ClosedCaptions("mpeg2video"), []
    picture = b"\0\0\1\0" + b"\0\0\1\1" + b"slice" * 1000
    for number, triplet in enumerate([b"\xfc\x80\x80"] * 12 + cea608(ROLL_UP, "SECOND FIELD")):
        cues += decoder.feed(av.Packet(picture + with_caption_data(picture, triplet)), number / 25)
    assert shown([*cues, *decoder.advance(inf)])[-1] == "SECOND FIELD"


def test_the_four_caption_channels_are_kept_apart_from_each_other_and_from_data(tmp_path):
    def field(number, one, two):
        own = cea608(ROLL_UP, BOTTOM_ROW, one[:2], b"\x1c\x25", b"\x1c\x60", two, ROLL_UP, one[2:], field=number)
        return own + cea608("\x01\x03", "TITLE", "\x0f\x1d", TEXT_SERVICE, "MENU ", field=number)

    triplets = [a + b for a, b in zip(field(1, "ONE ", "TWO "), field(2, "UNO ", "DOS "), strict=True)]
    cues = captions(tmp_path, triplets)
    assert {(cue.track, *cue.lines) for cue in cues} == {("CC1", "ONE"), ("CC2", "TWO"), ("CC3", "UNO"), ("CC4", "DOS")}


def test_a_word_that_is_rubbed_out_as_it_is_typed_is_never_given(tmp_path):
    triplets = cea608(ROLL_UP, BOTTOM_ROW, "IN IRAQI", BACKSPACE, BACKSPACE, "N NOW")
    assert shown(captions(tmp_path, triplets)) == ["IN", "IN IRAN", "IN IRAN NOW"]


def test_the_608_characters_agree_with_those_of_ttconv():
    ours = {0x1130 + code: one for code, one in enumerate(SPECIAL_CHARACTERS)}
    ours |= {high << 8 | 0x20 + low: one for high, row in EXTENDED_CHARACTERS.items() for low, one in enumerate(row)}
    theirs = {code: SccWord.from_value(code).get_code().get_unicode_value() for code in ours}
    theirs |= SCC_STANDARD_CHARACTERS_MAPPING
    ours |= dict(enumerate(BASIC_CHARACTERS))
    letters = [code for code, one in theirs.items() if one.isalnum() and ours[code] != "^"]
    assert len(letters) > 100
    assert [ours[code] for code in letters] == [theirs[code] for code in letters]


def test_708_windows_show_only_while_they_are_visible(tmp_path):
    hidden = window708(1, is_visible=False) + b"caf\xe9\r\x10\x2cuvre \x18\x06\x2e"
    triplets = cea708(hidden, b"\x90\x05\x00", b"\x89\x02", b"\x8c\x02", service=9)
    cues = captions(tmp_path, triplets)
    assert [(cue.track, cue.lines) for cue in cues] == [("708 service 9", ("café", "Œuvre خ")), ("708 service 9", ())]


@pytest.mark.parametrize("encoding", ["euc_kr", "utf-16-be"])
def test_708_korean_is_read_in_either_encoding(tmp_path, encoding):
    codes = b"".join(b"\x18" + letter.encode(encoding).rjust(2, b"\0") for letter in "서울 날씨 ")
    assert shown(captions(tmp_path, cea708(window708() + codes))) == ["서울 날씨"]


def test_a_708_window_rolls_up(tmp_path):
    triplets = cea708(window708() + b"one tw", b"o\rthree\rfour ")
    assert shown(captions(tmp_path, triplets)) == ["one", "one two", "one two / three", "three / four"]


def test_the_captioner_of_the_demo_is_understood(tmp_path):
    captioner = Captioner([(1, "The harbour will reopen to shipping on Monday.")])
    cues, tracks = cues_in(write_video(tmp_path / "a.ts", 4, captioner=captioner))
    assert cues[-1].lines == ("The harbour will reopen to", "shipping on Monday.")
    assert tracks == [{"track": "CC1", "format": "closed captions", "language": None, "cues": 8}]


def teletext(tmp_path, pages, language="eng"):
    packets = [(2 * number, teletext_packet(*lines)) for number, lines in enumerate(pages)]
    return cues_in(write_subtitles(tmp_path / "a.ts", "dvb_teletext", packets * (1 + (len(packets) < 2)), language))[0]


@pytest.mark.parametrize(
    ("language", "option", "codes", "text"),
    [
        ("eng", 0, b"#5", "£5"),
        ("deu", 1, b"Gr|~e", "Größe"),
        ("fra", 4, b"d#j@ fen\\tre", "déjà fenêtre"),
        ("spa", 5, b"Espa|a", "España"),
        ("pol", 0, b"]_d~", "Łódź"),
        ("ell", 7, b"Ah^ma", "Αθήνα"),
        ("rus", 4, b"Moskwa", "Москва"),
        ("heb", 5, b"mely", "שלום"),
    ],
)
def test_teletext_has_national_characters(tmp_path, language, option, codes, text):
    assert shown(teletext(tmp_path, [[teletext_header(option=option), teletext_row(20, codes)]], language)) == [text]


def test_teletext_obeys_a_stated_region_and_added_accents(tmp_path):
    turkish = teletext_triplets(28, [(2 << 3 | 6) << 7])
    accents = teletext_triplets(26, [60 | 4 << 6, 3 | 0x13 << 6 | ord("a") << 11])
    page = [teletext_header(option=6), turkish, accents, teletext_row(20, b"ka$`t")]
    assert shown(teletext(tmp_path, [page])) == ["kâğıt"]


def test_teletext_adds_rows_erases_pages_and_passes_over_other_pages(tmp_path):
    pages = [
        [teletext_header(), teletext_row(20, b"First")],
        [teletext_header(erase=False), teletext_row(22, b"\x03second")],
        [teletext_header(0x801, is_subtitle=False), teletext_row(3, b"Weather")],
        [teletext_header()],
    ]
    cues = teletext(tmp_path, pages)
    assert [(cue.time, cue.lines) for cue in cues] == [(0, ("First",)), (2, ("First", "second")), (6, ())]
    assert {(cue.track, cue.language) for cue in cues} == {("teletext 888", "en")}


def test_teletext_that_cannot_be_read_is_not_passed_over_in_silence(tmp_path, caplog):
    assert teletext(tmp_path, [[teletext_header(option=7), teletext_row(20, b"abc")]], "ara") == []
    assert caplog.messages == ["teletext page 888 is in the Arabic character set, which cannot be read"]


@pytest.mark.parametrize("is_dark", [False, True])
def test_dvb_bitmaps_become_light_lines_on_black(tmp_path, is_dark):
    pages = [(0, dvb_page(["Storm closes", "the northern airport"], 0, is_dark)), (3, dvb_page([], 1))]
    first, second = cues_in(write_subtitles(tmp_path / "a.ts", "dvbsub", pages))[0]
    short, long = map(unpacked, first.pictures)
    assert short.shape[1] < long.shape[1] and 18 <= short.shape[0] <= 30
    assert 0.1 < (long > 100).mean() < 0.4
    assert (second.time, second.pictures) == (3, ())


def test_a_high_bitmap_is_halved_and_keeps_its_pixels_as_it_grows(tmp_path):
    pages = [(0, dvb_page(["Storm"], 0, size=64)), (2, dvb_page(["Storm lay"], 1, size=64))]
    short, long = (unpacked(cue.pictures[0]) for cue in cues_in(write_subtitles(tmp_path / "a.ts", "dvbsub", pages))[0])
    height, width = short.shape
    assert 20 <= height < len(long) <= 36
    assert any((long[top : top + height, :width] == short).all() for top in range(len(long) - height + 1))


def test_growing_bitmaps_are_given_once_a_second_and_before_they_leave(tmp_path):
    words = ["one", "two", "three", "four", "five", "six", "seven"]
    pages = [(0.3 * count, dvb_page([" ".join(words[: count + 1])], count)) for count in range(7)]
    cues = cues_in(write_subtitles(tmp_path / "a.ts", "dvbsub", [*pages, (1.9, dvb_page(["eight"], 7))]))[0]
    assert [round(cue.time, 1) for cue in cues] == [0, 1.2, 1.8, 1.9]


@pytest.mark.parametrize(("codec", "suffix"), [("srt", "mkv"), ("ass", "mkv"), ("webvtt", "mkv"), ("mov_text", "mp4")])
def test_text_tracks_lose_their_styles(tmp_path, codec, suffix):
    (tmp_path / "in.srt").write_text(SRT)
    ffmpeg("-i", tmp_path / "in.srt", "-c:s", codec, "-metadata:s:0", "language=ger", tmp_path / f"a.{suffix}")
    (cue,) = cues_in(tmp_path / f"a.{suffix}")[0]
    assert (cue.lines, cue.duration, cue.language) == (
        ("Die Brücke über den Fluß", "ist für Züge geöffnet."),
        1.5,
        "de",
    )


@pytest.mark.parametrize(
    "saved", [SRT.encode(), codecs.BOM_UTF8 + SRT.replace("\n", "\r\n").encode(), SRT.encode("utf-16")]
)
def test_a_file_beside_the_recording_is_read_however_it_was_saved(tmp_path, saved):
    (tmp_path / "news [1].de.SRT").write_bytes(saved)
    (tmp_path / "news [1].2.srt").write_text(SRT)
    (cue,) = cues_in(write_video(tmp_path / "news [1].ts", 2))[0]
    assert (cue.time, cue.track, cue.language, cue.lines[0]) == (1, "news [1].de.SRT", "de", "Die Brücke über den Fluß")


def test_a_ttml_file_has_nested_times_and_frames(tmp_path):
    (tmp_path / "a.ttml").write_text(TTML)
    (cue,) = cues_in(write_video(tmp_path / "a.ts", 2))[0]
    assert (cue.time, cue.duration, cue.lines) == (11.2, pytest.approx(2), ("Rail strike", "ends & fares rise"))


@pytest.mark.parametrize("name", ["a.srt", "a.vtt", "a.ass", "a.ttml"])
def test_a_file_that_holds_no_subtitles_gives_a_warning(tmp_path, caplog, name):
    (tmp_path / name).write_text("Dear editor,")
    assert cues_in(write_video(tmp_path / "a.ts", 1)) == ([], [])
    (record,) = [one for one in caplog.records if one.levelno == logging.WARNING and one.name.startswith("newsspot")]
    assert f"{name}: passed over" in record.message


def webvtt(start, text, header=""):
    return f"WEBVTT\n{header}\n\n00:{start:06.3f} --> 00:{start + 2:06.3f}\n<v Anchor>{text}\n".encode()


def test_a_rendition_follows_its_timestamp_map_through_a_rollover():
    header = f"X-TIMESTAMP-MAP=MPEGTS:{2**33 - 90_000},LOCAL:00:00:10.000"
    (cue,) = Rendition("English", "en-GB").cues(webvtt(15, "Fish &amp; chips", header), 100, 6, stamp=1.5)
    assert (cue.lines, cue.track, cue.language) == (("Fish & chips",), "English", "en")
    assert cue.time == pytest.approx(102.5)


def test_a_rendition_with_unrelated_times_falls_back_on_its_playlist():
    rendition = Rendition("a", None)
    first, second = rendition.cues(webvtt(40, "One"), 0, 6), rendition.cues(webvtt(47, "Two"), 6, 6)
    assert [cue.time for cue in first + second] == [0, 7]


def test_a_cue_that_spans_two_segments_is_given_once():
    rendition = Rendition("a", None)
    assert len(rendition.cues(webvtt(5, "One"), 0, 6) + rendition.cues(webvtt(5, "One"), 6, 6)) == 1


def test_ttml_is_read_from_mp4_as_a_rendition_and_as_a_track(tmp_path):
    (tmp_path / "in.srt").write_text(SRT)
    path = tmp_path / "a.mp4"
    ffmpeg("-i", tmp_path / "in.srt", "-c:s", "ttml", path)
    assert (
        shown(Rendition("a", None).cues(path.read_bytes(), 0, 6))
        == shown(cues_in(path)[0])
        == ["Die Brücke über den Fluß / ist für Züge geöffnet."]
    )

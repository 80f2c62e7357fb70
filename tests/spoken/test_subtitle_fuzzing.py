"""Reception damage reaches every parser. None may fail on it, and each must read the next good subtitle."""

import io
import random
from math import inf

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.ingest.subtitles.captions.video import ClosedCaptions, caption_data
from newsspot.ingest.subtitles.dvb import DvbBitmaps
from newsspot.ingest.subtitles.renditions import Rendition
from newsspot.ingest.subtitles.teletext import Teletext
from subtitle_streams import (
    cea608,
    cea708,
    dvb_page,
    ffmpeg,
    teletext_header,
    teletext_packet,
    teletext_row,
    teletext_triplets,
    window708,
    write_subtitles,
)

SEEDS = st.integers(0, 2**32)


def damaged(data, seed, copies=20):
    """Copies with bits flipped, bytes replaced, a part cut out or the end lost."""
    chance = random.Random(seed)
    for _ in range(copies):
        copy = bytearray(data)
        for _ in range(chance.choice([1, 2, 5, 30])):
            place = int(chance.random() ** chance.choice([1, 4]) * len(copy))  # headers come first, and matter most
            copy[place] = chance.choice([copy[place] ^ 1 << chance.randrange(8), chance.randrange(256)])
        cut = chance.randrange(1, len(copy))
        yield bytes(chance.choice([copy, copy, copy[:cut], copy[:cut] + copy[cut + chance.randrange(9) :]]))


def decoded(decoder, packets):
    cues = [cue for time, data in enumerate(packets) for cue in decoder.feed(av.Packet(data), 2.0 * time)]
    cues += decoder.advance(inf)
    assert all(line.strip() == line != "" and line.encode() for cue in cues for line in cue.lines)
    return cues


@given(SEEDS, st.binary(min_size=1, max_size=200))
def test_closed_captions_survive_damage(seed, noise):
    old = cea608(b"\x14\x25", b"\x14\x2c", b"\x14\x2d", b"\x14\x60", "GOOD NEWS ")
    new = cea708(b"\x8f" + window708() + b"\x92\x01\x02Good\x10\x21news\x10\x90\x00")
    noisy = [*cea708(noise[:31]), noise, *damaged(b"".join(old + new), seed)]
    cues = decoded(ClosedCaptions("cc_dec"), [*noisy, *old, *new])
    last = {cue.track: cue.lines for cue in cues}
    assert (last["CC1"][-1], last["708 service 1"]) == ("GOOD NEWS", ("Good news",))


@given(st.lists(st.binary(max_size=120), max_size=5), st.sampled_from(["h264", "mpeg2video"]))
def test_any_user_data_gives_whole_triplets(parts, codec):
    assert len(caption_data(b"GA94\x03".join(parts), codec)) % 3 == 0


@given(SEEDS, st.lists(st.integers(0, 2**18 - 1), max_size=13), st.sampled_from([26, 28, 29]))
def test_teletext_survives_damage(seed, values, row):
    page = teletext_packet(teletext_header(), teletext_triplets(row, values), teletext_row(20, b"Some words"))
    good = teletext_packet(teletext_header(), teletext_triplets(28, [0]), teletext_row(20, b"Good news"))
    assert decoded(Teletext(["en"]), [page, *damaged(page, seed), good])[-1].lines == ("Good news",)


@given(st.integers(0, 39 * 8 - 1))
def test_teletext_mends_one_wrong_bit_in_an_enhancement(bit):
    accent = bytearray(teletext_triplets(26, [60 | 4 << 6, 5 | 0x12 << 6 | ord("e") << 11]))
    accent[7 + bit // 8] ^= 1 << bit % 8
    page = teletext_packet(teletext_header(), bytes(accent), teletext_row(20, b"cafe"))
    assert decoded(Teletext([]), [page])[0].lines == ("café",)


@pytest.fixture(scope="module")
def bitmaps(tmp_path_factory):
    pages = [(0, dvb_page(["Some words"])), (2, dvb_page(["Good", "news"], 9))]
    return write_subtitles(tmp_path_factory.mktemp("dvb") / "a.ts", "dvbsub", pages).read_bytes(), pages


@given(seed=SEEDS)
def test_dvb_bitmaps_survive_damage(bitmaps, seed):
    data, ((_, page), (_, good)) = bitmaps
    with av.open(io.BytesIO(data)) as container:
        decoder = DvbBitmaps(container.streams[0], "a", None)
        assert len(decoded(decoder, [*damaged(page, seed, 8), page, good])[-1].pictures) == 2


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("segments")
    vtt = "WEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:90000\n\n00:01.000 --> 00:02.000\n<b>Some</b> words\n"
    (folder / "a.vtt").write_text(vtt)
    for name in ("a.ttml", "a.mp4"):
        ffmpeg("-i", folder / "a.vtt", "-c:s", "ttml", folder / name)
    return [path.read_bytes() for path in sorted(folder.iterdir())]


@given(seed=SEEDS)
def test_renditions_survive_damage(segments, seed):
    rendition = Rendition("a", None)
    for segment in segments:
        for copy in damaged(segment, seed, 4):
            assert all(cue.time >= 0 and cue.lines for cue in rendition.cues(copy, 0, 6, 1.0))
    (cue,) = rendition.cues(b"WEBVTT\n\n00:07.000 --> 00:08.000\nGood news\n", 6, 6)
    assert cue.lines == ("Good news",) and cue.time + cue.duration >= 3 and cue.time <= 15

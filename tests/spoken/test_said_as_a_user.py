"""Subtitles and speech through the commands."""

import multiprocessing
import socket
import subprocess
import time

import newsspot
import numpy as np
import pytest
from live import Running, Sender, eventually, free_port
from live_stages import ZERO, SinkStage, said
from newsspot.core.records.alerts import Rule
from newsspot.core.records.cues import Cue
from newsspot.core.records.live import Frame
from newsspot.core.records.samples import Sample
from newsspot.index.store import Store
from newsspot.ingest.live import outbox
from newsspot.ingest.subtitles.captioning import Captioner
from newsspot.pipeline.live.settings import ChannelSettings
from newsspot.pipeline.live.work.channel import ChannelWorker
from subtitle_streams import ffmpeg, teletext_header, teletext_packet, teletext_row, write_subtitles, write_video

SAID = "Officials say that the harbour at Port Zorblatt will reopen on Monday."


def test_subtitles_are_indexed_spotted_and_chosen_by_kind(tmp_path, cli):
    path = write_video(tmp_path / "news.ts", 6, captioner=Captioner([(1, SAID)]))
    (tmp_path / "news.srt").write_text(f"1\n00:00:01,000 --> 00:00:04,000\n{SAID}\n")
    data = tmp_path / "archive"
    newsspot.index(path, data=data)
    (hit,) = cli("search", '"harbour at port" kind:subtitle', "--data", data, "--json").rows
    assert (hit["kind"], hit["caption"]) == ("subtitle", SAID)
    assert 0.5 <= hit["start"] <= 3
    assert list(newsspot.search("harbour kind:caption", data=data)) == []
    assert [(one.start, one.caption) for one in newsspot.spot(path, ["harbour at port"])] == [(hit["start"], SAID)]


def test_a_stream_of_nothing_but_teletext_is_indexed(tmp_path):
    rows = [b"Die Br}cke ist", b"wieder ge|ffnet."]
    pages = [teletext_packet(teletext_header(option=1), teletext_row(22, row)) for row in rows]
    path = write_subtitles(tmp_path / "text.ts", "dvb_teletext", zip((0, 3), pages, strict=True), "deu")
    newsspot.index(path, data=tmp_path / "archive", lang="de")
    (hit,) = newsspot.search('"ist wieder geöffnet"', data=tmp_path / "archive")
    assert hit.caption == "Die Brücke ist wieder geöffnet."


@pytest.mark.parametrize("name", ["text.srt", "text.mkv", "radio.mp3"])
def test_subtitles_without_a_picture_keep_their_times(tmp_path, name):
    path, text = tmp_path / name, tmp_path / f"{name.partition('.')[0]}.srt"
    text.write_text(f"1\n00:00:20,000 --> 00:00:24,000\n{SAID}\n")
    if name == "text.mkv":
        ffmpeg("-copyts", "-i", text.rename(tmp_path / "other.srt"), path)
    elif name == "radio.mp3":
        ffmpeg("-f", "lavfi", "-i", "sine=r=8000:d=30", path)
    newsspot.index(path, data=tmp_path / "archive")
    assert [hit.start for hit in newsspot.search("zorblatt", data=tmp_path / "archive")] == [pytest.approx(20, abs=0.1)]


def test_radio_is_indexed_once_speech_is_asked_for(tmp_path, cli):
    voice, radio, data = tmp_path / "said.wav", tmp_path / "radio.mp3", tmp_path / "archive"
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", voice, "Many people are waiting."], check=True)
    ffmpeg("-i", voice, "-af", "adelay=5000", radio)
    assert "--speech" in cli("index", radio, "--data", data, expect=1).stderr
    cli("index", radio, "--data", data, "--speech-model", "tiny")
    (hit,) = newsspot.search('"many people" kind:speech', data=data)
    assert 4 <= hit.start <= 6


def test_a_live_word_alerts_before_its_sentence_ends(tmp_path):
    worker, cue = ChannelWorker("one"), Cue(0, "CC1", ("Officials say that Zorblatt",))
    with Store.open(tmp_path, create=True) as store:
        sink = SinkStage(store, Rule("word", "zorblatt"))
        sink.take(*worker.take(Frame("one", ZERO, 0, time.time(), cue), ChannelSettings(("en",))))
    assert [alert.caption for alert in sink.alerts] == ["Officials say that Zorblatt"]


def test_a_growing_sentence_is_not_taken_for_the_one_before_it(tmp_path):
    with Store.open(tmp_path, create=True) as store:
        sink = SinkStage(store, Rule("word", "iraq"))
        sink.take(said("They say that the talks in Iran failed.", 0, 4))
        assert sink.take(said("They say that the talks in Iraq", 3, 4, is_whole=False)) == [("word", 3)]


def test_cues_go_with_the_next_picture_or_else_alone(monkeypatch):
    monkeypatch.setattr(outbox, "LONGEST_HOLD", 600)
    theirs, ours = multiprocessing.Pipe(duplex=False)
    cues = [Cue(number / 10, "CC1", (" ".join(SAID.split()[:number]),)) for number in range(1, 8)]
    picture, now = Sample(1.0, np.zeros((96, 160), np.uint8)), time.time()
    with theirs, ours:
        box = outbox.Outbox(ours)
        for item in *cues[:-1], picture:
            box.send(outbox.Received(now, item, None, ""))
        with_picture = theirs.recv()
        box.send(outbox.Received(now - 600, cues[-1], None, ""))  # it aired long ago, and no picture follows
        alone = theirs.recv()
    assert (with_picture.item.time, with_picture.cues) == (1.0, tuple(cues[:-1]))
    assert (alone.item, alone.cues) == (cues[-1], ())

    frame = Frame("one", ZERO, 0, now, picture, cues=with_picture.cues)
    (update,) = ChannelWorker("one").take(frame, ChannelSettings(("en",)))
    assert [one.text for one in update.batch.passages] == ["Officials say that the harbour at"]


def test_a_live_channels_captions_alert_by_word_phrase_and_kind(tmp_path):
    parts = [(4, "Officials say that Zorblatt"), (8, "will reopen on Monday.")]
    path = write_video(tmp_path / "news.ts", 16, captioner=Captioner(parts))
    url = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}"
    rules = {"word": "zorblatt", "phrase": '\\"zorblatt will reopen\\"', "shown": "zorblatt kind:caption"}
    tables = "".join(f'[[alert]]\nname = "{name}"\nquery = "{query}"\n' for name, query in rules.items())
    config = tmp_path / "watch.toml"
    config.write_text(f'[recording]\nfree = 0\n[[channel]]\nname = "one"\nurl = "{url}"\n{tables}')
    with Running("watch", config, "--json") as watch:
        eventually(lambda: "one" in watch.log)
        sender = Sender(path, url + "?pkt_size=1316")
        try:
            eventually(lambda: watch.alerts(alert="phrase"))
        finally:
            sender.stop()
        assert eventually(lambda: watch.alerts(alert="word"))[0]["kind"] == "subtitle"
        assert watch.alerts(alert="shown") == []

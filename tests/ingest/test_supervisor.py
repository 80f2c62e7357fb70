"""Live sources, well and badly behaved. These take real time, so each runs several channels at once."""

import contextlib
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime

import psutil
import pytest
from dvb_tables import with_tables
from live import free_port
from made_media import files_in, read, serving, shown_time, write
from newsspot.core.records.cues import Cue, Sound
from newsspot.core.records.live import Frame, Outage
from newsspot.core.records.samples import Sample
from newsspot.ingest.files.container import ContainerMedia
from newsspot.ingest.files.streams import Wanted
from newsspot.ingest.live.anchor import Anchor
from newsspot.ingest.live.feed import Feed
from newsspot.ingest.live.pauses import Pauses
from newsspot.ingest.live.supervisor import Supervisor
from newsspot.ingest.recording.recorder import Recorder


def wait_until(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Watching:
    def __init__(self, *feeds):
        self.given = defaultdict(list)
        self._supervisors = [Supervisor(feed, lambda one: self.given[one.channel].append(one)) for feed in feeds]

    def frames(self, channel, kind=Sample):
        given = [one for one in self.given[channel][:] if isinstance(one, Frame)]
        items = [replace(one, sample=item, cues=()) for one in given for item in (*one.cues, one.sample)]
        return [one for one in items if isinstance(one.sample, kind)]

    def reasons(self, channel):
        return {one.reason for one in self.given[channel][:] if isinstance(one, Outage)}

    def wait_for_frames(self, count):
        channels = [supervisor.feed.channel for supervisor in self._supervisors]
        wait_until(lambda: all(len(self.frames(channel)) >= count for channel in channels))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert all(supervisor.is_alive for supervisor in self._supervisors)
        for supervisor in self._supervisors:
            supervisor.stop()
        for supervisor in self._supervisors:
            supervisor.join()
        print({channel: (len(self.frames(channel)), self.reasons(channel)) for channel in list(self.given)})


def aired(frame):
    return frame.zero + frame.sample.time


def off_the_loop(seconds):
    """How far from a whole number of the footage's eight seconds."""
    return abs((seconds + 4) % 8 - 4)


@contextlib.contextmanager
def sending(path, seconds, port):
    """A transport stream's bytes as they are, evenly, round and round."""
    data, stop = path.read_bytes(), threading.Event()

    def send():
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            while True:
                began = time.monotonic()
                for place in range(0, len(data), 1316):
                    if stop.wait(began + seconds * place / len(data) - time.monotonic()):
                        return
                    sender.sendto(data[place : place + 1316], ("127.0.0.1", port))

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write(folder / "whole.ts", 8, sound=True, muxer={"muxrate": "400000"})
    for number in range(4):
        write(folder / f"{number}.ts", 2, first=50 * number, counted_from=50 * number)
        write(folder / f"sound{number}.ts", 2, first=50 * number, streams=0, sound=True)
        cue = f"00:0{2 * number}.500 --> 00:0{2 * number + 1}.500\n{number}"
        (folder / f"text{number}.ts").write_text(f"WEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00.000,MPEGTS:0\n\n{cue}\n")
    write(folder / "advert.ts", 2, first=7500, counted_from=100)
    return folder


def test_udp_with_titles_sound_and_a_recording(site, tmp_path):
    def title_at(second):
        return None if second % 2 == 0 else b"Tagesschau" if second < 4 else b"Wetter"

    stream = with_tables(shutil.copy(site / "whole.ts", tmp_path / "a.ts"), None, title_at)
    port, full_port = free_port(socket.SOCK_DGRAM), free_port(socket.SOCK_DGRAM)
    feed = Feed("one", f"udp://127.0.0.1:{port}", recordings=tmp_path / "one", speech=True)
    full = Feed("full", f"udp://127.0.0.1:{full_port}", recordings=tmp_path / "full", keep_free=10**18)
    with Watching(feed, full) as watching:
        wait_until(lambda: watching.reasons("one"))
        began = time.time()
        with sending(stream, 8, port), sending(stream, 8, full_port):
            watching.wait_for_frames(10)
            wait_until(lambda: {"Tagesschau", "Wetter"} <= {frame.programme for frame in watching.frames("one")})
    frames = watching.frames("one")
    assert [frame.number for frame in frames] == list(range(len(frames)))
    assert all(began - 1 < aired(frame) < frame.received + 3.5 for frame in frames)
    assert not frames[-1].trouble
    assert len(watching.frames("one", Sound)) >= 6
    assert "GB free" in watching.frames("full")[-1].trouble
    assert not list((tmp_path / "full").iterdir())
    assert began - 1 < int(min((tmp_path / "one").iterdir()).stem) / 1000 <= aired(frames[0]) + 0.01


def test_a_stream_is_dated_by_the_end_of_its_opening_burst_and_again_after_a_jump():
    anchor = Anchor(most_behind=10)

    def play(first, end, zero):
        for frame in range(25 * first, 25 * end):
            anchor.observe(frame / 25, max(zero + frame / 25, 1002))  # the first two seconds come at once
        return anchor.zero

    assert play(0, 4, 1000) == pytest.approx(1000, abs=0.15)
    assert play(4, 6, 1008) == pytest.approx(1000, abs=0.15)
    assert play(60, 62, 954) == pytest.approx(954, abs=0.15)


def test_a_stream_is_fetched_seldom_but_each_sample_promptly(site):
    pauses, fetched_until, fetches, waits = Pauses(), 0.0, [], []
    with ContainerMedia(str(site / "whole.ts"), Wanted()) as media:
        for arrival in media.arrivals():
            while arrival.reader.clock.latest > fetched_until:
                fetched_until += pauses.next()
                fetches.append(fetched_until)
            if any(isinstance(item, Sample) for item in list(arrival.items())):
                pauses.note_sample(arrival.reader)
                waits.append(fetched_until - arrival.reader.clock.latest)
    assert len(waits) >= 8
    assert max(waits[2:8]) < 0.1
    assert len([moment for moment in fetches if 2 < moment < 7]) < 20


def test_a_recording_is_whole_as_far_as_it_was_flushed(site, tmp_path):
    recorder = Recorder(tmp_path, keep_free=0)
    with ContainerMedia(str(site / "whole.ts"), Wanted(sound=True)) as media, contextlib.closing(recorder):
        for arrival in media.arrivals():
            if arrival.packet is not None:
                recorder.add(arrival.reader.streams, arrival.role, arrival.packet, 1000 + arrival.time)
            list(arrival.items())  # sampling changes the packets' timestamps
        recorder.flush()
        pieces = sorted(tmp_path.iterdir())
        (items, (first,)), (_, (growing,)) = (read(piece, speech=True) for piece in pieces)
    assert [int(piece.stem) / 1000 for piece in pieces] == pytest.approx([1000, 1006], abs=0.2)
    assert (first.seconds, growing.seconds) == pytest.approx((6, 2), abs=0.6)
    assert not first.damaged_packets
    assert any(isinstance(item, Sound) for item in items)
    samples = [item for item in items if isinstance(item, Sample)]
    assert [one.time for one in samples] == pytest.approx([shown_time(one) for one in samples], abs=0.05)


def test_hls_that_misbehaves_keeps_its_time(site, tmp_path):
    """Each channel says that it aired an hour ago, and its third segment in four is an advert."""
    began = time.time()
    first_asked, stop = {}, threading.Event()

    def playlist(prefix="", is_dated=True):
        last = int(time.time() - began) // 2 + 3
        lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:2", f"#EXT-X-MEDIA-SEQUENCE:{last - 3}"]
        for number in range(last - 3, last):
            if number % 4 != 1:
                lines.append("#EXT-X-DISCONTINUITY")
            if is_dated:
                stamp = datetime.fromtimestamp(began - 3600 + 2 * number, UTC)
                lines.append(f"#EXT-X-PROGRAM-DATE-TIME:{stamp.isoformat()}")
            is_advert = number % 4 == 2 and not prefix
            lines += ["#EXTINF:2,", "advert.ts" if is_advert else f"{prefix}{number % 4}.ts"]
        return "\n".join(lines)

    def answer(request):
        _, kind, name = request.path.partition("?")[0].split("/")
        is_first = first_asked.setdefault((kind, name.endswith(".ts")), time.time()) > time.time() - 2
        if kind == "headers" and request.headers.get("Authorization") != "Bearer SECRET":
            return 401
        if kind == "expired" and is_first:
            return 403
        if name == "unused":
            return stop.wait(60) and None
        if kind == "stalled" and name.endswith(".ts") and is_first:
            request.reply(200, (site / name).read_bytes()[:1000], Content_Length=99_999)
            return stop.wait(60) and None
        if name == "master":
            return (
                '#EXTM3U\n#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="Main",URI="sound"\n'
                '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English",URI="text"\n'
                '#EXT-X-STREAM-INF:BANDWIDTH=1\nunused\n#EXT-X-STREAM-INF:BANDWIDTH=2,AUDIO="a",SUBTITLES="s"\nlist\n'
            )
        if name in ("list", "sound", "text"):
            return playlist(name.removeprefix("list"), is_dated=kind != "undated")
        return (site / name).read_bytes()

    with serving(answer) as url:
        feeds = [Feed(kind, f"{url}/{kind}/list?token=SECRET") for kind in ("expired", "stalled")]
        feeds.append(Feed("undated", f"{url}/undated/master"))
        feeds.append(Feed("headers", f"{url}/headers/list", headers=(("Authorization", "Bearer SECRET"),)))
        feeds.append(Feed("variants", f"{url}/variants/master", recordings=tmp_path))
        with Watching(*feeds) as watching:
            watching.wait_for_frames(14)
        stop.set()
    for channel in ("expired", "stalled", "headers", "variants"):
        for frame in watching.frames(channel):
            assert off_the_loop(aired(frame) - began + 3600 - shown_time(frame.sample)) < 0.15
    assert all(began - 8 < aired(frame) < frame.received + 2.5 for frame in watching.frames("undated"))
    for channel in ("variants", "undated"):
        picture = watching.frames(channel)[0]
        cues = [frame for frame in watching.frames(channel, Cue) if frame.sample.lines]
        assert len(cues) >= 4
        for cue in cues:
            shown = aired(cue) - aired(picture) + shown_time(picture.sample)
            assert off_the_loop(shown - 2 * int(cue.sample.lines[0]) - 0.5) < 0.6
    assert max(Counter(frame.zero for frame in watching.frames("variants")).values()) > 4  # across a discontinuity
    assert any(isinstance(item, Sound) for item in read(sorted(tmp_path.iterdir())[1], speech=True)[0])


def test_a_silent_server_and_a_hung_decoder_recover(site, caplog):
    first_asked, stop, files = [], threading.Event(), files_in(site)

    def answer(request):
        first_asked.append(time.time())
        return stop.wait(60) and None if len(first_asked) == 1 else files(request)

    path = str(site / "whole.ts")
    with serving(answer) as url, Watching(Feed("silent", f"{url}/whole.ts"), Feed("hung", path)) as watching:
        wait_until(lambda: watching.frames("hung"))
        family = psutil.Process().children(recursive=True)
        (reader,) = (one for one in family if path in {file.path for file in one.open_files()})
        reader.send_signal(signal.SIGSTOP)
        wait_until(lambda: watching.reasons("hung"))
        watching.wait_for_frames(len(watching.frames("hung")) + 2)
        stop.set()
    assert not reader.is_running()
    assert "hung: down" in caplog.text
    assert "no answer in time" in watching.reasons("silent")


def test_a_local_playlist_is_followed_as_it_grows(site, tmp_path):
    def publish(count):
        entries = [f"#EXTINF:2,\n{site / f'{number}.ts'}" for number in range(count)]
        (tmp_path / "next").write_text("\n".join(["#EXTM3U", "#EXT-X-TARGETDURATION:2", *entries]))
        (tmp_path / "next").replace(tmp_path / "a.m3u8")

    publish(3)
    with Watching(Feed("one", str(tmp_path / "a.m3u8"))) as watching:
        watching.wait_for_frames(1)
        publish(4)
        watching.wait_for_frames(6)
    shown = [shown_time(frame.sample) for frame in watching.frames("one")]
    assert shown[:6] == pytest.approx([2, 3, 4, 5, 6, 7], abs=0.1)


def test_radio_ticks_and_is_recorded(tmp_path):
    path = str(write(tmp_path / "radio.ts", 4, streams=0, sound=True))
    radio = Feed("radio", path, recordings=tmp_path / "pieces", speech=True)
    with Watching(radio, Feed("unheard", path)) as watching:
        wait_until(lambda: len(watching.frames("radio", Sound)) >= 3 and watching.reasons("unheard"))
    ticks = [frame.sample.time for frame in watching.frames("radio", Cue)]
    assert ticks[:3] == pytest.approx([0, 1, 2], abs=0.2)
    assert any("only audio" in reason for reason in watching.reasons("unheard"))
    assert read(min((tmp_path / "pieces").iterdir()), speech=True)[1][0].seconds > 2.5


def test_a_fault_in_the_receiver_shows_as_an_outage(site, caplog):
    given = []

    def hand_on(one):
        given.append(one)
        if len(given) == 1:
            raise RuntimeError("a fault")

    supervisor = Supervisor(Feed("one", str(site / "whole.ts")), hand_on)
    wait_until(lambda: len(given) > 2)
    assert supervisor.is_alive
    supervisor.stop()
    supervisor.join()
    assert "one: the connection failed unexpectedly" in caplog.text
    caplog.clear()


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_srt_and_dash_keep_their_secrets_out_of_arguments(site, tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    loop = ["ffmpeg", "-v", "quiet", "-nostdin", "-re", "-stream_loop", "-1", "-i", site / "whole.ts", "-c", "copy"]
    srt = [*loop, "-f", "mpegts", f"srt://127.0.0.1:{port}?mode=listener&passphrase=it's-a-SECRET"]
    dash = [*loop, "-an", "-tag:v", "avc1", "-seg_duration", "1", tmp_path / "tv.mpd"]
    files = files_in(tmp_path)

    def answer(request):
        return files(request) if request.headers.get("X-Key") == "SECRET" else 403

    with subprocess.Popen(srt) as srt_sender, subprocess.Popen(dash) as dash_sender, serving(answer) as url:
        try:
            feed = Feed("srt", f"srt://127.0.0.1:{port}?passphrase=it's-a-SECRET")
            with Watching(
                feed, replace(feed, channel="dash", url=f"{url}/tv.mpd", headers=(("X-Key", "SECRET"),))
            ) as watching:
                watching.wait_for_frames(3)
                family = [one for one in psutil.Process().children(recursive=True) if one.pid != srt_sender.pid]
                arguments = [" ".join(one.cmdline()) for one in family]
        finally:
            srt_sender.kill()
            dash_sender.kill()
    assert sum("pipe:0" in line for line in arguments) == 2
    assert not any("SECRET" in line for line in arguments)

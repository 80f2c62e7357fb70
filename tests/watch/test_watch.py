"""`watch` as an operator runs it. Each test takes real time, so each covers several things at once."""

import base64
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import av
import newsspot
import psutil
import pytest
import requests
from conftest import SMALL
from live import Running, Sender, eventually, free_port, http_server, webhook
from newsspot.app.demo.footage import Footage, Shown


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    """Eight seconds with sound, in which one headline stands from 3 s to 6 s."""
    footage = Footage([Shown("Zorblatt wins the election", 3, 6)], logo="NEWS", format=SMALL)
    return footage.write(tmp_path_factory.mktemp("short") / "short.ts", 8, sound=True)


def config(folder, channels, extra="", top=""):
    tables = "".join(f'[[channel]]\nname = "{name}"\nurl = "{url}"\n' for name, url in channels.items())
    path = folder / "watch.toml"
    path.write_text(f'{top}\n[recording]\nfree = 0\n{tables}[[alert]]\nname = "z"\nquery = "zorblatt"\n{extra}')
    return path


def aired(alert):
    return datetime.fromisoformat(alert["at"]).timestamp()


def test_udp_to_webhook_search_clip_and_backup(tmp_path, short, cli):
    url, port, data = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}", free_port(), tmp_path / "archive"
    beats = []
    with ExitStack() as stack:
        hook, received = stack.enter_context(webhook())
        dead = stack.enter_context(http_server(lambda request: time.sleep(20)))
        pulse = stack.enter_context(http_server(lambda request: (beats.append(1), request.reply(200))))
        extra = (
            f'notify = ["json://127.0.0.1:{dead}/SECRET", "{hook}"]\n[[alert]]\nname = "out"\non = "down"\nafter = "3s"'
        )
        path = config(
            tmp_path, {"one": url}, extra, f'listen = "127.0.0.1:{port}"\nheartbeat = "http://127.0.0.1:{pulse}"'
        )
        watch = stack.enter_context(Running("watch", path, "--json"))
        eventually(lambda: watch.alerts(alert="out", keyword="down"), 90)
        sender = Sender(short, url + "?pkt_size=1316")
        stack.callback(sender.stop)
        (message,) = eventually(lambda: received)
        (alert,) = message["alerts"]
        assert (alert["channel"], alert["caption"]) == ("one", "zorblatt wins the election")
        assert 2.5 < (aired(alert) - sender.began) % 8.04 < 6
        assert alert["link"].endswith(message["id"])
        assert base64.b64decode(message["attachments"][0]["base64"]).startswith(b"\x89PNG")

        path.write_text(path.read_text() + '\n[[alert]]\nname = "e"\nqery = "election"')
        eventually(lambda: "unknown key `qery`; did you mean `query`?" in watch.log)
        path.write_text(path.read_text().replace("qery", "query"))
        eventually(lambda: watch.alerts(alert="e"))
        (hit, *_) = eventually(lambda: hits if len(hits := newsspot.search("zorblatt", data=data)) > 1 else None)
        assert len(received) == len(watch.alerts(alert="z")) == 1
        assert beats
        assert requests.get(f"http://127.0.0.1:{port}/healthz").ok
        assert "newsspot_alert_delay_seconds_count 1.0" in requests.get(f"http://127.0.0.1:{port}/metrics").text
        assert (
            "another `watch`"
            in cli("watch", config(tmp_path / "archive", {"x": url}, top='data = "."'), expect=1).stderr
        )
        cli("backup", tmp_path / "copy", "--data", data)
    assert newsspot.search("zorblatt", data=tmp_path / "copy")
    assert " down" in cli("search", "zorblatt", "--data", data).stderr
    for name in (alert["id"], hit.id):
        cli("clip", name, "--data", data, "--before", 2, "--after", 2, "-o", tmp_path / f"{name}.mp4")
    with av.open(str(tmp_path / f"{alert['id']}.mp4")) as clip:
        assert [stream.codec_context.name for stream in clip.streams] == ["h264", "aac"]
    assert [1 <= one.start <= 2.6 for one in newsspot.spot(tmp_path / f"{alert['id']}.mp4", "zorblatt")] == [True]


@pytest.mark.skipif(not (shutil.which("mediamtx") and shutil.which("ffmpeg")), reason="needs mediamtx and ffmpeg")
def test_every_protocol(tmp_path, short):
    rtsp, rtmp, hls, srt = free_port(), free_port(), free_port(), free_port(socket.SOCK_DGRAM)
    (tmp_path / "mediamtx.yml").write_text(
        f"rtspAddress: 127.0.0.1:{rtsp}\nrtspTransports: [tcp]\nrtmpAddress: 127.0.0.1:{rtmp}\nwebrtc: no\n"
        f"hlsAddress: 127.0.0.1:{hls}\nhlsVariant: mpegts\nsrtAddress: 127.0.0.1:{srt}\npaths:\n  tv:\n"
    )

    def serve(request):
        path = tmp_path / request.path.lstrip("/")
        request.reply(*((200, path.read_bytes()) if path.is_file() else (404,)))

    with ExitStack() as stack:
        server = subprocess.Popen(
            ["mediamtx"], cwd=tmp_path, stdout=subprocess.PIPE, text=True, env=os.environ | {"MTX_MOQ": "no"}
        )
        stack.callback(server.kill)
        assert any("[SRT]" in line for line in server.stdout)
        threading.Thread(target=server.stdout.read, daemon=True).start()
        web = stack.enter_context(http_server(serve))
        shutil.copy(short, tmp_path)
        stack.callback(Sender(short, f"rtmp://127.0.0.1:{rtmp}/tv", "flv").stop)
        dash = ["ffmpeg", "-v", "0", "-re", "-stream_loop", "-1", "-i", short, "-an", "-c", "copy", "-tag:v", "avc1"]
        stack.callback(
            subprocess.Popen([*dash, "-seg_duration", "1", tmp_path / "tv.mpd"], stdin=subprocess.DEVNULL).kill
        )
        channels = {
            "rtsp": f"rtsp://127.0.0.1:{rtsp}/tv", "rtmp": f"rtmp://127.0.0.1:{rtmp}/tv", "file": short,
            "hls": f"http://127.0.0.1:{hls}/tv/index.m3u8", "srt": f"srt://127.0.0.1:{srt}?streamid=read:tv",
            "http": f"http://127.0.0.1:{web}/short.ts", "dash": f"http://127.0.0.1:{web}/tv.mpd",
        }  # fmt: skip
        watch = stack.enter_context(Running("watch", config(tmp_path, channels), "--json"))
        eventually(lambda: {alert["channel"] for alert in watch.alerts()} == set(channels), 70)
    assert {path.parent.name for path in tmp_path.glob("archive/recordings/*/*.ts")} == set(channels)


def test_sources_that_misbehave_recover(tmp_path, short):
    """Each fails in its own way at first. The HLS ones say that they aired an hour ago."""
    with av.open(str(short)) as source, av.open(str(tmp_path / "a.m3u8"), "w", options={"hls_time": "2"}) as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in (one for one in source.demux(video=0) if one.size):
            packet.stream = stream
            output.mux(packet)
    began, tries = time.time(), {}

    def answer(request):
        _, kind, name = request.path.partition("?")[0].split("/")
        first = (tries.setdefault((kind, name[-2:]), time.time())) > time.time() - 2
        if first and kind == "silent":
            time.sleep(60)
        elif first and kind == "expired":
            request.reply(403)
        elif name == "a.m3u8":
            last = int(time.time() - began) // 2 + 3
            lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:2", f"#EXT-X-MEDIA-SEQUENCE:{last - 3}"]
            for number in range(last - 3, last):
                stamp = datetime.fromtimestamp(began - 3600 + 2 * number).astimezone().isoformat()
                lines += [f"#EXT-X-PROGRAM-DATE-TIME:{stamp}", "#EXTINF:2,", f"{number}.ts"]
            request.reply(200, "\n".join(lines).encode())
        elif first and kind == "stalled":
            request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 999999\r\n\r\n" + short.read_bytes()[:30_000])
            time.sleep(60)
        else:
            request.reply(200, (short if kind == "silent" else tmp_path / f"a{int(name[:-3]) % 4}.ts").read_bytes())

    with http_server(answer) as port:
        channels = {kind: f"http://127.0.0.1:{port}/{kind}/a.m3u8?token=SECRET" for kind in ("expired", "stalled")}
        channels |= {"silent": f"http://127.0.0.1:{port}/silent/a.ts", "hung": short}
        with Running("watch", config(tmp_path, channels, 'cooldown = "0"'), "--json") as watch:
            eventually(lambda: "hung: receiving" in watch.log)
            family = psutil.Process(watch.process.pid).children(recursive=True)
            (reader,) = (one for one in family if str(short) in {file.path for file in one.open_files()})
            reader.send_signal(signal.SIGSTOP)
            eventually(lambda: {alert["channel"] for alert in watch.alerts()} == set(channels), 70)
    assert "hung: down" in watch.log
    assert not reader.is_running()
    assert aired(watch.alerts(channel="expired")[0]) - began < -3500
    assert 2.9 < (aired(watch.alerts(channel="expired")[0]) - began) % 8 < 6


def test_a_kill_loses_no_alert_and_leaves_no_process(tmp_path, short):
    status = [500]
    with webhook(lambda: status[0]) as (hook, received):
        path = config(tmp_path, {"one": short}, f'notify = "{hook}"')
        with Running("watch", path) as watch:
            eventually(lambda: received)
            family = psutil.Process(watch.process.pid).children(recursive=True)
            watch.kill()
        eventually(lambda: not any(one.is_running() and one.status() != "zombie" for one in family), 10)
        assert newsspot.search("zorblatt", data=tmp_path / "archive")
        status[0] = 200
        with Running("watch", path):
            eventually(lambda: received[-1]["status"] == 200)
    assert len({message["id"] for message in received}) == 1


@pytest.mark.skipif(
    not shutil.which("ip") or subprocess.run(["sh", "-c", "unshare -rn true"], capture_output=True).returncode != 0,
    reason="needs a network namespace of its own",
)
def test_multicast_in_a_namespace_of_its_own(tmp_path, short):
    script = f"""
from live import *
Sender({str(short)!r}, "udp://239.0.0.1:5000?pkt_size=1316&ttl=0")
with Running("watch", {str(config(tmp_path, {"one": "udp://239.0.0.1:5000"}))!r}, "--json") as watch:
    eventually(watch.alerts)
"""
    setup = 'ip link set lo up multicast on && ip route add 239.0.0.0/8 dev lo && exec "$0" -c "$1"'
    done = subprocess.run(["unshare", "-rn", "sh", "-c", setup, sys.executable, script], cwd=Path(__file__).parent)
    assert done.returncode == 0

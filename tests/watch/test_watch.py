"""`watch` as an operator runs it. Each test takes real time, so each covers several things at once."""

import base64
import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import av
import newsspot
import psutil
import pytest
import requests
from conftest import SMALL
from live import Running, Sender, eventually, failing, free_port, http_server, webhook
from newsspot.app.demo.footage import Footage, Shown
from newsspot.core.errors import NewsspotError
from newsspot.pipeline.live.settings import Settings
from newsspot.pipeline.live.shard_process import ShardProcess
from newsspot.pipeline.live.tasks import Tasks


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


def test_udp_to_webhook_clip_reload_and_health(tmp_path, short, cli):
    url, port, data = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}", free_port(), tmp_path / "archive"
    console, beats, ending = f"http://127.0.0.1:{port}", [], threading.Event()
    with ExitStack() as stack:
        hook, received = stack.enter_context(webhook())
        dead = stack.enter_context(http_server(lambda request: ending.wait(300)))
        stack.callback(ending.set)
        pulse = stack.enter_context(http_server(lambda request: (beats.append(1), request.reply(200))))
        top = f'listen = "127.0.0.1:{port}"\nheartbeat = "http://127.0.0.1:{pulse}"\n[addresses]\nhook = "{hook}"'
        extra = (
            f'notify = ["json://127.0.0.1:{dead}/SECRET", "hook"]\n[[alert]]\nname = "out"\non = "down"\nafter = "3s"'
        )
        path = config(tmp_path, {"one": url}, extra, top)
        watch = stack.enter_context(Running("watch", path, "--json"))
        eventually(lambda: watch.alerts(alert="out", keyword="down"), 300)
        sender = Sender(short, url + "?pkt_size=1316")
        stack.callback(sender.stop)
        (message,) = eventually(lambda: received)
        (alert,) = message["alerts"]
        assert (alert["channel"], alert["caption"].lower()) == ("one", "zorblatt wins the election")
        assert alert["link"].endswith(message["id"])
        assert [base64.b64decode(one["base64"])[:2] for one in message["attachments"]] == [b"\x89P", b"\xff\xd8"]

        at_once = requests.get(f"{console}/api/hits/{alert['id']}/clip", {"before": 1, "after": 7}, timeout=200)
        (tmp_path / "clip.mp4").write_bytes(at_once.content)

        path.write_text(path.read_text() + '\n[[alert]]\nname = "e"\nqery = "election"')
        eventually(lambda: "unknown key `qery`; did you mean `query`?" in watch.log)
        path.write_text(path.read_text().replace("qery", "query"))
        eventually(lambda: watch.alerts(alert="e"))
        eventually(lambda: requests.get(f"{console}/api/alerts/{alert['id']}").json()["held"])
        assert len(received) == len(watch.alerts(alert="z")) == 1
        eventually(lambda: beats and failing(port) == [])
        eventually(lambda: "newsspot_alert_delay_seconds_count 1.0" in requests.get(f"{console}/metrics").text)
        assert "another `watch`" in cli("watch", config(data, {"x": url}, top='data = "."'), expect=1).stderr
        eventually(lambda: list(data.glob("clips/one/*.ts")))

        path.write_text(path.read_text().replace("free = 0", 'free = "1000PB"'))
        eventually(lambda: failing(port) == ["recording"])
        eventually(lambda: requests.get(f"{console}/api/live").json()["channels"][0]["state"] == "unrecorded")
    assert len(newsspot.search("zorblatt", data=data)) > 1
    with av.open(str(tmp_path / "clip.mp4")) as clip:
        assert [stream.codec_context.name for stream in clip.streams] == ["h264", "aac"]
        assert clip.duration / av.time_base > 7
    assert list(newsspot.spot(tmp_path / "clip.mp4", "zorblatt"))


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
        stack.enter_context(server)
        stack.callback(server.kill)
        assert any("[SRT]" in line for line in server.stdout)
        threading.Thread(target=server.stdout.read, daemon=True).start()
        web = stack.enter_context(http_server(serve))
        shutil.copy(short, tmp_path)
        stack.callback(Sender(short, f"rtmp://127.0.0.1:{rtmp}/tv", "flv").stop)
        dash = ["ffmpeg", "-v", "0", "-re", "-stream_loop", "-1", "-i", short, "-an", "-c", "copy", "-tag:v", "avc1"]
        packager = subprocess.Popen([*dash, "-seg_duration", "1", tmp_path / "tv.mpd"], stdin=subprocess.DEVNULL)
        stack.callback(stack.enter_context(packager).kill)
        channels = {
            "rtsp": f"rtsp://127.0.0.1:{rtsp}/tv", "rtmp": f"rtmp://127.0.0.1:{rtmp}/tv", "file": short,
            "hls": f"http://127.0.0.1:{hls}/tv/index.m3u8", "srt": f"srt://127.0.0.1:{srt}?streamid=read:tv",
            "http": f"http://127.0.0.1:{web}/short.ts", "dash": f"http://127.0.0.1:{web}/tv.mpd",
        }  # fmt: skip
        watch = stack.enter_context(Running("watch", config(tmp_path, channels), "--json"))
        eventually(lambda: {alert["channel"] for alert in watch.alerts()} == set(channels), 300)
    assert {path.parent.name for path in tmp_path.glob("archive/recordings/*/*.ts")} == set(channels)


def test_channels_in_several_processes_alert_reload_report_faults_and_stop(tmp_path, short):
    port = free_port()
    path = config(tmp_path, {"one": short, "two": short}, top=f'processes = 2\nlisten = "127.0.0.1:{port}"')
    with Running("watch", path, "--json") as watch:
        eventually(lambda: {alert["channel"] for alert in watch.alerts()} == {"one", "two"}, 300)
        path.write_text(path.read_text().replace('"two"', '"three"').replace("free = 0", 'free = "1000PB"'))
        eventually(lambda: watch.alerts(channel="three") and failing(port) == ["recording"])
        family = psutil.Process(watch.process.pid).children(recursive=True)
    assert "three: not recording" in watch.log
    eventually(lambda: not any(map(is_alive, family)))
    assert {hit.channel for hit in newsspot.search("zorblatt", data=tmp_path / "archive")} == {"one", "two", "three"}


def test_the_death_of_a_reading_process_ends_the_service():
    with pytest.raises(NewsspotError, match="has died"), Tasks() as tasks:
        ShardProcess(tasks, Settings(), 1, print)
        (process,) = multiprocessing.active_children()
        process.kill()
        assert tasks.stopping.wait(120)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != "zombie"
    return False


def test_a_kill_loses_no_alert_and_leaves_no_process(tmp_path, short):
    status = [500]
    with webhook(lambda: status[0]) as (hook, received):
        path = config(tmp_path, {"one": short}, f'notify = "{hook}"', top="processes = 2")
        with Running("watch", path) as watch:
            eventually(lambda: received)
            family = psutil.Process(watch.process.pid).children(recursive=True)
            watch.kill()
        eventually(lambda: not any(map(is_alive, family)))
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
    done = subprocess.run(["unshare", "-rn", "sh", "-c", setup, sys.executable, script], cwd=Path(__file__).parents[1])
    assert done.returncode == 0

"""SRT and DASH, which come through the ffmpeg program."""

import shutil
import socket
import subprocess
from itertools import takewhile

import pytest
import requests
import trustme
from dvb_tables import with_tables
from live import free_port
from made_media import files_in, pictures_in, serving, shown_time, write
from newsspot import SourceError
from newsspot.ingest.dash_proxy import DashProxy
from newsspot.ingest.files.container import ContainerMedia
from newsspot.ingest.files.streams import Wanted
from newsspot.ingest.live.feed import Feed
from newsspot.ingest.live.remuxer import remuxed

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
FFMPEG = "ffmpeg", "-v", "quiet", "-nostdin"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dash")
    video = write(folder / "a.mp4", 4, sound=True)
    subprocess.run([*FFMPEG, "-i", video, "-c", "copy", "-seg_duration", "1", folder / "tv.mpd"], check=True)
    return folder


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    return authority.issue_cert("127.0.0.1")


def shown_times(url, headers=()):
    output = remuxed(Feed("one", url, headers=headers))
    try:
        with ContainerMedia(url, Wanted(), output) as media:
            return [shown_time(sample) for sample in pictures_in(item for _, item in media.samples())]
    finally:
        output.close()


def test_srt_keeps_the_programme_and_its_titles(tmp_path):
    path = with_tables(write(tmp_path / "a.ts", 60, tags={"service_name": "Das Erste"}), None, lambda _: b"Wetter")
    url = f"srt://127.0.0.1:{free_port(socket.SOCK_DGRAM)}?passphrase=it's,a:[SECRET];&connect_timeout=60000"
    as_bytes = "-re", "-stream_loop", "-1", "-f", "u8", "-i", path, "-c", "copy", "-f", "u8"
    with subprocess.Popen([*FFMPEG, *as_bytes, f"{url}&mode=listener"]) as sender:
        output = remuxed(Feed("one", url))
        try:
            with ContainerMedia(url, Wanted(), output) as media:
                (programme,) = media.programmes
                list(takewhile(lambda _: not programme.titles, media.arrivals()))
        finally:
            sender.kill()
            output.close()
    assert (programme.service, programme.title_at(0)) == ("Das Erste", "Wetter")


def test_dash_is_fetched_with_its_headers_from_where_it_has_moved(site, certificate):
    headers, files = (("X-Key", "SECRET"), ("Authorization", "Bearer SECRET")), files_in(site)

    def answer(request):
        if any(request.headers.get(name) != value for name, value in headers):
            return 403
        if request.path == "/old":
            return request.reply(302, Location="/moved/tv.mpd")
        is_moved, request.path = request.path.startswith("/moved/"), request.path.removeprefix("/moved")
        return files(request) if is_moved else 404

    with serving(answer, certificate) as url:
        assert shown_times(f"{url}/old", headers)[:4] == pytest.approx([0, 1, 2, 3], abs=0.1)


def test_dash_segments_on_another_server_are_verified(site, certificate):
    def read_from(segments):
        manifest = (site / "tv.mpd").read_text().replace("<Period", f"<BaseURL>{segments}/</BaseURL><Period")
        with serving(lambda _: manifest, certificate) as url:
            return shown_times(url + "/tv.mpd")

    with serving(files_in(site), certificate) as trusted:
        assert len(read_from(trusted)) >= 4
    with (
        serving(files_in(site), trustme.CA().issue_cert("127.0.0.1")) as untrusted,
        pytest.raises(SourceError, match="certificate cannot be verified"),
    ):
        read_from(untrusted)


def test_the_dash_proxy_serves_only_its_own_ffmpeg(site):
    asked = []
    with serving(files_in(site, asked)) as url:
        proxy = DashProxy(f"{url}/tv.mpd", {})
        asked.clear()
        proxy.start(on_failure=asked.append)
        answer = requests.get(f"{url}/tv.mpd", proxies={"http": proxy.address}, timeout=60)
        proxy.stop()
    assert (answer.status_code, asked) == (403, [])

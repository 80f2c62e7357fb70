import pytest
import trustme
from made_media import files_in, read, serving, write
from newsspot import SourceError


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name in ("a.mp4", "a.ts", "a.m3u8"):
        write(folder / name, 6, "mpeg2video" if name == "a.ts" else "libx264", gop=1, size=(320, 192))
    return folder


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.m3u8"])
@pytest.mark.parametrize("has_ranges", [False, True])
def test_files_and_playlists_are_read_whole(site, name, has_ranges):
    with serving(files_in(site, has_ranges=has_ranges)) as url:
        assert read(f"{url}/{name}")[1][0].covered == [pytest.approx((0, 6), abs=0.1)]


@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
def test_certificates_are_verified(site, tmp_path, monkeypatch, name):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with (
        serving(files_in(site), authority.issue_cert("127.0.0.1")) as right,
        serving(files_in(site), authority.issue_cert("other.example")) as misnamed,
    ):
        with pytest.raises(SourceError, match="certificate cannot be verified") as refusal:
            read(f"{right}/{name}?token=SECRET")
        assert "SECRET" not in str(refusal.value)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        assert read(f"{right}/{name}")[1][0].seconds == pytest.approx(6, abs=0.1)
        with pytest.raises(SourceError, match="certificate cannot be verified"):
            read(f"{misnamed}/{name}")


def test_segments_on_another_server_are_verified_too(site, tmp_path, monkeypatch):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with serving(files_in(site), trustme.CA().issue_cert("127.0.0.1")) as untrusted:
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{untrusted}/a.ts\n#EXT-X-ENDLIST"
        certificate = trusted.issue_cert("127.0.0.1")
        with serving(lambda _: playlist, certificate) as url, pytest.raises(SourceError, match="cannot be verified"):
            read(url)


def test_a_download_that_breaks_off_is_an_error(site):
    data = (site / "a.ts").read_bytes()

    def answer(request):
        request.reply(200, data[: len(data) // 4], Content_Length=len(data))

    with serving(answer) as url, pytest.raises(SourceError, match="the download stopped at 25%"):
        read(url)


def test_a_download_resumes_where_the_server_lets_it(site):
    data = (site / "a.ts").read_bytes()

    def answer(request):
        first = int(request.headers.get("Range", "bytes=0-")[6:-1])
        body = data[first : first + len(data) // 3]
        request.reply(206 if first else 200, body, Content_Length=len(data) - first, Accept_Ranges="bytes")

    with serving(answer) as url:
        assert read(url)[1][0].covered == [pytest.approx((0, 6), abs=0.1)]


@pytest.mark.parametrize(("answer", "cause"), [(403, "answered 403"), ("<html>Sign in</html>", "not a video")])
def test_refusals_name_the_cause_and_no_secret(answer, cause):
    with serving(lambda _: answer) as url, pytest.raises(SourceError, match=cause) as refusal:
        read(url.replace("//", "//user:SECRET@") + "/SECRET.ts?token=SECRET")
    assert "SECRET" not in str(refusal.value)


def test_nothing_from_the_web_can_open_a_local_file(site, monkeypatch):
    monkeypatch.chdir(site)
    local, script = site / "a.ts", "ffconcat version 1.0\nfile a.ts\n"

    def playlist(address, tag=""):
        return f"#EXTM3U\n#EXT-X-TARGETDURATION:6\n{tag}\n#EXTINF:6,\n{address}\n#EXT-X-ENDLIST\n"

    pages = {
        "/by-url": playlist(local.as_uri()),
        "/by-path": playlist(local),
        "/by-variant": f"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{(site / 'a.m3u8').as_uri()}\n",
        "/by-header": playlist("script", f'#EXT-X-MAP:URI="{local.as_uri()}"'),
        "/by-nested-playlist": playlist("by-url"),
        "/by-nested-script": playlist("script"),
        "/script": script,
    }

    def answer(request):
        if request.path == "/by-redirect":
            return request.reply(302, Location=local.as_uri())
        return pages.get(request.path, 404)

    with serving(answer) as url:
        for path in [*pages, "/by-redirect"]:
            with pytest.raises(SourceError):
                read(url + path)

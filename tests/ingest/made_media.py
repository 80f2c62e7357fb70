"""Small videos whose frames tell their own time, and a web server to give them from."""

import contextlib
import ssl
import threading
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
from newsspot.core.records.samples import Sample
from newsspot.ingest.files.source import open_source

RATE = 25


def write(
    path, seconds, codec="libx264", gop=25, first=0, size=(160, 96), *, pixels="yuv420p", streams=1, sound=False,
    aspect=None, rotation=0, muxer=None, tags=None, counted_from=0, options=None,
):  # fmt: skip
    """Each frame's brightness is its number. `first` is the first timestamp, in frames. The left half is blue."""
    width, height = size
    with av.open(str(path), "w", container_options=muxer or {}) as container:
        container.metadata.update(tags or {})
        videos = [container.add_stream(codec, RATE, {"sc_threshold": "0", **(options or {})}) for _ in range(streams)]
        for video in videos:
            encoder = video.codec_context
            encoder.width, encoder.height, encoder.gop_size, encoder.pix_fmt = width, height, gop, pixels
            encoder.thread_count = 1
            if aspect:
                encoder.sample_aspect_ratio = aspect
            if rotation:
                video.set_display_rotation(rotation)
        audio = container.add_stream("aac", 16_000, layout="mono") if sound else None
        for number in range(round(seconds * RATE)):
            planes = np.full((3, height, width), 128, np.uint8)
            planes[0], planes[1, :, : width // 2] = 16 + (counted_from + number) % 220, 200
            for video in videos:
                frame = av.VideoFrame.from_ndarray(planes, format="yuv444p")
                frame.pts, frame.time_base = first + number, Fraction(1, RATE)
                container.mux(video.encode(frame))
            if audio:
                container.mux(audio.encode(_tone(first + number)))
        for stream in container.streams:
            container.mux(stream.encode())
    return path


def _tone(frame_number):
    samples = np.sin(np.arange(640, dtype=np.float32) * np.pi / 16)[None] / 4
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 16_000, frame_number * 640, Fraction(1, 16_000)
    return frame


def shown_time(sample):
    """The time, up to 8.8 s, that a frame made by `write` shows."""
    return (float(sample.picture.mean()) - 16) / RATE


def read(location, programme=None, resume_at=None, **options):
    """A source's items and its programmes."""
    with open_source(str(location), programme, **options) as source:
        return [item for _, item in source.samples(resume_at)], source.programmes


def pictures_in(items):
    return [item for item in items if isinstance(item, Sample)]


@contextlib.contextmanager
def serving(answer, certificate=None):
    """`answer` is given each request, and returns a body, a status, or None if it has replied. Yields the URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with contextlib.suppress(OSError):
                result = answer(self)
                if isinstance(result, int):
                    self.reply(result)
                elif result is not None:
                    self.reply(200, result.encode() if isinstance(result, str) else result)

        def reply(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in {"Content_Length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.block_on_close = False
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def files_in(folder, asked=None, has_ranges=False):
    """An answer for `serving`. The paths asked for are added to `asked`."""

    def answer(request):
        if asked is not None:
            asked.append(request.path)
        path = folder / request.path.partition("?")[0].lstrip("/")
        if not path.is_file():
            return 404
        if not has_ranges:
            return path.read_bytes()
        first, _, last = request.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
        body = path.read_bytes()[int(first) : int(last) + 1 if last else None]
        return request.reply(206 if "Range" in request.headers else 200, body, Accept_Ranges="bytes")

    return answer

"""Senders, receivers and a running service, all on loopback."""

import contextlib
import json
import signal
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Sender:
    """Streams a file at its own pace, round and round, so that its timestamps run on."""

    def __init__(self, path, url, container="mpegts", **options):
        self.began, self._stop = None, threading.Event()
        self._thread = threading.Thread(target=self._send, args=(path, url, container, options), daemon=True)
        self._thread.start()

    def _send(self, path, url, container, options):
        options = {"flush_packets": "1", "max_interleave_delta": "100000", **options}
        with contextlib.suppress(av.FFmpegError), av.open(url, "w", container, options=options) as output:
            streams, offset, self.began = None, 0.0, time.time()
            while True:
                with av.open(str(path)) as source:
                    streams = streams or [output.add_stream_from_template(one, opaque=True) for one in source.streams]
                    first, length = source.start_time / av.time_base, source.duration / av.time_base
                    for packet in (one for one in source.demux() if one.dts is not None):
                        shift = round((offset - first + 1) / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        if self._stop.wait(self.began + float(packet.dts * packet.time_base) - 1 - time.time()):
                            return
                        packet.stream = streams[packet.stream.index]
                        output.mux(packet)
                offset += length + 0.04

    def stop(self):
        self._stop.set()
        self._thread.join(5)


@contextlib.contextmanager
def http_server(answer, port=0):
    """`answer` is given the handler of each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with contextlib.suppress(ConnectionError):
                answer(self)

        do_POST = do_GET

        def reply(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.block_on_close = False
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server.server_port
        server.shutdown()


@contextlib.contextmanager
def webhook(status=lambda: 200):
    """Yields its Apprise URL, and the list of what it is sent, each with its time and the status that it got."""
    received = []

    def answer(request):
        body, code = json.loads(request.rfile.read(int(request.headers["Content-Length"]))), status()
        received.append(body | {"time": time.time(), "status": code})
        request.reply(code)

    with http_server(answer) as port:
        yield f"json://127.0.0.1:{port}/SECRET", received


class Running:
    """One of the long-running commands."""

    def __init__(self, *arguments):
        command = [sys.executable, "-m", "newsspot", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.printed, self.logged = [], []
        for pipe, lines in ((self.process.stdout, self.printed), (self.process.stderr, self.logged)):
            threading.Thread(target=lambda p=pipe, kept=lines: [kept.append(line) for line in p], daemon=True).start()

    @property
    def log(self):
        return "".join(self.logged)

    def alerts(self, **fields):
        assert self.process.poll() in (None, 0, -signal.SIGKILL), self.log
        return [alert for alert in map(json.loads, self.printed[:]) if fields.items() <= alert.items()]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if self.process.poll() is None:
            self.process.terminate()
        try:
            code = self.process.wait(30)
        finally:
            self.process.kill()
            print(self.log, file=sys.stderr)
        if not kind:
            assert code in (0, -signal.SIGKILL)
            assert "Traceback" not in self.log
            assert "SECRET" not in self.log


class Kafka:
    """A real broker. Besides `port`, it listens on `sasl_port` for the user `news` with the password `SECRET`."""

    SCRIPT = Path(__file__).parent.parent / "deploy/kafka/start.sh"

    def __init__(self, folder):
        self.folder, (self.port, self.sasl_port, self._controller) = folder, (free_port() for _ in range(3))
        self.servers = f"127.0.0.1:{self.port}"
        (folder / "extra.properties").write_text(
            f"listeners=PLAINTEXT://{self.servers},SASL_PLAINTEXT://127.0.0.1:{self.sasl_port},"
            f"CONTROLLER://127.0.0.1:{self._controller}\nsasl.enabled.mechanisms=PLAIN\n"
            "listener.name.sasl_plaintext.plain.sasl.jaas.config="
            'org.apache.kafka.common.security.plain.PlainLoginModule required user_news="SECRET";\n'
        )
        subprocess.run([self.SCRIPT], check=True)
        self.start()

    def start(self):
        def is_listening():
            assert self.process.poll() is None
            with socket.socket() as probe:
                return not probe.connect_ex(("127.0.0.1", self.port))

        self.process = subprocess.Popen([self.SCRIPT, self.folder, str(self.port), str(self._controller)])
        eventually(is_listening, 90)

    def kill(self):
        self.process.kill()
        self.process.wait()

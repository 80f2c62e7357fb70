"""Senders, receivers and a running service, all on loopback."""

import contextlib
import gc
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import pytest
import requests

KAFKA_SOCKETS = "ignore:unclosed <s.*ocket:ResourceWarning"


def _own_ports():
    """Below those that the system hands out, or any connection could take one while its server restarts.

    Each of pytest's workers has a thousand to itself.
    """
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    for number in itertools.count(os.getpid() * 37):  # so that two runs at once start far apart
        yield 12_000 + 1000 * (worker % 20) + number % 1000


_PORTS = _own_ports()


def free_port(kind=socket.SOCK_STREAM):
    while True:
        with socket.socket(type=kind) as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", next(_PORTS)))
            return probe.getsockname()[1]


def eventually(check, seconds=180):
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
        try:
            yield server.server_port
        finally:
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
    """One of the long-running commands. On leaving, it must stop cleanly, with no traceback and no secret logged."""

    def __init__(self, *arguments):
        self._folder = tempfile.TemporaryDirectory()
        self._output, self._errors = (Path(self._folder.name, name) for name in ("output", "errors"))
        command = [sys.executable, "-m", "newsspot", *map(str, arguments)]
        with self._output.open("w") as output, self._errors.open("w") as errors:
            self.process = subprocess.Popen(command, stdout=output, stderr=errors)
        self._last_log = None

    @property
    def log(self):
        if self._last_log is not None:
            return self._last_log
        log = self._errors.read_text(errors="replace")
        assert self.process.poll() in (None, 0, -signal.SIGKILL), log
        return log

    def alerts(self, **fields):
        """Those that it has printed with --json."""
        assert self.process.poll() in (None, 0, -signal.SIGKILL), self.log
        lines = self._output.read_bytes().split(b"\n")[:-1]
        return [alert for alert in map(json.loads, lines) if fields.items() <= alert.items()]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        self.process.terminate()
        try:
            code = self.process.wait(90)
        finally:
            self.kill()
            self._last_log = self._errors.read_text(errors="replace")
            self._folder.cleanup()
            print(self.log, file=sys.stderr)
        if not kind:
            assert code in (0, -signal.SIGKILL)
            assert "Traceback" not in self.log
            assert "SECRET" not in self.log


def failing(port):
    """What a service's /healthz says is wrong, or None while it does not answer."""
    with contextlib.suppress(requests.ConnectionError):
        return requests.get(f"http://127.0.0.1:{port}/healthz", timeout=60).json()["failing"]
    return None


class Kafka:
    """A real broker. Besides `port`, it listens on `tls_port` for the user `news` with the password `SECRET`.

    The file `authority` holds the certificate that vouches for it there.
    """

    SCRIPT = Path(__file__).parent.parent / "deploy/kafka/start.sh"

    def __init__(self, folder):
        self.folder, self.authority = folder, folder / "authority.pem"
        self.port, self.tls_port, self._controller = (free_port() for _ in range(3))
        self.servers = f"127.0.0.1:{self.port}"
        self._write_certificates(folder / "broker.pem")
        (folder / "extra.properties").write_text(
            f"listeners=PLAINTEXT://{self.servers},SASL_SSL://127.0.0.1:{self.tls_port},"
            f"CONTROLLER://127.0.0.1:{self._controller}\nsasl.enabled.mechanisms=PLAIN\n"
            f"ssl.keystore.type=PEM\nssl.keystore.location={folder / 'broker.pem'}\n"
            "listener.name.sasl_ssl.plain.sasl.jaas.config="
            'org.apache.kafka.common.security.plain.PlainLoginModule required user_news="SECRET";\n'
        )
        subprocess.run([self.SCRIPT], check=True)
        self.start()

    def _write_certificates(self, keystore):
        import trustme
        from cryptography.hazmat.primitives import serialization

        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        issued = authority.issue_cert("127.0.0.1")
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
        as_java_reads_it = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        keystore.write_bytes(as_java_reads_it + issued.cert_chain_pems[0].bytes())

    def start(self):
        def is_listening():
            assert self.process.poll() is None
            with socket.socket() as probe:
                return not probe.connect_ex(("127.0.0.1", self.port))

        self.process = subprocess.Popen([self.SCRIPT, self.folder, str(self.port), str(self._controller)])
        try:
            eventually(is_listening, 300)
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def kafka_garbage(caplog):
    """kafka-python leaves the sockets of failed connections to the collector, and its log's records keep them alive."""
    yield
    for record in caplog.get_records("call"):
        record.args = ()
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        gc.collect()

"""Make format1.tar.xz, an archive with every table filled, and format1.json, the answers that it gave.

Only the release that wrote format 1 can run this. It takes two minutes:

    git worktree add ../format1 eff688e
    uv run --project ../format1 --python 3.14 python tests/archives/make_format1.py
"""

import contextlib
import json
import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import cv2
import numpy as np
import requests
from newsspot.app.studio import Format, Shown
from newsspot.app.studio import Studio as Footage

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "faces"))
from drawn_faces import scene  # noqa: E402

SCRATCH = Path(tempfile.gettempdir()) / "format1"
DATA = SCRATCH / "archive"
SMALL = Format(640, 360, "libx264", 1.0, 700_000)
THIN = Format(640, 360, "libx264", 2.0, 40_000)  # its recording is checked in

SHOTS = [(0, [1]), (8, [2]), (16, [3]), (24, [2]), (32, [1]), (40, [3])]
QUERIES = [
    "Zorblatt", "election", "elections", "hospital", "hospital NOT closes", '"New Delhi"', '"Bank of America"',
    "America", "airport", "kind:crawl airport", "storm", "hosp*", "Zorblatt NEAR/30s hospital", "मोदी", "बजट", "Modi",
    '"Prime Minister"', "opens", "Quillfeather", "Vexmoor", "harvest", "flood", "channel:live flood", "Москва",
    "person:Zorblatt", 'person:"Mira Zorblatt"', "person:Castellan", "person:Plover", "person:Quimby",
]  # fmt: skip
CONFIG = """
data = "archive"
listen = "127.0.0.1:{console}"
notify = ["json://127.0.0.1:{hook}/accepts"]
[recording]
free = "1MB"
[[channel]]
name = "live"
url = "live.ts"
mute = ["Channel Nine"]
[[channel]]
name = "missing"
url = "http://127.0.0.1:{hook}/no-such-stream.ts"
[[alert]]
name = "floods"
query = "flood"
notify = ["json://127.0.0.1:{hook}/accepts", "json://127.0.0.1:{hook}/fails"]
[[alert]]
name = "daily"
query = "warning"
digest = "1d"
notify = ["json://127.0.0.1:{hook}/accepts"]
[[alert]]
name = "trouble"
on = ["down"]
after = "2s"
channels = ["missing"]
notify = ["json://127.0.0.1:{hook}/accepts"]
"""


class Wrapping(Footage):
    """This release's footage has one line to a headline. Here a line break makes two on one plate."""

    def _line(self, text, size):
        if "\n" not in text:
            return super()._line(text, size)
        upper, lower = (Footage._line(self, line, size) for line in text.split("\n"))
        leading = round(1.35 * size * self.format.height)
        ink = np.zeros((leading + len(lower), max(upper.shape[1], lower.shape[1])), np.uint8)
        ink[: len(upper), : upper.shape[1]] = upper
        ink[leading:, : lower.shape[1]] |= lower
        return ink

    def _caption(self, picture, text, top, size, plate, tone):
        super()._caption(picture, text, top - 1.35 * size * text.count("\n"), size, plate, tone)


class Interviews(Wrapping):
    def frame(self, time):
        start, cast = max(shot for shot in SHOTS if shot[0] <= time)
        picture = cv2.cvtColor(scene(cast, int(time), start), cv2.COLOR_GRAY2RGB)
        picture[240:] = super().frame(time)[240:]
        return picture


class Plain(Footage):
    def frame(self, time):
        """A backdrop that only fades costs few bytes, and does not count as frozen."""
        self._scene[:] = 60 + 30 * (int(time) // 2 % 2)
        return super().frame(time)


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200 if self.path == "/accepts" else 503)
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


def newsspot(*arguments):
    command = [sys.executable, "-m", "newsspot", *arguments, "--data", "archive"]
    printed = subprocess.run(command, cwd=SCRATCH, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in printed.splitlines()] if "--json" in arguments else printed


def wait_for(check):
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        with contextlib.suppress(requests.ConnectionError):
            if check():
                return
        time.sleep(0.3)
    raise TimeoutError


def index_files():
    headlines = [
        Shown("Zorblatt wins the election", 1, 5),
        Shown("Hospital ward opens in New Delhi", 5, 9),
        Shown("Hospital ward closes in New Delhi", 9, 13),
        Shown("Shares fall at Bank of\nAmerica after the report", 13, 17),
        Shown("Xqvrzk visits the capital", 17, 21),
        Shown("Москва готовится к долгой зиме", 21, 25),  # in a script that the channel is not indexed for
    ]
    crawl = ["Markets rally after budget", "Storm closes northern airport", "Farmers demand better prices"]
    Wrapping(headlines, crawl, "NEWS", SMALL).write(SCRATCH / "news.ts", 26)
    newsspot("index", "news.ts", "--channel", "one", "--start", "2026-05-04T18:00:00Z")

    headlines = [Shown("मोदी सरकार का नया बजट", 1, 5), Shown("चुनाव के नतीजे आज रात आएंगे", 5, 9)]
    Footage(headlines, format=SMALL, seed=1).write(SCRATCH / "khabar.mp4", 10)
    newsspot("index", "khabar.mp4", "--lang", "hi", "--start", "2026-05-04T19:00:00Z")

    still = Footage([Shown("Quillfeather reports a record harvest", 0, 1)], seed=2).frame(0)
    cv2.imwrite(str(SCRATCH / "still.png"), cv2.cvtColor(still, cv2.COLOR_RGB2BGR))
    (SCRATCH / "words.txt").write_text("Quillfeather\n")
    newsspot("index", "still.png", "--words", "words.txt")

    names = [Shown("Mira Zorblatt, architect", 9, 14), Shown("Oren Plover\nAdviser to Ada Quimby", 17, 22)]
    Interviews(names, format=SMALL).write(SCRATCH / "interviews.mp4", 47)
    newsspot("index", "interviews.mp4", "--faces", "--start", "2026-05-04T20:00:00Z")
    (DATA / "aliases.csv").write_text('Modi, मोदी, "Prime Minister"\n', encoding="utf-8")


@contextlib.contextmanager
def console(command, port):
    """Yields a function that calls the API."""

    def call(path, body=None):
        answer = requests.request("POST" if body else "GET", f"http://127.0.0.1:{port}/api/{path}", json=body)
        assert answer.ok, answer.text
        return answer.json() if answer.content else None

    with subprocess.Popen([sys.executable, "-m", "newsspot", *command], cwd=SCRATCH) as process:
        try:
            wait_for(lambda: call("channels"))
            yield call
        finally:
            process.terminate()


def correct(call):
    def hit(query, words):
        return next(one for one in call(f"search?q={query}&exact=true")["hits"] if words in one["caption"])["id"]

    call("lessons", {"hit": hit("election", "wins"), "word": "election"})
    call("lessons", {"hit": hit("opens", "ward"), "word": "opens", "is_right": False})
    call("lessons", {"hit": hit("Xqvrzk", "visits"), "word": "Vexmoor", "everywhere": True})
    faces = {round(face["start"] / 8): face["id"] for face in newsspot("people", "list", "--json")}
    call("face-lessons", {"hit": faces[0], "word": "Nora Castellan"})
    call("face-lessons", {"hit": faces[5], "word": "Oren Plover", "is_right": False})


def watch(port):
    headlines = [Shown("Flood warning for the coast", 6, 9), Shown("Cricket final ends in a draw", 10, 13)]
    Plain(headlines, logo="Channel Nine", format=THIN).write(SCRATCH / "live.ts", 14)
    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        (SCRATCH / "watch.toml").write_text(CONFIG.format(console=port, hook=hook.server_port))
        with console(["watch", "watch.toml"], port) as call:

            def alerts(rule):
                return [alert for alert in call("alerts?limit=200")["alerts"] if alert["alert"] == rule]

            wait_for(lambda: call("rules")["targets"])
            targets = call("rules")["targets"][:1]
            call("rules", {"name": "sport", "query": "cricket", "cooldown": "5m", "stems": True, "targets": targets})
            call("rules/snooze", {"name": "sport", "length": "7d"})
            wait_for(lambda: alerts("sport") and any(alert["held"] for alert in alerts("floods")))
            wait_for(lambda: any(DATA.glob("clips/live/*")))
            # The run ends before this rule's clip is saved, so that the clip is still wanted.
            call("rules", {"name": "coast", "query": "coast", "channels": ["live"]})
            wait_for(lambda: alerts("coast"))
        hook.shutdown()


def answers(call):
    """Each command line and API path, with what it gave."""
    commands = [["search", query, "--json"] for query in QUERIES]
    commands += [
        ["search", "elections", "--exact", "--json"],
        ["report", "hospital", "Zorblatt", "flood", "--by", "hour", "--zone", "UTC", "--json"],
        ["report", "hospital", "Modi", "--first", "--zone", "UTC", "--json"],
        ["people", "list", "--json"],
    ]
    paths = ["channels", "alerts?limit=200", "rules", "lessons", "clusters", "live", "search?q=hospital"]
    paths += ["timeline?q=flood", "trends?q=hospital&by=day"]
    return {
        "commands": [{"arguments": arguments, "printed": newsspot(*arguments)} for arguments in commands],
        "api": {path: call(path) for path in paths},
    }


def count_rows():
    with contextlib.closing(sqlite3.connect(DATA / "archive.db")) as database:
        tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1").fetchall()
        return {table: database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for (table,) in tables}


def pack():
    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    shutil.rmtree(DATA / "recordings")
    with tarfile.open(HERE / "format1.tar.xz", "w:xz") as packed:
        packed.add(DATA, "archive", filter=anonymous)


def main():
    SCRATCH.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    index_files()
    watch(port)
    with console(["serve", "--data", "archive", "--port", str(port)], port) as call:
        correct(call)
        given = answers(call)
    rows = count_rows()
    assert all(rows.values()), rows
    text = json.dumps(given | {"rows": rows}, ensure_ascii=False, indent=1)
    (HERE / "format1.json").write_text(text + "\n", encoding="utf-8")
    pack()
    shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main()

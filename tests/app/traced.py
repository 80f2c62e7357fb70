"""Run a command under strace, with an empty home, in a network namespace that has only its own loopback."""

import os
import re
import shutil
import signal
import subprocess
import sys
from functools import cache

from newsspot.core.runtime.cache import cache_folder

_ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\),[^"]*"([^"]+)"')


@cache
def can_isolate():
    programs = all(map(shutil.which, ("strace", "unshare", "ip")))
    return programs and subprocess.run(["unshare", "-rn", "strace", "true"], capture_output=True).returncode == 0


class Traced:
    """Where namespaces or strace are missing, the command runs without them, and nothing is seen to be tried."""

    def __init__(self, command, data, scratch):
        self.home, self._trace, self._log = scratch / "home", scratch / "trace", scratch / "log"
        (self.home / ".cache").mkdir(parents=True)
        (self.home / ".cache/newsspot").symlink_to(cache_folder())
        # This process has switched telemetry off, and its children must not merely inherit that.
        inherited = re.compile(r"ORT_.*|HF_.*|XDG_.*|.*_proxy", re.IGNORECASE)
        environment = {name: value for name, value in os.environ.items() if not inherited.fullmatch(name)}
        strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "connect,sendto,sendmsg,sendmmsg", "-o", self._trace]
        isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        wrappers = isolated + strace if can_isolate() else []
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*wrappers, sys.executable, "-m", "newsspot", *command.split()],
                cwd=data,
                env=environment | {"HOME": str(self.home), "NEWSSPOT_DATA": str(data)},
                stdout=log,
                stderr=log,
                process_group=0,
            )

    @property
    def log(self):
        return self._log.read_text()

    @property
    def tried(self):
        trace = self._trace.read_text(errors="replace") if self._trace.exists() else ""
        return {f"{host}:{port}" for port, host in _ADDRESS.findall(trace)}

    @property
    def left_at_home(self):
        return {str(path.relative_to(self.home)) for path in self.home.rglob("*")} - {".cache", ".cache/newsspot"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

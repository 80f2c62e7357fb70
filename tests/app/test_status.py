import os
import pty
import sys

from newsspot.app.status import StatusLine


def test_a_long_wait_is_shown_on_a_terminal_and_leaves_no_trace(monkeypatch):
    screen, terminal = pty.openpty()
    status, shown = StatusLine(), b""
    with os.fdopen(screen, "rb", buffering=0) as reader, os.fdopen(terminal, "w") as writer:
        monkeypatch.setattr(sys, "stderr", writer)
        with status.shown():
            while b"working (" not in shown:
                shown += reader.read(1000)
            status.echo("a result", sys.stderr)
        writer.write("the prompt")
        writer.flush()
        while b"the prompt" not in shown:
            shown += reader.read(1000)
        monkeypatch.undo()
    lines = [line.rpartition(b"\x1b[K")[2] for line in shown.split(b"\r\n")]
    assert lines == [b"a result", b"the prompt"]


def test_a_log_has_no_status_line(capsys):
    status = StatusLine()
    with status.shown():
        status.echo("a result", sys.stdout)
    assert capsys.readouterr() == ("a result\n", "")

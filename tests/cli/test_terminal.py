"""No control character of a user's reaches the terminal, whichever way it is printed."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.support import ROOT

pty = pytest.importorskip("pty")

ESCAPES = "\x1b]0;title\x07\x1b[31m\x9b2J\x1b]8;;link\x1b\\"


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, *map(str, arguments)]
    shown = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as screen:
            try:
                while chunk := screen.read(4096):
                    shown += chunk
            except OSError:  # Linux's way to say that the other end has closed
                pass
    return shown.decode()


@pytest.mark.parametrize("command", ["stats --findings", "stats --annotator nobody", "stats -x"])
def test_names_notes_and_errors_are_plain(tmp_path, command):
    marks = [{"start": 1, "end": 2, f"kind{ESCAPES}": ESCAPES}, {"start": 3, "end": 3}]
    clips = [{"name": f"clip{ESCAPES}", "annotations": {f"ana{ESCAPES}": marks, "ben": marks}}]
    path = tmp_path / f"file{ESCAPES}.json"
    path.write_text(json.dumps({"name": f"pilot{ESCAPES}", "clips": clips}))
    arguments = command.replace("-x", f"{path}x").split()
    shown = on_a_terminal("-m", "laughviz", *arguments, path)
    assert "title" in shown
    assert not re.search("[\x1b\x07\x9b]", re.sub(r"\x1b\[[01]m", "", shown))  # bold is ours


def test_lines_above_a_progress_bar_are_plain():
    script = (
        "import sys\nfrom laughviz.cli.output import progress_bar\n"
        f"with progress_bar('Working'): print({ESCAPES!r}, file=sys.stderr)"
    )
    shown = on_a_terminal("-c", script)
    assert "Working" in shown
    assert "]0;title" in shown
    assert not re.search(r"\x1b\]|\x1b\[31m|\x07|\x9b", shown)

"""However a server ends, its uploads and what was made from them do not stay on disk."""

import os
import signal
import sys

import psutil
import pytest

from tests.audio.media import write_wav
from tests.browser.support import free_port, running
from tests.support import ROOT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")

# The real launcher, in a process that already holds an upload with a waveform.
SERVER = """
import sys
from streamlit.web.cli import main
from laughviz.audio import uploads, views
kept = uploads.keep_uploads([("a.wav", open(sys.argv[1], "rb"))])
views.waveform(kept[0].path, 0, 1, 10)
main(["run", "app.py", "--server.headless=true", f"--server.port={sys.argv[2]}"])
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))

    def start():
        port = free_port()
        command = [sys.executable, "-c", SERVER, write_wav(tmp_path / "a.wav"), port]
        return running(command, port, cwd=ROOT)

    return start


def stored(tmp_path, cache):
    return len(list(tmp_path.glob("temp/**/a.wav"))), len(list(cache.iterdir()))


@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_signal_leaves_nothing(start, tmp_path, cache, name):
    with start():
        assert stored(tmp_path, cache) == (1, 1)
        [server] = [p for p in psutil.Process().children() if SERVER in p.cmdline()]
        server.send_signal(getattr(signal, name))
        server.wait(60)
    assert stored(tmp_path, cache) == (0, 0)
    assert not list(tmp_path.glob("temp/laughviz-*"))


def test_the_next_start_clears_after_a_kill_and_spares_a_running_server(start, tmp_path, cache):
    with start():
        with start():  # a block ends with SIGKILL
            assert stored(tmp_path, cache) == (2, 2)
        with start():
            assert stored(tmp_path, cache) == (2, 2)

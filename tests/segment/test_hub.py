"""What a first download sends and says, against a stand-in for the hub on this machine."""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.support import ROOT

# A notebook may well have imported the hub before laughviz.
FETCH = """
import huggingface_hub.constants
from laughviz import LaughvizError
from laughviz.segment.hub import HubFile
try:
    print(HubFile("someone/model", 1).fetch().read_text())
except LaughvizError as error:
    print(error)
"""


@pytest.fixture
def fetch(tmp_path):
    """Download in a new process from a hub with this status: what it printed, and what it sent."""

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            hub.requests.append((self.path, self.headers["User-Agent"]))
            self.send_response(hub.status)
            for header in {"ETag": "a", "X-Repo-Commit": "a" * 40, "Content-Length": 7}.items():
                self.send_header(*header)
            self.end_headers()

        do_CONNECT = do_HEAD

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"weights")

    def fetch(status, scheme="http", **settings):
        hub.status, hub.requests = status, []
        inherited = {k: v for k, v in os.environ.items() if k in ("PATH", "SYSTEMROOT")}
        address = f"127.0.0.1:{hub.server_port}"
        env = {"HF_ENDPOINT": f"{scheme}://{address}", "HTTPS_PROXY": f"http://{address}"}
        env["HF_HOME"] = str(tmp_path)
        command = [sys.executable, "-c", FETCH]
        printed = subprocess.check_output(command, env=inherited | env | settings, cwd=ROOT)
        return printed.decode(), hub.requests

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        yield fetch
        hub.shutdown()


def test_a_download_asks_for_the_file_and_tells_nothing(fetch):
    printed, requests = fetch(200)
    assert printed.strip() == "weights"
    assert {path for path, _ in requests} == {"/someone/model/resolve/main/model.safetensors"}
    assert not [agent for _, agent in requests if "torch" in agent or "agent" in agent]


@pytest.mark.parametrize(
    ("status", "scheme", "words"),
    [
        (403, "http", "refused (HTTP 403)"),
        (404, "http", "HTTP 404"),
        (403, "https", "proxy refused"),
    ],
)
def test_a_refusal_is_not_called_being_offline(fetch, status, scheme, words):
    printed, _ = fetch(status, scheme)
    assert words in printed
    assert "offline" not in printed


def test_nor_is_a_cache_that_cannot_be_written(fetch, tmp_path):
    (tmp_path / "file").touch()
    assert "cannot be saved" in fetch(200, HF_HOME=str(tmp_path / "file"))[0]

"""Drive the system's Firefox over WebDriver BiDi: Playwright needs a build of its own."""

import json
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE

from websockets.sync.client import connect

from tests.browser.support import PATIENCE_MS
from tests.support import unavailable

_PREFERENCES = {
    "media.autoplay.default": 0,
    "media.cubeb.force_mock_context": True,  # a machine with no sound card
    "network.dns.disabled": True,  # it has no business beyond 127.0.0.1
}


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._ask("session.new", capabilities={})
        self._context = self._ask("browsingContext.create", type="tab")["context"]

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv(PATIENCE_MS / 1000))
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, function):
        """Call an async function of no arguments, as Playwright's `page.evaluate` does."""
        call = {"expression": f"({function})().then(JSON.stringify)", "awaitPromise": True}
        outcome = self._ask("script.evaluate", target={"context": self._context}, **call)
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return json.loads(outcome["result"]["value"])


@contextmanager
def firefox_tab():
    path = shutil.which("firefox-esr") or shutil.which("firefox") or unavailable("needs Firefox")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f'user_pref("{key}", {json.dumps(value)});' for key, value in _PREFERENCES.items())
        Path(profile, "user.js").write_text("\n".join(lines))
        command = [path, "--headless", "--profile", profile, "--remote-debugging-port=0"]
        with subprocess.Popen(command, stdout=DEVNULL, stderr=PIPE, text=True) as process:
            try:
                address = next(line for line in process.stderr if "ws://" in line).split()[-1]
                with connect(f"{address}/session", proxy=None) as socket:
                    yield Tab(socket)
            finally:
                process.terminate()

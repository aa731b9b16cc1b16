"""Free dropped results in a pause, in place of Streamlit's full collection after every run.

That collection took longer than any page. But results refer back to their inputs, and Python's own
collector counts objects, not the megabytes of their arrays, so it cannot be left to that alone.
"""

import gc
import threading

IDLE_SECONDS = 2.0
MAX_RUNS_WITHOUT = 12


class Collector:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._runs = 0

    def after_run(self) -> None:
        with self._lock:
            self._runs += 1
            if self._timer and self._runs > MAX_RUNS_WITHOUT:
                return  # no pause has come, so the waiting timer is left to fire
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(IDLE_SECONDS, self._collect)
            self._timer.daemon = True
            self._timer.start()

    def _collect(self) -> None:
        with self._lock:
            self._timer, self._runs = None, 0
        gc.collect()


collector = Collector()

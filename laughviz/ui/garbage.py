"""Give back the memory of results and uploads that nothing shows any more."""

import gc
import threading

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

IDLE_SECONDS = 2.0
MAX_RUNS_WITHOUT = 12

_UPLOADS = "garbage.uploads"


def drop_spent_uploads() -> None:
    """Streamlit would keep every upload until the tab closes, long after its widget has gone."""
    held = {
        file.file_id
        for value in st.session_state.to_dict().values()
        for file in (value if isinstance(value, list) else [value])
        if isinstance(file, UploadedFile)
    }
    run = get_script_run_ctx()
    if run and isinstance(run.uploaded_file_mgr, MemoryUploadedFileManager):
        for spent in st.session_state.get(_UPLOADS, held) - held:
            run.uploaded_file_mgr.remove_file(run.session_id, spent)
    st.session_state[_UPLOADS] = held


class Collector:
    """Collects in a pause, in place of Streamlit's full collection after every run.

    That one takes longer than any page. But results refer back to their inputs, and Python's own
    collector counts objects, not the megabytes of their arrays, so it cannot be left to that alone.
    """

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

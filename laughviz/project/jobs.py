"""Work that goes on in a thread, so that a reload or a page switch loses nothing."""

import logging
import threading
from dataclasses import dataclass, field

from laughviz.base.errors import LaughvizError
from laughviz.base.progress import Cancelled, Progress

JOBS_AT_ONCE = 2

_turns = threading.Semaphore(JOBS_AT_ONCE)


@dataclass(eq=False, kw_only=True)
class Job:
    """Written by its own thread and read by pages. A subclass gives it its `work`."""

    doing: str = "Starting"
    share: float = 0.0
    problem: str | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    finished: threading.Event = field(default_factory=threading.Event)

    def work(self) -> None:
        raise NotImplementedError

    def start(self) -> None:
        threading.Thread(target=self._carry_out, daemon=True).start()

    def report(self, share: float) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.share = share

    def begin(self, doing: str) -> Progress:
        self.doing = doing
        self.report(0.0)
        return self.report

    def _carry_out(self) -> None:
        try:
            while not _turns.acquire(timeout=0.2):
                self.begin("Waiting for other runs to finish")
            try:
                self.work()
            finally:
                _turns.release()
        except Cancelled:
            pass
        except LaughvizError as error:
            self.problem = error.brief
        except Exception as error:
            logging.getLogger(__name__).exception("A run failed")
            kind = type(error).__name__
            self.problem = f"The run failed ({kind}). The server's log has the details."
        finally:
            self.finished.set()

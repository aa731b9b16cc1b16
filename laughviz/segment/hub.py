"""Pretrained weights from Hugging Face: fetched once, then read from its cache with no network."""

from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.segment.base import Progress, quietly


@dataclass(frozen=True)
class HubFile:
    repository: str
    megabytes: int
    revision: str = "main"
    name: str = "model.safetensors"

    def __str__(self) -> str:
        return f"{self.repository} ({self.megabytes:,} MB)"

    def cached(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.repository, self.name, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    def missing(self) -> "list[HubFile]":
        """This file if it is still to be downloaded: a segmenter's `downloads`."""
        return [] if self.cached() else [self]

    def fetch(self, progress: Progress = quietly) -> Path:
        return self.cached() or self._download(progress)

    def _download(self, progress: Progress) -> Path:
        """The hub reports from threads of its own, so it runs aside, and this thread watches it.

        A download that is cancelled goes on while the process lives, ready for the next use.
        """
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import tqdm

        counters: list[tqdm] = []
        download: Future[str] = Future()

        class Counter(tqdm):
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **{**options, "disable": True})
                counters.append(self)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0

        def work() -> None:
            options: dict[str, Any] = {"revision": self.revision, "tqdm_class": Counter}
            try:
                download.set_result(hf_hub_download(self.repository, self.name, **options))
            # The hub's transports share no base class for their errors.
            except Exception as error:
                download.set_exception(error)

        Thread(target=work, daemon=True).start()
        while not wait([download], timeout=0.1).done:
            received = max((counter.n for counter in counters), default=0)
            progress(min(received / (self.megabytes * 1e6), 1.0))
        if error := download.exception():
            raise LaughvizError(
                f"{self} could not be downloaded from Hugging Face ({type(error).__name__}). If "
                "this computer is offline, connect it for the first use, or choose the method "
                "multilinguahah, which needs no download."
            ) from error
        return Path(download.result())

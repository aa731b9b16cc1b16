"""Pretrained weights from Hugging Face: fetched once, then read from its cache with no network."""

import errno
import os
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
        from huggingface_hub import constants, hf_hub_download
        from huggingface_hub.utils import tqdm

        # The hub read the variable when it was imported; its Rust transport has yet to.
        os.environ["HF_HUB_DISABLE_TELEMETRY"], constants.HF_HUB_DISABLE_TELEMETRY = "1", True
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
                f"{self} could not be downloaded from Hugging Face: {_cause(error)}. "
                "Or choose the method multilinguahah, which needs no download."
            ) from error
        return Path(download.result())


def _cause(error: BaseException) -> str:
    """What went wrong, and the cure. The hub wraps most failures in one that blames the network."""
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    match error:
        case HfHubHTTPError() if (status := error.response.status_code) in (401, 403, 407):
            return f"access was refused (HTTP {status}). Check your proxy, HF_ENDPOINT and token"
        case HfHubHTTPError():
            return f"the server answered HTTP {error.response.status_code}. Try again later"
        case OfflineModeIsEnabled():
            return "HF_HUB_OFFLINE is set. Unset it for the first use"
        case OSError(errno=errno.ENOSPC | errno.EFBIG | errno.EACCES | errno.EROFS | errno.ENOTDIR):
            return f"it cannot be saved ({error.strerror}). Name another folder in HF_HOME"
        case _ if type(error).__name__ == "ProxyError":  # its module changes between versions
            return f"the proxy refused ({error}). Ask for huggingface.co to be allowed"
        case _ if error.__cause__:
            return _cause(error.__cause__)
    return f"{type(error).__name__}. If this computer is offline, connect it for the first use"

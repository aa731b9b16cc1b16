"""Pretrained weights from Hugging Face: fetched once, then read from its cache with no network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from laughviz.errors import LaughvizError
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
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import tqdm

        total = self.megabytes * 1e6
        cancelled: list[Exception] = []

        class Reporter(tqdm):
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **{**options, "disable": True})

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                try:
                    progress(min(self.n / total, 1.0))
                except Exception as reason:
                    cancelled.append(reason)
                    raise

        try:
            file = hf_hub_download(
                self.repository, self.name, revision=self.revision, tqdm_class=Reporter
            )
        # The hub's transports share no base class for their errors.
        except Exception as error:
            if cancelled:
                raise cancelled[0] from None
            raise LaughvizError(
                f"{self} could not be downloaded from Hugging Face: this computer seems to be "
                f"offline, or cannot reach it ({type(error).__name__}). Connect for the first "
                "use, or choose the method multilinguahah, which needs no download."
            ) from error
        return Path(file)

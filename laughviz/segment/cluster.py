"""Spread a run's files over a Dask cluster whose workers see them under the same paths."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from laughviz.audio.container import MediaError
from laughviz.base.errors import LaughvizError
from laughviz.segment.base import Segmenter
from laughviz.segment.run import MethodSettings, Outcome, segment_each

CONNECT_SECONDS = 10
_loading = threading.Lock()


def on_cluster(
    address: str, settings: MethodSettings, files: Sequence[Path]
) -> Iterator[Outcome[Path]]:
    """Each file's outcome as it comes. The workers drop whatever is unfinished when this ends."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise LaughvizError(
            "--scheduler needs Dask. In a clone of laughviz, run: pip install '.[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LaughvizError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        settings = replace(settings, fit_on=tuple(file.absolute() for file in settings.fit_on))
        # One worker fits the segmenter, and Dask hands a copy to each of the others.
        segmenter = client.submit(_prepare, settings, pure=False)
        settings = replace(settings, fit_on=())
        tasks = {
            client.submit(_work, segmenter, settings, file.absolute(), pure=False): file
            for file in files
        }
        for task in as_completed(tasks, loop=client.loop):
            file = tasks.pop(task)
            try:
                yield replace(task.result(), recording=file)
            except KilledWorker:
                yield Outcome(file, error=MediaError(file, "stopped each worker that tried it."))


def _prepare(settings: MethodSettings) -> Segmenter:
    return settings.fit(settings.segmenter())


def _work(segmenter: Segmenter, settings: MethodSettings, file: Path) -> Outcome[Path]:
    # A worker's threads share its copy, which should load once.
    with _loading:
        segmenter.load()
    return next(segment_each(segmenter, settings, {file: 1}))

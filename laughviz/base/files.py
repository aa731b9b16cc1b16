"""Writing files safely, and where laughviz keeps its cache."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from laughviz.base.errors import LaughvizError


def cache_folder() -> Path:
    return Path(os.environ.get("LAUGHVIZ_CACHE") or user_cache_path("laughviz"))


def refuse_input(path: Path, inputs: Iterable[Path]) -> None:
    """Stop before an output takes the place of an input, under whatever name."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise LaughvizError(f"{path} is one of the inputs. Choose another place for the output.")


@contextmanager
def atomic_path(path: Path, *, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds."""
    refuse_input(path, inputs)
    if path.is_dir():
        raise LaughvizError(f"{path} is a folder. Give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(8)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)

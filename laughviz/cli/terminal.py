"""Users' text stays text in a terminal, which would obey the control characters in it."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import IO, Any

# A whole sequence where it sets a colour or moves the cursor; else each character but tab and LF.
_CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _PlainStream:
    def __init__(self, stream: IO[str]) -> None:
        self.unfiltered = stream

    def write(self, text: str) -> int:
        return self.unfiltered.write(_CONTROL.sub("", text))

    def __getattr__(self, name: str) -> Any:
        if name == "buffer":  # click would write there, past the filter
            raise AttributeError(name)
        return getattr(self.unfiltered, name)


@contextmanager
def plain_streams() -> Iterator[None]:
    """Filter all that is printed, by whoever prints it."""
    out: Any = _PlainStream(sys.stdout)
    err: Any = _PlainStream(sys.stderr)
    with redirect_stdout(out), redirect_stderr(err):
        yield


def unfiltered(stream: IO[str]) -> IO[str]:
    """The stream for our own styles and bars. Users' text must go through `one_line` first."""
    return unfiltered(stream.unfiltered) if isinstance(stream, _PlainStream) else stream


def one_line(text: str) -> str:
    return re.sub("[\t\n]", " ", _CONTROL.sub("", text))

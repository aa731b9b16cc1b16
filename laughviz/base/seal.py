"""The seal: a short text in each file that we write, which says that we did, and with what command.

It holds a checksum of the file, so it also tells whether anybody has changed the file since. Being
part of the content, it survives copying. A format's writer puts `BLANK` wherever the format has
room, and `sealed` fills it in without changing the file's length. A download keeps it blank.
"""

import hashlib
import re

BLANK = "laughviz:without-checksum"

_FILLED = re.compile(rb"laughviz:([0-9a-f]{4})([0-9a-f]{12})")


def sealed(data: bytes, command: str) -> bytes:
    """
    >>> file = sealed(f"1,2,{BLANK}".encode(), "segment")
    >>> is_untouched(file, "segment"), is_untouched(file, "adapt"), is_untouched(b"0" + file)
    (True, False, False)
    """
    seal = b"laughviz:" + checksum(command.encode())[:4].encode() + checksum(data).encode()
    return data.replace(BLANK.encode(), seal, 1)


def is_sealed(data: bytes) -> bool:
    return _FILLED.search(data) is not None


def is_untouched(data: bytes, command: str | None = None) -> bool:
    """Whether it is still what laughviz wrote: with this command, if one is given."""
    seal = _FILLED.search(data)
    return (
        seal is not None
        and (command is None or checksum(command.encode()).startswith(seal[1].decode()))
        and checksum(data.replace(seal[0], BLANK.encode(), 1)) == seal[2].decode()
    )


def checksum(data: bytes) -> str:
    """Long enough to notice an edit. It is no defence against forgery."""
    return hashlib.sha256(data).hexdigest()[:12]

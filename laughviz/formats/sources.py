"""One file to be read, and the limits on what it may hold."""

import codecs
import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.corpus.report import ReportWriter

# What a damaged, encrypted or oddly compressed zip raises.
ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError, ValueError, OverflowError),
)


@dataclass(frozen=True, eq=False)
class InputFile:
    name: str  # as messages show it
    path: PurePosixPath  # with a zip standing for a folder; annotators may be named after its parts
    size: int
    read: Callable[[], bytes]
    chosen: bool  # named by the user, and not merely found in a folder
    report: ReportWriter = field(default_factory=ReportWriter)
    predicting: bool = False  # it is a localizer's output

    @cached_property
    def extension(self) -> str:
        return self.path.suffix[1:].lower()

    @property
    def brief(self) -> str:
        """The name for the load report, which may be published: not the whole path."""
        return self.path.name if self.chosen else path_tail(self.name)

    def note(self, what: str, place: str = "", count: int = 1) -> None:
        """Add to the load report."""
        if count:
            self.report.note(what, f"{self.brief}, {place}" if place else self.brief, count=count)

    def text(self, data: bytes, encoding: str | None = None) -> str:
        from bs4 import UnicodeDammit

        given = [_known_encoding(encoding)] if encoding else []
        decoded = UnicodeDammit(data, given, user_encodings=["utf-8", "cp1252"])
        if not encoding and not (decoded.original_encoding or "utf").startswith("utf"):
            self.note(
                f"Files that are not Unicode, read as {decoded.original_encoding} "
                "(name another encoding if letters look wrong)"
            )
        refuse_crowded(decoded.unicode_markup or "")
        return decoded.unicode_markup or ""


def open_zip(file: Path | io.BytesIO, name: str) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(file)
    except ZIP_ERRORS:
        raise LaughvizError(
            f"{name}: it is damaged, or not what its name says. Save it again."
        ) from None
    if len(archive.infolist()) > limits.MAX_MEMBERS:
        raise LaughvizError(
            f"{name}: it has {len(archive.infolist()):,} members; the limit is "
            f"{limits.MAX_MEMBERS:,}. Split it."
        )
    return archive


def refuse_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise LaughvizError(
            f"{name}: {size:,} bytes is over the limit of {limit:,} ({limit / 2**20:,.0f} MiB). "
            "Split the corpus."
        )


def refuse_crowded(text: str) -> None:
    """Refuse text that would fill the memory once parsed, as a small zip's may."""
    if len(text) <= limits.MAX_NODES:
        return
    head = text[:1000].lstrip()
    if head.startswith("<"):
        nodes, cells = text.count("<") - text.count("</"), text.count("=")
    elif head.startswith(("[", "{")) or not head:
        nodes, cells = text.count("[") + text.count("{"), text.count(",")
    elif "ooTextFile" in head or "Praat chronological" in head:
        nodes, cells = text.count('"') // 2, 0
    else:
        nodes, cells = max(map(text.count, "\n\r[{<")), max(map(text.count, ",;|\t "))
    refuse_counts(nodes, cells)


def refuse_counts(nodes: int, cells: int) -> None:
    for count, limit, things in (
        (nodes, limits.MAX_NODES, "rows, lists, objects or elements"),
        (cells, limits.MAX_CELLS, "cells or values"),
    ):
        if count > limit:
            raise LaughvizError(
                f"it has {count:,} {things}; the limit is {limit:,}. Split the corpus."
            )


def member_path(name: str) -> PurePosixPath:
    # macOS writes é as two characters, which no typed name would match.
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    parts = text.replace("\\", "/").split("/")
    return PurePosixPath(*(part[-255:] for part in parts if part not in ("", ".", "..")))


def path_tail(name: str) -> str:
    return "/".join(member_path(name).parts[-2:])


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise LaughvizError(f"{name!r} is no known encoding. Give one such as cp1250.") from None

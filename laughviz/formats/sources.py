"""Files, folders, zips and uploads as one flat list of files, within the size limits."""

import codecs
import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from os import PathLike
from pathlib import Path, PurePosixPath

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.corpus.column import natural_key
from laughviz.corpus.report import ReportWriter
from laughviz.formats.tools import all_tools
from laughviz.formats.vocabulary import MEDIA_EXTENSIONS, is_media

_COMMON_EXTENSIONS = ("json", "jsonl", "ndjson", "csv", "tsv", "tab", "txt", "xlsx", "xlsm")
# What a damaged, encrypted or oddly compressed zip raises.
ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError, ValueError, OverflowError),
)
_NAMES_IN_UTF8 = 0x800  # a zip member's flag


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
        return self.path.name if self.chosen else _tail(self.name)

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


@cache
def extensions() -> tuple[str, ...]:
    """Those of the files that are read in a folder or zip."""
    return (*_COMMON_EXTENSIONS, *(name for tool in all_tools() for name in tool.extensions))


def gather(paths: Iterable[str | PathLike[str]], report: ReportWriter) -> list[InputFile]:
    """The annotation files at these paths. A file that is reached twice counts once."""
    found = (source for path in paths for source in _at_path(Path(path), report))
    return _within_limits(found)


def gather_uploads(files: Iterable[tuple[str, bytes]], report: ReportWriter) -> list[InputFile]:
    """The annotation files among (name, content) pairs. A name may have folders in it."""

    def found() -> Iterator[InputFile]:
        taken: set[PurePosixPath] = set()
        for number, (name, data) in enumerate(files, 1):
            path = _member_path(name)
            chosen = len(path.parts) == 1
            if path in taken:
                path = f"upload {number}" / path
            taken.add(path)
            source = InputFile(name, path, len(data), partial(bytes, data), chosen)
            if source.extension == "zip":
                yield from _in_zip(name, path, io.BytesIO(data), report)
            elif (chosen and source.extension not in MEDIA_EXTENSIONS) or _wanted(
                path, name, report
            ):
                yield source

    return _within_limits(found())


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


def _at_path(path: Path, report: ReportWriter) -> Iterator[InputFile]:
    if path.is_dir():
        root = path.resolve()
        for file in _in_folder(path):
            is_zip, place = file.suffix.lower() == ".zip", root / file.relative_to(path)
            if not is_zip and not _wanted(PurePosixPath(file.name), str(file), report):
                continue
            if not file.is_file() or not file.resolve().is_relative_to(root):
                report.note("Links that lead out of their folder, not followed", _tail(str(file)))
            elif is_zip:
                yield from _in_zip(str(file), PurePosixPath(place.as_posix()), file, report)
            else:
                yield _on_disk(file, place, chosen=False)
    elif not path.exists():
        raise LaughvizError(f"{path}: there is no such file or folder. Check the path.")
    elif not path.is_file():
        raise LaughvizError(f"{path}: this is not a regular file. Save it as one.")
    elif path.suffix.lower() == ".zip":
        yield from _in_zip(str(path), PurePosixPath(path.resolve().as_posix()), path, report)
    elif path.suffix[1:].lower() in MEDIA_EXTENSIONS:
        raise LaughvizError(
            f"{path}: this is a recording. Give the annotations that were made of it."
        )
    else:
        yield _on_disk(path, path.parent.resolve() / path.name, chosen=True)


def _in_folder(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir(), key=lambda entry: natural_key(entry.name)):
        if _is_hidden(entry.name):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _in_folder(entry)
        else:
            yield entry


def _on_disk(file: Path, absolute: Path, *, chosen: bool) -> InputFile:
    path = _member_path(absolute.as_posix())
    return InputFile(str(file), path, file.stat().st_size, file.read_bytes, chosen)


def _in_zip(
    name: str,
    path: PurePosixPath,
    file: Path | io.BytesIO,
    report: ReportWriter,
    *,
    is_inner: bool = False,
) -> Iterator[InputFile]:
    archive = open_zip(file, name)

    def read(member: zipfile.ZipInfo) -> bytes:
        try:
            with archive.open(member) as stream:
                return stream.read(member.file_size + 1)
        except ZIP_ERRORS:
            raise LaughvizError("it is damaged or has a password. Make the zip again.") from None

    members = sorted(archive.infolist(), key=lambda member: natural_key(member.filename))
    zips = {member for member in members if member.filename.lower().endswith(".zip")}
    refuse_size(f"The zips in {name}", sum(z.file_size for z in zips), limits.MAX_FILE_BYTES)
    for member in members:
        own_name = _member_name(member)
        inner, shown = _member_path(own_name), f"{name}/{own_name}"
        place = _member_path(str(path.with_suffix(""))) / inner
        if member in zips and not is_inner and not any(map(_is_hidden, inner.parts)):
            try:
                data = read(member)
            except LaughvizError as error:
                raise LaughvizError(f"{shown}: {error}") from None
            yield from _in_zip(shown, place, io.BytesIO(data), report, is_inner=True)
        elif is_media(own_name) and not any(map(_is_hidden, inner.parts)):
            report.note("Recordings in a zip left out (unpack it to use them)", _tail(shown))
        elif not member.filename.endswith("/") and _wanted(inner, shown, report):
            yield InputFile(shown, place, member.file_size, partial(read, member), chosen=False)


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then takes them for cp437."""
    if member.flag_bits & _NAMES_IN_UTF8 or member.filename.isascii():
        return member.filename
    from bs4 import UnicodeDammit

    raw = member.orig_filename.encode("cp437")
    return UnicodeDammit(raw, ["utf-8", "cp437"]).unicode_markup or member.filename


def _member_path(name: str) -> PurePosixPath:
    # macOS writes é as two characters, which no typed name would match.
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    parts = text.replace("\\", "/").split("/")
    return PurePosixPath(*(part[-255:] for part in parts if part not in ("", ".", "..")))


def _tail(name: str) -> str:
    return "/".join(_member_path(name).parts[-2:])


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _wanted(path: PurePosixPath, name: str, report: ReportWriter) -> bool:
    extension = path.suffix[1:].lower()
    # ELAN keeps its preferences (.pfsx) beside every file.
    if any(map(_is_hidden, path.parts)) or extension in (*MEDIA_EXTENSIONS, "pfsx"):
        return False
    if extension not in extensions():
        report.note("Files of other kinds left out", _tail(name))
    return extension in extensions()


def _within_limits(found: Iterable[InputFile]) -> list[InputFile]:
    sources: dict[PurePosixPath, InputFile] = {}
    total = 0
    for source in found:
        refuse_size(source.name, source.size, limits.MAX_FILE_BYTES)
        total += source.size
        refuse_size(f"All files up to {source.name}", total, limits.MAX_UNPACKED_BYTES)
        sources.setdefault(source.path, source)
        if len(sources) > limits.MAX_MEMBERS:
            raise LaughvizError(f"There are over {limits.MAX_MEMBERS:,} files. Split the corpus.")
    return list(sources.values())


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise LaughvizError(f"{name!r} is no known encoding. Give one such as cp1250.") from None

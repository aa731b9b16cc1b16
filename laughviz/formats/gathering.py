"""Files, folders, zips and uploads as one flat list of files, within the size limits."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache, partial
from os import PathLike
from pathlib import Path, PurePosixPath

from laughviz.base import limits
from laughviz.base.errors import LaughvizError
from laughviz.corpus.column import natural_key
from laughviz.corpus.report import ReportWriter
from laughviz.formats.sources import (
    ZIP_ERRORS,
    InputFile,
    member_path,
    open_zip,
    path_tail,
    refuse_size,
)
from laughviz.formats.tools import all_tools
from laughviz.formats.vocabulary import MEDIA_EXTENSIONS, is_media

_COMMON_EXTENSIONS = ("json", "jsonl", "ndjson", "csv", "tsv", "tab", "txt", "xlsx", "xlsm")
_NAMES_IN_UTF8 = 0x800  # a zip member's flag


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
            path = member_path(name)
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


def _at_path(path: Path, report: ReportWriter) -> Iterator[InputFile]:
    if path.is_dir():
        root = path.resolve()
        for file in _in_folder(path):
            is_zip, place = file.suffix.lower() == ".zip", root / file.relative_to(path)
            if not is_zip and not _wanted(PurePosixPath(file.name), str(file), report):
                continue
            if not file.is_file() or not file.resolve().is_relative_to(root):
                report.note(
                    "Links that lead out of their folder, not followed", path_tail(str(file))
                )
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
    path = member_path(absolute.as_posix())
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
        inner, shown = member_path(own_name), f"{name}/{own_name}"
        place = member_path(str(path.with_suffix(""))) / inner
        if member in zips and not is_inner and not any(map(_is_hidden, inner.parts)):
            try:
                data = read(member)
            except LaughvizError as error:
                raise LaughvizError(f"{shown}: {error}") from None
            yield from _in_zip(shown, place, io.BytesIO(data), report, is_inner=True)
        elif is_media(own_name) and not any(map(_is_hidden, inner.parts)):
            report.note("Recordings in a zip left out (unpack it to use them)", path_tail(shown))
        elif not member.filename.endswith("/") and _wanted(inner, shown, report):
            yield InputFile(shown, place, member.file_size, partial(read, member), chosen=False)


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then takes them for cp437."""
    if member.flag_bits & _NAMES_IN_UTF8 or member.filename.isascii():
        return member.filename
    from bs4 import UnicodeDammit

    raw = member.orig_filename.encode("cp437")
    return UnicodeDammit(raw, ["utf-8", "cp437"]).unicode_markup or member.filename


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _wanted(path: PurePosixPath, name: str, report: ReportWriter) -> bool:
    extension = path.suffix[1:].lower()
    # ELAN keeps its preferences (.pfsx) beside every file.
    if any(map(_is_hidden, path.parts)) or extension in (*MEDIA_EXTENSIONS, "pfsx"):
        return False
    if extension not in extensions():
        report.note("Files of other kinds left out", path_tail(name))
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

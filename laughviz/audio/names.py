"""Which file is named like each clip. No file is opened.

A clip's `media` value comes from a file that anyone may have written, so it only ever chooses among
the files of the media folder: nothing that it names elsewhere is opened, or even looked for.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from laughviz.audio.decode import MEDIA_SUFFIXES, media_files
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus

Parts = tuple[str, ...]
Closeness = tuple[int, bool, bool]  # folders in common, the same spelling, the same extension

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:[/\\]", re.IGNORECASE)  # a URL, or a Windows drive
# Of one recording in several forms, the one with a picture shows most.
_PREFERRED = (".mp4", ".webm", ".mov", ".mkv", ".m4v", ".wav", ".flac")


class NamedFiles(NamedTuple):
    files: dict[str, Path]  # by clip, with links resolved
    missing: dict[str, str]  # why each other clip has none
    unused: tuple[Path, ...]


def named_files(
    corpus: Corpus, source: str | Path | Iterable[str | Path], *, deep: bool = True
) -> NamedFiles:
    """Match clips to the files of a folder, or to the files listed.

    A clip takes the file at its `media` path; else the one named like that path's last part, else
    like the clip, with or without extension and in any letter case. Without `deep`, subfolders are
    reached only by an exact path: that suits a folder that nobody chose, such as a corpus file's.
    """
    if not isinstance(source, str | Path):
        return _match(corpus, {}, {Path(file).parts: Path(file).resolve() for file in source})
    listed = media_files(source, deep=deep)
    folder = Path(source).resolve()
    paths = {path.relative_to(source).parts: path for path in listed}
    shelf = {parts: file for parts, path in paths.items() if (file := _within(folder, path))}
    exact = {}
    for name, media in zip(corpus.clips.names, corpus.clips.media, strict=True):
        parts = _relative_parts(media or name)
        # A clip's name is only a guess at a file, and must not pick up its annotation file.
        if parts and (media or name.lower().endswith(MEDIA_SUFFIXES)):
            unlisted = parts not in paths and (media or len(parts) > 1)
            if file := _within(folder, folder.joinpath(*parts)) if unlisted else shelf.get(parts):
                exact[name] = file
    return _match(corpus, exact, shelf)


def _relative_parts(value: str) -> Parts:
    """The steps of a path that stays under its folder; none for any other value."""
    parts = _split(value)
    escapes = value.startswith(("/", "\\")) or _SCHEME.match(value) or ".." in parts
    return () if escapes or "\0" in value else parts


def _split(value: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]", value) if part not in ("", "."))


def _within(folder: Path, path: Path) -> Path | None:
    """The real file at `path`, unless there is none or a link leads out of the folder."""
    try:
        file = path.resolve()
        return file if file.is_relative_to(folder) and file.is_file() else None
    except (OSError, RuntimeError, ValueError):  # too long a name, a loop of links
        return None


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().strip()


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(MEDIA_SUFFIXES) else name


def _as_uploaded(name: str) -> str:
    """A file's name as Label Studio rewrites it.

    >>> _as_uploaded("take 1 (b)")
    'take_1_b'
    """
    return re.sub(r"[^-\w.]", "", name.replace(" ", "_"))


def _match(corpus: Corpus, exact: Mapping[str, Path], shelf: Mapping[Parts, Path]) -> NamedFiles:
    wanted = dict(zip(corpus.clips.names, corpus.clips.media, strict=True))
    by_stem: dict[str, list[Parts]] = defaultdict(list)
    for parts in shelf:
        stem = _stem(_fold(parts[-1]))
        for spelling in {stem, _as_uploaded(stem)}:
            by_stem[spelling].append(parts)
    files, missing = dict(exact), {}
    claims: dict[Path, dict[str, tuple[str, Closeness]]] = defaultdict(dict)
    for name, media in wanted.items():
        if name in exact:
            continue
        missing[name] = _why_none(media)
        for value in filter(None, (media, name)):
            try:
                found = _closest(value, by_stem)
            except LaughvizError as error:
                missing[name] = str(error)
                break
            if found:
                claims[shelf[found[0]]][name] = value, found[1]
                break
    owners = {file: name for name, file in exact.items()}
    for file, claimants in claims.items():
        best = max(closeness for _, closeness in claimants.values())
        rivals = {value for value, closeness in claimants.values() if closeness == best}
        for name, (value, closeness) in claimants.items():
            # Hearing another clip's sound is worse than hearing none.
            if file in owners or closeness < best or rivals != {value}:
                missing[name] = f"{file.name} fits another clip too. Give each clip its “media”."
            else:
                files[name] = file
                del missing[name]
    unused = tuple(sorted(set(shelf.values()) - set(files.values())))
    return NamedFiles({name: files[name] for name in wanted if name in files}, missing, unused)


def _closest(value: str, by_stem: Mapping[str, list[Parts]]) -> tuple[Parts, Closeness] | None:
    """The file named like `value`, and how close it is."""
    if _SCHEME.match(value):
        value = unquote(re.split("[?#]", value)[0])
    *folders, last = [_fold(part) for part in _split(value)] or [""]

    def closeness(parts: Parts) -> Closeness:
        pairs = zip(reversed(folders), map(_fold, reversed(parts[:-1])), strict=False)
        shared, name = [*(a == b for a, b in pairs), False].index(False), _fold(parts[-1])
        return shared, _stem(name) in (_stem(last), last), name == last

    candidates = by_stem.get(_stem(last)) or by_stem.get(last)
    if not candidates:
        return None
    best = max(map(closeness, candidates))
    closest = [parts for parts in candidates if closeness(parts) == best]
    if len({(parts[:-1], Path(parts[-1]).stem) for parts in closest}) > 1:
        first, second = ("/".join(parts[-3:]) for parts in closest[:2])
        raise LaughvizError(f"It could be {first} or {second}. Give the clip its “media”.")
    ranks = {suffix: rank for rank, suffix in enumerate(_PREFERRED)}
    return min(closest, key=lambda parts: ranks.get(Path(parts[-1]).suffix.lower(), 99)), best


def _why_none(media: str | None) -> str:
    if not media:
        return "No file has this name."
    if _relative_parts(media):
        return f"{media} is not in the media folder."
    return f"{media} is not a path under the media folder, and no file there has its name."

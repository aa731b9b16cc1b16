"""Write an export as a folder, under the rule for outputs: its index vouches for each file."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from laughviz.base import seal
from laughviz.base.files import SCRATCH_PREFIX, scratch_folder, writing
from laughviz.base.outputs import Location, check_writable, not_replaced, refuse_inputs
from laughviz.formats.writers.bundle import INDEX


def check_folder(path: Path, command: str, inputs: Iterable[Location] = ()) -> list[Path]:
    """The files of this command's untouched export. A folder with anything else is refused."""
    with writing(path):
        refuse_inputs(path, inputs)
        if path.exists() and not path.is_dir():
            raise not_replaced(path, is_changed=False)
        check_writable(path, path)
        files = [
            file
            for file in sorted(path.rglob("*"))
            if not file.is_dir() and not _is_litter(file.relative_to(path))
        ]
        index = (path / INDEX).read_bytes() if path / INDEX in files else b""
        if files and not seal.is_untouched(index, command):
            raise not_replaced(path, is_changed=False)
        checksums = json.loads(index)["checksums"] if files else {}
        for file in files:
            name = file.relative_to(path).as_posix()
            if name != INDEX and not (
                name in checksums and seal.checksum(file.read_bytes()) == checksums[name]
            ):
                raise not_replaced(file if name in checksums else path, is_changed=True)
        return files


def write_folder(
    files: Iterable[tuple[str, bytes]], path: Path, command: str, inputs: Iterable[Location] = ()
) -> None:
    # A folder that is there stays, as a shell may be standing in it.
    with writing(path), scratch_folder(path if path.is_dir() else path.parent) as scratch:
        new = scratch / "export"
        for name, data in files:
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(seal.sealed(data, command) if name == INDEX else data)
        old = check_folder(path, command, inputs)
        if not path.exists():
            new.rename(path)
            return
        # The index goes last and comes first, so it covers whatever an interruption leaves.
        for file in sorted(old, key=lambda file: file.name == INDEX):
            file.unlink()
        for folder in {file.parent for file in old} - {path}:
            with suppress(OSError):
                folder.rmdir()
        for file in sorted(new.rglob("*"), key=lambda file: file.name != INDEX):
            if file.is_file():
                place = path / file.relative_to(new)
                place.parent.mkdir(exist_ok=True)
                file.rename(place)


def _is_litter(file: Path) -> bool:
    """Our own scratch, and what the Finder and ELAN leave when they merely show a folder."""
    is_scratch = file.parts[0].startswith(SCRATCH_PREFIX)
    return is_scratch or file.name == ".DS_Store" or file.suffix == ".pfsx"

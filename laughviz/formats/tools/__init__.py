"""The registry of annotation tools. Each module here is one tool, and defines `TOOL`."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from laughviz.formats.grid import Grid
    from laughviz.formats.rows import Rows
    from laughviz.formats.sources import InputFile


def _not_mine(*_: object) -> None:
    return None


@dataclass(frozen=True)
class Tool:
    """A file is offered to every tool as bytes, then as text, then as JSON or a grid of cells.

    A tool returns its rows, or None for a file that is not its own.
    """

    name: str
    extensions: tuple[str, ...] = ()  # in lower case: what is read in a folder, besides tables
    may_be_empty: tuple[str, ...] = ()  # extensions whose empty file means "found nothing"
    from_bytes: "Callable[[InputFile, bytes], list[Rows] | None]" = _not_mine
    from_text: "Callable[[InputFile, str], list[Rows] | None]" = _not_mine
    from_json: "Callable[[InputFile, Any], list[Rows] | None]" = _not_mine
    from_grid: "Callable[[InputFile, Grid], list[Rows] | None]" = _not_mine
    is_last_resort: bool = False  # it knows its files by their shape alone, so others go first


@cache
def all_tools() -> tuple[Tool, ...]:
    modules = (module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_")
    tools = (importlib.import_module(f"{__name__}.{name}").TOOL for name in modules)
    return tuple(sorted(tools, key=lambda tool: tool.is_last_resort))

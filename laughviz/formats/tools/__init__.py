"""The registry of annotation tools. Each public module here is one tool, and defines `TOOL`."""

import importlib
import pkgutil
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from laughviz.formats.tools._tool import Tool


@cache
def all_tools() -> tuple["Tool", ...]:
    modules = (module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_")
    tools = (importlib.import_module(f"{__name__}.{name}").TOOL for name in modules)
    return tuple(sorted(tools, key=lambda tool: tool.is_last_resort))

"""CSV that a spreadsheet opens without running any of it, and that reads back unchanged.

Text that would start a formula gets an apostrophe in front, which our readers take off again.
"""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def guard(text: str) -> str:
    """
    >>> guard("-4hvX2WDpQ4"), guard("408.mp4")
    ("'-4hvX2WDpQ4", '408.mp4')
    """
    return f"'{text}" if _needs_guard(text) else text


def unguard(cell: str) -> str:
    """A cell's text: what `guard` was given, or else the cell without its outer spaces."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell.strip()


def rows_to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Rows as UTF-8 CSV. None is a blank cell."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    content = text.getvalue()
    # Excel takes a file for UTF-8 only when it starts with a byte-order mark.
    return content.encode("ascii" if content.isascii() else "utf-8-sig", "backslashreplace")


def table_to_csv(table: "pd.DataFrame") -> bytes:
    """Any table as CSV that is safe to open. An index is kept where it is named or holds text."""
    if any(table.index.names) or table.index.dtype.kind not in "iu":
        table = table.reset_index(allow_duplicates=True)
    cells = table.astype(object).where(table.notna(), None)
    return rows_to_csv([[str(name) for name in table.columns], *cells.to_numpy().tolist()])


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'")
    return bare.startswith(_FORMULA_STARTS) or bare != bare.strip()

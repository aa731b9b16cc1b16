"""CSV that a spreadsheet opens without running any of it, and that reads back unchanged.

Text that would start a formula gets an apostrophe in front, which our readers take off again.
"""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import TYPE_CHECKING

from laughviz.base import seal

if TYPE_CHECKING:
    import pandas as pd

# The last column of every table that we write. It says what the rows are, and holds the seal.
KIND_COLUMN = "laughviz"
MARKS, PREDICTIONS, RUN, TARGETS, RESULTS = "marks", "predictions", "run", "targets", "results"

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


def rows_to_csv(header: Sequence[str], rows: Iterable[Sequence[object]], kind: str) -> bytes:
    """Rows as UTF-8 CSV. None is a blank cell."""
    text = io.StringIO()
    last_column = chain([KIND_COLUMN, f"{kind} {seal.BLANK}"], repeat(kind))
    csv.writer(text).writerows(
        [*(guard(cell) if isinstance(cell, str) else cell for cell in row), last]
        for row, last in zip(chain([header], rows), last_column, strict=False)
    )
    content = text.getvalue()
    # Excel takes a file for UTF-8 only when it starts with a byte-order mark.
    return content.encode("ascii" if content.isascii() else "utf-8-sig", "backslashreplace")


def table_to_csv(table: "pd.DataFrame") -> bytes:
    """Any table as CSV that is safe to open. An index is kept where it is named or holds text."""
    if any(table.index.names) or table.index.dtype.kind not in "iu":
        table = table.reset_index(allow_duplicates=True)
    cells = table.astype(object).where(table.notna(), None)
    return rows_to_csv([str(name) for name in table.columns], cells.to_numpy().tolist(), RESULTS)


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'")
    return bare.startswith(_FORMULA_STARTS) or bare != bare.strip()

"""Show a `figures.table.Table`, with its formats and tooltips."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st

from laughviz.sections.forest import rows_left_out
from laughviz.sections.table import COUNT, Field, Table
from laughviz.sections.verdicts import HOLLOW
from laughviz.ui import blocks
from laughviz.ui.text import escape

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def show(
    table: Table, *, key: str, on_row: Callable[[int], None] | None = None, action: str = "Open"
) -> None:
    columns = {field.name: _column(field) for field in table.fields}
    blocks.table(table.to_frame(), key=key, columns=columns, on_row=on_row, action=action)


def with_forest(
    figure: "Figure",
    table: Table,
    *,
    key: str,
    charted: str = "first",
    caveat: str | None = None,
    on_row: Callable[[int], None] | None = None,
) -> None:
    """A table's rows as dots, how to read them, and the table. `charted` is which of many."""
    blocks.chart(figure, key=f"{key}.chart", alt=f"{table.title}: estimates and their intervals")
    blocks.note(HOLLOW, rows_left_out(len(table.rows), charted), caveat)
    show(table, key=key, on_row=on_row)


def _column(field: Field) -> Any:
    tip = escape(field.meaning) or None
    if not field.format:
        return st.column_config.TextColumn(help=tip)
    return st.column_config.NumberColumn(
        format="%,d" if field.format == COUNT else field.format, help=tip
    )

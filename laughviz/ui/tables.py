"""Show a `figures.table.Table`, with its formats and tooltips."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from laughviz.figures.table import COUNT, Field, Table
from laughviz.ui import blocks
from laughviz.ui.text import escape


def show(
    table: Table, *, key: str, on_row: Callable[[int], None] | None = None, action: str = "Open"
) -> None:
    columns = {field.name: _column(field) for field in table.fields}
    blocks.table(table.to_frame(), key=key, columns=columns, on_row=on_row, action=action)


def _column(field: Field) -> Any:
    tip = escape(field.meaning) or None
    if not field.format:
        return st.column_config.TextColumn(help=tip)
    return st.column_config.NumberColumn(
        format="%,d" if field.format == COUNT else field.format, help=tip
    )

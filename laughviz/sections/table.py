"""A table that knows how to show its numbers, alike in the app, the terminal and the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from laughviz.base import wording

if TYPE_CHECKING:
    import pandas as pd

COUNT = "%d"
PERCENT = "%.1f%%"  # shown from a value between 0 and 100; see `percent`
SCORE = "%.3f"


@dataclass(frozen=True)
class Field:
    name: str
    format: str = ""  # printf's, for a column of numbers
    meaning: str = ""


@dataclass(frozen=True)
class Table:
    """Rows hold plain numbers and text, and None where a figure is undefined.

    >>> Table("Scores", [Field("Who"), Field("F1", SCORE)], [("A", 0.5), ("B", None)]).texts()
    [['A', '0.500'], ['B', '–']]
    """

    title: str
    fields: Sequence[Field]
    rows: Sequence[Sequence[Any]]

    @property
    def header(self) -> list[str]:
        return [field.name for field in self.fields]

    def texts(self) -> list[list[str]]:
        return [list(map(_text, self.fields, row)) for row in self.rows]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        numbers = {f.name: "Int64" if f.format == COUNT else float for f in self.fields if f.format}
        # By identity, so that a value which a user wrote as a dash stays one.
        rows = [[None if cell is wording.UNDEFINED else cell for cell in row] for row in self.rows]
        return pd.DataFrame(rows, columns=self.header).astype(numbers)


def percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _text(field: Field, cell: Any) -> str:
    if cell is None:
        return wording.UNDEFINED
    if not field.format:
        return str(cell)
    if field.format == COUNT:
        return f"{cell:,}"
    text = field.format % cell
    return field.format % 0 if text == field.format % -0.0 else text.replace("-", "−")

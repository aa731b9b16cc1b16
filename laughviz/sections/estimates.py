"""One kind of estimate under several conditions, as a chart and a table from the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from laughviz.base import wording
from laughviz.sections import verdicts
from laughviz.sections.charts import style
from laughviz.sections.charts.forest import Series, forest
from laughviz.sections.parts import Chart
from laughviz.sections.table import Heading, Table


@dataclass(frozen=True)
class Estimates:
    """A row is a dot, its name, and a cell for each further heading. The figure's columns follow.

    With `verdicts`, a last column says on which side of `null` the whole interval lies.
    """

    title: str
    headings: Sequence[Heading]
    figure: Heading  # its meaning says where the interval comes from
    rows: Sequence[tuple[Any, ...]]
    scale: float = 1  # of the table's numbers: 100 for points
    null: float | None = None
    verdicts: tuple[str, str] | None = None

    @property
    def table(self) -> Table:
        places, signed = int(self.figure.format.partition(".")[2][0]), "+" in self.figure.format
        headings = [*self.headings, self.figure, Heading("95% CI", meaning=self.figure.meaning)]
        if self.verdicts:
            headings.append(Heading("Verdict", "", f"Whether the interval excludes {self.null:g}"))
        rows, scale = [], self.scale * self.figure.scale
        for dot, *cells in self.rows:
            value, ends = dot.estimate.value, dot.estimate.interval
            cells += [value and self.scale * value]
            cells += [wording.interval(ends, places, signed=signed, scale=scale)]
            if dot.too_few and not self.verdicts:
                cells[-2:] = None, verdicts.TOO_FEW
            elif self.verdicts and self.null is not None:
                side = verdicts.direction(dot.estimate, self.null, dot.too_few)
                cells.append(verdicts.verdict(side, *self.verdicts))
            rows.append(cells)
        return Table(self.title, headings, rows)

    def chart(self, axis: str, colour: str = style.BLUE, **look: Any) -> Chart:
        dots, names = ([row[place] for row in self.rows] for place in (0, 1))
        look.setdefault("reference", self.null)
        return forest(names, Series(dots, colour=colour), title=axis, **look)

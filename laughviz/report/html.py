"""Sections as HTML, for the report and for notebooks."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any

from laughviz.sections.notes import PUBLISHED
from laughviz.sections.parts import Chart

if TYPE_CHECKING:
    from jinja2 import Template

MAX_ROWS = 100


@cache
def template(name: str) -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markdown_it import MarkdownIt
    from markupsafe import Markup

    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["plotly"] = _chart_data
    pages.filters["markdown"] = lambda text: Markup(MarkdownIt("js-default").render(text))
    pages.filters["kind"] = lambda part: type(part).__name__
    return pages.get_template(name, globals={"max_rows": MAX_ROWS, "published": PUBLISHED})


def _chart_data(chart: Chart) -> dict[str, Any]:
    data = json.loads(chart.draw().to_json())
    data["layout"].pop("template", None)  # the page gives its own, light or dark
    return data

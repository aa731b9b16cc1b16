"""Put the report together as HTML that needs no other file and no network."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from laughviz.base import paper, seal, wording
from laughviz.base.outputs import check_output, write_output
from laughviz.base.version import __version__
from laughviz.corpus.predictions import Predictions
from laughviz.report.methods import methods_paragraph, tuning_words, what_to_quote
from laughviz.scoring.scorer import Scorer
from laughviz.scoring.systems import UNTUNED, Tuning
from laughviz.sections import thumbnail
from laughviz.sections.headlines import headlines, verdict
from laughviz.study.settings import as_filters
from laughviz.study.study import Study

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MAX_ROWS = 100


def report_html(
    study: Study,
    systems: Mapping[str, Predictions] | None = None,
    tuning: Tuning | Mapping[str, Tuning] = UNTUNED,
    *,
    progress: Callable[[str], object] = lambda title: None,
) -> str:
    """The same study gives the same text. `progress` hears of each section as it is finished."""
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from plotly.offline import get_plotlyjs

    # It brings in nearly every figure, which `import laughviz` and the app's start do not need.
    from laughviz.report.sections import sections

    systems = systems or {}
    scorer, parts = study.scorer(systems, tuning), []
    for section in sections(study, scorer):
        parts.append(section)
        progress(section.title)
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["plotly"] = _plain_figure
    measured = bool(len(study.selection.clips))
    return pages.get_template("report.html").render(
        seal=seal.BLANK,
        corpus=study.corpus,
        simulated=wording.SIMULATED if study.corpus.simulated else None,
        verdict=verdict(study),
        quotes=list(what_to_quote(study, scorer)),
        methods=methods_paragraph(study, scorer),
        headlines=headlines(study) if measured else [],
        paper=paper,
        thumbnails=thumbnail.most_disputed_clips(study),
        thumbnail_key=thumbnail.key(study.selection, study.focus),
        thumbnail_style=thumbnail.STYLE,
        sections=parts,
        max_rows=MAX_ROWS,
        provenance=_provenance(study, systems, scorer),
        changes=[*study.corpus.report, *study.selection.report],
        plotly_js=get_plotlyjs(),
    )


def write_report(
    study: Study,
    path: str | Path,
    systems: Mapping[str, Predictions] | None = None,
    tuning: Tuning | Mapping[str, Tuning] = UNTUNED,
    *,
    inputs: Iterable[Path] = (),
    progress: Callable[[str], object] = lambda title: None,
) -> None:
    """Write the findings, the leaderboard and a methods paragraph as one HTML file."""
    inputs = list(inputs)
    check_output(path, "report", inputs)
    text = report_html(study, systems, tuning, progress=progress)
    write_output(text.encode(errors="replace"), path, "report", inputs)


def _plain_figure(figure: "Figure") -> dict[str, Any]:
    plain = json.loads(figure.to_json())
    plain["layout"].pop("template", None)  # the page gives its own, light or dark
    return plain


def _provenance(
    study: Study, systems: Mapping[str, Predictions], scorer: Scorer
) -> list[tuple[str, str]]:
    def filters(where: Any) -> str:
        return "; ".join(f"{name}: {', '.join(values)}" for name, values in as_filters(where))

    metadata = study.corpus.metadata
    rows = [
        ("laughviz", __version__),
        ("Corpus", study.corpus.name),
        ("Credit", metadata.get("credit")),
        ("Licence", metadata.get("licence")),
        ("SHA-256 of its content", study.corpus.digest),
        ("Label", study.selection.label or ("all, pooled" if study.corpus.labels else None)),
        ("Minimum annotators a clip", study.min_annotators),
        ("Annotators kept", ", ".join(study.annotators)),
        ("Clips kept", filters(study.clips_where)),
        ("Events counted", filters(study.events_where)),
        ("Frame", f"{study.frame:g} s"),
        (
            "α of the bands",
            f"{study.miscoverage:g} ({wording.coverage(study.miscoverage)} coverage)",
        ),
        ("Event matcher", study.matcher),
        ("Events compared by", study.focus),
        ("Seed", str(study.seed)),
    ]
    for name, predictions in systems.items():
        digest = hashlib.sha256(json.dumps(list(predictions.rows())).encode()).hexdigest()
        rows.append((f"SHA-256 of {name}", digest))
        rows.append((f"Tuning of {name}", tuning_words(scorer.systems[name].tuning)))
    return [(name, str(value)) for name, value in rows if value]

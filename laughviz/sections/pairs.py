"""Each pair's agreement, and who saw which clips, in words, charts and tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from laughviz.base import wording
from laughviz.base.arrays import Ints, count_by, defined
from laughviz.corpus.column import natural_key
from laughviz.corpus.selection import Selection
from laughviz.findings import Findings
from laughviz.sections import notes
from laughviz.sections.charts import style
from laughviz.sections.charts.forest import MAX_ROWS, rows_left_out
from laughviz.sections.parts import Chart, Footnote
from laughviz.sections.section import Json, Parts, Section
from laughviz.sections.table import COUNT, LISTED_ROWS, SCORE, Heading, Link, Table
from laughviz.stats.annotators import MIN_CLIPS
from laughviz.stats.pairs import separate_groups, teams

# The columns of Pairs that a cell of the matrix can show.
MEASURES = {
    "krippendorff_alpha": "Krippendorff's α",
    "frame_f1": "Frame F1",
    "clips": "Shared clips",
}

_CELLS_LABELLED = 14
_COLUMNS = 200
_ABOVE_BLANK = 0.18  # a pair that agrees no better than chance must not look like no pair


class PairMatrix(Section):
    title = "Pairs"

    def parts(self) -> Parts:
        findings = self.findings
        yield pairs_sentence(findings)
        if len(findings.pairs):
            yield (
                measure := self.picker(
                    "pair_measure", "Show", MEASURES, kind="switch", labelled=False
                )
            )
            yield Chart(
                lambda: pairs_figure(findings, measure.chosen),
                f"{MEASURES[measure.chosen]} for each pair of annotators",
                Footnote(
                    f"{MEASURES[measure.chosen]} for each pair. A blank cell is a pair with no "
                    "clip, or no mark, to compare.",
                    rows_left_out(len(findings.pairs.annotators), "busiest"),
                ),
            )
            yield Footnote(notes.guessed_durations(self.study))
            yield pairs_table(findings)

    def data(self) -> Json:
        return {
            "pairs": [
                {"annotators": names, "clips": clips, "krippendorff_alpha": alpha, "frame_f1": f1}
                for *names, clips, alpha, f1 in _pair_rows(self.findings)
            ]
        }


class Teams(Section):
    title = "Who saw which clips"

    def parts(self) -> Parts:
        selection = self.study.selection
        yield teams_sentence(selection)
        caption = Footnote(rows_left_out(len(selection.annotators), "busiest"))
        yield Chart(lambda: teams_figure(selection), "The clips that each one saw", caption)
        yield teams_table(selection)

    def data(self) -> Json:
        return {"separate_groups": separate_groups(self.study.selection)}


def pairs_sentence(findings: Findings) -> str:
    pairs = findings.pairs
    people = len(pairs.annotators)
    if not len(pairs):
        return "No two annotators share a clip."
    alphas = pairs.krippendorff_alpha

    def pair(row: int) -> str:
        one, other = (pairs.annotators[side[row]] for side in (pairs.first, pairs.second))
        clips = wording.count(int(pairs.clips[row]), "clip")
        alpha = wording.number(alphas[row], 2) if np.isfinite(alphas[row]) else "undefined"
        return f"{one} and {other} ({alpha} on {clips})"

    if people == 2:
        return f"Krippendorff's α has only one pair to compare: {pair(0)}."
    possible = people * (people - 1) // 2
    some = "All" if len(pairs) == possible else f"{len(pairs):,} of the"
    sharing = f"{some} {possible:,} pairs saw a clip in common."
    rows = np.flatnonzero((pairs.clips >= MIN_CLIPS) & np.isfinite(alphas))
    if len(rows) < 2 or not np.ptp(alphas[rows]):
        return sharing
    return (
        f"{sharing} Among those with {MIN_CLIPS} clips or more, Krippendorff's α is highest for "
        f"{pair(rows[alphas[rows].argmax()])} and lowest for {pair(rows[alphas[rows].argmin()])}."
    )


def pairs_figure(findings: Findings, column: str) -> style.Plot:
    """A matrix of the busiest annotators. A blank cell is a pair with no clip, or no figure."""
    pairs, number = findings.pairs, ",.0f" if column == "clips" else ".2f"
    shown, place = _busiest(findings.study.selection)
    rows = np.flatnonzero((place[pairs.first] >= 0) & (place[pairs.second] >= 0))
    one, other = place[pairs.first[rows]], place[pairs.second[rows]]
    values, clips = np.full((2, len(shown), len(shown)), np.nan)
    for matrix, cells in ((values, getattr(pairs, column)), (clips, pairs.clips)):
        matrix[one, other] = matrix[other, one] = cells[rows]
    names, roomy = list(map(style.text, shown)), len(shown) <= _CELLS_LABELLED
    cells = {
        "type": "heatmap",
        "z": [list(map(defined, row)) for row in values],
        "hovertext": [
            [
                f"{a} and {b}, {n:,.0f} in common" if n > 0 else ""
                for b, n in zip(names, row, strict=True)
            ]
            for a, row in zip(names, clips, strict=True)
        ],
        "hovertemplate": f"%{{z:{number}}}<br>%{{hovertext}}<extra></extra>",
        "hoverongaps": False,
        # A scale fitted to the cells would make 0.68 against 0.82 look like night and day.
        "zmin": 0,
        "zmax": np.nanmax(values, initial=1),
        "colorscale": _shades(_ABOVE_BLANK, 0.5 if roomy else 0.95),
        "showscale": not roomy,
        "colorbar": {"thickness": 12, "len": 0.8},
        "xgap": 2,
        "ygap": 2,
    }
    traces = [cells]
    if roomy:
        # As a trace of its own, the text takes the theme's colour, which suits translucent cells.
        y, x = np.nonzero(np.isfinite(values))
        text = [f"{value:{number}}" for value in values[y, x]]
        traces.append(
            {
                "type": "scatter",
                "mode": "text",
                "x": x,
                "y": y,
                "text": text,
                "hoverinfo": "skip",
                "textfont": {"size": 14, "weight": 600},
            }
        )
    axis = style.rows_axis(shown)
    return style.figure(
        traces,
        height=90 + len(shown) * (40 if roomy else 18),
        xaxis=axis
        | {"side": "top", "range": axis["range"][::-1], "tickangle": None if roomy else -90},
        yaxis=axis,
    )


def _pair_rows(findings: Findings) -> Iterator[tuple[Any, ...]]:
    pairs = findings.pairs
    names = np.array(pairs.annotators, dtype=object)
    columns = (
        names[pairs.first],
        names[pairs.second],
        pairs.clips.tolist(),
        map(defined, pairs.krippendorff_alpha),
        map(defined, pairs.frame_f1),
    )
    return zip(*columns, strict=True)


def pairs_table(findings: Findings) -> Table:
    return Table(
        "Pairs of annotators",
        [
            Heading("Annotator"),
            Heading("With"),
            Heading("Shared clips", COUNT),
            Heading("Krippendorff's α", SCORE, "Of these two alone, on the clips that they share"),
            Heading(
                "Frame F1", SCORE, "Averaged over their clips on which anyone marked something"
            ),
        ],
        sorted(_pair_rows(findings), key=lambda row: -row[2]),
        in_print=LISTED_ROWS,
    )


def teams_sentence(selection: Selection) -> str:
    found, panels = teams(selection), selection.annotators_per_clip
    if len(found) == 1:
        return f"Everyone saw {'the one clip' if len(panels) == 1 else 'every clip'}."
    loads = count_by(selection.annotations.annotator, 0)

    def between(counts: Ints) -> str:
        return " to ".join(dict.fromkeys(f"{end:,}" for end in (counts.min(), counts.max())))

    sentence = (
        f"Clips for each annotator: {between(loads)}. Annotators for each clip: {between(panels)}, "
        f"in {len(found):,} different teams."
    )
    if (groups := separate_groups(selection)) > 1:
        sentence += (
            f" The annotators fall into {groups:,} groups that share no clip, so a bias or a score "
            "in one group cannot be compared with another's."
        )
    return sentence


def teams_figure(selection: Selection) -> style.Plot:
    """Annotators against clips, which are ordered by team. Many clips share each column."""
    (shown, place), clips = _busiest(selection), len(selection.clips)
    ordered = sorted(teams(selection), key=lambda team: team.annotators)
    columns = min(clips, _COLUMNS)
    column = np.empty(clips, dtype=np.int64)
    column[np.concatenate([team.clips for team in ordered])] = np.arange(clips) * columns // clips
    row = place[selection.annotations.annotator]
    cell = (row * columns + column[selection.annotations.clip])[row >= 0]
    seen = count_by(cell, len(shown) * columns).reshape(-1, columns) / count_by(column, columns)
    return style.figure(
        [
            {
                "type": "heatmap",
                "z": seen.round(2).tolist(),
                "x0": clips / columns / 2,
                "dx": clips / columns,
                "zmin": 0,
                "zmax": 1,
                "colorscale": _shades(0.08, 0.9),
                "showscale": False,
                "ygap": 3,
                "hovertemplate": "%{y} saw %{z:.0%} of the clips here<extra></extra>",
            }
        ],
        height=80 + len(shown) * (28 if len(shown) <= _CELLS_LABELLED else 18),
        margin={"t": 8},
        xaxis={"title": {"text": "Clips, ordered by who saw them"}, "showgrid": False},
        yaxis=style.rows_axis(shown),
    )


def teams_table(selection: Selection) -> Table:
    return Table(
        "Teams",
        [
            Heading("Clips", COUNT, "The clips that exactly these annotators saw"),
            Heading("First clip"),
            Heading("Annotators"),
        ],
        [
            (
                len(team.clips),
                selection.clips.names[team.clips[0]],
                ", ".join(selection.annotators[code] for code in team.annotators),
            )
            for team in teams(selection)
        ],
        opens=lambda row: Link.to_clip(row[1]),
        in_print=LISTED_ROWS,
    )


def _shades(*opacities: float) -> list[tuple[int, str]]:
    return list(enumerate(style.translucent(style.BLUE, opacity) for opacity in opacities))


def _busiest(selection: Selection) -> tuple[list[str], Ints]:
    """The annotators that a chart has room for, and each one's row in it, or -1."""
    loads = count_by(selection.annotations.annotator, len(selection.annotators))
    busiest = np.argsort(-loads, kind="stable")[:MAX_ROWS].tolist()
    busiest.sort(key=lambda code: natural_key(selection.annotators[code]))
    place = np.full(len(loads), -1)
    place[busiest] = np.arange(len(busiest))
    return [selection.annotators[code] for code in busiest], place

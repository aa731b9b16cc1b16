"""A clip at a glance, as in the paper's Fig. 4: a row an annotator, in plain HTML."""

from collections.abc import Mapping
from html import escape

import numpy as np

from laughviz.base import wording
from laughviz.corpus.column import MISSING, natural_key
from laughviz.corpus.selection import Selection
from laughviz.sections.style import BLUE, GREY, ORANGE, value_colours
from laughviz.stats.disputes import dispute_seconds, dispute_share, most_disputed
from laughviz.study.study import Study

STEPS = 400  # marks that look the same at this resolution are drawn once
_NAMED_ROWS = 8

STYLE = f"""
.thumbnail {{ display: flex; flex-direction: column; justify-content: center; height: 7rem;
  margin: 0.3rem 0 0.5rem; }}
.thumbnail .row {{ display: flex; align-items: center; flex: 0 1 1.35rem; min-height: 0; }}
.thumbnail .who {{
  flex: none; width: 2.9rem; padding-right: 0.3rem; font-size: 0.72rem; line-height: 1;
  opacity: 0.7; overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
}}
.thumbnail .lane {{ position: relative; flex: 1; height: 68%; background: {GREY}1c; }}
.thumbnail .lane i {{ position: absolute; height: 100%; min-width: 1px; border-radius: 2px; }}
.thumbnail .silent, .key .silent {{ height: 0; background: none; border-top: 1px dashed {GREY}; }}
.key {{ display: flex; flex-wrap: wrap; gap: 0.2rem 1.1rem; font-size: 0.85rem; }}
.key i {{ display: inline-block; width: 1.3rem; height: 0.7rem; margin-right: 0.35rem;
  border-radius: 2px; vertical-align: middle; }}
"""


def most_disputed_clips(study: Study, clips: int = 6) -> list[tuple[str, str]]:
    """Each one's name, and its picture with a caption."""
    selection = study.selection
    seconds, share = dispute_seconds(selection), dispute_share(selection)
    return [
        (
            selection.clips.names[clip],
            f'{_thumbnail(selection, clip, study.focus)}<div class="basis">Two annotators differ '
            f"on {wording.seconds(seconds[clip])} of {wording.seconds(selection.durations[clip])} "
            f"({wording.percent(share[clip])})</div>",
        )
        for clip in most_disputed(selection)[:clips].tolist()
        if seconds[clip] > 0
    ]


def _thumbnail(selection: Selection, clip: int, attribute: str | None) -> str:
    names = {
        row: selection.annotators[selection.annotations.annotator[row]]
        for row in selection.annotations_of(clip)
    }
    fills = _fills(selection, attribute)
    rows = []
    for row in sorted(names, key=lambda row: natural_key(names[row])):
        who = f'<span class="who">{escape(names[row])}</span>' if len(names) <= _NAMED_ROWS else ""
        bars = _bars(selection, clip, row, attribute, fills)
        lane = f'<div class="lane{"" if bars else " silent"}">{bars}</div>'
        rows.append(f'<div class="row" title="{escape(names[row])}">{who}{lane}</div>')
    return f'<div class="thumbnail">{"".join(rows)}</div>'


def key(selection: Selection, attribute: str | None) -> str:
    """What the colours and the dashed row mean."""
    fills = _fills(selection, attribute)
    items = [
        f'<span><i style="background:{fill}"></i>{escape(value)}</span>'
        for value, fill in (fills or {"marked": BLUE}).items()
    ]
    return (
        f'<div class="key">{"".join(items)}<span><i class="silent"></i>marked nothing</span></div>'
    )


def _fills(selection: Selection, attribute: str | None) -> dict[str, str]:
    colours = value_colours(selection.attributes[attribute]) if attribute else {}
    # Stripes tell the second colour from the first without colour vision.
    stripes = f"repeating-linear-gradient(135deg,{ORANGE} 0 4px,{ORANGE}99 4px 6px)"
    return {value: stripes if colour == ORANGE else colour for value, colour in colours.items()}


def _bars(
    selection: Selection,
    clip: int,
    annotation: int,
    attribute: str | None,
    fills: Mapping[str, str],
) -> str:
    rows, marks = np.array(selection.marks_of(annotation), dtype=np.int64), selection.marks
    if not len(rows):
        return ""
    left, right = (
        np.rint(times[rows] / selection.durations[clip] * STEPS).astype(int)
        for times in (marks.start, marks.end)
    )
    column = selection.attributes[attribute] if attribute else None
    codes = column.codes[rows] if column else np.full(len(rows), MISSING)
    plain = GREY if column else BLUE
    return "".join(
        f'<i style="left:{100 * start / STEPS:g}%;width:{100 * (end - start) / STEPS:g}%;'
        f'background:{fills[column.values[code]] if column and code != MISSING else plain}"></i>'
        for start, end, code in dict.fromkeys(zip(left, right, codes, strict=True))
    )

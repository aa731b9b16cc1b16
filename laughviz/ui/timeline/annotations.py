"""What annotators made of one clip, as the timeline's data: marks, soft target, events, bands."""

from typing import Any

import numpy as np

from laughviz.base import wording
from laughviz.base.memo import memoized
from laughviz.corpus.column import natural_key
from laughviz.corpus.selection import Selection
from laughviz.sections.charts.style import BLUE, GREY, PALETTE, value_colours
from laughviz.stats.clip_events import ClipEvents, clip_events
from laughviz.stats.frames import soft_target_runs
from laughviz.study.study import Study
from laughviz.ui.timeline.lanes import for_json


def annotation_data(study: Study, name: str, *, adaptive: bool) -> dict[str, Any] | None:
    """None for a clip that is not among the study's browsable ones."""
    selection = study.browsable.selection
    if (clip := selection.clips.index.get(name)) is None:
        return None
    focus = study.focus or study.browsable.focus
    focus = focus if focus in selection.attributes else None
    events = clip_events(study.browsable.events, clip, study.bands, adaptive=adaptive)
    # A mark whose event a filter left out is still drawn; it only has no event to point to.
    rows = [
        lane | {"event": [events.place_of_mark.get(mark) for mark in marks]}
        for lane, marks in _annotator_lanes(selection, clip, focus)
    ]
    fills = _fills(selection, focus)[0]
    used = {fill for row in rows for fill in row["fill"]}
    first, stop, share, coders = soft_target_runs(selection, clip, study.frame)
    soft = {"start": for_json(first * study.frame), "end": for_json(stop * study.frame)}
    soft |= {"coders": coders.tolist()}
    return {
        "duration": float(selection.durations[clip]),
        "fills": [fill | {"used": place in used} for place, fill in enumerate(fills)],
        "events": _events(events),
        "lanes": [
            *rows,
            {"kind": "soft", "name": "Soft target", "share": for_json(share), **soft},
            {"kind": "events", "name": "Events"},
            *(_band_lane(study, events, boundary) for boundary in ("onset", "offset")),
        ],
    }


def _events(events: ClipEvents) -> dict[str, Any]:
    return {
        "start": for_json(events.onset),
        "end": for_json(events.offset),
        "size": events.size.tolist(),
        "annotators": events.annotators.tolist(),
        "kinds": events.kinds,
        "details": events.attributes,
    }


def _band_lane(study: Study, events: ClipEvents, boundary: str) -> dict[str, Any]:
    widths = events.half_widths[boundary]
    half_width = getattr(study.bands, boundary).half_width
    size = "adaptive" if events.adaptive else wording.seconds(half_width, sign="±")
    return {
        "kind": "band",
        "name": f"{boundary.capitalize()} {'band' if widths is None else size}",
        "boundary": boundary,
        "widths": None if widths is None else for_json(widths),
        "coverage": wording.coverage(study.miscoverage),
    }


@memoized(keep=2)
def _fills(selection: Selection, attribute: str | None) -> tuple[list[dict[str, Any]], list[int]]:
    """The legend, and each value's place in it. The last place is for marks without a value."""
    if attribute is None:
        return [{"name": selection.label or "mark", "colour": BLUE, "texture": 0}], [0]
    column = selection.attributes[attribute]
    colours = {value: colour for value, colour in value_colours(column).items() if colour != GREY}
    fills = [
        {"name": value, "colour": colour, "texture": PALETTE.index(colour)}
        for value, colour in colours.items()
    ]
    others = "other or no" if len(colours) < len(column.present()) else "no"
    fills.append({"name": f"{others} {attribute}", "colour": GREY, "texture": len(PALETTE)})
    places = {value: place for place, value in enumerate(colours)}
    return fills, [*(places.get(value, len(colours)) for value in column.values), len(colours)]


@memoized(keep=8)
def _annotator_lanes(
    selection: Selection, clip: int, attribute: str | None
) -> list[tuple[dict[str, Any], list[int]]]:
    """Each annotator's lane, and its marks' rows in the selection."""
    marks, places = selection.marks, np.array(_fills(selection, attribute)[1])
    lanes = []
    for annotation in selection.annotations_of(clip):
        rows = np.array(selection.marks_of(annotation), dtype=np.int64)
        details = {name: column.take(rows).texts() for name, column in marks.attributes.items()}
        if selection.labels:
            details["label"] = [", ".join(marks.labels.of(row)) or None for row in rows]
        codes = selection.attributes[attribute].codes[rows] if attribute else np.zeros_like(rows)
        lane = {
            "kind": "marks",
            "name": selection.annotators[selection.annotations.annotator[annotation]],
            "start": for_json(marks.start[rows]),
            "end": for_json(marks.end[rows]),
            "fill": places[codes].tolist(),
            "details": details,
        }
        lanes.append((lane, rows.tolist()))
    return sorted(lanes, key=lambda pair: natural_key(str(pair[0]["name"])))

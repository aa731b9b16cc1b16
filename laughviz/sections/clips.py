"""A clip in a sentence, its events as a table, and the list of clips."""

from typing import TYPE_CHECKING, Any

import numpy as np

from laughviz.base import wording
from laughviz.base.memo import memoized
from laughviz.stats.bands import Bands
from laughviz.stats.clip_events import ClipEvents
from laughviz.stats.clip_list import ClipQuery, events_per_clip, listed_clips
from laughviz.stats.disputes import dispute_kinds, dispute_seconds, dispute_share
from laughviz.stats.events import Events

if TYPE_CHECKING:
    import pandas as pd


def clip_sentence(events: Events, clip: int, *, filtered: bool = False) -> str:
    """`filtered` says that `events` are only those which a filter chose."""
    selection, rows = events.selection, events.in_clip(clip)
    people, marks = int(selection.annotators_per_clip[clip]), int(selection.marks_per_clip[clip])
    if people == 1:
        made = wording.count(marks, "mark") if marks else "no mark"
        return f"One annotator saw this clip and made {made}, so nothing here can be disputed."
    everyone = "Both annotators" if people == 2 else f"All {people} annotators"
    if not marks:
        return f"{everyone} looked at this clip and marked nothing."
    seconds, duration = dispute_seconds(selection)[clip], wording.seconds(selection.durations[clip])
    who = "The two annotators" if people == 2 else f"On average, two of the {people} annotators"
    time = (
        f"{who} differ on {wording.seconds(seconds)} of {duration} "
        f"({wording.percent(dispute_share(selection)[clip])})"
        if seconds
        else f"{everyone} marked the same times"
    )
    if not rows:
        return f"{time}. The filters keep none of its events."
    contested = int(events.contested[rows.start : rows.stop].sum())
    event = "filtered event" if filtered else "event"
    if len(rows) == 1:
        return f"{time}, and the one {event} is {'contested' if contested else 'unanimous'}."
    if contested == len(rows):
        every = "both" if contested == 2 else f"all {contested}"
        return f"{time}, and {every} {event}s are contested."
    verb = "is" if contested < 2 else "are"
    return (
        f"{time}, and {contested or 'none'} of {wording.count(len(rows), event)} {verb} contested."
    )


def event_table(shown: ClipEvents) -> "pd.DataFrame":
    import pandas as pd

    table: dict[str, Any] = {
        "Event": np.arange(1, len(shown) + 1),
        "Onset (s)": shown.onset,
        "Offset (s)": shown.offset,
        "Marked by": [f"{size} of {shown.annotators}" for size in shown.size],
        "Dispute": [", ".join(kinds) or None for kinds in shown.kinds],
        "Onset spread (s)": shown.events.onset_spread[shown.rows],
        "Offset spread (s)": shown.events.offset_spread[shown.rows],
    }
    if shown.adaptive:
        table |= {f"{b.capitalize()} band (± s)": w for b, w in shown.half_widths.items()}
    for name, values in shown.attributes.items():
        table[f"{name} (attribute)" if name in table else name] = values
    return pd.DataFrame(table)


def clip_table(events: Events, bands: Bands, query: ClipQuery) -> "pd.DataFrame":
    """The listed clips, indexed by their rows, with their events by kind of dispute.

    Boundary disputes are counted only when asked for: otherwise the table need not follow α.
    """
    rows, kinds = listed_clips(events, bands, query), dispute_kinds(events, bands)
    if "boundary" not in query.kinds:
        del kinds["boundary"]
    if not events.attributes:
        del kinds["attribute"]
    counts = {kind.capitalize(): events_per_clip(events, of)[rows] for kind, of in kinds.items()}
    table = _all_clips(events).take(rows).assign(**counts)
    table.insert(0, "#", np.arange(1, len(rows) + 1))
    return table


@memoized(keep=1)
def _all_clips(events: Events) -> "pd.DataFrame":
    import pandas as pd

    selection = events.selection
    return pd.DataFrame(
        {
            "Clip": pd.array(selection.clips.names, dtype="str"),
            "Dispute (s)": dispute_seconds(selection),
            "Share": dispute_share(selection),
            "Duration (s)": selection.durations,
            "Annotators": selection.annotators_per_clip,
            "Events": events_per_clip(events),
        }
    )

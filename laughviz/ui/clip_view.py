"""One clip of the open corpus: its timeline, the choice of bands, its events and its caveats."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import streamlit as st

from laughviz.base import wording
from laughviz.sections import notes
from laughviz.sections.clips import event_table
from laughviz.stats.clip_events import clip_events
from laughviz.study.study import Study
from laughviz.ui import address, blocks
from laughviz.ui.session import View
from laughviz.ui.timeline import clip_sounds, localizer_lanes, timeline

Span = tuple[float, float]

_ahead = ThreadPoolExecutor(1, "laughviz-next-clip")


def band_choice(study: Study) -> bool:
    """Whether to draw adaptive bands. The choice is shared by every page that offers it."""
    possible = study.bands.onset.adaptive_scale is not None
    chosen = st.segmented_control(
        "Bands",
        ("Global bands", "Adaptive"),
        default="Global bands",
        required=True,
        key="bands",
        label_visibility="collapsed",
        disabled=not possible,
        **address.IN_URL,
    )
    return possible and chosen == "Adaptive"


def clip_timeline(
    view: View,
    name: str,
    *,
    key: str,
    adaptive: bool,
    span: Span | None,
    on_span: Callable[[Span | None], None] | None = None,
) -> None:
    timeline(
        name,
        key=key,
        study=view.study,
        adaptive=adaptive,
        sounds=clip_sounds(view.workspace, name),
        localizers=localizer_lanes(view.study, name, view.workspace.systems, view.tuning),
        span=span,
        on_span=on_span,
    )


def prepare(view: View, name: str) -> None:
    """Find or synthesise the sound of a clip that is likely to be next, so that nobody waits."""
    _ahead.submit(clip_sounds, view.workspace, name)


def why_absent(study: Study, name: str) -> str:
    if name in study.corpus.clips.index:
        return f"The address names the clip “{name}”, which the sidebar's filters leave out."
    return f"The address names the clip “{name}”, and this corpus has none of that name."


def caveats(study: Study, name: str) -> None:
    selection = study.browsable.selection
    clip, span = selection.clips.index[name], address.chosen_span()
    blocks.note(
        None
        if name in study.selection.clips.index
        else f"Fewer than {study.min_annotators} annotators saw this clip, so the statistics and "
        "the bands' calibration leave it out.",
        "Its duration is unknown, so its last mark stands in for its end."
        if selection.guessed[clip]
        else None,
        f"The address names a moment at {wording.seconds(span[0])}, after the clip's end."
        if span and span[0] > selection.durations[clip] and not selection.guessed[clip]
        else None,
        None
        if study.bands.finite or not len(study.selection.marks)
        else notes.no_band(study.bands),
    )


def events(study: Study, name: str, *, adaptive: bool) -> None:
    browsable = study.browsable
    if (clip := browsable.selection.clips.index.get(name)) is None:
        blocks.say("No clip is open.")
        return
    shown = clip_events(browsable.events, clip, study.bands, adaptive=adaptive)
    if not len(shown):
        marked = browsable.selection.marks_per_clip[clip]
        blocks.say("The filters keep none of its events." if marked else "It has no events.")
        return
    rows = event_table(shown)
    meanings = {
        "Onset (s)": "The median of its marks' starts",
        "Offset (s)": "The median of its marks' ends",
        "Onset spread (s)": "The standard deviation of its marks' starts",
        "Offset spread (s)": "The standard deviation of its marks' ends",
        "Onset band (± s)": "The adaptive band's half-width",
        "Offset band (± s)": "The adaptive band's half-width",
    }
    blocks.table(
        rows,
        key="events",
        columns={
            column: st.column_config.NumberColumn(format="%.2f", help=meaning)
            for column, meaning in meanings.items()
        },
        on_row=lambda row: address.choose_clip(name, (shown.onset[row], shown.offset[row])),
        action="Zoom",
    )

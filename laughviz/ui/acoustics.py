"""The Findings page's part on sound. Nothing is decoded until the visitor asks."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from laughviz.audio.acoustics import AcousticFindings, acoustic_findings
from laughviz.audio.envelope import FRAME, PADDING
from laughviz.audio.library import MediaLibrary
from laughviz.audio.measure import Acoustics, audible_clips, measure_events
from laughviz.base import wording
from laughviz.findings import Findings
from laughviz.sections import acoustics as figures
from laughviz.stats.events import Events
from laughviz.ui import address, blocks, session, tables

SAMPLE_CLIPS = 100

_REQUEST = "acoustics.request"


@dataclass
class _Request:
    """What the visitor asked for. It stands while the media does, so settings update the result."""

    library: MediaLibrary
    most_clips: int | None
    events: Events | None = None
    result: Acoustics | None = None


def acoustics_section(findings: Findings) -> None:
    study, library = findings.study, session.current().workspace.media
    clips = len(audible_clips(study.events, library))
    if not clips:
        blocks.say(figures.NO_MEDIA)
        address.link("data", "Add media", icon=":material/audio_file:")
        return
    request: _Request | None = st.session_state.get(_REQUEST)
    if request is None or request.library is not library:
        st.session_state.pop(_REQUEST, None)
        blocks.say(
            "Do laughs fade more slowly than they rise, and are the quiet ones the contested ones? "
            "Measuring decodes each clip once, and keeps its envelope for next time."
        )
        _buttons(library, clips, sample=clips > 1.5 * SAMPLE_CLIPS)
        return
    if request.result is None or request.events is not study.events:
        request.result, request.events = _measure(study.events, request), study.events
    _show(acoustic_findings(request.result, findings.contrast, seed=study.seed))
    if request.most_clips and request.most_clips < clips:
        _buttons(library, clips, sample=False)
    blocks.method(
        f"The **envelope** is the RMS of {1000 * FRAME:g} ms frames. From its peak in an event, "
        "the **attack** is the time back to half that height and the **decay** the time on to half "
        f"again, looking up to {PADDING:g} s beyond the event; the marks only say where to look. "
        "Both are compared on events that two or more people marked. **Loudness** is the "
        "envelope's mean between the event's median onset and offset, as recorded. The **model** "
        "is that of the Model tab, with log loudness in the attribute's place.",
        "How the sound is measured",
    )


def _buttons(library: MediaLibrary, clips: int, *, sample: bool) -> None:
    def ask(most_clips: int | None) -> None:
        st.session_state[_REQUEST] = _Request(library, most_clips)

    row = st.container(horizontal=True)
    if sample:
        label = f"Measure a sample of {SAMPLE_CLIPS} clips"
        row.button(
            label, key="acoustics.sample", type="primary", on_click=ask, args=(SAMPLE_CLIPS,)
        )
    row.button(
        f"Measure {'all ' * (clips > 1)}{wording.count(clips, 'clip')}",
        key="acoustics.all",
        type="secondary" if sample else "primary",
        on_click=ask,
        args=(None,),
    )


def _measure(events: Events, request: _Request) -> Acoustics:
    place = st.empty()
    panel = place.container()
    bar = panel.progress(0.0, "Listening")
    panel.button("Stop", key="acoustics.stop", on_click=st.session_state.pop, args=(_REQUEST, None))
    result = measure_events(
        events,
        request.library,
        most_clips=request.most_clips,
        progress=lambda share: bar.progress(share, f"Listening: {share:.0%}"),
    )
    place.empty()
    return result


def _show(found: AcousticFindings) -> None:
    acoustics, events = found.acoustics, found.acoustics.events

    def open_event(point: list[Any]) -> None:
        row = int(point[0])
        span = float(events.onset[row]), float(events.offset[row])
        address.open_clip(events.selection.clips.names[events.clip[row]], span)

    blocks.note(figures.coverage_sentence(acoustics))
    if not len(events):
        return
    blocks.say(figures.shape_sentence(found))
    if found.asymmetry.n:
        left, right = st.columns(2, gap="large")
        with left:
            alt = "The median envelope around an event's peak"
            blocks.chart(figures.profile_figure(acoustics), key="envelope", alt=alt)
        with right:
            alt = "Each event's decay against its attack"
            blocks.chart(
                figures.shape_figure(acoustics), key="shapes", alt=alt, on_point=open_event
            )
    if unshaped := found.asymmetry.unshaped:
        left_out = wording.count(unshaped, "co-marked event")
        blocks.note(f"Left out: {left_out} whose sound does not fall to half its peak.")
    blocks.say(f"{figures.loudness_sentence(found)} {figures.model_sentence(found)}")
    blocks.chart(figures.loudness_figure(found), key="loudness", alt="How loud the events are")
    tables.show(figures.acoustics_table(found), key="acoustic-findings")

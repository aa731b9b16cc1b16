"""The Segmenter page's run over many clips, whose result joins the workspace as a localizer."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from laughviz.audio.clips import clips_with_media
from laughviz.base import wording
from laughviz.segment.methods import METHODS
from laughviz.ui import address, blocks, session
from laughviz.ui.segmenter import controls
from laughviz.ui.segmenter.result import download
from laughviz.ui.segmenter.runs import Batch, Choice, Task, Thresholds, free_name


def section(view: session.View, choices: Sequence[Choice], thresholds: Thresholds) -> None:
    everything = clips_with_media(view.workspace.corpus, view.workspace.media)
    filtered, desk = controls.clips_to_hear(view), controls.desk()
    blocks.section("Run over many clips")
    if not everything:
        blocks.say("No clip of this corpus has a media file yet.")
        st.page_link(address.page("data"), label="Add media", icon=":material/folder_open:")
    elif choices:
        _form(view, choices, thresholds, everything, filtered)
    with st.container():
        if task := desk.batch_task:
            _status(view, task)


def _form(
    view: session.View,
    choices: Sequence[Choice],
    thresholds: Thresholds,
    everything: Sequence[str],
    filtered: Sequence[str],
) -> None:
    silent = len(view.workspace.corpus.clips) - len(everything)
    scopes = {f"Run on all {wording.count(len(everything), 'clip')}": everything}
    if 0 < len(filtered) < len(everything):
        scopes[f"Run on the {wording.count(len(filtered), 'filtered clip')}"] = filtered
    explanation, row = st.container(), st.container(horizontal=True, vertical_alignment="center")
    pressed = [
        clips
        for place, (label, clips) in enumerate(scopes.items())
        if row.button(label, key=f"segmenter.many.{place}", disabled=controls.desk().busy)
    ]
    fit = any("encoder" in METHODS[each.method].options for each in choices) and row.checkbox(
        "Fit on these clips",
        key="fit",
        help="As in the paper, learn what is usual from these clips' own events, in place of the "
        "shipped reference. It takes twice as long, and assumes that most events are laughter.",
        **address.IN_URL,
    )
    name = system_name(choices, thresholds, fit=fit)
    with explanation:
        blocks.say(
            f"The result will join Clips and Localizers as “{free_name(name, view.workspace)}”. "
            + f"It leaves out {wording.count(silent, 'clip')} without media. " * bool(silent)
            + "The run goes on if you leave this page. Cancel keeps the clips that are done."
        )
    for clips in pressed:
        token = session.update_workspace()
        batch = Batch(name, view.workspace, token, clips, choices, thresholds, fit)
        controls.own_desk().run_many(batch)
        st.rerun()


def system_name(choices: Sequence[Choice], thresholds: Thresholds, *, fit: bool = False) -> str:
    """The methods, and whatever is not their default.

    >>> system_name([Choice("kmeans", (("encoder", "whisper"),))], {"kmeans": {"threshold": 0.6}})
    'kmeans (whisper, score 0.6)'
    """
    forms = {"threshold": "score {:g}", "energy_offset_db": "energy {:+g} dB"}
    names = []
    for choice in choices:
        details = [Path(value).stem for _, value in choice.options]
        details += [forms[key].format(to) for key, to in thresholds.get(choice.method, {}).items()]
        names.append(f"{choice.method} ({', '.join(details)})" if details else choice.method)
    return "+".join(names) + ", fitted" * fit


def _status(view: session.View, task: Task) -> None:
    batch = task.request
    assert isinstance(batch, Batch)
    if batch.token != address.get("data"):
        blocks.note(
            f"This run belongs to “{batch.workspace.corpus.name}”, which you had open before. Its "
            "result joins that corpus, not this one."
        )
    if task.finished.is_set():
        _outcome(view, task, len(batch.clips))
    else:
        controls.progress(task)


def _outcome(view: session.View, task: Task, wanted: int) -> None:
    if task.problem:
        blocks.problem(task.problem)
    if task.result is None:
        blocks.note("No clip was segmented.")
    else:
        name, predictions = task.result
        done = len(predictions.clip_names)
        clips = wording.count(wanted, "clip")
        clips = clips if done == wanted else f"{done:,} of {clips}"
        blocks.say(
            f"{'Cancelled. ' * task.cancelled.is_set()}“{name}” ran on {clips}, and found "
            f"{wording.count(len(predictions), 'laugh')}."
            + " The audio is synthetic, so its scores are no evidence of accuracy."
            * predictions.simulated
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            download("Download the run", predictions, key="segmenter.download.many")
            if view.workspace.systems.get(name) is predictions:
                if st.button("Score it on Localizers", key="segmenter.open"):
                    address.change(**{"localizers.name": name})
                    st.switch_page(address.page("localizers"))
                if st.button("See it on Clips", key="segmenter.clips"):
                    address.open_clip(predictions.clip_names[0])
    if task.failures:
        import pandas as pd

        rows = pd.DataFrame(task.failures.items(), columns=["Clip left out", "Why"])
        blocks.table(rows, key="clips-left-out")

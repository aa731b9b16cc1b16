"""Localizers' predictions for the open corpus: add, rename, download and remove them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import streamlit as st

from laughviz.base import limits, wording
from laughviz.base.errors import LaughvizError
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.report import ReportWriter
from laughviz.formats.annotators import loose
from laughviz.formats.load import load_predictions, read_predictions
from laughviz.formats.options import Question, ReadOptions
from laughviz.formats.sources import gather_uploads
from laughviz.formats.writers.csv_out import predictions_to_csv
from laughviz.project.workspace import Workspace
from laughviz.scoring.systems import matched_clips
from laughviz.ui import address, blocks, server, session
from laughviz.ui.data.choices import fps_control, time_unit_control
from laughviz.ui.data.exports import download_name

_PROBLEM = "predictions.problem"
_ROUND = "predictions.round"
_MAX_NAME = 60
_SAY_UNIT = "Set the unit and the frame rate in the fold above, then add the file again."

Systems = dict[str, Predictions]


def localizers_section() -> None:
    workspace = session.current().workspace
    blocks.section(
        "Predictions",
        "Add a localizer's output as a table of clip, start, end and perhaps score, or in any "
        "format above, such as a JSON file for each clip.",
    )
    for name in workspace.systems:
        _row(workspace, name)
    _add_controls()
    if problem := st.session_state.pop(_PROBLEM, None):
        blocks.problem(problem)
    if workspace.systems:
        address.link(
            "localizers",
            "Score the localizers",
            icon=":material/arrow_forward:",
        )


def _change(make: Callable[[Workspace], Systems]) -> None:
    # New keys empty the uploader, and put back a name that was refused.
    try:
        session.update_workspace(lambda now: replace(now, systems=make(now)))
        # The unit was said of one file, and would silently rescale the next.
        st.session_state.update({"predictions.unit": None, "predictions.fps": None})
    except Question as error:
        st.session_state[_PROBLEM] = f"{error.problem} {_SAY_UNIT}"
    except LaughvizError as error:
        st.session_state[_PROBLEM] = str(error)
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1


def _key(name: str) -> str:
    return f"predictions.{name}.{st.session_state.get(_ROUND, 0)}"


def _row(workspace: Workspace, name: str) -> None:
    predictions = workspace.systems[name]

    def renamed(now: Workspace) -> Systems:
        new = st.session_state[_key(f"name.{name}")].strip()
        if not new or (new != name and new in now.systems):
            raise LaughvizError("Give each localizer a name of its own.")
        return {new if key == name else key: system for key, system in now.systems.items()}

    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Localizer's name",
            name,
            _MAX_NAME if len(name) <= _MAX_NAME else None,
            key=_key(f"name.{name}"),
            on_change=_change,
            args=(renamed,),
            label_visibility="collapsed",
            width=240,
        )
        with st.container():
            blocks.note(
                _summary(workspace, predictions), *(f"{note}." for note in predictions.report)
            )
        stem = f"simulated-{name}" if predictions.simulated and "simulated" not in name else name
        st.download_button(
            "CSV",
            partial(predictions_to_csv, predictions),
            download_name(stem, ".csv"),
            "text/csv",
            key=f"predictions.csv.{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
        st.button(
            "Remove",
            key=f"predictions.remove.{name}",
            type="tertiary",
            icon=":material/close:",
            on_click=_change,
            args=(lambda now: {key: system for key, system in now.systems.items() if key != name},),
        )


def _summary(workspace: Workspace, predictions: Predictions) -> str:
    clips = workspace.corpus.clips.names
    known = sum(name is not None for name in matched_clips(workspace.corpus, predictions))
    kind = "simulated interval" if predictions.simulated else "interval"
    covered = f"{known:,} of {wording.count(len(clips), 'clip')}"
    sentences = [f"{wording.count(len(predictions), kind)}; it covers {covered}."]
    if known < len(clips):
        sentences.append(
            "It is scored on those."
            if predictions.partial
            else "The rest count as nothing predicted."
        )
    if others := len(predictions.clip_names) - known:
        sentences.append(f"The corpus lacks {others:,} of its clips.")
    return " ".join(sentences)


def _add_controls() -> None:
    def options() -> dict[str, Any]:
        unit = st.session_state.get("predictions.unit")
        return {"time_unit": unit, "fps": st.session_state.get("predictions.fps")}

    def uploaded(now: Workspace) -> Systems:
        files = [(file.name, file.getvalue()) for file in st.session_state[_key("files")]]
        return _with(now, _read_uploads(files, ReadOptions(**options())))

    def from_path(now: Workspace) -> Systems:
        path = server.allowed_path(st.session_state["predictions.path"])
        return _with(now, [(path.stem, load_predictions(path, **options()))])

    columns = st.columns(2 if server.paths_allowed() else 1, gap="medium")
    columns[0].file_uploader(
        "Upload predictions",
        accept_multiple_files=True,
        key=_key("files"),
        max_upload_size=limits.MAX_FILE_BYTES // 2**20,
        on_change=_change,
        args=(uploaded,),
        help="A file or zip for each localizer, or all of one localizer's per-clip files at once.",
    )
    if server.paths_allowed():
        form = columns[1].form("predictions.form", border=False)
        form.text_input(
            "Or give a path on this computer",
            key="predictions.path",
            placeholder="A file, folder or zip",
        )
        form.form_submit_button(
            "Add these predictions", key="predictions.add", on_click=_change, args=(from_path,)
        )
    with (
        st.expander("If its times are not in seconds", icon=":material/tune:", type="compact"),
        st.container(horizontal=True),
    ):
        time_unit_control("predictions.unit")
        fps_control("predictions.fps")


def _read_uploads(
    files: list[tuple[str, bytes]], options: ReadOptions
) -> list[tuple[str, Predictions]]:
    """Each file is a localizer, unless the files are one clip each."""

    def read(chosen: list[tuple[str, bytes]]) -> Predictions:
        report = ReportWriter()
        return read_predictions(gather_uploads(chosen, report), options, report)

    systems = []
    for name, data in files:
        predictions = read([(name, data)])
        clips = predictions.clip_names
        if len(clips) == 1 and loose(clips[0]) in name.casefold():
            return [("localizer", read(files))]
        systems.append((PurePosixPath(name).stem, predictions))
    return systems


def _with(workspace: Workspace, added: list[tuple[str, Predictions]]) -> Systems:
    """The workspace's localizers and these, none in the place of another."""
    systems = dict(workspace.systems)
    for stem, predictions in added:
        try:
            matched_clips(workspace.corpus, predictions)
        except LaughvizError as error:
            raise LaughvizError(f"{stem}: {error}") from None
        name = stem[: _MAX_NAME - 4].removeprefix(f"{workspace.corpus.name}.") or "localizer"
        systems[replace(workspace, systems=systems).free_name(name)] = predictions
    if len(systems) > limits.MAX_LOCALIZERS:
        raise LaughvizError(
            f"The app holds up to {limits.MAX_LOCALIZERS} localizers. Remove one first."
        )
    return systems

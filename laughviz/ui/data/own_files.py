"""Open your own annotations: choose files, check how they were read, then open them."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from laughviz.audio.library import MediaLibrary
from laughviz.audio.uploads import with_uploads
from laughviz.base import wording
from laughviz.base.arrays import count_by
from laughviz.base.errors import LaughvizError
from laughviz.corpus.column import natural_key
from laughviz.corpus.model import Corpus
from laughviz.corpus.report import ReportWriter
from laughviz.formats.load import Reading, read_corpus
from laughviz.formats.options import Question, ReadOptions
from laughviz.formats.sources import gather, gather_uploads
from laughviz.formats.vocabulary import is_media
from laughviz.project.opening import Opened
from laughviz.sections.notes import size_of
from laughviz.ui import address, blocks, server, session
from laughviz.ui.data.choices import Choices
from laughviz.ui.data.contents import report_list
from laughviz.ui.media import list_refusals

if TYPE_CHECKING:
    import pandas as pd

_STAGED = "data.staged"
_FILES, _FOLDER, _PATH = "Files or zips", "A folder", "A path on this computer"


@dataclass
class _Staged:
    """Files that are chosen but not yet open, with their latest reading."""

    uploads: list[UploadedFile]
    path: Path | None
    choices: Choices = field(default_factory=lambda: Choices(f"data.{secrets.token_hex(4)}"))
    options: ReadOptions | None = None
    reading: Reading | None = None
    error: LaughvizError | None = None
    refusals: list[str] = field(default_factory=list)  # of recordings, once the corpus is open

    @property
    def identity(self) -> tuple[list[str], Path | None]:
        return [file.file_id for file in self.uploads], self.path

    def read(self) -> None:
        options, report = self.choices.options(), ReportWriter()
        if options == self.options:
            return
        reading, error = None, None
        with st.spinner("Reading the files", show_time=True):
            try:
                files = ((f.name, f.getvalue()) for f in self.uploads if not is_media(f.name))
                sources = (
                    gather([self.path], report) if self.path else gather_uploads(files, report)
                )
                reading = read_corpus(sources, options, report)
            except LaughvizError as refusal:
                error = refusal.with_traceback(None)
            self.options, self.reading, self.error = options, reading, error
            self.refusals = []


def own_files_section() -> None:
    blocks.section("Open your annotations")
    blocks.note(
        "JSON, CSV, TSV, XLSX, ELAN, Praat, Label Studio, Audacity, Raven, BORIS, DCASE and RTTM, "
        "in any mix. You see how they were read before anything changes."
    )
    try:
        chosen = _choose()
    except LaughvizError as error:
        blocks.problem(error)
        return
    if not chosen.uploads and not chosen.path:
        st.session_state.pop(_STAGED, None)
        return
    staged = st.session_state.get(_STAGED)
    if staged is None or staged.identity != chosen.identity:
        staged = st.session_state[_STAGED] = chosen
    staged.read()
    with st.container(border=True, key="preview"):
        _preview(staged)


def _choose() -> _Staged:
    ways = [_FILES, _FOLDER, *([_PATH] if server.paths_allowed() else [])]
    way = st.segmented_control(
        "Open", ways, default=_FILES, required=True, key="data.way", label_visibility="collapsed"
    )
    if way != _PATH:
        uploads = st.file_uploader(
            "Upload annotations",
            accept_multiple_files="directory" if way == _FOLDER else True,
            key="data.folder" if way == _FOLDER else "data.files",
            label_visibility="collapsed",
        )
        return _Staged(list(uploads), None)
    with (
        st.form("data.form", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        typed = st.text_input(
            "A file, folder or zip", key="data.path", placeholder="~/study/exports"
        )
        # The files may have been corrected since they were last read.
        st.form_submit_button(
            "Read", key="data.read", on_click=st.session_state.pop, args=(_STAGED, None)
        )
    return _Staged([], server.allowed_path(typed) if typed.strip() else None)


def _preview(staged: _Staged) -> None:
    reading, error = staged.reading, staged.error
    question = error if isinstance(error, Question) else reading.question if reading else None
    staged.choices.learn(reading, question)
    if reading:
        _heading(staged, reading.corpus, is_asking=question is not None)
    elif not question or question.option not in staged.choices.asked:
        blocks.problem(question.problem if question else error or "")
    if staged.refusals:
        blocks.note("The corpus is open, but without these recordings. Add them under Media below.")
        list_refusals(staged.refusals)
        address.link("overview", "Go on to the Overview")
    staged.choices.draw(question)
    if reading is None:
        blocks.note("The corpus that was open stays open.")
        return
    people, files, notes = st.tabs(
        [
            "Annotators",
            f"Files ({len(reading.files):,})",
            f"Load report ({len(reading.corpus.report)})",
        ]
    )
    with people:
        blocks.table(
            _annotators(reading.corpus), key="found-annotators", simulated=reading.corpus.simulated
        )
        if reading.corpus.annotators_per_clip.max() < 2:
            blocks.note("No clip has two annotators, so there will be no agreement to measure.")
    with files:
        blocks.table(_files(reading), key="found-files", simulated=reading.corpus.simulated)
    with notes:
        report_list(reading.corpus.report)


def _heading(staged: _Staged, corpus: Corpus, *, is_asking: bool) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    row.subheader(
        f"Found {size_of(corpus)}{', simulated' * corpus.simulated}",
        anchor=False,
        width="stretch",
    )
    hint = "Answer the question below first." if is_asking else None
    if row.button(
        "Open this corpus", key="data.open", type="primary", disabled=is_asking, help=hint
    ):
        _open(staged, corpus)


def _open(staged: _Staged, corpus: Corpus) -> None:
    with st.spinner("Looking for the recordings"):
        media, staged.refusals = _recordings(staged, corpus)
        session.open_corpus(media.fill_durations(corpus), media=media)
    if staged.refusals:
        st.rerun()
    del st.session_state[_STAGED]
    address.go("overview")


def _recordings(staged: _Staged, corpus: Corpus) -> tuple[MediaLibrary, list[str]]:
    """The media that came with the annotations, and why any of it was not kept."""
    files = [(file.name, file) for file in staged.uploads if is_media(file.name)]
    try:
        if files:
            return with_uploads(MediaLibrary(), corpus, files)
        return Opened(corpus, [staged.path] if staged.path else []).media, []
    except LaughvizError as error:
        return MediaLibrary(), [str(error)]


def _annotators(corpus: Corpus) -> "pd.DataFrame":
    import pandas as pd

    who, size = corpus.annotations.annotator, len(corpus.annotators)
    is_shared = corpus.annotators_per_clip[corpus.annotations.clip] > 1
    first = corpus.annotations.clip[np.unique(who, return_index=True)[1]]
    table = pd.DataFrame(
        {
            "Annotator": corpus.annotators,
            "Clips": count_by(who, size),
            "Shared with another": count_by(who[is_shared], size),
            "Found nothing in": count_by(who[corpus.marks_per_annotation == 0], size),
            "Marks": count_by(corpus.mark_annotator, size),
            "First clip": [corpus.clips.names[clip] for clip in first],
        }
    )
    return table.iloc[sorted(range(size), key=lambda row: natural_key(corpus.annotators[row]))]


def _files(reading: Reading) -> "pd.DataFrame":
    import pandas as pd

    def few(names: tuple[str, ...], thing: str) -> str:
        return ", ".join(names) if len(names) <= 3 else wording.count(len(names), thing)

    rows = [
        (
            file.name,
            file.format,
            few(file.annotators, "annotator"),
            few(file.clips, "clip"),
            file.marks,
        )
        for file in reading.files
    ]
    return pd.DataFrame(rows, columns=["File", "Format", "Annotator", "Clip", "Marks"])

"""Open your own annotations: choose files, settle how they are read, then open them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from laughviz.audio.library import MediaLibrary
from laughviz.audio.uploads import with_uploads
from laughviz.base import seal, wording
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import Corpus
from laughviz.corpus.report import ReportWriter
from laughviz.formats.gathering import gather, gather_uploads
from laughviz.formats.load import finished, read_corpus
from laughviz.formats.plan import FORMAT, Plan
from laughviz.formats.questions import Answer, Question, Urgency
from laughviz.formats.readers import ContentCache
from laughviz.formats.reading import Reading
from laughviz.formats.sources import InputFile
from laughviz.formats.vocabulary import is_media
from laughviz.project.opening import Opened
from laughviz.sections.notes import size_of
from laughviz.ui import address, blocks, server, session
from laughviz.ui.data import plan_tables
from laughviz.ui.data.answers import Answers, ask, given_answers, rate_control, unit_control
from laughviz.ui.data.contents import report_list
from laughviz.ui.data.exports import download_name
from laughviz.ui.media import list_refusals

_STAGED, _ANSWERS, _OPENED = "data.staged", "data.answers", "data.opened"
_FILES, _FOLDER, _PATH = "Files or zips", "A folder", "A path on this computer"
_ENCODINGS = (
    *("utf-8", "utf-16", *(f"cp{page}" for page in range(1250, 1259))),
    *("mac-roman", "shift_jis", "gb18030", "big5", "euc-kr"),
)


@dataclass
class _Preview:
    plan: Plan
    reading: Reading | None = None
    corpus: Corpus | None = None
    questions: list[Question] = field(default_factory=list)
    error: str = ""


@dataclass
class _Staged:
    """Files that are chosen but not yet open."""

    uploads: list[UploadedFile]
    path: Path | None
    cache: ContentCache = field(default_factory=ContentCache)
    latest: _Preview | None = None

    @property
    def identity(self) -> tuple[list[str], Path | None]:
        return [file.file_id for file in self.uploads], self.path

    @cached_property
    def gathered(self) -> tuple[list[InputFile], ReportWriter]:
        report = ReportWriter()
        if self.path:
            above = f"{self.path.parent}{os.sep}"  # the same for all, so it only lengthens messages
            files = gather([self.path], report)
            return [replace(file, name=file.name.removeprefix(above)) for file in files], report
        marked = (file for file in self.uploads if not (is_media(file.name) or _is_plan(file)))
        return gather_uploads(((file.name, file.getvalue()) for file in marked), report), report

    def preview(self, plan: Plan) -> _Preview:
        if self.latest is None or self.latest.plan != plan:
            preview, report = _Preview(plan), ReportWriter()
            with st.spinner("Reading the files", show_time=True):
                try:
                    report.add(self.gathered[1].report())
                    reading = read_corpus(self.gathered[0], plan, report, cache=self.cache)
                    preview.questions, preview.reading = reading.questions(), reading
                    preview.corpus = finished(reading, report)
                except LaughvizError as error:
                    preview.error = str(error)
                self.latest = preview
        return self.latest


def own_files_section() -> None:
    blocks.section("Open your annotations")
    blocks.note(
        "Tables, JSON, ELAN, Praat, Label Studio, BORIS, Datavyu, Audacity, Raven and more, in "
        "any mix. You see how they are read before anything changes."
    )
    _opened_notes()
    try:
        staged = _stage(_choose())
    except LaughvizError as error:
        blocks.problem(error)
        return
    if staged:
        with st.container(border=True, key="preview"):
            _preview(staged, st.session_state[_ANSWERS][1])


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


def _stage(chosen: _Staged) -> _Staged | None:
    if not chosen.uploads and not chosen.path:
        st.session_state.pop(_STAGED, None)
        return None
    staged = st.session_state.get(_STAGED)
    if staged is None or staged.identity != chosen.identity:
        # Answers outlive a file that is corrected or added, but are not for another study's.
        names = {file.name for file in chosen.uploads} or {str(chosen.path)}
        earlier, answers = st.session_state.get(_ANSWERS, (set(), None))
        st.session_state[_ANSWERS] = names, (answers := answers if names & earlier else Answers())
        for file in filter(_is_plan, chosen.uploads):
            if staged is None or file.file_id not in staged.identity[0]:
                answers.start_from(_plan_in(file))
        staged = st.session_state[_STAGED] = chosen
    return staged


def _is_plan(file: UploadedFile) -> bool:
    return f'"{FORMAT}"'.encode() in bytes(file.getbuffer()[:100])


def _plan_in(file: UploadedFile) -> Plan:
    try:
        plan = Plan.from_json(file.getvalue())
        # A plan may name a table on this computer, which is not for every visitor to read.
        tables = {"durations": plan.durations, "coded": plan.coded_table}
        return plan.with_options(**{key: server.allowed_path(t) for key, t in tables.items() if t})
    except LaughvizError as error:
        raise LaughvizError(f"{file.name}: {error}") from None


def _preview(staged: _Staged, answers: Answers) -> None:
    preview = staged.preview(answers.plan)
    reading, corpus = preview.reading, preview.corpus
    waiting = sum(question.urgency >= Urgency.TO_OPEN for question in preview.questions)
    row = st.container(horizontal=True, vertical_alignment="center")
    if waiting:
        title = f"{wording.count(waiting, 'question')} before these files can open"
    elif corpus:
        title = f"Found {size_of(corpus)}{', simulated' * corpus.simulated}"
    else:
        title = "These files cannot be opened yet"
    row.subheader(title, anchor=False, width="stretch")
    if reading and corpus and not waiting:
        answers.control(
            row.text_input,
            "The corpus's name",
            lambda name: Answer(f"Name: {name.strip()}", {"name": name.strip() or None}),
            value=answers.plan.name,
            max_chars=100,
            placeholder=f"Name: {corpus.name}",
            label_visibility="collapsed",
            width=220,
        )
        if row.button("Open this corpus", key="data.open", type="primary"):
            _open(staged, reading, corpus)
    given_answers(answers)
    if preview.error and not waiting:
        blocks.problem(preview.error)
    ask(preview.questions, answers)
    if corpus and not preview.questions and corpus.annotators_per_clip.max() < 2:
        blocks.note("No clip has two annotators, so there will be no agreement to measure.")
    if waiting and corpus:
        blocks.note("Until you answer, the tables below show only one possible reading.")
    parts: dict[str, Callable[[], None]] = {}
    if reading and corpus:
        parts["Who did what"] = lambda: plan_tables.who_did_what(corpus)
    if reading:
        parts["Files"] = lambda: plan_tables.files_table(reading, answers)
        parts["Columns"] = lambda: plan_tables.roles_table(reading, answers)
    if corpus:
        parts["Load report"] = lambda: report_list(corpus.report)
    parts["Plan and options"] = lambda: _options(reading, answers)
    for tab, draw in zip(
        st.tabs(list(parts), key="data.tab", on_change="rerun"), parts.values(), strict=True
    ):
        if tab.open:
            with tab:
                try:
                    draw()
                except LaughvizError as error:
                    blocks.problem(error)


def _options(reading: Reading | None, answers: Answers) -> None:
    with st.container(horizontal=True):
        unit_control(answers)
        rate_control(answers)
        answers.control(
            st.selectbox,
            "Text encoding",
            lambda name: Answer(f"Text in {name}", {"encoding": name}),
            options=_ENCODINGS,
            index=None,
            placeholder=answers.plan.encoding or "Unicode, or Western",
            width=240,
        )
        if len(tiers := _tiers(reading) if reading else []) > 1:
            answers.control(
                st.selectbox,
                "Tiers to read",
                lambda tier: Answer(f"The tier {tier}", {"tiers": [tier]}),
                options=tiers,
                index=None,
                placeholder=", ".join(answers.plan.tiers) or "All",
                width=240,
            )
    upload, download = st.columns(2, gap="medium", vertical_alignment="center")
    if file := upload.file_uploader(
        "Read these files by a saved plan", "json", key=answers.key("data.plan"), max_upload_size=50
    ):
        answers.start_from(_plan_in(file))
        st.rerun()
    if reading and not reading.open(Urgency.TO_OPEN):
        with download:
            _plan_button(reading.plan, "Save this plan, to read next week's files the same way")


def _tiers(reading: Reading) -> list[str]:
    contents = reading.cache.contents(reading.files, reading.given.encoding)
    parts = (rows for content in contents for rows in content.tables)
    cells = (rows.columns.get(rows.roles.get("tier", ""), ()) for rows in parts)
    return sorted({str(tier) for own in cells for tier in own if tier})


def _plan_button(plan: Plan, label: str) -> None:
    st.download_button(
        label,
        lambda: seal.sealed(plan.to_json(), "save-plan"),
        download_name(plan.name or "laughviz", "-plan.json"),
        "application/json",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _open(staged: _Staged, reading: Reading, corpus: Corpus) -> None:
    with st.spinner("Looking for the recordings"):
        media, refusals = _recordings(staged, corpus)
        session.open_corpus(media.fill_durations(corpus), media=media)
    st.session_state[_OPENED] = address.current().token, reading.plan, refusals
    if refusals or media.set_aside:
        st.rerun()
    del st.session_state[_STAGED], st.session_state[_ANSWERS]
    address.go("overview")


def _opened_notes() -> None:
    """What there is to add about a corpus that was opened here."""
    token, plan, refusals = st.session_state.get(_OPENED, (None, None, []))
    if token != session.current().project.token:
        return
    if _STAGED not in st.session_state:
        _plan_button(plan, "Save the plan that the open corpus was read by")
    elif refusals or session.current().workspace.media.set_aside:
        st.info("The corpus is open, but without some recordings. See Media below.")
        list_refusals(refusals)
        address.link("overview", "Go on to the Overview")


def _recordings(staged: _Staged, corpus: Corpus) -> tuple[MediaLibrary, list[str]]:
    """The media that came with the annotations, and why any of it was not kept."""
    files = [(file.name, file) for file in staged.uploads if is_media(file.name)]
    try:
        if files:
            return with_uploads(MediaLibrary(), corpus, files)
        return Opened(corpus, [staged.path] if staged.path else []).media, []
    except LaughvizError as error:
        return MediaLibrary(), [str(error)]

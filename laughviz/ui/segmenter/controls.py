"""The Segmenter page's choices: what to hear, with which method, and how far a run has come."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from laughviz.audio.cache import digest
from laughviz.audio.clips import ClipMedia, clip_media, clips_with_media
from laughviz.audio.container import probe
from laughviz.audio.uploads import keep_uploads, namesake
from laughviz.base.errors import LaughvizError
from laughviz.project.jobs import Job
from laughviz.project.runs import Runs, SingleRun
from laughviz.project.store import IDLE_HOURS
from laughviz.segment.methods import METHODS
from laughviz.segment.run import MethodSettings
from laughviz.study.view import DEFAULT_VIEW, View
from laughviz.ui import address, blocks, clip_list, server, session
from laughviz.ui.controls import bind, choose
from laughviz.ui.media import uploader
from laughviz.ui.session import Session
from laughviz.ui.text import escape

MAX_SHIFT_DB = 20

_PROBLEM = "segmenter.problem"


@dataclass(frozen=True)
class Recording:
    """What to hear. `name` is its clip's, or the file's if it is no clip of the corpus."""

    name: str
    media: ClipMedia
    is_clip: bool

    @property
    def clip(self) -> str | None:
        return self.name if self.is_clip else None


def clips_to_hear(shown: Session) -> tuple[list[str], list[str]]:
    """The clips that have a sound, and those of them that Clips lists, in its order."""
    everything = clips_with_media(shown.workspace.corpus, shown.workspace.media)
    names, audible = shown.study.browsable.selection.clips.names, set(everything)
    rows = clip_list.listed_rows(shown).tolist()
    return everything, [names[row] for row in rows if names[row] in audible]


def choose_recording(
    shown: Session, everything: Sequence[str], listed: Sequence[str], below: DeltaGenerator
) -> Recording | None:
    """The controls go in the current container, and the uploader and problems in `below`."""
    sources, named = {"clip": "A clip", "upload": "An upload"}, shown.view.clip
    clips = listed or everything
    clips = [named, *clips] if named in everything and named not in clips else clips
    try:
        if (
            clips
            and choose(st.segmented_control, "Listen to", "source", sources, required=True)
            == "clip"
        ):
            return _clip(shown, clips)
        with below:
            return _upload(shown)
    except LaughvizError as error:
        with below:
            blocks.problem(error.brief)
        return None


def _clip(shown: Session, clips: Sequence[str]) -> Recording:
    name = choose(st.selectbox, "Clip", "clip", clips, also={"at": None})
    media = clip_media(shown.workspace.corpus, name, shown.workspace.media)
    assert media
    probe(media.path)  # a video with no sound plays on Clips, but has nothing to segment
    return Recording(name, media, is_clip=True)


def _upload(shown: Session) -> Recording | None:
    def keep(file: Any) -> None:
        try:
            (upload,) = keep_uploads([(file.name, file)])
            probe(upload.path)
            session.own_project().runs.upload = upload
            address.change(at=None)
        except LaughvizError as error:
            st.session_state[_PROBLEM] = error.brief

    uploader("segmenter", keep, label_visibility="collapsed")
    if problem := st.session_state.pop(_PROBLEM, None):
        blocks.problem(problem)
    if (upload := shown.project.runs.upload) is None:
        return None
    blocks.note(
        f"You uploaded {upload.path.name}. Only someone with this page's address can hear it. It "
        f"is deleted when you upload another, when the app stops, or after {IDLE_HOURS} idle hours."
    )
    media, corpus = ClipMedia(upload.path, probe(upload.path).synthetic), shown.workspace.corpus
    clip, doubt = namesake(corpus, upload.path) or ("", "")
    if clip:
        label = escape(f"{doubt} Score it against that clip anyway.")
        if not doubt or st.checkbox(label, key=f"segmenter.trust.{digest(upload.path)}"):
            return Recording(clip, media, is_clip=True)
    return Recording(upload.path.name, media, is_clip=False)


def choose_methods(view: View) -> MethodSettings:
    """One method or two. Raises LaughvizError for a path that the visitor may not open."""
    summaries = "\n".join(f"- **{name}**: {entry.summary}" for name, entry in METHODS.items())
    first = choose(st.selectbox, "Method", "method", list(METHODS), width=170, help=summaries)
    second = choose(
        st.selectbox,
        "Joined with",
        "joined",
        {"": "nothing"} | {name: name for name in METHODS if name != first},
        width=170,
        help="The result is then whatever either method calls a laugh.",
    )
    names = [first, second] if second else [first]
    taken = {option for name in names for option in METHODS[name].options}
    with st.popover("Options", icon=":material/tune:", disabled=not taken, key="segmenter.options"):
        words, paths = _options(taken)
    files = {option: server.allowed_path(text) for option, text in paths.items() if text.strip()}
    if words.get("encoder") == "file" and "encoder" not in files:
        raise LaughvizError("Give the encoder's file under Options, or choose byola there.")
    thresholds = {name: _thresholds(view, name) for name in names}
    return MethodSettings("+".join(names), thresholds, options={**words, **files})


def _thresholds(view: View, method: str) -> dict[str, float]:
    chosen = {}
    if method in view.energy and "voice_removal" in METHODS[method].options:
        chosen["energy_offset_db"] = min(max(view.energy[method], -MAX_SHIFT_DB), MAX_SHIFT_DB)
    if method in view.score:
        chosen["threshold"] = min(max(view.score[method], 0.0), 1.0)
    return chosen


def _options(taken: set[str]) -> tuple[dict[str, str | Path], dict[str, str]]:
    """The options chosen from a list, without the defaults, and those typed as paths."""
    words, paths = {}, {}
    if "voice_removal" in taken:
        ways = {
            "auto": "Choose by the recording",
            "channels": "Left minus right: for true stereo with the speech in the centre",
            "network": "The separation network: for any recording",
        }
        words["voice_removal"] = _radio("Voice removal", "voice_removal", ways)
    if "encoder" in taken:
        encoders = {"byola": "BYOL-A, as shipped", "whisper": "Whisper: a download of 151 MB"}
        if server.paths_allowed():
            encoders["file"] = "The output of `laughviz adapt`, or an official BYOL-A checkpoint"
        words["encoder"] = _radio("Encoder", "encoder", encoders)
        if words["encoder"] == "file":
            paths["encoder"] = bind(st.text_input, "The encoder's file", "encoder_file")
    if "model" in taken and server.paths_allowed():
        hint = "A file or folder; else download"
        paths["model"] = bind(st.text_input, "Omine's model", "model", placeholder=hint)
    elif "model" in taken:
        st.caption("Omine's model is downloaded from Hugging Face on its first use.")
    return {key: word for key, word in words.items() if word != getattr(DEFAULT_VIEW, key)}, paths


def _radio(label: str, field: str, captions: dict[str, str]) -> str:
    return choose(st.radio, label, field, list(captions), captions=list(captions.values()))


def start(recording: Recording, settings: MethodSettings) -> None:
    project = session.own_project()
    runs, owner = project.runs, (project.workspace, project.runs.upload)
    runs.start(SingleRun(runs, recording.media.path, settings, owner))


def status_of_one(runs: Runs, recording: Recording | None, settings: MethodSettings | None) -> None:
    """How the run on one recording is going, or why the one now chosen gave nothing."""
    if not isinstance(job := runs.job, SingleRun):
        blocks.note("Run is off until the run over many clips, below, has ended." * runs.busy)
    elif runs.busy:
        progress(job)
    elif not (recording and settings) or (job.path, job.settings.identity) != (
        recording.media.path,
        settings.identity,
    ):
        return
    elif job.problem:
        blocks.problem(job.problem)
    elif job.cancelled.is_set():
        blocks.note("The run was cancelled.")


# Each poll takes the interpreter from the run for a moment, so they are few.
@st.fragment(run_every=0.8)
def progress(job: Job) -> None:
    """The running job's bar. It redraws the whole page when the job ends."""
    if job.finished.is_set():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        stopping = job.cancelled.is_set()
        st.progress(min(job.share, 1.0), "Stopping" if stopping else escape(job.doing))
        st.button("Cancel", key="segmenter.cancel", on_click=job.cancelled.set, disabled=stopping)

"""The Segmenter page's choices: what to hear, with which method, and how far a run has come."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from laughviz.audio.cache import digest
from laughviz.audio.clips import ClipMedia, clip_media, clips_with_media
from laughviz.audio.decode import MEDIA_SUFFIXES, probe
from laughviz.audio.uploads import keep_uploads, namesake
from laughviz.base.errors import LaughvizError
from laughviz.project.workspace import IDLE_HOURS
from laughviz.segment.methods import DEFAULT_METHOD, METHODS
from laughviz.ui import address, blocks, server
from laughviz.ui.address import IN_URL
from laughviz.ui.segmenter.runs import Choice, Desk, Single, Task, desks
from laughviz.ui.session import View
from laughviz.ui.text import escape

_CLIP, _UPLOAD = "A clip", "An upload"
_ALONE, _BY_PATH = "nothing", "a file"
_PROBLEM, _ROUND, _TOKEN = "segmenter.problem", "segmenter.round", "segmenter.token"


@dataclass(frozen=True)
class Subject:
    """The recording to hear. `name` is its clip's, or the file's if it is no clip of the corpus."""

    name: str
    media: ClipMedia
    is_clip: bool


def desk() -> Desk:
    """The visitor's desk; a blank one until they first run or upload."""
    return _stored_desk() or Desk()


def _stored_desk() -> Desk | None:
    # A busy browser can poll before it has taken in the new address, so the session knows it too.
    return desks.get(address.get("runs")) or desks.get(st.session_state.get(_TOKEN, ""))


def own_desk() -> Desk:
    """The desk to put something on. Rerun afterwards, so that the address names it."""
    if found := _stored_desk():
        return found
    token, found = desks.add()
    st.session_state[_TOKEN] = token
    address.change(runs=token)
    return found


def clips_to_hear(view: View) -> list[str]:
    """The clips that pass the filters and have a sound."""
    kept = view.study.browsable.selection.clips.index
    names = clips_with_media(view.workspace.corpus, view.workspace.media)
    return [name for name in names if name in kept]


def choose_subject(view: View, clips: Sequence[str], below: Any) -> Subject | None:
    """The controls go in the current container, and the uploader and problems in `below`."""
    source = (
        st.segmented_control(
            "Listen to",
            (_CLIP, _UPLOAD),
            default=_CLIP,
            required=True,
            key="source",
            **IN_URL,
        )
        if clips
        else _UPLOAD
    )
    try:
        if source == _CLIP:
            return _clip(view, clips)
        with below:
            return _upload(view)
    except LaughvizError as error:
        with below:
            blocks.problem(error.brief)
        return None


def _clip(view: View, clips: Sequence[str]) -> Subject:
    key, named = "segmenter.clip", address.get("clip")
    if named not in clips:
        # A clip with a laugh in it makes a better first impression than a silent one.
        selection = view.study.browsable.selection
        marked = (name for name in clips if selection.marks_per_clip[selection.clips.index[name]])
        named = next(marked, clips[0])
    st.session_state[key] = named
    st.selectbox(
        "Clip", clips, key=key, on_change=lambda: address.choose_clip(st.session_state[key])
    )
    media = clip_media(view.workspace.corpus, named, view.workspace.media)
    assert media
    probe(media.path)  # a video with no sound plays on Clips, but has nothing to segment
    return Subject(named, media, is_clip=True)


def _upload(view: View) -> Subject | None:
    # A new key empties the uploader, and with it the memory that holds the file.
    key = f"segmenter.upload.{st.session_state.get(_ROUND, 0)}"

    def keep() -> None:
        file = st.session_state[key]
        st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
        try:
            (upload,) = keep_uploads([(file.name, file)])
            probe(upload.path)
            own_desk().upload = upload
            address.change(at="")
        except LaughvizError as error:
            st.session_state[_PROBLEM] = error.brief

    st.file_uploader(
        "Upload audio or video",
        type=[suffix[1:] for suffix in MEDIA_SUFFIXES],
        key=key,
        on_change=keep,
        label_visibility="collapsed",
    )
    if problem := st.session_state.pop(_PROBLEM, None):
        blocks.problem(problem)
    if (upload := desk().upload) is None:
        return None
    blocks.note(
        f"You uploaded {upload.path.name}. Only someone with this page's address can hear it. It "
        f"is deleted when you upload another, when the app stops, or after {IDLE_HOURS} idle hours."
    )
    media, corpus = ClipMedia(upload.path, probe(upload.path).synthetic), view.workspace.corpus
    clip, doubt = namesake(corpus, upload.path) or ("", "")
    if clip in view.study.browsable.selection.clips.index:
        label = escape(f"{doubt} Score it against that clip anyway.")
        if not doubt or st.checkbox(label, key=f"segmenter.trust.{digest(upload.path)}"):
            return Subject(clip, media, is_clip=True)
    return Subject(upload.path.name, media, is_clip=False)


def choose_methods() -> list[Choice]:
    """One method or two. Raises LaughvizError for a path that the visitor may not open."""
    first = st.selectbox(
        "Method",
        METHODS,
        list(METHODS).index(DEFAULT_METHOD),
        key="method",
        width=170,
        help="\n".join(f"- **{name}**: {entry.summary}" for name, entry in METHODS.items()),
        **IN_URL,
    )
    second = st.selectbox(
        "Joined with",
        [_ALONE, *(name for name in METHODS if name != first)],
        key="joined",
        width=170,
        help="The result is then whatever either method calls a laugh.",
        **IN_URL,
    )
    names = [first] if second == _ALONE else [first, second]
    taken = {option for name in names for option in METHODS[name].options}
    with st.popover("Options", icon=":material/tune:", disabled=not taken, key="segmenter.options"):
        words, paths = _options(taken)
    files = {option: server.allowed_path(text) for option, text in paths.items() if text.strip()}
    if words.get("encoder") == _BY_PATH and "encoder" not in files:
        raise LaughvizError("Give the encoder's file under Options, or choose byola there.")
    return [Choice.of(name, {**words, **files}) for name in names]


def _options(taken: set[str]) -> tuple[dict[str, str | Path], dict[str, str]]:
    """The options chosen from a list, without the defaults, and those typed as paths."""
    words, paths = {}, {}
    if "voice_removal" in taken:
        words["voice_removal"] = st.radio(
            "Voice removal",
            ("auto", "channels", "network"),
            captions=(
                "Choose by the recording",
                "Left minus right: for true stereo with the speech in the centre",
                "The separation network: for any recording",
            ),
            key="voice_removal",
            **IN_URL,
        )
    if "encoder" in taken:
        encoders = {"byola": "BYOL-A, as shipped", "whisper": "Whisper: a download of 151 MB"}
        if server.paths_allowed():
            encoders[_BY_PATH] = "The output of `laughviz adapt`, or an official BYOL-A checkpoint"
        words["encoder"] = st.radio(
            "Encoder", encoders, captions=list(encoders.values()), key="encoder", **IN_URL
        )
        if words["encoder"] == _BY_PATH:
            paths["encoder"] = st.text_input("The encoder's file", key="encoder_file", **IN_URL)
    if "model" in taken and server.paths_allowed():
        paths["model"] = st.text_input(
            "Omine's model", key="model", placeholder="A file or folder; else download", **IN_URL
        )
    elif "model" in taken:
        st.caption("Omine's model is downloaded from Hugging Face on its first use.")
    return {key: word for key, word in words.items() if word not in ("auto", "byola")}, paths


def status_of_one(desk: Desk, subject: Subject | None, choices: Sequence[Choice]) -> None:
    """How the run on one recording is going, or why the one now chosen gave nothing."""
    task = desk.task
    if task is None:
        return
    if desk.busy and task is desk.batch_task:
        blocks.note("Run is off until the run over many clips, below, has ended.")
    elif desk.busy:
        progress(task)
    elif subject is None or task.request != Single(subject.media.path, choices):
        return
    elif task.problem:
        blocks.problem(task.problem)
    elif task.cancelled.is_set():
        blocks.note("The run was cancelled.")


# Each poll takes the interpreter from the run for a moment, so they are few.
@st.fragment(run_every=0.8)
def progress(task: Task) -> None:
    """The running task's bar. It redraws the whole page when the task ends."""
    if task.finished.is_set():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        stopping = task.cancelled.is_set()
        st.progress(min(task.share, 1.0), "Stopping" if stopping else escape(task.doing))
        st.button("Cancel", key="segmenter.cancel", on_click=task.cancelled.set, disabled=stopping)

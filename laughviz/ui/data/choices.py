"""The controls that say how to read the chosen files. Those that the files ask for come first."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from laughviz.base import limits
from laughviz.formats.load import Reading
from laughviz.formats.options import ANNOTATOR_RULES, ROLES, TIME_UNITS, Question, ReadOptions
from laughviz.ui.text import escape

_RULES = {
    "column": "A column or key in the files",
    "tier": "Each tier",
    "folder": "Each folder, as in ana/clip1.eaf",
    "file": "Each file, as in ana.csv",
    "suffix": "The end of the file name, as in clip1_ana.txt",
    "prefix": "The start of the file name, as in ana_clip1.txt",
    "single": "One person did it all",
}
_MISSING = {
    "seen": "Yes: they looked, and found nothing",
    "unseen": "No: they never saw those clips",
}
_UNITS = {"s": "Seconds", "ms": "Milliseconds", "frames": "Video frames"}
_ROLE_TITLES = {"length": "Mark's length", "duration": "Clip's duration"}
_ENCODINGS = (
    *("utf-8", "utf-16", *(f"cp{page}" for page in range(1250, 1259))),
    *("mac-roman", "shift_jis", "gb18030", "big5", "euc-kr"),
)


@dataclass
class Choices:
    """The answers for one set of files, and what reading those files has brought up so far."""

    prefix: str  # of the widgets' keys, so that other files start afresh
    asked: dict[str, str] = field(default_factory=dict)  # each question's text, by its option
    fields: dict[str, str] = field(default_factory=dict)  # each with an example, if one is known
    tiers: dict[str, None] = field(default_factory=dict)
    inferred: str = ""

    def options(self) -> ReadOptions:
        return ReadOptions(
            annotator_from=self._value("annotator_from") or "auto",
            fields={role: name for role in ROLES if (name := self._value(f"field.{role}"))},
            tiers=tuple(self._value("tiers") or ()),
            **{name: self._value(name) for name in ("missing", "time_unit", "fps", "encoding")},
        )

    def learn(self, reading: Reading | None, question: Question | None) -> None:
        if question and question.option in ("fields", "missing", "time_unit", "fps"):
            self.asked[question.option] = question.problem
            self.fields |= {
                name: text for name, text in question.found.items() if name not in self.fields
            }
        if reading:
            self.fields |= {name: "" for name in reading.fields if name not in self.fields}
            self.tiers |= dict.fromkeys(reading.tiers)
            if self.options().annotator_from == "auto":
                rules = dict.fromkeys(file.rule for file in reading.files)
                self.inferred = "; ".join(_RULES[rule].partition(",")[0].lower() for rule in rules)

    def draw(self, question: Question | None) -> None:
        controls = {
            "fields": self._fields,
            "time_unit": self._time_unit,
            "fps": self._fps,
            "missing": self._missing,
        }
        for option, problem in self.asked.items():
            if question and question.option == option:
                st.warning(escape(problem), icon=":material/help:")
            controls.pop(option)()
        # A selectbox sends back its option's label, so a label must never change between runs.
        st.selectbox(
            "Who is the annotator?",
            ANNOTATOR_RULES,
            format_func=({"auto": "Infer it"} | _RULES).__getitem__,
            key=self._key("annotator_from"),
            width=460,
        )
        if self.inferred and self.options().annotator_from == "auto":
            st.caption(f"Inferred: {self.inferred}.")
        with st.expander("More reading options", icon=":material/tune:", type="compact"):
            if "fields" in controls and self.fields:
                self._fields()
            with st.container(horizontal=True):
                for option in ("time_unit", "fps"):
                    if option in controls:
                        controls[option]()
                st.selectbox(
                    "Text encoding",
                    _ENCODINGS,
                    None,
                    key=self._key("encoding"),
                    placeholder="Unicode, or Western",
                    width=220,
                )
            if len(self.tiers) > 1:
                st.multiselect(
                    "Tiers to read", list(self.tiers), key=self._key("tiers"), placeholder="All"
                )
            if "missing" in controls:
                self._missing()

    def _key(self, name: str) -> str:
        return f"{self.prefix}.{name}"

    def _value(self, name: str) -> Any:
        return st.session_state.get(self._key(name))

    def _fields(self) -> None:
        titles = {
            name: f"{name} (such as {text[:24]})" if text else name
            for name, text in self.fields.items()
        }
        grid = st.grid(4, min_column_width=170)
        for role in (role for role in ROLES if role != "score"):
            title = _ROLE_TITLES.get(role, role.capitalize())
            grid.selectbox(
                title,
                list(titles),
                None,
                format_func=titles.__getitem__,
                key=self._key(f"field.{role}"),
                placeholder="Infer it",
            )

    def _time_unit(self) -> None:
        time_unit_control(self._key("time_unit"))

    def _fps(self) -> None:
        fps_control(self._key("fps"))

    def _missing(self) -> None:
        st.radio(
            "Did annotators see the clips that they have nothing for?",
            list(_MISSING),
            None,
            format_func=_MISSING.__getitem__,
            key=self._key("missing"),
            help="Someone who looked and found nothing disagrees with those who marked a laugh. "
            "Someone who never looked does not count on that clip.",
        )


def time_unit_control(key: str) -> None:
    st.selectbox(
        "Times with no unit are in",
        TIME_UNITS,
        None,
        format_func=_UNITS.__getitem__,
        key=key,
        placeholder="Infer it",
        width=220,
    )


def fps_control(key: str) -> None:
    st.number_input(
        "Video frames a second",
        0.001,
        1 / limits.MIN_FRAME_SECONDS,
        None,
        1.0,
        "%g",
        key=key,
        placeholder="Such as 25",
        width=220,
    )

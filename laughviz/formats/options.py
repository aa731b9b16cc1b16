"""What the user can say about files that do not say it themselves, and the errors that ask."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike

from laughviz.base import limits
from laughviz.base.errors import LaughvizError

ANNOTATOR_RULES = ("auto", "column", "tier", "folder", "file", "suffix", "prefix", "single")
MISSING_CLIPS = ("seen", "unseen")
TIME_UNITS = ("s", "ms", "frames")
ROLES = ("clip", "annotator", "start", "end", "length", "label", "duration", "score")


@dataclass(frozen=True)
class ReadOptions:
    """How to read annotation files. Whatever is left out is inferred, or asked for."""

    annotator_from: str = "auto"
    fields: Mapping[str, str] = field(default_factory=dict)  # role: the file's column or key
    tiers: Sequence[str] = ()  # the only tiers to read
    missing: str | None = None  # whether annotators saw the clips that they have no row for
    time_unit: str | None = None
    fps: float | None = None
    duration: float | None = None  # of every clip that has none
    durations: str | PathLike[str] | None = None  # a table of clips and their durations
    encoding: str | None = None

    def __post_init__(self) -> None:
        _require_choice("annotator_from", self.annotator_from, ANNOTATOR_RULES)
        for name, choices in (("missing", MISSING_CLIPS), ("time_unit", TIME_UNITS)):
            if getattr(self, name) is not None:
                _require_choice(name, getattr(self, name), choices)
        for role in self.fields:
            _require_choice("A field's role", role, ROLES)
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise LaughvizError(f"The frame rate is {self.fps:g}. Give a positive number.")
        if self.duration is not None and not 0 < self.duration <= limits.MAX_SECONDS:
            raise LaughvizError(
                f"The duration is {self.duration:g}. "
                f"Give a positive number of seconds, at most {limits.MAX_SECONDS:,.0f}."
            )


class Question(LaughvizError):
    """The files leave open something that one reading option settles.

    The message names the command line's flag; `problem` is the message without it. `found` has the
    fields that could be mapped, each with an example of its values.
    """

    def __init__(
        self, option: str, problem: str, cure: str, found: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(f"{problem} {cure}")
        self.option, self.problem, self.cure, self.found = option, problem, cure, found or {}


def _require_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise LaughvizError(f"{name} cannot be {value!r}. Choose from: {', '.join(choices)}.")

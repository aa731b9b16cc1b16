"""What every reader makes of one file, before the files are joined into a corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.corpus.report import ReportWriter
from laughviz.formats.jsontext import parse_json
from laughviz.formats.options import ReadOptions
from laughviz.formats.sources import Source

Mark = dict[str, Any]  # as in the corpus file: start, end, perhaps label, and attributes

DURATIONS = "Durations"  # the format of a table that has clips and their durations, but no marks


@dataclass(frozen=True)
class Context:
    """What a reader is given."""

    source: Source
    options: ReadOptions
    report: ReportWriter
    predicting: bool = False  # the file is a localizer's output

    def note(self, what: str, place: str = "", count: int = 1) -> None:
        where = f"{self.source.brief}, {place}" if place else self.source.brief
        self.report.note(what, where, count=count)


@dataclass(slots=True)
class Track:
    """One pass over one clip. With no marks it is "looked and found nothing".

    None stands for a name that the file does not give.
    """

    clip: str | None = None
    annotator: str | None = None
    marks: list[Mark] = field(default_factory=list)
    tier: str | None = None
    tier_owner: str | None = None  # ELAN's note of who made the tier
    order: float = 0  # of two passes the higher counts, or else the later in the file
    # Tracks that differ in this are parts of one pass, whatever names they are given later.
    strand: tuple[str | None, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.strand = self.clip, self.annotator, self.tier


@dataclass(eq=False)
class Document:
    source: Source
    format: str
    tracks: list[Track] = field(default_factory=list)
    # Each clip's duration, media and fields; None is the clip that the file is named after.
    clips: dict[str | None, dict[str, Any]] = field(default_factory=dict)
    is_ours: bool = False  # laughviz wrote it, so its names are exact and its rows complete
    has_no_rows: bool = False  # its one track is only there to get the annotator's name
    lists_clips: bool = False  # it has a column for the clip, even if it has no rows
    # The file lists marks alone, so a clip that it omits may have been seen or not.
    marks_only: bool = False
    # The annotators are numbered accounts or stand-ins, which mean nothing outside this file.
    local_accounts: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)
    fields: tuple[str, ...] = ()  # the columns or keys that the user can map
    tiers: tuple[str, ...] = ()  # all that the user can choose among

    @property
    def names_clips(self) -> bool:
        return any(track.clip is not None for track in self.tracks)

    def name_clip(self, name: str) -> None:
        """Give the name to the clip that the file leaves unnamed."""
        for track in self.tracks:
            track.clip = track.clip or name
        if None in self.clips:
            self.clips[name] = self.clips.pop(None) | self.clips.get(name, {})


class NoAnnotations(LaughvizError):
    """The file holds nothing like intervals, so in a folder it can be passed over."""


@lru_cache(4096)
def text_to_mark(text: str) -> Mapping[str, Any]:
    """The label and attributes in a tool's text field: the reverse of `mark_to_text`."""
    label, brace, tail = text.strip().partition("{")
    try:
        rest = parse_json(brace + tail) if tail.endswith("}") else None
    except LaughvizError:
        rest = None
    if not isinstance(rest, dict) or {"start", "end"} & set(rest):
        label, rest = text, {}
    return ({"label": label.strip()} if label.strip() else {}) | rest


def pass_order(stamp: Any) -> float:
    """A pass's number or its date, as a number that grows with time; 0 if it is neither."""
    try:
        return float(stamp)
    except (ValueError, TypeError, OverflowError):
        try:
            moment = datetime.fromisoformat(str(stamp).strip())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            return 0


def numbered_apart(names: Sequence[str], context: Context) -> list[str]:
    """Tier names, with a number after each that an earlier tier already has."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        name = name or "tier"
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        context.note("Repeated tier names, given a number", unique[-1], count=seen[name] > 1)
    return unique

"""BORIS's projects, and its exports of aggregated events and of START and STOP events.

An observation is a clip. Its times run on over the files that its first player plays in turn,
and BORIS has added the observation's time offset to them.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from laughviz.formats.grid import Grid
from laughviz.formats.rows import Cells, Rows
from laughviz.formats.sources import InputFile
from laughviz.formats.tables import table_rows, take_rows
from laughviz.formats.times import to_seconds
from laughviz.formats.tools import Tool
from laughviz.formats.tools._shared import PLACE, Record, laid_out_by, rows_of
from laughviz.formats.vocabulary import as_words, file_name, is_media

_KIND, _OFFSET = "behavior type", "time offset"
# The headings of BORIS's versions, by the column that they become. The first that is there counts.
_HEADINGS = {
    "clip": ("observation id",),
    "subject": ("subject",),
    "label": ("behavior",),
    "start": ("start s", "time"),
    "end": ("stop s",),
    "media": ("source", "media file", "media file path", "media file name"),
    "duration": ("media duration s", "total length"),
    _KIND: ("status", "behavior type"),
    _OFFSET: ("time offset s",),
}
_BOOKKEEPING = re.compile(
    r"observation (?:date|type|duration.*)|(?:coding|total) duration|duration s|fps.*|image .*"
)
_NOT_GIVEN = {"No focal subject", "Not defined", "None", "NA"}
_UNPAIRED = "this state has no {}. In BORIS, use “Fix unpaired events”."


def _from_json(file: InputFile, project: Any) -> list[Rows] | None:
    if not isinstance(project, dict) or not {"behaviors_conf", "observations"} <= project.keys():
        return None
    records = []
    with laid_out_by(TOOL.name):
        ethogram = project["behaviors_conf"].values()
        states = {kind["code"] for kind in ethogram if "state" in kind["type"].lower()}
        for name, observation in project["observations"].items():
            if observation.get("type") == "IMAGES":
                file.note("Observations of pictures, left out", name)
            else:
                records += _events(name, observation, states)
    rows = rows_of(file, TOOL.name, records, is_complete=True)
    return [_finish(rows)]


def _events(name: str, observation: Record, states: set[str]) -> list[Record]:
    played = (observation.get("file") or {}).get("1", [])
    lengths = observation.get("media_info", {}).get("length", {})
    about = {
        **observation.get("independent_variables", {}),
        PLACE: f"observation {name!r}",
        "clip": name,
        "description": observation.get("description"),
        "media": file_name(played[0]) if len(played) == 1 else None,
        "duration": sum(lengths.get(path, np.nan) for path in played) or None,
        _OFFSET: observation.get("time offset"),
    }
    events: list[Record] = []
    running: set[tuple[str, str, str]] = set()
    for time, subject, code, modifiers, comment, *_ in observation["events"]:
        state = subject, code, modifiers
        running ^= {state}
        events.append(
            about
            | {
                PLACE: f"{about[PLACE]}, {code} at {time} s",
                "start": time,
                "subject": subject,
                "label": code,
                "modifiers": modifiers,
                "comment": comment,
                _KIND: "POINT" if code not in states else "START" if state in running else "STOP",
            }
        )
    return events or [about]


def _from_grid(file: InputFile, grid: Grid) -> list[Rows] | None:
    header = next((row for row, cells in enumerate(grid.rows[:200]) if _is_header(cells)), None)
    if header is None:
        return None
    rows = table_rows(
        file,
        Grid(grid.rows[header:], grid.lines[header:], grid.separator, grid.sheet),
        0,
        TOOL.name,
    )
    # Before version 8, what describes the observation stands above the events.
    for name, value, *_ in (cells for cells in grid.rows[:header] if len(cells) > 1):
        if value and name != "variable" and not name.startswith("Player #"):
            rows.columns.setdefault(name, [value] * len(rows))
    names = {as_words(name): name for name in rows.columns}
    own: dict[str, Cells] = {}
    for column, headings in _HEADINGS.items():
        for cells in [rows.columns.pop(names[words]) for words in headings if words in names][:1]:
            own[column] = cells
    others = {n: c for n, c in rows.columns.items() if not _BOOKKEEPING.fullmatch(as_words(n))}
    rows.columns = others | own
    if "duration" in own:
        rows.columns["duration"] = list(map(_total_length, own["duration"]))
    if "media" in own:
        rows.columns["media"] = _only_recordings(own.get("clip", [""] * len(rows)), own["media"])
    rows.roles = {role: role for role in own if role not in (_KIND, _OFFSET)}
    return [_finish(rows)]


def _is_header(cells: list[str]) -> bool:
    if not any(cell.lower() == "behavior" for cell in cells):
        return False
    words = set(map(as_words, cells))
    is_aggregated = {"observation id", "start s", "stop s"} <= words
    return is_aggregated or ("time" in words and not words.isdisjoint(_HEADINGS[_KIND]))


@lru_cache(1024)
def _total_length(cell: str) -> float | None:
    """
    >>> _total_length("60.000;30.500|90.000")
    90.5
    """
    total = float(to_seconds(cell.partition("|")[0].split(";")).sum())
    return total if np.isfinite(total) else None


def _only_recordings(clips: Cells, sources: Cells) -> list[str | None]:
    """Each row's recording, where its observation's first player has only one."""
    played: dict[str, set[str]] = {}
    for clip, source in set(zip(clips, sources, strict=True)):
        first = re.sub(r"^player #\d+: ?", "", source.partition("|")[0])
        played.setdefault(clip, set()).update(map(file_name, first.split(";")))
    only = {clip: min(names) for clip, names in played.items() if len(names) == 1}
    return [name if is_media(name := only.get(clip, "")) else None for clip in clips]


def _finish(rows: Rows) -> Rows:
    """Make marks of the events, on the media's clock."""
    kinds = [str(kind).upper() for kind in rows.columns.pop(_KIND, [""] * len(rows))]
    for name, cells in rows.columns.items():
        if name == "subject" or as_words(name).startswith(("modifier", "behavioral category")):
            rows.columns[name] = ["" if cell in _NOT_GIVEN else cell for cell in cells]
    starts = rows.columns["start"]
    ends = zip(starts, rows.columns.get("end", [None] * len(rows)), kinds, strict=True)
    rows.columns["end"] = [start if kind == "POINT" else end for start, end, kind in ends]
    if "START" in kinds or "STOP" in kinds:
        _pair(rows, kinds)
    offsets = np.nan_to_num(to_seconds(rows.columns.pop(_OFFSET, ())), posinf=0)
    if offsets.any():
        what = "Events moved back by their observation's time offset"
        rows.file.note(what, count=int(np.count_nonzero(offsets)))
        for edge in ("start", "end"):
            rows.columns[edge] = np.round(to_seconds(rows.columns[edge]) - offsets, 6).tolist()
    rows.roles = {"length": "", "duration": "", "round": ""} | rows.roles | {"end": "end"}
    rows.units = dict.fromkeys(("start", "end", "duration"), "s")
    return rows


def _pair(rows: Rows, kinds: Sequence[str]) -> None:
    """End each START at the next STOP of the same subject, behaviour and modifiers."""
    same = [
        cells
        for name, cells in rows.columns.items()
        if name in ("clip", "subject", "label") or as_words(name).startswith("modifier")
    ]
    times, ends = rows.columns["start"], list(rows.columns["end"])
    running: dict[tuple[str, ...], int] = {}
    kept = []
    for row, (kind, state) in enumerate(zip(kinds, zip(*same, strict=True), strict=True)):
        if kind == "STOP" and state in running:
            ends[start := running.pop(state)] = times[row]
            del rows.faults[start]
            continue
        if kind == "START":
            running[state], rows.faults[row] = row, _UNPAIRED.format("STOP")
        elif kind == "STOP":
            rows.faults[row] = _UNPAIRED.format("START")
        kept.append(row)
    rows.columns["end"] = ends
    take_rows(rows, kept)


TOOL = Tool("BORIS", extensions=("boris",), from_json=_from_json, from_grid=_from_grid)

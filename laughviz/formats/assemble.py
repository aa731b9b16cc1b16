"""Make a Corpus, or Predictions, of rows that have their roles."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from typing import Any

import numpy as np

from laughviz.base.arrays import Bools, Ints, Objects, max_by, objects
from laughviz.base.errors import LaughvizError
from laughviz.corpus.build import MarkColumns, corpus_of_columns, refuse_many_annotations
from laughviz.corpus.column import clean_text, natural_key
from laughviz.corpus.model import Annotations, Corpus
from laughviz.corpus.predictions import Row
from laughviz.corpus.report import PLACES_SHOWN, ReportWriter
from laughviz.formats.grid import UNSAVED
from laughviz.formats.jsontext import parse_json
from laughviz.formats.marks import Mapped, MarkRows
from laughviz.formats.names import SPLITS, person_key
from laughviz.formats.native import CORPUS_FILE
from laughviz.formats.origins import Names, first_rows
from laughviz.formats.rows import JSON, TABLE
from laughviz.formats.times import is_blank
from laughviz.formats.vocabulary import (
    CLIP_DETAILS,
    as_words,
    roles_by_name,
    without_media_extension,
)
from laughviz.formats.writers.csv_out import OTHER_ROUND, REFERENCE

Record = dict[str, Any]

_RESERVED = {"start", "end", "label", "name", "annotations", "duration", "media"}
_COPY = re.compile(r"(?:\(\d+\)|[_-]*copy(?:\(?\d+\)?)?)$|^copyof")


def to_corpus(rows: MarkRows, name: str, metadata: Record, report: ReportWriter) -> Corpus:
    is_listed = rows.is_read & rows.clip.where(bool)
    is_nameless = rows.is_read & ~is_listed & ~rows.batch.by_part(lambda part: part.is_empty)
    rows.note(report, "Rows with no times and no clip left out", is_nameless)
    clips = Names.of(rows.clip.codes[is_listed].tolist())  # in the order of their first rows
    clip = np.full(len(is_listed), -1)
    clip[is_listed] = clips.codes
    records = [{"name": rows.clip.values[int(code)]} for code in clips.values]
    of_marks, of_clips = _other_columns(rows)
    _describe(records, clip, rows, of_clips, report)
    is_reference = references(rows)
    rounds, counts = _rounds(rows, rows.is_look & ~is_reference, report)
    aside = _set_aside(rows, of_marks, is_reference, rounds, counts, report)

    people = sorted(rows.annotator.take(counts | _has_no_rows(rows)).present())
    code = {person: number for number, person in enumerate(people)}
    annotator = np.array([code.get(v, -1) for v in rows.annotator.values])[rows.annotator.codes]
    looks = np.unique(clip[counts] * len(people) + annotator[counts])
    looks = _with_missing(looks, len(records), people, rows.plan.missing, report)
    marked = np.flatnonzero(counts & rows.is_timed)
    _note_strays(records, set(clip[marked].tolist()), report)
    present, annotators = np.unique(looks % max(len(people), 1), return_inverse=True)
    columns = MarkColumns(
        np.searchsorted(looks, clip[marked] * len(people) + annotator[marked]),
        rows.start[marked],
        rows.end[marked],
        {key: cells[marked].tolist() for key, cells in of_marks.items()},
        lambda mark: rows.batch.place(marked[mark], brief=True),
    )
    names = tuple(people[number] for number in present)
    corpus = corpus_of_columns(
        records, names, Annotations(looks // max(len(people), 1), annotators), columns, report
    )
    return replace(corpus, name=name, metadata=metadata, **aside)


def prediction_rows(rows: MarkRows) -> list[Row]:
    scores = _other_columns(rows)[0].get("score", [None] * len(rows.start))
    start, end = rows.start.tolist(), rows.end.tolist()
    return [
        (rows.clip[row], start[row], end[row], _score(scores[row], rows, row))
        for row in np.flatnonzero(rows.is_look).tolist()
    ]


def references(rows: MarkRows) -> Bools:
    named, people = (set(map(person_key, own)) for own in (rows.plan.references, rows.plan.people))
    is_named = rows.annotator.where(lambda name: person_key(name) in named)
    is_stated = rows.names("outcome").where(REFERENCE.__eq__)
    is_person = rows.annotator.where(lambda name: person_key(name) in people)
    return rows.is_look & (is_named | (is_stated & ~is_person))


def _has_no_rows(rows: MarkRows) -> Bools:
    """The rows that stand for an annotator's table with nothing in it."""
    return rows.is_read & rows.batch.by_part(lambda part: part.is_empty) & ~rows.is_look


def _other_columns(rows: MarkRows) -> tuple[dict[str, Objects], dict[str, Objects]]:
    """Labels and attributes, and the clips' fields, over all the rows."""
    each = [_columns_of(group, rows) for group in rows.groups]

    def joined(tables: Sequence[dict[str, Objects]]) -> dict[str, Objects]:
        blanks = [np.full(len(group.batch), None) for group in rows.groups]
        return {
            key: np.concatenate([t.get(key, b) for t, b in zip(tables, blanks, strict=True)])
            for key in dict.fromkeys(chain.from_iterable(tables))
        }

    return joined([own[0] for own in each]), joined([own[1] for own in each])


def _columns_of(group: Mapped, rows: MarkRows) -> tuple[dict[str, Objects], dict[str, Objects]]:
    batch, first, fields = group.batch, group.first, group.fields
    of_marks: dict[str, Objects] = {}
    of_clips: dict[str, Objects] = {}
    clip_depth = first.depths.get(fields.get("clip", ""), -1)
    is_labelled_by_tier = fields.get("label") == fields.get("tier", "")
    value = roles_by_name(batch.columns).get("label")
    for column in group.unused():
        name = column if first.is_ours else " ".join(clean_text(column).split()).lower()
        is_detail = column.startswith("clip.") or (
            not first.is_ours
            and (as_words(name) in CLIP_DETAILS or first.depths.get(column, math.inf) <= clip_depth)
            and is_same_within(group.names("clip"), batch.names(column))
        )
        if column.startswith("key:") and column != fields.get("tier"):
            keys = set(batch.names(column).present())
            if len(keys) < 2 and not keys <= SPLITS:
                continue  # a wrapper
            name, is_detail = ("split", True) if keys <= SPLITS else (name, is_detail)
        name = name.removeprefix("clip." if is_detail else "mark.")
        if is_labelled_by_tier and (column == first.roles.get("label") or column == value):
            name = "value"  # the tier is the label
        elif column in (fields.get("score") if first.file.predicting else None, fields.get("tier")):
            name = "tier" if column == fields.get("tier") else "score"
        elif name in _RESERVED and (is_detail or name in ("start", "end", "label")):
            name = f"{name} (column)"
        (of_clips if is_detail else of_marks)[name] = objects(batch.cells(column))
    for role, own in (("label", of_marks), ("subject", of_marks), ("media", of_clips)):
        if fields.get(role):
            own[role] = objects(batch.cells(fields[role]))
    if first.format == TABLE:
        for cells in of_marks.values() if first.part else ():
            cells[cells == UNSAVED] = None
    if first.format not in (JSON, CORPUS_FILE):
        _unpack(of_marks, "value" if "value" in of_marks and fields.get("tier") else "label")
    if (
        "label" in of_marks
        and fields.get("tier")
        and fields["annotator"].startswith(fields["tier"])
    ):
        tiers = objects(batch.cells(fields["tier"]))
        of_marks["label"][of_marks["label"] == tiers] = None  # RTTM labels a turn with its tier
    if fields.get("duration"):
        of_clips["duration"] = group.seconds("duration", rows.plan).astype(object)
    return of_marks, of_clips


def is_same_within(clips: Names, values: Names) -> bool:
    is_given = values.where(bool)
    pairs = first_rows(clips.codes[is_given], values.codes[is_given])
    return len(pairs) == len(np.unique(clips.codes[is_given]))


def _unpack(columns: dict[str, Objects], key: str) -> None:
    """A tool's one text field may hold attributes, as JSON after the label: see `mark_to_text`."""
    texts = Names.of(columns[key].tolist() if key in columns else [])
    packed = {text: _unpacked(text) for text in texts.values if text.endswith("}")}
    for row in np.flatnonzero(texts.where(packed.get)).tolist() if packed else ():
        for name, value in packed[texts[row]].items():
            name = key if name == "label" else name
            if name not in columns:
                columns[name] = np.full(len(texts.codes), None)
            columns[name][row] = value


def _unpacked(text: str) -> Record:
    label, brace, tail = text.strip().partition("{")
    with suppress(LaughvizError):
        rest = parse_json(brace + tail)
        if isinstance(rest, dict) and not {"start", "end"} & set(rest):
            return {"label": label.strip()} | rest
    return {}


def _describe(
    records: list[Record],
    clip: Ints,
    rows: MarkRows,
    columns: dict[str, Objects],
    report: ReportWriter,
) -> None:
    if "duration" in columns:
        seconds = columns.pop("duration").astype(float)
        is_given = (clip >= 0) & (seconds > 0) & np.isfinite(seconds)
        what = "Rows whose clip's duration is not a time, read without it"
        rows.note(report, what, (clip >= 0) & (np.isinf(seconds) | (seconds < 0)))
        longest = max_by(clip[is_given], seconds[is_given], len(records))
        shortest = -max_by(clip[is_given], -seconds[is_given], len(records))
        for record, most, least in zip(records, longest.tolist(), shortest.tolist(), strict=True):
            record["duration"] = None if math.isnan(most) else most
            if most - least > 0.05:
                what = "Clips given several durations, of which the longest counts"
                report.note(what, record["name"])
    for key, cells in columns.items():
        values = Names.of(cells.tolist())
        given = np.flatnonzero((clip >= 0) & values.where(bool))
        for row in np.sort(given[first_rows(clip[given], values.codes[given])]).tolist():
            record = records[clip[row]]
            if key in record and key != "media":
                what = f"Clips given several values of {key!r}, of which the first counts"
                report.note(what, record["name"])
            record.setdefault(key, values[row] if key == "media" else cells[row])


def _round_order(name: str) -> tuple[float, object]:
    """Blank comes first; then numbers and dates, as they grow; then other names."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(name)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), ()
    return math.inf if name else -math.inf, natural_key(name)


def _rounds(rows: MarkRows, is_pass: Bools, report: ReportWriter) -> tuple[Names, Bools]:
    """Each row's round, and the rows that count. Rounds that have no number are given one."""
    given, wanted = rows.names("round"), rows.plan.round
    if not given.present() and wanted is None:
        return given, is_pass
    look = np.unique(rows.look, return_inverse=True)[1]
    has_round = given.where(bool)
    has_rounds = np.isin(look, look[has_round & is_pass])
    # An export's index names the round that counts, and the marks are in its files.
    is_stated = rows.names("outcome").where(OTHER_ROUND.__eq__)
    is_unnamed = has_rounds & ~has_round & rows.is_ours
    stated = np.full(len(look), given.codes[0])
    stated[look[has_round & ~is_stated]] = given.codes[has_round & ~is_stated]
    given = Names(np.where(is_unnamed, stated[look], given.codes), given.values)
    is_pass = is_pass & (given.where(bool) | rows.is_timed | ~has_rounds)

    ranks = {name: n for n, name in enumerate(sorted(given.values, key=_round_order))}
    rank = np.array([ranks[name] for name in given.values])[given.codes]
    numbers = [re.fullmatch(r"\D*(\d{1,3})", name) for name in given.values]
    if all(
        number or (not name and not has_rounds[is_pass & ~given.where(bool)].any())
        for number, name in zip(numbers, given.values, strict=True)
    ):
        rounds = Names.of([number[1] if number else "" for number in numbers]).take(given.codes)
    else:
        passes = np.unique((look * len(ranks) + rank)[is_pass])
        nth = np.searchsorted(passes, look * len(ranks) + rank)
        nth = np.where(has_rounds, nth - np.searchsorted(passes, look * len(ranks)) + 1, 0)
        rounds = Names(nth, ["", *map(str, range(1, nth.max() + 1))])
    if wanted is None:
        is_open = is_pass & ~is_stated
        counts = is_open & (rank == max_by(look[is_open], rank[is_open], len(look))[look])
    else:
        counts = is_pass & (rounds.where(wanted.__eq__) | given.where(wanted.__eq__))
        if not counts.any():
            known = ", ".join(sorted(rounds.take(is_pass).present(), key=natural_key)[:20])
            raise LaughvizError(f"There is no round {wanted!r}. The rounds are: {known or 'none'}.")
        counts |= is_pass & ~has_rounds
    other = np.flatnonzero(is_pass & ~counts)
    other = other[first_rows(look[other], rounds.codes[other])]
    places = (f"clip {rows.clip[r]!r}, {rows.annotator[r]!r}" for r in other[:PLACES_SHOWN])
    which = "Earlier passes over a clip" if wanted is None else f"Passes other than round {wanted}"
    report.note(f"{which}, kept as rounds that do not count", *places, count=len(other))
    named = is_pass & bool(len(other))
    values = Names.of([*rounds.values, ""])
    return values.take(np.where(named, rounds.codes, len(rounds.values))), counts


def _set_aside(
    rows: MarkRows,
    columns: dict[str, Objects],
    is_reference: Bools,
    rounds: Names,
    counts: Bools,
    report: ReportWriter,
) -> Record:
    """References and rounds, as a Corpus holds them."""

    def add(marks: list[Record], row: int) -> None:
        if rows.end[row] > rows.start[row]:
            times = {"start": float(rows.start[row]), "end": float(rows.end[row])}
            cells = {key: own[row] for key, own in columns.items()}
            marks.append(times | {key: c for key, c in cells.items() if c not in (None, "")})

    tracks: Record = defaultdict(dict)
    for row in np.flatnonzero(is_reference).tolist():
        add(tracks[rows.clip[row]].setdefault(rows.annotator[row], []), row)
    passes: Record = defaultdict(dict)
    is_named = rounds.where(bool)
    for row in np.flatnonzero(is_named).tolist():
        own = passes[rows.clip[row]].setdefault(rows.annotator[row], {})
        if counts[row]:
            own[rounds[row]] = None
        else:
            add(own.setdefault(rounds[row], []), row)
    is_point = (is_reference | (is_named & ~counts)) & (rows.start == rows.end)
    rows.note(report, "Marks of no length left out", is_point)
    names = rows.annotator.take(is_reference).present()
    report.note("References, which count as no annotator", *names, count=len(names))
    return {"references": dict(tracks), "rounds": dict(passes)}


def _with_missing(
    looks: Ints, clips: int, people: list[str], missing: str | None, report: ReportWriter
) -> Ints:
    what = "“looked and found nothing”" if missing == "seen" else "“never looked”"
    seen = np.bincount(looks % max(len(people), 1), minlength=len(people)).tolist()
    for person, count in zip(people, seen, strict=True):
        report.note(
            f"Clips with nothing from an annotator, read as {what}", person, count=clips - count
        )
    if missing != "seen":
        return looks
    refuse_many_annotations(clips * len(people))
    return np.arange(clips * len(people))


def _note_strays(records: list[Record], marked: set[int], report: ReportWriter) -> None:
    """A second download or an unused template looks like a clip, and only the user can tell."""
    keys = [without_media_extension(record["name"]).lower().replace(" ", "") for record in records]
    known = set(keys)
    for number, key in enumerate(keys):
        is_copy = ("(" in key or "copy" in key) and _COPY.sub("", key) in known - {key}
        if is_copy or ("template" in key and number not in marked):
            report.note(
                "Clips kept, though named like a copy or a template", records[number]["name"]
            )


def _score(cell: Any, rows: MarkRows, row: int) -> float | None:
    if is_blank(cell):
        return None
    text = str(cell).replace(",", ".").strip()
    with suppress(ValueError):
        if math.isfinite(score := float(text.removesuffix("%"))):
            return score / (100 if text.endswith("%") else 1)
    raise LaughvizError(
        f"{rows.batch.place(row)}: the prediction on clip {rows.clip[row]!r} at "
        f"{rows.start[row]:g} s has the score {repr(cell)[:40]}. Give a number, or leave it blank."
    )

"""Which columns hold the times, in which unit, and at which frame rate."""

from itertools import combinations

import numpy as np

from laughviz.formats.assemble import is_same_within
from laughviz.formats.marks import FileGroup
from laughviz.formats.origins import FILE, LIST, NEXT, described
from laughviz.formats.plan import Fields
from laughviz.formats.planning.draft import Draft
from laughviz.formats.questions import Answer
from laughviz.formats.rows import JSON, TABLE, NoAnnotations
from laughviz.formats.times import FRAMES, as_numbers, is_blank, is_time, is_timecode, to_seconds
from laughviz.formats.vocabulary import roles_by_name

_SAMPLE = 500
_RATES = (25, 30, 24)


def settle_times(draft: Draft) -> None:
    for group in [group for group in draft.groups if not _has_times(group)]:
        if not _find_times(draft, group):
            draft.groups.remove(group)
    if not draft.groups:
        raise NoAnnotations(
            f"{draft.parts[0].file.name}: it has no row with a start and an end. "
            "Give a table such as clip,annotator,start,end."
        )
    _ask_for_rate(draft)
    _ask_for_unit(draft)
    for group in (
        g for g in draft.groups if g.first.format in (TABLE, JSON) and not g.first.is_ours
    ):
        _name_numbered(draft, group)
        _find_duration(draft, group)


def _has_times(group: FileGroup) -> bool:
    return bool(
        group.fields.get("start") and (group.fields.get("end") or group.fields.get("length"))
    )


def _sample(group: FileGroup, origin: str) -> list[object]:
    return list(group.batch.cells(origin)[:: len(group.batch) // _SAMPLE + 1])


def _times_only(cells: list[object]) -> list[str | None]:
    return [str(cell).replace(",", ".") if is_time(cell) else None for cell in cells]


def _pairs(group: FileGroup) -> tuple[list[str], list[tuple[int, Fields]]]:
    """The columns of numbers, and pairs that could be times. Rank 0 is an end after its start."""
    columns, numbers, ranked = list(group.batch.columns), {}, []
    taken = {o for role, o in group.fields.items() if role not in ("start", "end", "length")}
    for column in (name for name in columns if name not in taken and not name.startswith(LIST)):
        cells = _sample(group, column)
        if sum(map(is_time, cells)) * 2 > sum(not is_blank(cell) for cell in cells):
            numbers[column] = to_seconds(_times_only(cells), fps=60)
    for a, b in combinations(list(numbers)[:40], 2):
        is_given = np.isfinite(numbers[a]) & np.isfinite(numbers[b])
        start, other = numbers[a][is_given], numbers[b][is_given]
        gap = columns.index(b) - columns.index(a)
        if is_given.any() and group.fields.get("start", a) == a:
            is_ordered = (start <= other).mean() >= 0.8 and (start < other).any()
            ranked += [(min(gap - 1, 2), {"start": a, "end": b})] * bool(is_ordered)
            ranked += [(2 + bool(is_ordered), {"start": a, "length": b})] * (gap < 4)
    for name, times in numbers.items() if not any(rank == 0 for rank, _ in ranked) else ():
        is_rising = (np.diff(times) > 0).sum() >= max(len(times) - 1 - len(group.batch.parts), 1)
        ranked += [(1, {"start": name, "end": NEXT})] * bool(is_rising and (times % 1).any())
    return list(numbers), sorted(ranked, key=lambda pair: pair[0])


def _find_times(draft: Draft, group: FileGroup) -> bool:
    """Whether the group is read on, with the likeliest times."""
    fields, columns = group.fields, list(group.batch.columns)
    if "start" not in fields and "clip" in fields and fields.keys() & {"duration", "length"}:
        draft.listings.append(group)
        return False
    numbers, ranked = _pairs(group)
    pairs, adjacent = [pair for _, pair in ranked], [pair for rank, pair in ranked if not rank]
    has_header = columns[0] != "1"
    # Beside files of marks, one whose header names no time is more likely some other table.
    is_stray = (
        has_header and not fields.keys() & {"start", "end"} and any(map(_has_times, draft.groups))
    )
    if not (adjacent if is_stray and not group.first.file.chosen else pairs):
        for rows in group.batch.parts:
            place = f"{rows.file.brief} {rows.part}".strip()
            draft.report.note("Tables that hold no start and end, left out", place)
        return False
    first_two = dict(zip(("start", "end"), numbers, strict=False))
    is_apart = str(columns.index(numbers[:2][-1]) + 2) not in numbers or draft.is_predictions
    if not has_header and first_two in adjacent and is_apart:
        fields |= first_two
        return True
    answers = [
        Answer(
            ", ".join(f"the {role} is {described(origin)}" for role, origin in pair.items()),
            {"fields": draft.fields_option([group], pair)},
        )
        for pair in (adjacent[:3] if is_stray else pairs[:8]) or pairs[:3]
    ]
    if draft.groups[1:]:
        answers.insert(0 if is_stray else len(answers), draft.leaving_out(group.batch.parts))
    shown = ", ".join(repr(name[:40]) for name in columns[:20] if not name.startswith(LIST))
    draft.ask(
        "times",
        f"{draft.subject([group])}: which of its columns hold the times? It has {shown}.",
        answers,
        otherwise="Or name others with --field start=NAME --field end=NAME.",
        about=tuple(group.batch.parts),
    )
    fields |= {"end": "", "length": ""} | pairs[0]
    return not is_stray


def _name_numbered(draft: Draft, group: FileGroup) -> None:
    """With no header, the first text after the times is the label, and a number the score."""
    fields = group.fields
    numbered = [name for name in group.unused() if name.isdecimal() and fields["start"].isdecimal()]
    for name in (name for name in numbered if int(name) > int(fields["start"])):
        is_number = all(map(is_time, group.batch.names(name).present()))
        if not is_number or draft.is_predictions:
            fields.setdefault("score" if is_number else "label", name)
    if draft.is_predictions and "1" in numbered:
        fields.setdefault("clip", "1")


def _ask_for_rate(draft: Draft) -> None:
    def counts_frames(group: FileGroup) -> bool:
        first = next((c for c in group.batch.cells(group.fields["start"]) if not is_blank(c)), None)
        is_framed = group.unit("start", draft.plan) == FRAMES
        return first is not None and (is_framed or is_timecode(str(first)))

    lacking = [g for g in draft.groups if not g.names("fps").present() and counts_frames(g)]
    if lacking and draft.plan.fps is None:
        rates = (44100, 48000, 16000) if "samp" in lacking[0].fields["start"].lower() else _RATES
        problem = f"{draft.subject(lacking)}: its times count frames or samples. At what rate?"
        draft.ask(
            "fps",
            f"{problem} {lacking[0].first.fps_hint}".strip(),
            [Answer(f"{rate:,} a second", {"fps": rate}) for rate in rates],
            otherwise="Or give another with --fps.",
            about=tuple(rows for group in lacking for rows in group.batch.parts),
        )
        draft.assume(fps=rates[0])


def _doubtful_units(group: FileGroup) -> list[str]:
    """The units besides seconds that a group's numbers could well be in."""
    origins = group.fields["start"], group.fields.get("end") or group.fields["length"]
    start, other = (as_numbers(_times_only(_sample(group, origin))) for origin in origins)
    if start is None or other is None:  # clock times
        return []
    is_given = np.isfinite(start) & np.isfinite(other)
    start, other = start[is_given], other[is_given]
    length = other - start if group.fields.get("end") else other
    start, length = start[length > 0], length[length > 0]
    if not len(start) or (len(start) > 1 and not start.any()):  # whole recordings are long
        return []
    typical, last = np.median(length), (start + length).max()
    if (start % 1).any() or (length % 1).any():
        return ["ms"] if typical >= 100 and last >= 1000 else []
    return ["ms", FRAMES] if last >= 10_000 or (typical >= 12 and last >= 300) else []


def _ask_for_unit(draft: Draft) -> None:
    unnamed = [group for group in draft.groups if group.unit("start", draft.plan) is None]
    doubtful = {group: units for group in unnamed if (units := _doubtful_units(group))}
    if not doubtful:
        return
    answers, words = [], {"s": "Seconds", "ms": "Milliseconds", FRAMES: "Frames"}
    for unit in dict.fromkeys([*(unit for units in doubtful.values() for unit in units), "s"]):
        scoped = {"fields": draft.fields_option(list(doubtful), {"unit": f"={unit}"})}
        options = {"time_unit": unit} if len(doubtful) == len(unnamed) else scoped
        if unit == FRAMES and not draft.plan.fps and not all(g.fields.get("fps") for g in doubtful):
            answers += [Answer(f"Frames, {n} a second", options | {"fps": n}) for n in _RATES[:2]]
        else:
            answers.append(Answer(words[unit], options))
    draft.ask(
        "unit",
        f"{draft.subject(list(doubtful))}: its times name no unit, and are long for seconds.",
        answers,
        otherwise="For frames at another rate, or audio samples, give that rate with --fps.",
        about=tuple(rows for group in doubtful for rows in group.batch.parts),
    )
    for group in doubtful:
        group.fields["unit"] = "=ms"


def _find_duration(draft: Draft, group: FileGroup) -> None:
    """Beside a start and an end, a column called "duration" is the mark's or the clip's."""
    fields = group.fields
    column = fields.get("duration") or roles_by_name(group.unused()).get("length")
    if not column or not all(is_time(cell) or is_blank(cell) for cell in _sample(group, column)):
        return
    seconds = FileGroup(group.batch, fields | {"duration": column}).seconds("duration", draft.plan)
    start, end = group.times(draft.plan)
    is_given = (seconds > 0) & np.isfinite(seconds) & np.isfinite(start) & np.isfinite(end)
    seconds, start, end = seconds[is_given], start[is_given], end[is_given]
    is_marks = any((abs(end - start - seconds / scale) < 0.051).all() for scale in (1, 1000))
    holds_marks = (end <= seconds + 0.5).sum() * 2 >= len(end)
    clips, values = (group.batch.names(o) for o in (fields.get("clip") or FILE, column))
    if "duration" not in fields and is_marks and len(end):
        fields["length"] = column
    elif "duration" in fields or (holds_marks and is_same_within(clips, values)):
        fields["duration"] = column
        has_unit = group.named_unit(column) or "duration_unit" in fields
        if len(end) and (end / seconds).max() <= 0.0011 and not has_unit:
            _ask_for_durations_unit(draft, group, column)


def _ask_for_durations_unit(draft: Draft, group: FileGroup, column: str) -> None:
    answers = []
    for name, unit in (("milliseconds", "=ms"), ("seconds", "=s")):
        fields = draft.fields_option([group], {"duration_unit": unit})
        answers.append(Answer(f"{column!r} is in {name}", {"fields": fields}))
    problem = f"{draft.subject([group])}: its {column!r} is 1,000 times what the marks reach."
    draft.ask("unit", problem, answers)
    group.fields["duration_unit"] = "=ms"

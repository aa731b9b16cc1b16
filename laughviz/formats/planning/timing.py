"""Which columns hold the times, in which unit, and at which frame rate."""

from itertools import combinations

import numpy as np

from laughviz.base.arrays import Floats
from laughviz.formats.marks import Mapped
from laughviz.formats.origins import LIST, Batch
from laughviz.formats.plan import Fields
from laughviz.formats.planning.columns import find_duration
from laughviz.formats.planning.draft import Draft
from laughviz.formats.questions import Answer
from laughviz.formats.rows import JSON, TABLE, NoAnnotations
from laughviz.formats.times import FRAMES, as_numbers, is_blank, is_time, is_timecode, to_seconds

_SAMPLE = 500
_ANSWERS = 8
_RATES = (25, 30, 24)


def settle_times(draft: Draft) -> None:
    for group in list(draft.groups):
        if not _has_times(group):
            _find_times(draft, group)
        _name_numbered(draft, group)
    if not draft.groups:
        raise NoAnnotations(
            f"{draft.parts[0].file.name}: it has no row with a start and an end. "
            "Give a table such as clip,annotator,start,end."
        )
    _ask_for_rate(draft)
    _ask_for_unit(draft)
    for group in draft.groups:
        if group.fields.get("end") and group.first.format in (TABLE, JSON):
            find_duration(group, draft)
        _ask_for_durations_unit(draft, group)


def _has_times(group: Mapped) -> bool:
    fields = group.fields
    return bool(fields.get("start") and (fields.get("end") or fields.get("length")))


def _sample(batch: Batch, origin: str) -> list[object]:
    cells = batch.cells(origin)
    return list(cells[:: len(cells) // _SAMPLE + 1])


def _numeric_columns(group: Mapped) -> dict[str, Floats]:
    found = {}
    named = {group.fields.get(role) for role in ("start", "end", "length")}
    for column in group.batch.columns:
        if column.startswith(LIST) or column in set(group.fields.values()) - named:
            continue
        cells = _sample(group.batch, column)
        given = [cell for cell in cells if not is_blank(cell)]
        if sum(map(is_time, given)) * 2 > len(given):
            texts = [str(cell).replace(",", ".") if is_time(cell) else None for cell in cells]
            found[column] = to_seconds(texts, "s", 60)
    return found


def _pairs(group: Mapped, numbers: dict[str, Floats]) -> list[Fields]:
    """The columns that could be a start with an end or a length, the likeliest first."""
    columns, ranked = list(group.batch.columns), []
    for a, b in combinations(list(numbers)[:40], 2):
        start, other = numbers[a], numbers[b]
        is_given = np.isfinite(start) & np.isfinite(other)
        if not is_given.any() or group.fields.get("start", a) != a:
            continue
        gap = columns.index(b) - columns.index(a)
        is_ordered = (start <= other)[is_given].mean() >= 0.8 and (start < other).any()
        # A column that is their difference leaves little doubt, and a count from 1 is no time.
        has_length = any(
            (abs(other - start - third) < 0.0021)[is_given].all() and is_given.sum() > 1
            for name, third in numbers.items()
            if name not in (a, b)
        )
        is_serial = len(np.unique(start)) * 2 <= len(start) or (
            (np.diff(start) == 1).all() and len(start) > 1
        )
        if is_ordered:
            ranked.append(((not has_length, is_serial, int(gap > 1)), {"start": a, "end": b}))
        if (other[is_given] >= 0).all() and gap < 4:
            ranked.append(((True, is_serial, 1 + bool(is_ordered)), {"start": a, "length": b}))
    return [fields for _, fields in sorted(ranked, key=lambda pair: pair[0])]


def _find_times(draft: Draft, group: Mapped) -> None:
    fields, columns = group.fields, list(group.batch.columns)
    duration = fields.get("duration") or fields.get("length")
    if "start" not in fields and duration and "clip" in fields:
        fields["duration"] = duration
        draft.groups.remove(group)
        draft.listings.append(group)
        return
    numbers = _numeric_columns(group)
    pairs = _pairs(group, numbers)
    adjacent = [
        p for p in pairs if "end" in p and columns.index(p["end"]) - columns.index(p["start"]) == 1
    ]
    has_header = columns[0] != "1"
    has_others = any(_has_times(other) for other in draft.groups)
    is_data = not adjacent and has_header and not fields.keys() & {"start", "end"}
    if not pairs or (is_data and has_others and not group.first.file.chosen):
        for rows in group.batch.parts:
            draft.report.note(
                "Tables that hold no start and end, left out",
                f"{rows.file.brief} {rows.part}".strip(),
            )
        draft.groups.remove(group)
        return
    is_scored = draft.is_predictions and len(numbers) == 3
    first_two = dict(zip(("start", "end"), numbers, strict=False))
    is_apart = first_two in adjacent and (
        is_scored or str(columns.index(first_two["end"]) + 2) not in numbers
    )
    if not has_header and is_apart:
        pairs = [first_two]
    else:
        shown = ", ".join(repr(name[:40]) for name in columns[:20] if not name.startswith(LIST))
        answers = [
            Answer(
                ", ".join(f"{origin!r} is the {role}" for role, origin in pair.items()),
                {"fields": draft.fields_option([group], pair)},
            )
            for pair in pairs[:_ANSWERS]
        ]
        draft.ask(
            "times",
            f"{draft.subject([group])}: which of its columns hold the times? It has {shown}.",
            answers + [draft.leaving_out([group])] * (len(draft.groups) > 1),
            otherwise="Or name others with --field start=NAME --field end=NAME.",
        )
        if has_others and has_header and "start" not in fields:
            draft.groups.remove(group)
            return
    fields |= {"end": "", "length": ""} | pairs[0]


def _name_numbered(draft: Draft, group: Mapped) -> None:
    """With no header, the first text after the times is the label, and a number the score."""
    fields = group.fields
    if group.first.format != TABLE or not fields.get("start", "").isdecimal():
        return
    numbered = [name for name in group.unused() if name.isdecimal()]
    for name in (name for name in numbered if int(name) > int(fields["start"])):
        is_number = all(map(is_time, group.batch.names(name).present()))
        if not is_number or draft.is_predictions:
            fields.setdefault("score" if is_number else "label", name)
    if draft.is_predictions and "1" in numbered:
        fields.setdefault("clip", "1")


def _ask_for_rate(draft: Draft) -> None:
    def counts_frames(group: Mapped) -> bool:
        cells = [cell for cell in _sample(group.batch, group.fields["start"]) if not is_blank(cell)]
        is_framed = group.unit("start", draft.plan) == FRAMES
        return bool(cells) and (is_framed or is_timecode(str(cells[0])))

    lacking = [g for g in draft.groups if not g.names("fps").present() and counts_frames(g)]
    if lacking and draft.plan.fps is None:
        hint, start = lacking[0].first.fps_hint, lacking[0].fields["start"]
        rates = (44100, 48000, 16000) if "samp" in start.lower() else _RATES
        draft.ask(
            "fps",
            f"{draft.subject(lacking)}: its times count frames or samples. "
            + f"At what rate? {hint}".strip(),
            [Answer(f"{rate:,} a second", {"fps": rate}) for rate in rates],
            otherwise="Or give another with --fps.",
        )
        draft.assume(fps=rates[0])


def _raw_times(group: Mapped) -> tuple[Floats, Floats] | None:
    """The starts and lengths as the numbers that the cells hold, unless they are clock times."""
    edges = []
    for origin in (group.fields["start"], group.fields.get("end") or group.fields["length"]):
        cells = group.batch.cells(origin)
        if (numbers := as_numbers(cells)) is None:
            texts = [str(cell).replace(",", ".") if is_time(cell) else None for cell in cells]
            numbers = as_numbers(texts)
        if numbers is None:
            return None
        edges.append(np.where(np.isfinite(numbers), numbers, np.nan))
    return edges[0], edges[1] - edges[0] if group.fields.get("end") else edges[1]


def _doubtful_units(start: Floats, length: Floats) -> list[str]:
    """The units besides seconds that these numbers could well be in."""
    start, length = start[length > 0], length[length > 0]
    start, length = start[~np.isnan(start)], length[~np.isnan(start)]
    if not len(start) or (len(start) > 1 and not start.any()):  # whole recordings are long
        return []
    times, typical = np.concatenate([start, start + length]), np.median(length)
    is_whole, last = not (times.round(6) % 1).any(), times.max()
    if (typical >= 100 and last >= 1000) or (is_whole and typical >= 12 and last >= 300):
        return ["ms", FRAMES] if is_whole else ["ms"]
    if is_whole and last >= 10_000:
        return [FRAMES, "ms"]
    hundredths = (times * 100).round(4) % 100
    is_typed = not (hundredths % 1).any() and hundredths.max() < 60 and last < 200
    return ["min.sec"] if is_typed and len(set(hundredths)) > 15 else []


def _ask_for_unit(draft: Draft) -> None:
    raw = {g: _raw_times(g) for g in draft.groups if g.unit("start", draft.plan) is None}
    doubtful = {
        g: units for g, times in raw.items() if times and (units := _doubtful_units(*times))
    }
    if not doubtful:
        return
    group, units = next(iter(doubtful.items()))
    is_all = len(doubtful) == len(raw)
    words = {"s": "Seconds", "ms": "Milliseconds", "min.sec": "Minutes and seconds, as 1.30"}
    answers = []
    for unit in dict.fromkeys([*units, "s"]):
        scoped = {"fields": draft.fields_option(list(doubtful), {"unit": f"={unit}"})}
        options = {"time_unit": unit} if is_all else scoped
        if unit != FRAMES or draft.plan.fps or group.names("fps").present():
            answers.append(Answer(words.get(unit, "Frames"), options))
        else:
            answers += [Answer(f"Frames, {n} a second", options | {"fps": n}) for n in _RATES[:2]]
    start, length = raw[group] or (np.zeros(1), np.ones(1))
    row = int(np.flatnonzero(length > 0)[-1])
    draft.ask(
        "unit",
        f"{draft.subject(list(doubtful))}: times such as {start[row]:.10g} and "
        f"{start[row] + length[row]:.10g} name no unit, and may not be seconds. What are they?",
        answers,
        otherwise="For frames at another rate, or audio samples, give that rate with --fps.",
    )
    for group in doubtful:
        group.fields["unit"] = f"={units[0]}"
    draft.assume(fps=draft.plan.fps or (_RATES[0] if units[0] == FRAMES else None))


def _ask_for_durations_unit(draft: Draft, group: Mapped) -> None:
    origin = group.fields.get("duration")
    if not origin or group.named_unit(origin) or "duration_unit" in group.fields:
        return
    given = to_seconds(group.batch.names(origin).values, "s", 25)
    if (
        group.unit("duration", draft.plan) not in (None, "s")
        or not (given >= 1000).any()
        or (given < 500).any()
    ):
        return
    ends = group.seconds("end" if group.fields.get("end") else "start", draft.plan)
    share = ends / group.seconds("duration", draft.plan)
    if (share := share[np.isfinite(share)]).size and share.max() <= 0.0011:
        draft.ask(
            "unit",
            f"{draft.subject([group])}: its {origin!r} is a thousand times as long as the marks "
            "reach. What is its unit?",
            [
                Answer(
                    name, {"fields": draft.fields_option([group], {"duration_unit": f"={unit}"})}
                )
                for unit, name in (("ms", "Milliseconds"), ("s", "Seconds"))
            ],
        )
        group.fields["duration_unit"] = "=ms"

"""Label Studio's JSON, JSON-MIN and CSV exports, of audio regions and of video timelines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from laughviz.base.errors import LaughvizError
from laughviz.formats.document import Context, Document, Mark, Track, pass_order
from laughviz.formats.jsontext import parse_json
from laughviz.formats.times import frame_rate, is_time, is_whole, to_duration, to_intervals
from laughviz.formats.vocabulary import as_name, file_name, is_media

Record = dict[str, Any]

_UPLOAD = re.compile(r"(?<=/upload/)(\d+/)?[0-9a-f]{8}-")
_LABEL_KEYS = ("labels", "timelinelabels", "timeserieslabels")
_ANSWER_KEYS = (*_LABEL_KEYS, "choices", "text", "rating", "number", "taxonomy")
_TIME_KEYS = ("start", "end", "ranges")
_REGION_KEYS = {*_LABEL_KEYS, *_TIME_KEYS, "channel", "original_length", "instant"}
_MINIMAL = {"annotation_id", "annotator", "lead_time"}
_SAMPLE = 200  # an export may start with tasks that nobody annotated
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")


def is_label_studio(content: Any) -> bool:
    items = _items(content)
    records = [item for item in items[:_SAMPLE] if isinstance(item, dict)]
    return any(map(_is_full, records)) or (
        any(map(_is_minimal, records)) and not _is_reshaped(items)
    )


def _items(content: Any) -> list[Any]:
    """An export is a list, a storage holds one task a file, and the API wraps its tasks."""
    if isinstance(content, dict):
        return _records(content, "tasks") or [content]
    return content if isinstance(content, list) else []


def _is_full(item: Record) -> bool:
    is_task = (
        isinstance(item.get("data"), dict)
        and all("result" in made for made in _records(item, "annotations", "completions"))
        and bool({"annotations", "completions", "predictions"} & item.keys())
    )
    return is_task or ("result" in item and isinstance(item.get("task"), dict))


def csv_tasks(text: str) -> list[Record] | None:
    """A CSV export, which is JSON-MIN with its regions as JSON in a cell, as that."""
    rows = csv.DictReader(io.StringIO(text, newline=""))
    if "lead_time" not in text[:2000] or "[{" not in text:
        return None
    try:
        return list(map(_from_cells, rows)) if set(rows.fieldnames or ()) >= _MINIMAL else None
    except csv.Error:
        raise LaughvizError("a cell is too long. Export the project as JSON.") from None


def _from_cells(row: Record) -> Record:
    filled = {key: cell for key, cell in row.items() if key and cell}
    return {"annotation_id": None} | {
        key: parse_json(cell) if cell.startswith("[{") else cell for key, cell in filled.items()
    }


def _is_minimal(item: Record) -> bool:
    """With times of its own and no regions, the record is a mark in someone's own layout."""
    has_regions = any(region.keys() & _LABEL_KEYS for region in _records(item, *item))
    return item.keys() >= _MINIMAL and (has_regions or not item.keys() & _TIME_KEYS)


def _is_reshaped(items: list[Any]) -> bool:
    """Whether someone has turned the regions into events of their own, with attributes."""
    tasks = (item for item in items if isinstance(item, dict))
    regions = [region for task in tasks for region in _records(task, *task) if "start" in region]
    is_labelled = any(region.keys() & _LABEL_KEYS for region in regions)
    return not is_labelled and any(region.keys() - _REGION_KEYS for region in regions)


def read_label_studio(content: Any, context: Context) -> Document:
    tasks = [_as_task(item, number) for number, item in enumerate(_items(content), 1)]
    paths = [_media_path(task, number) for number, task in enumerate(tasks, 1)]
    homes = Counter(file_name(path) for path in set(paths))
    use_predictions = context.predicting and any(_records(task, "predictions") for task in tasks)
    document = Document(context.source, "Label Studio", lists_clips=True, local_accounts=True)
    for task, path in zip(tasks, paths, strict=True):
        clip = file_name(path) if homes[file_name(path)] == 1 else path
        annotations = _records(task, "annotations", "completions")
        if use_predictions:
            annotations = _records(task, "predictions")
        elif isinstance(task.get("predictions"), list):
            context.note(
                "Label Studio's predictions left out", clip, count=len(task["predictions"])
            )
        context.note("Tasks that nobody annotated, left out", clip, count=not annotations)
        for annotation in annotations:
            person = None if use_predictions else _person(annotation.get("completed_by"))
            place = f"task {clip!r}" + (f", {person}" if person else "")
            if annotation.get("was_cancelled") or annotation.get("skipped"):
                context.note("Skipped clips, counted as never looked at", place)
                continue
            results = _records(annotation, "result")
            order = pass_order(annotation.get("created_at"))
            document.tracks.append(
                Track(clip, person, _marks(results, place, context), order=order)
            )
            for length in (result.get("original_length") for result in results):
                if is_time(length):
                    document.clips[clip] = {
                        "duration": to_duration(length, "s", place, context.options)
                    }
    return document


def _records(record: Record, *keys: str) -> list[Record]:
    lists = (record[key] for key in keys if isinstance(record.get(key), list))
    return [item for items in lists for item in items if isinstance(item, dict)]


def _as_task(item: Any, number: int) -> Record:
    """The full export's form of a task, also from JSON-MIN or a storage's single annotation."""
    if not isinstance(item, dict):
        raise LaughvizError(f"task {number} is not an object. Export the project again.")
    if isinstance(item.get("task"), dict):
        return {"data": item["task"].get("data"), "annotations": [item]}
    if "annotation_id" not in item:
        return item
    data = {key: value for key, value in item.items() if key not in _BOOKKEEPING}
    # The task's own data, such as a transcript's turns, stands among the answers.
    results = [
        {"from_name": key, "value": value}
        for key in data
        for value in _records(data, key)
        if value.keys() & _LABEL_KEYS or value.keys() <= {*_REGION_KEYS, *_ANSWER_KEYS}
    ]
    results += [
        {"from_name": key, "value": {"choices": value}}
        for key, value in data.items()
        if isinstance(value, str | list) and not _records(data, key) and not _is_media_url(value)
    ]
    annotation = {
        "completed_by": item.get("annotator"),
        "created_at": item.get("created_at"),
        "result": results,
    }
    return {
        "id": item.get("id"),
        "data": data,
        "annotations": [annotation] if item["annotation_id"] is not None else [],
    }


def _clean_url(url: str) -> str:
    """The file's path, without a signature or the hash that an upload gets in front."""
    path = url.partition("?d=")[2] or url
    return _UPLOAD.sub("", unquote(path.partition("?")[0].partition("&")[0]))


def _is_media_url(value: Any) -> bool:
    return isinstance(value, str) and is_media(_clean_url(value))


def _media_path(task: Record, number: int) -> str:
    data = task.get("data")
    texts = (
        {k: v for k, v in data.items() if isinstance(v, str) and v}
        if isinstance(data, dict)
        else {}
    )
    urls = [v for v in texts.values() if _is_media_url(v)]
    urls += [v for key, v in texts.items() if re.search("audio|video|url", key)]
    path = _clean_url(urls[0]) if urls else ""
    own = f"task {as_name(task.get('id')) or number}"
    if not file_name(path):
        return own
    # In /get?id=7 only the query tells recordings apart, but a query may hold a signature.
    return path if is_media(path) or "?" not in urls[0].replace("?d=", "") else f"{path} ({own})"


def _person(account: Any) -> str | None:
    if isinstance(account, dict):
        account = account.get("id", account.get("email"))
    name = as_name(account)
    return f"user {name}" if name and name.isdecimal() else name


def _when(value: Record) -> str:
    """A region's times as text, or nothing where its start and end count characters."""
    in_text = "startOffset" in value or (
        isinstance(value.get("text"), str) and all(is_whole(value.get(k)) for k in ("start", "end"))
    )
    times = [value[key] for key in _TIME_KEYS if key in value]
    return repr(times) if times and not in_text else ""


def _regions(results: list[Record]) -> list[list[Record]]:
    """A region's label and each of its choices are separate results, with its id and its times."""
    results = [result for result in results if isinstance(result.get("value"), dict)]
    times = {str(r.get("id")): when for r in results if (when := _when(r["value"]))}
    regions: dict[tuple[object, str | None], list[Record]] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for result in results:
        when, control = _when(result["value"]), str(result.get("from_name"))
        seen[control, when] += 1
        key: tuple[object, str | None] = seen[control, when], when or control  # JSON-MIN has no ids
        if result.get("id") is not None:
            key = str(result["id"]), when or times.get(str(result["id"]))
        regions.setdefault(key, []).append(result)
    return list(regions.values())


def _marks(results: list[Record], place: str, context: Context) -> list[Mark]:
    marks = []
    for parts in _regions(results):
        timed = [part["value"] for part in parts if _when(part["value"])]
        if not timed:
            what = "Label Studio answers that belong to no time range, left out"
            context.note(what, f"{place}, {parts[0].get('from_name')}")
            continue
        about: Mark = {}
        for part in parts:
            for key, value in part["value"].items():
                value = value[0] if isinstance(value, list) and len(value) == 1 else value
                if key in _LABEL_KEYS and "label" not in about:
                    about["label"] = value
                elif key in _ANSWER_KEYS:
                    name = str(part.get("from_name") or key)
                    about[f"{name} ({key})" if name in ("label", "start", "end") else name] = value
            if context.predicting and "score" in part:
                about["score"] = part["score"]
        marks += [
            {"start": start, "end": end, **about} for start, end in _times(timed[0], place, context)
        ]
    return marks


def _times(value: Record, place: str, context: Context) -> Iterator[tuple[float, float]]:
    spans = _records(value, "ranges") if "ranges" in value else [value]
    starts, ends = [span.get("start") for span in spans], [span.get("end") for span in spans]
    intervals = to_intervals(starts, ends, lambda _: place, context.options, units=("s", "s"))
    for start, end in intervals:
        if "ranges" in value:  # frames, counted from 1, both ends included
            fps = frame_rate(context.options)
            start, end = (start - 1) / fps, end / fps
        yield start, end

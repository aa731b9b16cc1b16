"""JAMS: one recording's annotations, each in a namespace and perhaps with its annotator."""

from collections import Counter
from typing import Any

from laughviz.formats.sources import InputFile
from laughviz.formats.tools._tool import PLACE, Found, Record, Tool, attribute, has_keys, objects
from laughviz.formats.vocabulary import as_name


def _read(file: InputFile, content: Any) -> Found:
    annotations = objects(content, "annotations") if has_keys(content, "file_metadata") else []
    if not annotations or not all("namespace" in annotation for annotation in annotations):
        return None
    records: list[Record] = []
    seen: Counter[tuple[str | None, str]] = Counter()
    people = list(map(_annotator, annotations))
    # Where some annotations name nobody, the names cannot be the whole answer.
    who = "annotator" if all(people) else TOOL.maybe_annotator
    for number, (annotation, person) in enumerate(zip(annotations, people, strict=True), 1):
        tier, data = str(annotation["namespace"]), annotation["data"]
        seen[person, tier] += 1
        tier += f" ({seen[person, tier]})" if seen[person, tier] > 1 else ""
        about = {PLACE: f"annotation {number}", who: person, "tier": tier}
        about["duration"] = content["file_metadata"].get("duration")
        if isinstance(data, dict):  # a dense namespace has a list for each key
            data = [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
        records += [about | _mark(item, file.predicting) for item in data] or [about]
    return records


def _annotator(annotation: Record) -> str | None:
    who = (annotation.get("annotation_metadata") or {}).get("annotator")
    if isinstance(who, dict):
        who = next((who[key] for key in ("name", "id", "email") if as_name(who.get(key))), None)
    return as_name(who)


def _mark(observation: Record, is_prediction: bool) -> Record:
    value, confidence = observation.get("value"), observation.get("confidence")
    mark = {"start": observation["time"], "length": observation["duration"]}
    if isinstance(confidence, int | float) and confidence == confidence:
        mark["score" if is_prediction else attribute("confidence")] = confidence
    if isinstance(value, dict):
        return mark | {key if key == "label" else attribute(key): own for key, own in value.items()}
    return mark | {"label": as_name(value)}


TOOL = Tool("JAMS", extensions=("jams",), from_json=_read, maybe_annotator="stated name")

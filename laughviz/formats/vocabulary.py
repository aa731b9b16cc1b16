"""The names that people give to fields, annotators and clips, and what each suggests."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from laughviz.corpus.column import clean_text


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.replace("_", " ") for word in text.split())


MEDIA_EXTENSIONS = _words(
    "wav mp3 flac ogg oga opus m4a aac wma aif aiff caf amr w64 mka au sph "
    "mp4 m4v mov mkv webm avi mpg mpeg wmv ogv flv mts 3gp mxf"
)
CLIP_DETAILS = _words("split subset set fold partition language lang scene scene_label dataset")

_PERSON = "annotator|rater|coder|labell?er|worker|observer|judge|reviewer|transcriber|user|listener"
_RECORDING = "clip|video|audio|file|recording|media|sound|wav|movie|episode|utterance|sample|item"
_NAMED = "(?: ?(?:file|filename))?(?: ?(?:name|id|uid|path|url|key|no|number))?"
_NUMBER = "(?:no|num|number|index|idx)"
# Earlier patterns win where a file has several fields for one role.
_ROLES = (
    ("clip", "clip(?: ?(?:name|id))?"),
    ("clip", "observation id"),
    ("clip", f"(?:video|recording|audio|file|media|sound|wav|movie|episode){_NAMED}"),
    ("clip", "begin (?:file|path)|fname|ytid|youtube id|vid|uri|path|(?:sample|item) (?:id|name)"),
    ("clip", "(?:stimulus|meeting)(?: (?:id|name))?"),
    ("annotator", f"(?:annotator|rater|coder|labell?er){_NAMED}"),
    ("annotator", f"(?:{_PERSON}){_NAMED}|(?:ann|annot)(?: ?(?:name|id|no|number))?"),
    ("annotator", "(?:annotated|labell?ed|completed|created) by"),
    ("tier", "tier(?: (?:name|id))?|layer"),
    ("label", "labels?|event labels?|behaviou?r"),
    (
        "label",
        "(?:event|sound|label|class)(?: (?:type|class|name))?|species|common name|annotation",
    ),
    ("label", "category|tags?|code|type|value|text"),
    ("duration", f"(?:{_RECORDING}|total) ?(?:duration|length|len|dur)"),
    ("length", "(?:event |segment |laugh(?:ter)? )?(?:duration|dur|length|len)|delta"),
    ("score", "score|confidence|conf|prob|probability|likelihood"),
    ("pass", f"(?:annotation )?(?:pass|attempt|revision)(?: {_NUMBER})?|annotation round"),
    ("pass", f"(?:repeat|rep) {_NUMBER}"),
    ("fps", "fps"),
)
_EDGES = {
    "start": _words("start onset begin beg beginning starts onsets starttime begintime tmin xmin"),
    "end": _words("end offset stop finish ends offsets endtime stoptime tmax xmax"),
}
_EDGES_ALONE = {"from": "start", "t0": "start", "in": "start", "to": "end", "out": "end"}
_FILLERS = _words("time times timestamp timecode t ts at")
_NOT_A_TIME = {
    *_words("file path comment date image freq frequency hz clock hour char index"),
    *_words("bias std sd spread variance iqr mad error band tolerance disagreement"),
}
_UNITS = (
    ("s", "(?:hh? )?mm ss(?: (?:ms|msec|mmm|sss|fff?))?|ss msec|s|secs?|seconds?"),
    ("ms", "ms|msecs?|millis|millisecs?|milliseconds?"),
    ("frames", f"frames?(?: {_NUMBER})?|pal|ntsc|smpte"),
    ("min", "mins?|minutes?"),
    ("samples", "samples?|samp"),
)

_PERSON_NAME = re.compile(
    rf"(?i:(?<![a-z])(?:{_PERSON})(?![a-z])|^(?:ann|annot)\W?_?\d+$)|^[AaRr]_?\d\d?$"
    r"|\w@[a-z\d-]+(?:\.[a-z]{2,})+"
)
_CLIP_NAME = re.compile(
    rf"(?<![a-z])(?:(?:{_RECORDING}|rec|ep|vid|take|part|seg|segment|session|scene|track|batch|day"
    rf"|trial|show|meeting|interview)\W?_?\d|(?:train|test|dev|val|valid|validation|eval)(?![a-z]))",
    re.IGNORECASE,
)
_LAYER_NAME = re.compile(
    r"laugh|chuckl|giggl|applau|smil|speech|spch|speak|spk|music|noise|silen|word|phon|syll|utter"
    r"|transcri|translat|gloss|gesture|gaze|comment|sentence|chunk|marker|ortho|event|default"
    r"|(?<![a-z])(?:[lr]h|left|right|hands?|head|face|eyes?|mouth)(?![a-z])",
    re.IGNORECASE,
)
_POOLED = re.compile(
    r"(?:consensus|majority|merged|matched|clustered|aggregated?|adjudicated|reconciled)\b.*"
    r"|median|mean|average|union|intersection|clusters|ground truth|gold standard"
)
# What people and tools add to a recording's name when they save its annotations.
_FILE_TAIL = re.compile(
    r"(?:[._ -]+(?:table\.\d+|selections?|labels?|annotations?|laughter|laughs|events|segments"
    r"|predictions?|preds?|eaf|textgrid|audacity|birdnet|selection\.table|results))+$",
    re.IGNORECASE,
)
_PERSON_TAIL = re.compile(rf"(?i:(?:{_PERSON})[_ -]?)?[^_. ()-]+(?=\)?$)")
_PERSON_HEAD = re.compile(rf"(?i:(?:{_PERSON})[_ -]?)?[^_. ()-]+")
_SEPARATORS = "_. ()-"


@dataclass(frozen=True)
class Meaning:
    """What a column's or key's name says."""

    role: str | None = None
    rank: int = 0  # the lowest wins among fields of one role
    unit: str | None = None
    rest: str = ""  # the other words in the name of a start or end: "A1" in "A1_onset"


@lru_cache(4096)
def as_words(name: str) -> str:
    """A name as lower-case words.

    >>> as_words("Begin Time (s)"), as_words("annotatorID"), as_words("start_ms")
    ('begin time s', 'annotator id', 'start ms')
    """
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", clean_text(name)))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


@lru_cache(4096)
def meaning(name: str) -> Meaning:
    """
    >>> meaning("Begin Time - msec")
    Meaning(role='start', rank=1, unit='ms', rest='')
    """
    if (name.startswith(("mark.", "clip.")) and name != "clip.duration") or len(name) > 80:
        return Meaning()
    text = as_words(name).replace("frame rate", "fps").replace("fps frame s", "fps")
    bare, unit = _without_unit(text)
    for rank, (role, pattern) in enumerate(_ROLES):
        if re.fullmatch(pattern, bare if role in ("duration", "length") else text):
            return Meaning(role, rank + (unit == "frames"), unit)
    words = re.sub(r"\b(start|end|onset|offset)(?=\d)", r"\1 ", bare).split()
    rank = (None, "s", "ms", "min", "frames", "samples").index(unit) // 2
    if bare in _EDGES_ALONE:
        return Meaning(_EDGES_ALONE[bare], 9, unit)
    if text.startswith("time offset"):  # BORIS's shift of a whole observation
        return Meaning()
    for role, synonyms in _EDGES.items():
        if set(words) & set(synonyms) and not set(words) & _NOT_A_TIME:
            rest = " ".join(
                word for word in words if word not in (*_EDGES["start"], *_EDGES["end"])
            )
            return Meaning(role, rank, unit, rest)
    return Meaning(unit=unit)


def roles_by_name(names: Iterable[str]) -> dict[str, str]:
    """The best name for each role.

    >>> roles_by_name(["Rater", "File", "onset", "Dur"])
    {'start': 'onset', 'clip': 'File', 'annotator': 'Rater', 'length': 'Dur'}
    """
    roles: dict[str, str] = {}
    for name in sorted(names, key=lambda name: (bool(meaning(name).rest), meaning(name).rank)):
        if role := meaning(name).role:
            roles.setdefault(role, name)
    return roles


def as_name(value: Any) -> str | None:
    """A clip's or an annotator's name, whether a file holds it as text or as a number."""
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    return None if value is None or value == "" else str(value)


def is_media(name: str) -> bool:
    return "." in name and name.rpartition(".")[2].lower() in MEDIA_EXTENSIONS


def without_media_extension(name: str) -> str:
    return name.rpartition(".")[0] if is_media(name) else name


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def sounds_like_person(name: str) -> bool:
    """Whether the name says that it is an annotator's: rater_2, A1, an e-mail address."""
    return bool(_PERSON_NAME.search(name))


def is_persons_tier(tier: str) -> bool:
    """As `sounds_like_person`, but a tier's listener or user is someone in the recording."""
    return sounds_like_person(re.sub("(?i)listener|user", "", tier))


def sounds_like_clip(name: str) -> bool:
    return is_media(name) or bool(_CLIP_NAME.search(name))


def sounds_like_layer(name: str) -> bool:
    """Whether the name is that of a kind of event, or of a layer of a transcript."""
    return bool(_LAYER_NAME.search(name)) and not sounds_like_person(name)


def is_pooled(name: str) -> bool:
    """Whether the name says that its marks were made from several annotators'."""
    return bool(_POOLED.fullmatch(as_words(name)))


def layer_kinds(names: Iterable[str]) -> set[str]:
    """
    >>> sorted(layer_kinds(["speaker1", "Speaker 2", "laughs", "ana"]))
    ['laugh', 'speak']
    """
    return {found[0].lower() for name in names if (found := _LAYER_NAME.search(name))}


def trimmed_stem(stem: str) -> str:
    """
    >>> trimmed_stem("MSD-0003.Table.1.selections"), trimmed_stem("408.mp4_labels")
    ('MSD-0003', '408.mp4')
    """
    return _FILE_TAIL.sub("", stem) or stem


def split_stem(stem: str, rule: str) -> tuple[str, str] | None:
    """A file's name as (annotator, clip), by its suffix or prefix.

    >>> split_stem("ep_01_rater_2", "suffix"), split_stem("ana - ep_01", "prefix")
    (('rater_2', 'ep_01'), ('ana', 'ep_01'))
    """
    found = _PERSON_TAIL.search(stem) if rule == "suffix" else _PERSON_HEAD.match(stem)
    if not found:
        return None
    before, after = stem[: found.start()].rstrip(_SEPARATORS), stem[found.end() :]
    rest = before if rule == "suffix" else re.sub(r"^(?: - |[_. -])", "", after)
    return (found[0], trimmed_stem(rest)) if rest else None


def _without_unit(text: str) -> tuple[str, str | None]:
    said = (
        (unit, re.search(rf"(?: in)?(?:^| )(?:{words})(?= |$)", text)) for unit, words in _UNITS
    )
    unit, found = next(((unit, found) for unit, found in said if found), (None, None))
    bare = text[: found.start()] + text[found.end() :] if found else text
    return " ".join(word for word in bare.split() if word not in _FILLERS), unit

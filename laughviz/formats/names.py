"""What the names of files, folders, tiers and people sound like, and the pieces they have."""

import re
from collections.abc import Collection
from enum import IntEnum
from functools import lru_cache

from laughviz.corpus.column import comparable
from laughviz.formats.vocabulary import (
    PERSON,
    RECORDING,
    as_words,
    file_name,
    is_media,
    without_media_extension,
)

SOLE_ANNOTATOR = "annotator"
SPLITS = {"train", "test", "dev", "val", "valid", "validation", "eval"}

_TITLED = re.compile(
    rf"(?<![a-z])(?:{PERSON})(?![a-z])|^(?:ann|anno|annot)\W?_?r?\d+$|\w@[a-z\d-]+\.[a-z]{{2}}",
    re.IGNORECASE,
)
_CODED = re.compile(r"(?:[AaRr]_?|unnamed )\d\d?")
_CLIP = re.compile(
    rf"(?<![a-z])(?:(?:{RECORDING}|rec|ep|vid|take|part|seg|segment|session|scene|track|batch|day"
    r"|trial|show|meeting|interview)\W?_?\d|(?:train|test|dev|val|valid|validation|eval)(?![a-z]))",
    re.IGNORECASE,
)
_LAYER = re.compile(
    r"laugh|chuckl|giggl|applau|smil(?!ja)|speech|spch|speak|spk|music|noise|silen|syll|utter"
    r"|transcri|translat|gloss|gesture|gaze|comment|sentence|chunk|marker|ortho|event|default"
    r"|(?<![a-z])(?:[lr]h|left|right|hands?|head|face|eyes?|mouth|words?|phone(?:me)?s?)(?![a-z])",
    re.IGNORECASE,
)
# Words that studies name their conditions, participants and folders with.
_NOBODY = re.compile(
    r"\b(?:control|baseline|novel|familiar|treat(?:ment|ed)|exp|experiment\w*|condition|group|pilot"
    r"|pre|post|before|after|early|late|first|second|main|practice|training|front|back|side|top|cam"
    r"|morning|evening|day|night|high|low|positive|negative|neutral|yes|no|on|off|fe?male|male"
    r"|mother|father|mum|mom|dad|parent|child|infant|baby|adult|teacher|student|doctor|patient"
    r"|audio|video|visual|sound|text|all|data(?:set)?|raw|clean(?:ed)?|processed|old|new|copy|backup"
    r"|results?|out(?:put)?|exports?|annotations?|labels?|marks|files|clips|notes?|summary|sheet"
    r"|table|template|combined|full|eaf|elan|praat|textgrids?|boris|audacity|csv|txt|json)\b"
)
_PARTICIPANT = re.compile("(?i)participant|speaker|subject|listener|user|animal|actor|channel")
_SECOND_CODING = re.compile(r"\b(?:rel|reli|reliability|irr|recoded?|double|second|check)\b")
_POOLED = re.compile(
    r"(?:consensus|majority|merged|matched|clustered|aggregated?|adjudicated|reconciled)\b.*"
    r"|median|mean|average|union|intersection|clusters|ground truth|gold standard"
)
_REFERENCE = re.compile(r"(?:\w+ )?gt|(?:gold|reference|ref|original|final)(?: \w+)?")
_DERIVED = re.compile(
    r"\b(?:gold\w*|gt|ref|reference|final|truth|groundtruth|master|key|vote[ds]?|voting|avg|agreed"
    r"|agreement|combined|resolved|consensus|majority|merged?|pooled|overlap|all|both|curated)\b"
)
_MACHINE = re.compile(
    r"\b(?:pred(?:s|icted|ictions?)?|models?|auto(?:mat\w+)?|detect(?:or|ions?)|system|machine"
    r"|algo(?:rithm)?|classifier|baseline|asr|vad|cnn|birdnet|whisper|hyp(?:othesis)?)\d*\b"
)
# What people and tools add to a recording's name when they save its annotations.
_FILE_TAIL = re.compile(
    r"(?:[._ -]+(?:table\.\d+|selections?|labels?|annotations?|laughter|laughs|events|segments"
    r"|predictions?|preds?|eaf|textgrid|audacity|birdnet|selection\.table|results))+$",
    re.IGNORECASE,
)
# Uploading rewrites these in a file's name. Only between digits do they tell clips apart.
_IGNORED = re.compile(r"((?<=\d)[ _()\[\]&',]+(?=\d))|[ _()\[\]&',]+")
_SEPARATORS = "_. ()|#@/:-"
_WORD = rf"(?:(?i:{PERSON})[_ -]?)?[^_. ()|#@/:-]++"
_GAP = r"[_. ()|#@/:-]"
# The pieces of a name that can stand for a role. Each is its pattern's group.
PIECES = {
    "last": re.compile(rf"(?:^|{_GAP})({_WORD})\)?$"),
    "first": re.compile(rf"^({_WORD})"),
    **{f"word{n}": re.compile(rf"^(?:{_WORD}{_GAP}+){{{n - 1}}}({_WORD})") for n in range(2, 7)},
    "first2": re.compile(rf"^({_WORD}{_GAP}+{_WORD})"),
    "ending": re.compile(r"(?<=\d)([^\W\d_]+)$"),
    "number": re.compile(r"(\d+)"),
    "repeat": re.compile(
        r"((?<=[ _.(-])(?i:repeat|rep|redo|retest|pass|round)[ _-]?\d?|(?<=\d[ _#-])[2-9]"
        r"|(?<=\d \()[2-9])\)?$"
    ),
}


class Sound(IntEnum):
    """How much a set of names sounds like annotators'."""

    OTHER = 0
    PERSONAL = 1  # Ana, ben, JM
    CODED = 2  # A1, R2
    TITLED = 3  # rater_2, an e-mail address


def sound_of(names: Collection[str]) -> Sound:
    """That of the least convincing, leaving aside a consensus and the like.

    >>> [sound_of(n).name for n in (["Ana", "gold"], ["A1"], ["coder 2"], ["Ana", "take2"])]
    ['PERSONAL', 'CODED', 'TITLED', 'OTHER']
    """
    sounds = []
    for name in names:
        if sound := _sound(name):
            sounds.append(sound)
        elif not (is_derived(name) or is_machine(name)):
            return Sound.OTHER
    return min(sounds, default=Sound.OTHER)


@lru_cache(4096)
def _sound(name: str) -> Sound:
    # In take1_rater_2 only a piece is the annotator's.
    if _TITLED.search(name) and ("@" in name or len(re.findall(r"\d+", name)) < 2):
        return Sound.TITLED
    if _CODED.fullmatch(name):
        return Sound.CODED
    words = as_words(name)
    is_name = words.replace(" ", "").isalpha() and 1 < len(words) < 30 and words.count(" ") < 3
    is_other = is_thing(name) or is_derived(name) or is_machine(name)
    return Sound.PERSONAL if is_name and not is_other else Sound.OTHER


def sounds_like_annotator(name: str) -> bool:
    """Whether the name itself says so, as rater_2 and A1 do and Ana does not."""
    return _sound(name) >= Sound.CODED


def is_thing(name: str) -> bool:
    """Whether it sounds like a clip, a kind of event, a condition or a folder."""
    is_other = _NOBODY.search(as_words(name)) or _LAYER.search(name) or sounds_like_clip(name)
    return bool(is_other) and not _TITLED.search(name)


def is_participant(name: str) -> bool:
    """Whether a tier or column is named for someone in the recording."""
    return bool(_PARTICIPANT.search(name))


def sounds_like_clip(name: str) -> bool:
    return is_media(name) or bool(_CLIP.search(name))


def layer_kind(name: str) -> str | None:
    """The kind of event, or the layer of a transcript, that a tier is named for.

    >>> layer_kind("Speaker 2"), layer_kind("laughs"), layer_kind("Phong")
    ('speak', 'laugh', None)
    """
    found = _LAYER.search(name)
    return found[0].lower() if found else None


def is_second_coding(name: str) -> bool:
    return bool(_SECOND_CODING.search(as_words(name)))


def is_pooled(name: str) -> bool:
    """Whether the name says that its marks were made from several annotators'."""
    return bool(_POOLED.fullmatch(as_words(name)))


def is_reference(name: str) -> bool:
    """Among names such as A1 and A2 these are nobody; among Ana and Ben, perhaps a surname."""
    return bool(_REFERENCE.fullmatch(as_words(name)))


def is_derived(name: str) -> bool:
    """Whether the name could be that of a consensus or a gold standard."""
    return is_pooled(name) or bool(_DERIVED.search(as_words(name)))


def is_machine(name: str) -> bool:
    return bool(_MACHINE.search(as_words(name)))


def piece(name: str, which: str) -> str:
    """One of `PIECES`, or "" if the name has none. With "but-" in front, the rest of the name.

    >>> [piece("ep_01_rater_2", which) for which in ("last", "but-last", "word2", "but-word2")]
    ['rater_2', 'ep_01', '01', 'ep_rater_2']
    """
    name = without_media_extension(name)
    if which == "name":
        return file_name(name)
    found = PIECES[which.removeprefix("but-")].search(name)
    if not which.startswith("but-"):
        return found[1] if found else ""
    if not found:
        return name
    before, after = name[: found.start(1)].rstrip(_SEPARATORS), name[found.end(1) :]
    rest = before + after.rstrip(")") if before else re.sub(rf"^(?: - |{_GAP})", "", after)
    return trimmed_stem(rest)


def shared_start(name: str, others: Collection[str]) -> str:
    """The shortest of the other names that this one adds words to, or else the name itself.

    >>> shared_start("p01_rel", {"p0", "p01"}), shared_start("p01", {"p0", "p01_rel"})
    ('p01', 'p01')
    """
    cuts = re.finditer(rf"{_GAP}|(?<=\d)(?=[^\W\d])", name)
    return next((name[: cut.start()] for cut in cuts if name[: cut.start()] in others), name)


def trimmed_stem(stem: str) -> str:
    """
    >>> trimmed_stem("MSD-0003.Table.1.selections"), trimmed_stem("408.mp4_labels")
    ('MSD-0003', '408.mp4')
    """
    return _FILE_TAIL.sub("", stem) or stem


def clip_key(name: str) -> str:
    """What is the same in all spellings of a clip's name.

    >>> clip_key("audio/Take 1.wav")
    'take1'
    >>> clip_key("take 1 (2).eaf"), clip_key("take_1_2.eaf")
    ('take1_2.eaf', 'take1_2.eaf')
    """
    bare = without_media_extension(file_name(name).strip())
    bare = bare.lower() if bare.isascii() else comparable(bare)
    return _IGNORED.sub(lambda gap: "_" * bool(gap[1]), bare) or bare


def person_key(name: str) -> str:
    return comparable(name).removesuffix(".")

"""The corpus file: laughviz's own JSON."""

from typing import Any

from laughviz.base.errors import LaughvizError
from laughviz.corpus.build import build_corpus
from laughviz.corpus.model import Corpus
from laughviz.formats.annotators import SOLE_ANNOTATOR
from laughviz.formats.document import Document, Track
from laughviz.formats.jsontext import not_finite
from laughviz.formats.sources import Source
from laughviz.formats.vocabulary import as_words, meaning
from laughviz.formats.writers.native import FORMAT, OWN_KEYS, VERSION


def is_corpus_file(content: Any) -> bool:
    """Whether it says that it is one, or else uses our keys throughout its first clips."""
    if not isinstance(content, dict):
        return False
    if _claims_to_be_ours(content):
        return True
    clips = content.get("clips")
    return (
        isinstance(clips, list)
        and any(map(_is_our_clip, clips[:50]))
        and all(_is_our_clip(clip) or _lacks_a_key(clip) for clip in clips[:50])
        and not any(meaning(key).role or "unit" in key for key in content)
    )


def _claims_to_be_ours(content: dict[str, Any]) -> bool:
    return as_words(str(content.get("format"))[:40]) == as_words(FORMAT)


def _lacks_a_key(clip: Any) -> bool:
    return not isinstance(clip, dict) or not {"name", "annotations"} <= clip.keys()


def _is_our_clip(clip: Any) -> bool:
    if _lacks_a_key(clip) or not isinstance(clip["annotations"], dict):
        return False
    if any(
        meaning(key).role in ("duration", "length", "annotator", "fps")
        for key in clip.keys() - {"duration"}
    ):
        return False
    return all(
        isinstance(marks, list)
        and all(
            isinstance(m, dict) and isinstance(m.get("start"), int | float) and "end" in m
            for m in marks
        )
        for marks in clip["annotations"].values()
    )


def as_document(corpus: Corpus, source: Source) -> Document:
    """A corpus file, ready to be joined with others."""
    document = Document(
        source, "laughviz", is_ours=True, metadata={"name": corpus.name, **corpus.metadata}
    )
    document.local_accounts = corpus.annotators == (SOLE_ANNOTATOR,)
    for clip in corpus.clip_records():
        name, annotations = clip.pop("name"), clip.pop("annotations")
        document.clips[name] = clip
        document.tracks += [Track(name, person, marks) for person, marks in annotations.items()]
    return document


def read_corpus(content: dict[str, Any], text: str, *, name: str) -> Corpus:
    """The corpus in a parsed corpus file. `name` stands in where the file gives none."""
    version = content.get("version", VERSION)
    if _claims_to_be_ours(content) and str(version) not in (f"{VERSION}", f"{VERSION}.0"):
        raise LaughvizError(
            f'"version" is {repr(version)[:40]}, and this release reads version {VERSION} of the '
            "corpus file. Upgrade laughviz, or correct the version."
        )
    if not isinstance(content.get("clips"), list):
        raise LaughvizError('"clips" is missing or not a list. List the clips under that key.')
    corpus = build_corpus(
        content["clips"],
        name=str(content.get("name") or name),
        metadata={key: value for key, value in content.items() if key not in OWN_KEYS},
    )
    if ("NaN" in text or "Infinity" in text) and (place := not_finite(content)):
        raise LaughvizError(f"{place}: NaN and Infinity are not JSON. Give a number, or null.")
    return corpus

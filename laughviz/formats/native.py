"""The corpus file: laughviz's own JSON."""

import json
import math
from typing import Any

from laughviz.corpus.build import build_corpus
from laughviz.corpus.model import Corpus
from laughviz.errors import LaughvizError
from laughviz.formats.jsontext import find

FORMAT = "laughviz-corpus"
VERSION = 1
_OWN_KEYS = ("format", "version", "name", "clips")


def read_corpus(content: dict[str, Any], text: str, *, name: str) -> Corpus:
    """The corpus in a parsed corpus file. `name` stands in where the file gives none."""
    version = content.get("version", VERSION)
    if content.get("format") == FORMAT and str(version) not in (f"{VERSION}", f"{VERSION}.0"):
        raise LaughvizError(
            f'"version" is {repr(version)[:40]}, and this release reads version {VERSION} of the '
            "corpus file. Upgrade laughviz, or correct the version."
        )
    if not isinstance(content.get("clips"), list):
        raise LaughvizError('"clips" is missing or not a list. List the clips under that key.')
    corpus = build_corpus(
        content["clips"],
        name=str(content.get("name") or name),
        metadata={key: value for key, value in content.items() if key not in _OWN_KEYS},
    )
    if ("NaN" in text or "Infinity" in text) and (place := find(content, _not_finite, float)):
        raise LaughvizError(f"{place}: NaN and Infinity are not JSON. Give a number, or null.")
    return corpus


def corpus_to_json(corpus: Corpus) -> bytes:
    """The corpus file, with a line for each clip."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    head = {"format": FORMAT, "version": VERSION, "name": corpus.name}
    head |= {key: value for key, value in corpus.metadata.items() if key not in _OWN_KEYS}
    clips = ",\n".join(map(encode, corpus.clip_records()))
    return f'{encode(head)[:-1]}, "clips": [\n{clips}\n]}}\n'.encode()


def _not_finite(number: float) -> bool:
    return not math.isfinite(number)

"""Signs that rows which are read as one person's look at one clip are more than that."""

import re

import numpy as np

from laughviz.base.arrays import Floats, Ints
from laughviz.formats.origins import Batch
from laughviz.formats.vocabulary import as_words

# Headings that describe a mark, and so name no annotator or clip.
_ATTRIBUTE = re.compile(
    r"\b(?:intensity|source|speaker|channel|comments?|notes?|score|confidence|condition|language"
    r"|split|modifiers?|category|type|description|quality|freq|hz|date|fps|duration|length)\b"
)
_MEASURE = re.compile(r"-?\d*[.,]\d+(?:e-?\d+)?")


def is_attribute(column: str) -> bool:
    return bool(_ATTRIBUTE.search(as_words(column)))


def could_name(batch: Batch, column: str) -> bool:
    """Whether a column's values recur, and are no measurements."""
    names = batch.names(column).present()
    is_recurring = 1 < len(names) <= len(batch) * 0.75 + (len(batch) == 2)
    return is_recurring and not any(_MEASURE.fullmatch(name) for name in names[:50])


def self_overlap(group: Ints, start: Floats, end: Floats) -> float:
    """The share of marks that overlap an earlier one of their own group."""
    is_mark = np.isfinite(start + end) & (end > start)
    order = np.flatnonzero(is_mark)[np.lexsort((start[is_mark], group[is_mark]))]
    if len(order) < 2:
        return 0.0
    # Each group is moved far along the time line, so that one running maximum serves them all.
    shift = np.cumsum(np.diff(group[order], prepend=0) != 0) * (
        end[order].max() - start[order].min() + 1
    )
    reach = np.maximum.accumulate(end[order] + shift)
    return float(((start[order] + shift)[1:] < reach[:-1] - 0.01).sum() / len(order))

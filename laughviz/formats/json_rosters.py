"""Who looked at a clip, where the events alone do not tell: lists of clips, and head counts."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from laughviz.formats.document import Context, Track
from laughviz.formats.json_keys import Record, is_head_count
from laughviz.formats.json_walk import Leaf
from laughviz.formats.vocabulary import as_name, meaning, plain

_SKIPPED = {
    **dict.fromkeys(("skipped", "was cancelled", "cancelled"), (True,)),
    **dict.fromkeys(("annotated", "is annotated", "seen", "assigned"), (False,)),
    "status": ("skipped", "cancelled", "pending", "unassigned", "not_annotated"),
}


def tells_of_skipping(key: str) -> bool:
    return plain(key) in _SKIPPED


def is_skipped(leaf: Leaf) -> bool:
    return any(
        value in _SKIPPED.get(plain(field.name), ()) and isinstance(value, bool | str)
        for field, value in leaf.said.items()
    )


def listed_clips(
    leaves: Sequence[Leaf], clips: Collection[str | None], clip_key: str
) -> Iterator[tuple[str, Leaf, Record]]:
    """The records of a separate list of clips: each one's name, its place and its own fields."""
    records = [(leaf, _own_fields(leaf)) for leaf in leaves if leaf.steps]
    matches = Counter(
        key
        for _, own in records
        for key, value in own.items()
        if meaning(key).role in (None, "clip") and as_name(value) in clips
    )
    key = max(matches, key=matches.__getitem__, default=clip_key)
    for leaf, own in records:
        if (name := as_name(own.get(key))) and (matches or key):
            yield name, leaf, own


def unnamed_lookers(
    tracks: Sequence[Track], clips: Mapping[str | None, Record], context: Context
) -> Iterator[Track]:
    """A clip with more annotators than its marks name was seen by others, who found nothing."""
    named = Counter(clip for clip, _ in {(track.clip, track.annotator) for track in tracks})
    everyone = len({track.annotator for track in tracks})
    for clip, about in clips.items():
        counts = (n for key, n in about.items() if is_head_count(key) and isinstance(n, int))
        count = next(counts, 0)
        # A count far above the number of people in the file is no head count to trust.
        absent = max(min(count, 2 * everyone) - named[clip], 0)
        what = "Annotators whom a clip counts but does not name, read as “unnamed” finding nothing"
        context.note(what, f"clip {clip!r}", absent)
        yield from (Track(clip, f"unnamed {number + 1}") for number in range(absent))


def _own_fields(leaf: Leaf) -> Record:
    """With the key that the record stands under, which has no name."""
    return leaf.own | ({"": leaf.under} if isinstance(leaf.steps[-1], str) else {})

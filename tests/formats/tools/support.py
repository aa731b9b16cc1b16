"""Tools' files as text, and what one annotator's file holds."""

from tests.formats.support import counted, load

TWO = [(1, 2), (3, 4)]


def tabs(*rows):
    return "".join(row.replace("|", "\t") + "\n" for row in rows)


def all_marks(corpus):
    clips = corpus.clip_records()
    return [mark for clip in clips for own in clip["annotations"].values() for mark in own]


def spans(corpus):
    return sorted((mark["start"], mark["end"]) for mark in all_marks(corpus))


def points(corpus):
    return counted(corpus, "no length")


def alone(folder, name, content, **options):
    """A file that is one person's work."""
    return load(folder, {name: content}, annotator_from="single", **options)

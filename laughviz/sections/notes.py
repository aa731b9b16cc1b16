"""What is said of a corpus as a whole: its size, and why a figure is missing or in doubt."""

from laughviz.base import paper
from laughviz.base.wording import count, coverage
from laughviz.corpus.model import Corpus
from laughviz.stats.bands import Bands, residuals_needed
from laughviz.study.study import Study

PUBLISHED = (
    f"The paper's figures are those published in “{paper.TITLE}” for its own corpus, "
    f"{paper.CORPUS}. They are not computed here."
)


def no_band(bands: Bands) -> str:
    """Why there is no finite band."""
    return (
        f"There is no finite band: {coverage(bands.miscoverage)} coverage needs "
        f"{count(residuals_needed(bands.miscoverage), 'residual')}, and there "
        f"{'is' if bands.n == 1 else 'are'} {bands.n:,}. A residual comes from a mark that "
        f"{count(bands.min_comarkers, 'other annotator')} also made."
    )


def size_of(corpus: Corpus) -> str:
    return (
        f"{count(len(corpus.marks), 'mark')} by "
        f"{count(len(corpus.annotators), 'annotator')} on "
        f"{count(len(corpus.clips), 'clip')}"
    )


def no_clips(study: Study) -> str:
    """Why the selection is empty."""
    panels = study.browsable.selection.annotators_per_clip
    if not len(panels):
        return "No clip is left: nobody looked at any clip that the filters keep."
    if len(study.browsable.selection.annotators) == 1:
        return "There is one annotator, and agreement needs at least two on the same clip."
    if panels.max() == 1:
        return "No two annotators looked at the same clip, so their agreement cannot be measured."
    return (
        f"No clip has {study.min_annotators} annotators; the most is {panels.max()}. "
        "Lower the minimum number of annotators."
    )


def no_events(study: Study) -> str | None:
    """Why the selected clips have no event, if they have none."""
    if not len(study.selection.marks):
        return "Nobody marked anything in these clips, so there is no disagreement to measure."
    return None if len(study.events) else "No event passes the filters."


def guessed_durations(study: Study) -> str | None:
    """The caveat for a frame statistic, where it has one."""
    guessed = int(study.selection.guessed.sum())
    if not guessed:
        return None
    clips = count(len(study.selection.clips), "clip")
    return (
        f"The duration is unknown for {guessed:,} of {clips}, so the last mark stands in for it. "
        "Frame statistics depend on durations: supply them, or the media."
    )

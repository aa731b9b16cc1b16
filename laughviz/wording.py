"""How figures are written for people, alike in the app, the terminal and the report."""

from laughviz.corpus.model import Corpus
from laughviz.stats.bands import Bands, residuals_needed
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.rates import Rate
from laughviz.study import Study

UNDEFINED = "–"
SIMULATED = "Simulated data: it shows how laughviz works, and is no evidence for the papers."


def number(value: float | None, places: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:.{places}f}"


def seconds(value: float | None, *, sign: str = "") -> str:
    """
    >>> seconds(0.727, sign="±"), seconds(12.58), seconds(None)
    ('±0.73 s', '12.6 s', '–')
    """
    return UNDEFINED if value is None else f"{sign}{value:,.{2 if abs(value) < 10 else 1}f} s"


def percent(value: float | None, places: int = 0) -> str:
    """A share, never rounded to all or none when it is not.

    >>> percent(0.516), percent(0.998), percent(0.001), percent(1.0)
    ('52%', '>99%', '<1%', '100%')
    """
    if value is None:
        return UNDEFINED
    step = 0.01 / 10**places
    if 0 < value < step / 2:
        return f"<{step:.{places}%}"
    return f">{1 - step:.{places}%}" if 1 - step / 2 <= value < 1 else f"{value:.{places}%}"


def times(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.2f}×"


def count(amount: int, thing: str, plural: str = "") -> str:
    """
    >>> count(1, "clip"), count(1200, "clip"), count(2, "miss", "misses")
    ('1 clip', '1,200 clips', '2 misses')
    """
    return f"{amount:,} {thing if amount == 1 else plural or thing + 's'}"


def interval(ends: tuple[float, float] | None, places: int = 3) -> str:
    return f"{ends[0]:.{places}f} to {ends[1]:.{places}f}" if ends else UNDEFINED


def estimate(figure: Estimate, places: int = 3) -> str:
    """
    >>> estimate(Estimate(0.757, (0.742, 0.769)))
    '0.757 (95% CI 0.742 to 0.769)'
    """
    ends = f" (95% CI {interval(figure.interval, places)})" if figure.interval else ""
    return number(figure.value, places) + ends


def rate(share: Rate) -> str:
    """
    >>> rate(Rate(77, 100)), rate(Rate(3, 6))
    ('77% (77 of 100)', '3 of 6, too few to tell')
    """
    if not share.total:
        return UNDEFINED
    counts = f"{share.count:,} of {share.total:,}"
    return f"{counts}, too few to tell" if share.too_few else f"{percent(share.value)} ({counts})"


def coverage(miscoverage: float) -> str:
    """
    >>> coverage(0.1), coverage(0.025)
    ('90%', '97.5%')
    """
    return f"{100 * (1 - miscoverage):.6g}%"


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

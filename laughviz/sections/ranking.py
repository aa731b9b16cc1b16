"""The ranking experiment in words and tables (the paper's section 5.3 and Fig. 5)."""

from collections.abc import Iterable
from itertools import pairwise

from laughviz.base import paper, wording
from laughviz.scoring.jitter import ANNOTATOR, CONSENSUS
from laughviz.scoring.ranking import Ranking
from laughviz.sections.table import PERCENT, SCORE, Field, Table, percent
from laughviz.sections.verdicts import direction
from laughviz.stats.rates import FEW_EVENTS

RULE_NAMES = {
    "single": "Frame F1, one annotator",
    "multi": "Frame F1, all annotators",
    "soft_iou": "Soft IoU",
    "band": "Band score alone",
    "full": "Full score",
}
PAPERS_WEIGHTS = (0.25, 0.75)
_FLAT = 0.01  # a figure that moves by less than this does not move

_RIGHT = Field("Right", PERCENT, "Trials in which the less jittered system scores strictly higher")
_OVER_SEEDS = Field("Over seeds", "", "The lowest and the highest share over seeds")
_PUBLISHED = Field("The paper's", PERCENT, f"As published for {paper.CORPUS}; not computed here")
_NOTHING_TO_JITTER = {
    CONSENSUS: "No clip that two people saw has an event that most of its annotators marked",
    ANNOTATOR: "No clip that two people saw has a mark",
    "localizer": "This localizer predicts nothing on any marked clip that two people saw",
}


def ranking_sentence(ranking: Ranking) -> str:
    """Whether one annotator ranks systems as reliably as all of them do."""
    if not ranking.clips:
        return f"{_NOTHING_TO_JITTER[ranking.source]}, so there are no systems to rank."
    single, soft = ranking.rules["single"], ranking.rules["soft_iou"]
    result = (
        f"the better of two systems wins {wording.percent(single.accuracy.value)} of "
        f"{wording.count(ranking.trials, 'trial')} against one annotator, and "
        f"{wording.percent(soft.accuracy.value)} against all of them by soft IoU"
    )
    if ranking.clips < FEW_EVENTS:
        return f"On {wording.count(ranking.clips, 'clip')}, too few to tell, {result}."
    verdicts = {"above": "less reliable", "below": "more reliable"}
    verdict = verdicts.get(direction(soft.gain, 0), "not clearly less reliable here")
    return f"A single reference is {verdict}: {result}, a gap of {wording.points(soft.gain, 1)}."


def ranking_notes(ranking: Ranking) -> list[str]:
    """What must be said beside the result."""
    notes = []
    if ranking.clips < ranking.eligible_clips:
        notes.append(
            f"These are a random {ranking.clips:,} of the {ranking.eligible_clips:,} clips that "
            "could be used; laughviz stats --ranking uses them all."
        )
    if ranking.source == "localizer":
        notes.append(
            "Noise can mend a real localizer's errors, so less of it is not always better."
        )
    means = ranking.rules["soft_iou"].mean_scores if ranking.clips else ()
    if means and abs(means[0] - means[-1]) < 2 * _FLAT:
        notes.append(
            f"These tiers hardly differ on this corpus: mean soft IoU goes from {means[0]:.3f} to "
            f"{means[-1]:.3f}. Longer events need more jitter."
        )
    if ranking.clips and (single := ranking.rules["single"]).ties.count:
        lost = ranking.trials - single.when_decided.count
        notes.append(
            f"A tie counts as not right: ties are {wording.percent(single.ties.count / lost)} of "
            "the trials that one annotator does not get right."
        )
    return notes


def rule_table(ranking: Ranking) -> Table:
    published = paper.RANKING_ACCURACY[ranking.source]
    return Table(
        f"Ranking experiment, on {wording.count(ranking.clips, 'clip')}",
        [
            Field("Rule"),
            _RIGHT,
            _OVER_SEEDS,
            Field("Tied", PERCENT, "Trials in which both systems get the same score"),
            Field("Right if not tied", "", "Of the trials that the rule decides"),
            Field("Gap to one annotator", "", "The interval resamples whole clips"),
            _PUBLISHED,
        ],
        [
            (
                RULE_NAMES[name],
                percent(rule.accuracy.value),
                _percent_range(rule.accuracy.seed_range),
                percent(rule.ties.value),
                wording.rate(rule.when_decided),
                None if name == "single" else wording.points(rule.gain, 1),
                percent(published.get(name)),
            )
            for name, rule in ranking.rules.items()
        ],
    )


def pair_table(ranking: Ranking) -> Table:
    pairs = [f"{better:g} against {worse:g} s" for better, worse in pairwise(ranking.design.tiers)]
    return Table(
        "Trials ranked rightly, tier against tier",
        [Field("Rule"), *(Field(pair, PERCENT, _RIGHT.meaning) for pair in pairs)],
        [(RULE_NAMES[name], *map(percent, rule.by_pair)) for name, rule in ranking.rules.items()],
    )


def band_sentence(ranking: Ranking) -> str:
    """What the band score does alone. It needs a finite band, as the next two do."""
    band = ranking.rules["band"]
    if not band.when_decided.total:
        return "Alone, the band score ties every trial: it cannot tell these tiers apart."
    decided = band.when_decided
    right = wording.percent(decided.value) + " of the rest"
    if decided.too_few:
        right = f"{decided.count} of the other {decided.total}, too few to tell"
    return (
        f"Alone, the band score ties {wording.percent(band.ties.value)} of trials, and is right "
        f"in {right}."
    )


def weight_sentence(ranking: Ranking) -> str:
    low, high = PAPERS_WEIGHTS
    shares = [found.value for weight, found in ranking.by_weight.items() if low <= weight <= high]
    verdict = "hardly matters" if max(shares) - min(shares) < _FLAT else "matters here"
    return (
        f"The band score's weight {verdict}: from {low} to {high}, the full score is right in "
        f"{_percent_range(shares)} of trials."
    )


def sliver_sentence(ranking: Ranking) -> str:
    cheat, worst = ranking.sliver["full"] or 0.0, ranking.rules["full"].mean_scores[-1]
    verdict = "does not game the full score" if cheat < worst else "games the full score here"
    return (
        f"One well-placed 0.2 s sliver a clip {verdict}: it scores {cheat:.3f}, against "
        f"{worst:.3f} for the worst tier ({ranking.design.tiers[-1]:g} s of jitter)."
    )


def tier_table(ranking: Ranking) -> Table:
    """Each tier's mean scores, and the sliver's."""
    rules = [name for name in ranking.sliver if name in ranking.rules]
    tiers = [
        (f"Jitter of {tier:g} s", *(ranking.rules[name].mean_scores[place] for name in rules))
        for place, tier in enumerate(ranking.design.tiers)
    ]
    return Table(
        "Mean scores",
        [Field("System"), *(Field(RULE_NAMES[name], SCORE, "Mean over clips") for name in rules)],
        [*tiers, ("Sliver", *(ranking.sliver[name] for name in rules))],
    )


def budget_sentence(ranking: Ranking) -> str:
    """How many annotators give most of what all of them give."""
    budget = ranking.budget
    if budget is None:
        return ranking_sentence(ranking)
    curve = {size: found.value for size, found in budget.curve.items()}
    one, everyone = curve["1"], curve["all"]
    sentence = (
        f"On the {wording.count(budget.clips, 'clip')} with {budget.panel} or more annotators, "
        f"soft IoU is right in {wording.percent(one)} of trials with one of them and "
        f"{wording.percent(everyone)} with all"
    )
    if budget.clips < FEW_EVENTS:
        return f"{sentence}: too few clips to tell."
    if everyone - one < _FLAT:
        return f"{sentence}: more annotators add nothing here."
    if len(curve) == 2:
        return f"{sentence}."
    enough = next(size for size, share in curve.items() if share - one >= 0.8 * (everyone - one))
    if enough == "all":
        return f"{sentence}, and the last annotator still adds much of that gain."
    share = min((curve[enough] - one) / (everyone - one), 1.0)
    return f"{sentence}; {enough} annotators give {wording.percent(share)} of that gain."


def budget_table(ranking: Ranking) -> Table:
    published = paper.BUDGET_ACCURACY if ranking.source == CONSENSUS else {}
    return Table(
        "Annotator budget",
        [Field("Annotators", "", "Drawn from each clip's own"), _RIGHT, _OVER_SEEDS, _PUBLISHED],
        [
            (
                size,
                percent(found.value),
                _percent_range(found.seed_range),
                percent(published.get(size)),
            )
            for size, found in (ranking.budget.curve if ranking.budget else {}).items()
        ],
    )


def _percent_range(shares: Iterable[float]) -> str:
    return wording.span(shares, 1, scale=100, unit="%")

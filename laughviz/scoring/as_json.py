"""The leaderboard, miss gaps and the ranking experiment as plain data. Undefined is None."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from laughviz.scoring.breakdown import breakdown
from laughviz.scoring.leaderboard import Leaderboard, Standing
from laughviz.scoring.mistakes import attribute_miss_gaps, contested_miss_gap
from laughviz.scoring.protocol import IOU_THRESHOLDS
from laughviz.scoring.ranking import RULES, Ranking, RuleResult
from laughviz.scoring.scorer import Scorer
from laughviz.stats.bootstrap import Estimate

Json = dict[str, Any]


def leaderboard_json(board: Leaderboard) -> Json:
    """In a difference, a `second` of None is the human reference."""

    def row(standing: Standing) -> Json:
        return {"clips": standing.clips, **_estimates(standing.scores)}

    return {
        "by": board.by,
        "systems": [{"name": s.name, "rank": s.rank, **row(s)} for s in board.systems],
        "human": row(board.human),
        "differences": [
            {
                "first": pair.first,
                "second": pair.second,
                "clips": pair.clips,
                **_estimates(pair.scores),
                "single_reference_flips": pair.flips.value,
                "split_clips": pair.split_clips.value,
            }
            for pair in board.differences
        ],
    }


def miss_gaps_json(scorer: Scorer, name: str, attribute: str | None) -> Json:
    by = {}
    if attribute is not None:
        gaps = attribute_miss_gaps(scorer, name, attribute)
        by[attribute] = {value: found.gap.as_json("gap") for value, found in gaps.items()}
    return contested_miss_gap(scorer, name).gap.as_json("miss_gap") | {"miss_gap_by": by}


def breakdown_json(scorer: Scorer, field: str | None) -> Json:
    """By IoU, then by system or `human`, then by group."""

    def at(iou: float) -> Json:
        scores = {
            name: {
                group: {
                    "marks": s.marks,
                    "predictions": s.predictions,
                    **_estimates({"precision": s.precision, "recall": s.recall, "f1": s.f1}),
                }
                for group, s in groups.items()
            }
            for name, groups in breakdown(scorer, field, iou=iou).scores.items()
        }
        return {"human": scores.pop(None), "systems": scores}

    return {str(iou): at(iou) for iou in IOU_THRESHOLDS}


def ranking_json(ranking: Ranking) -> Json:
    def by_rule(figure: Callable[[RuleResult], object]) -> Json:
        return dict.fromkeys(RULES) | {name: figure(rule) for name, rule in ranking.rules.items()}

    design, budget = ranking.design, ranking.budget
    pairs = [f"{better:g}-{worse:g}" for better, worse in pairwise(design.tiers)]
    return {
        "source": ranking.source,
        "tiers": list(design.tiers),
        "seeds": design.seeds,
        "weight": design.weight,
        "clips": ranking.clips,
        "trials": ranking.trials,
        "accuracy": ranking.accuracy,
        "accuracy_range": by_rule(lambda rule: list(rule.accuracy.seed_range)),
        "ties": by_rule(lambda rule: rule.ties.value),
        "band_ties": ranking.band_ties,
        "accuracy_when_decided": by_rule(lambda rule: rule.when_decided.value),
        "gain_over_single": by_rule(lambda rule: rule.gain.value),
        "gain_over_single_ci": by_rule(
            lambda rule: rule.gain.interval and list(rule.gain.interval)
        ),
        "accuracy_by_pair": by_rule(lambda rule: dict(zip(pairs, rule.by_pair, strict=True))),
        "score_by_tier": by_rule(lambda rule: list(rule.mean_scores)),
        "accuracy_by_weight": {f"{w:g}": found.value for w, found in ranking.by_weight.items()},
        "sliver": dict(ranking.sliver),
        "budget": budget
        and {
            "min_annotators": budget.panel,
            "clips": budget.clips,
            "accuracy": {size: found.value for size, found in budget.curve.items()},
            "accuracy_range": {
                size: list(found.seed_range) for size, found in budget.curve.items()
            },
        },
    }


def _estimates(figures: Mapping[str, Estimate]) -> Json:
    return {
        key: part for name, figure in figures.items() for key, part in figure.as_json(name).items()
    }

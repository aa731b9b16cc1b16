"""A study's figures as plain data: what `--json` prints. An undefined figure is None."""

from collections.abc import Mapping
from dataclasses import asdict

from laughviz.findings import Findings
from laughviz.scoring.as_json import Json, leaderboard_json, miss_gaps_json
from laughviz.scoring.leaderboard import leaderboard
from laughviz.scoring.protocol import MEAN_SCORES, Scores
from laughviz.scoring.scorer import Scorecard, Scorer
from laughviz.sections.findings_json import gap_json
from laughviz.stats.agreement import presence_unanimous
from laughviz.stats.bands import annotator_out_coverage, residuals, residuals_needed
from laughviz.stats.ceiling import human_ceiling
from laughviz.stats.composition import composition
from laughviz.stats.existence import mean_share_marking
from laughviz.stats.rates import Rate
from laughviz.study.study import Study


def stats_summary(study: Study) -> Json:
    """The headline statistics."""
    selection, spread = study.selection, study.spread
    ceiling = human_ceiling(selection, study.frame)
    contested = {name: study.contested_rate_by(name) for name in selection.attributes}
    return _provenance(study) | {
        "events": len(study.events),
        **study.krippendorff_alpha.as_json("krippendorff_alpha"),
        "presence_unanimous": presence_unanimous(selection).value,
        "contested_rate": study.contested_rate.value,
        "contested_rate_by": {name: _values(rates) for name, rates in contested.items()},
        "contested_counts_by": {name: _counts(rates) for name, rates in contested.items()},
        "mean_share_marking": mean_share_marking(study.events),
        "spread": {
            "n": spread.n,
            "onset": spread.onset,
            "offset": spread.offset,
            **spread.ratio.as_json("ratio"),
            "wilcoxon_p": spread.wilcoxon_p,
        },
        "contested_gap": gap_json(Findings(study)),
        "human_frame_f1": ceiling.frame_f1,
        "human_swing": ceiling.swing,
        "bands": _bands(study),
        "composition": asdict(composition(study.events)),
    }


def score_summary(study: Study, scorer: Scorer) -> Json:
    """Each system's scores on all its clips, and under `marked_clips` on those with a mark."""
    return _provenance(study.scorable) | {
        "bands": _bands(study.scorable),
        "systems": {
            name: {
                "simulated": system.simulated,
                "omitted_clips": system.omitted,
                "unmatched_clips": system.unmatched,
                "predictions_outside_clips": system.outside,
                "tuning": asdict(system.tuning),
                **_scorecard(scorer.scorecard(name)),
                **miss_gaps_json(scorer, name, study.scorable.focus),
                "marked_clips": _scorecard(scorer.scorecard(name, marked_only=True)),
            }
            for name, system in scorer.systems.items()
        },
        "leaderboard": leaderboard_json(leaderboard(scorer))
        | {"marked_clips": leaderboard_json(leaderboard(scorer, marked_only=True))},
    }


def _settings(study: Study) -> Json:
    return {
        "label": study.selection.label or "all",
        "min_annotators": study.min_annotators,
        "annotators": list(study.annotators),
        "clips_where": dict(study.clips_where),
        "events_where": dict(study.events_where),
        "frame": study.frame,
        "miscoverage": study.miscoverage,
        "matcher": study.matcher,
        "attribute": study.focus,
        "seed": study.seed,
    }


def _provenance(study: Study) -> Json:
    selection = study.selection
    return {
        "name": study.corpus.name,
        "simulated": study.corpus.simulated,
        "note": study.corpus.metadata.get("note"),
        "settings": _settings(study),
        "clips": len(selection.clips),
        "guessed_durations": int(selection.guessed.sum()),
        "annotators": len(selection.annotators),
        "marks": len(selection.marks),
    }


def _bands(study: Study) -> Json:
    bands, pool = study.bands, residuals(study.selection)
    summary: Json = {
        "n": bands.n,
        "n_needed": residuals_needed(bands.miscoverage),
        "min_comarkers": bands.min_comarkers,
    }
    for name, band, boundary in (
        ("onset", bands.onset, pool.onset),
        ("offset", bands.offset, pool.offset),
    ):
        coverage = annotator_out_coverage(pool, boundary, bands.miscoverage)
        summary[name] = asdict(band) | {
            "annotator_out_coverage": coverage.mean,
            "annotator_out_coverage_by": _values(coverage.by_annotator),
        }
    return summary


def _scorecard(card: Scorecard) -> Json:
    baselines = {name: _scores(scores) for name, scores in card.baselines.items()}
    return _scores(card.system) | {"human": _scores(card.human), "baselines": baselines}


def _scores(scores: Scores) -> Json:
    return {
        "clips": scores.clips,
        **{name: getattr(scores, name) for name in MEAN_SCORES},
        "coverage": _values(scores.coverage),
        "coverage_counts": _counts(scores.coverage),
        "miss_rate": _values(scores.miss_rate),
        "miss_counts": _counts(scores.miss_rate),
        "miss_rate_by": {name: _values(rates) for name, rates in scores.miss_rate_by.items()},
        **{
            f"event_{name}": {str(iou): getattr(at, name) for iou, at in scores.events.items()}
            for name in ("f1", "precision", "recall")
        },
    }


def _values(rates: Mapping[str, Rate]) -> dict[str, float | None]:
    return {name: rate.value for name, rate in rates.items()}


def _counts(rates: Mapping[str, Rate]) -> dict[str, list[int]]:
    return {name: [rate.count, rate.total] for name, rate in rates.items()}

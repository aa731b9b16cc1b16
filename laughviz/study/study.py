"""A corpus under one set of choices: the door to every statistic, for notebooks, app and commands.

A Study is cheap to make. Its results are remembered on the corpus, so one that differs only in
miscoverage reuses the selection, the events and the residuals.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from laughviz.base.arrays import Floats
from laughviz.base.errors import LaughvizError
from laughviz.corpus.model import SUBJECT, Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.references import reference_corpus
from laughviz.corpus.selection import (
    ALL_LABELS,
    Filters,
    Selection,
    label_option,
    named_column,
    select,
)
from laughviz.corpus.subjects import POOL
from laughviz.scoring.damage_trials import DamageResult, damage_trials
from laughviz.scoring.jitter import CONSENSUS, Experiment
from laughviz.scoring.layers import Judges
from laughviz.scoring.leaderboard import Leaderboard, leaderboard
from laughviz.scoring.ranking import Design, Ranking, designed, ranking
from laughviz.scoring.scorer import Scorecard, Scorer
from laughviz.scoring.systems import UNTUNED, System, Tuning, place_system
from laughviz.stats.agreement import krippendorff_alpha
from laughviz.stats.bands import Bands, tolerance_bands
from laughviz.stats.bootstrap import Estimate
from laughviz.stats.boundaries import Spread, spread
from laughviz.stats.events import Events, events_where, match_events
from laughviz.stats.existence import contested_rate, contested_rate_by
from laughviz.stats.frames import soft_target
from laughviz.stats.rates import Rate
from laughviz.stats.reliability.categories import category_agreement
from laughviz.stats.reliability.coding import coding_of
from laughviz.stats.reliability.linking import Points, point_agreement
from laughviz.stats.reliability.table import Coefficients, coefficients
from laughviz.study.settings import Settings, as_filters

PAPERS_ATTRIBUTE = "intensity"


@dataclass(frozen=True, eq=False)
class Study(Settings):
    """
    >>> from laughviz import simulate
    >>> study = Study(simulate(clips=50).corpus, miscoverage=0.2, matcher="iou")
    >>> study.bands.offset.half_width > study.bands.onset.half_width
    True
    """

    corpus: Corpus

    def __post_init__(self) -> None:
        if not isinstance(self.corpus, Corpus):
            raise LaughvizError(
                "A Study needs a Corpus. Read files with laughviz.load_corpus(path)."
            )
        super().__post_init__()

    @cached_property
    def selection(self) -> Selection:
        return select(
            self.corpus,
            label=self.label,
            min_annotators=self.min_annotators,
            annotators=tuple(self.annotators),
            clips_where=as_filters(self.clips_where),
            subjects=self.subjects,
        )

    @property
    def all_events(self) -> Events:
        """The events before `events_where` chooses among them."""
        return match_events(self.selection, self.matcher)

    @property
    def event_filters(self) -> Filters:
        return as_filters(self.events_where)

    @cached_property
    def events(self) -> Events:
        return events_where(self.all_events, self.event_filters)

    @cached_property
    def bands(self) -> Bands:
        return tolerance_bands(self.selection, self.miscoverage)

    @cached_property
    def focus(self) -> str | None:
        """The attribute chosen; else the paper's, or the one with the fewest values above one."""
        columns = self.selection.attributes
        if self.attribute is not None:
            named_column(columns, self.attribute, kind="attribute")
            return self.attribute
        sizes = {name: len(column.present()) for name, column in columns.items()}
        varied = [name for name in columns if sizes[name] > 1]
        if self.selection.subjects.apart and len(varied) > 1:  # rows tell those apart already
            varied = [name for name in varied if name != SUBJECT]
        return min(varied, key=lambda n: (n.casefold() != PAPERS_ATTRIBUTE, sizes[n]), default=None)

    @property
    def krippendorff_alpha(self) -> Estimate:
        return krippendorff_alpha(self.selection, self.frame, seed=self.seed)

    @property
    def category_alpha(self) -> Estimate | None:
        """Agreement on which labels a frame has. None unless two labels or more are pooled."""
        coding = coding_of(self.selection)
        if not coding.pooled:
            return None
        return category_agreement(coding, self.frame, seed=self.seed).krippendorff_alpha

    @property
    def reliability(self) -> Coefficients:
        """The reliability table, by the keys of its JSON."""
        return coefficients(coding_of(self.selection), self.frame, self.tolerance, seed=self.seed)

    @property
    def points(self) -> Points:
        return point_agreement(self.selection, self.tolerance, seed=self.seed)

    @property
    def spread(self) -> Spread:
        return spread(self.events, seed=self.seed)

    @property
    def contested_rate(self) -> Rate:
        return contested_rate(self.events, seed=self.seed)

    def contested_rate_by(self, attribute: str) -> dict[str, Rate]:
        named_column(self.selection.attributes, attribute, kind="attribute")
        return contested_rate_by(self.events, attribute, seed=self.seed)

    def soft_target(self, clip: str) -> Floats:
        """For each frame of a clip, the share who mark it of those who coded it, or NaN."""
        if clip not in self.selection.clips.index:
            raise LaughvizError(f"There is no clip {clip!r} among those selected.")
        selection = self.pooled.selection
        return soft_target(selection, selection.clips.index[clip], self.frame)

    @cached_property
    def pooled(self) -> "Study":
        """The same study, whoever's behaviour a mark is."""
        return self.but(subjects=POOL) if self.selection.subjects.apart else self

    @cached_property
    def browsable(self) -> "Study":
        """The same study with every clip that anyone looked at, however few they were."""
        everything = self.but(min_annotators=1)
        counts = np.bincount(self.corpus.annotations.clip, minlength=len(self.corpus.clips))
        nothing_to_add = not self.annotators and counts.min() >= self.min_annotators
        return self if nothing_to_add else everything

    @cached_property
    def scorable(self) -> "Study":
        """The study that scores use: it takes single-annotator clips when no clip has two."""
        lone = self.min_annotators == 2 and not len(self.selection.clips)
        return self.browsable if lone else self

    def system(self, predictions: Predictions, tuning: Tuning = UNTUNED) -> System:
        """Predictions laid on this study's clips, with subjects pooled."""
        return place_system(self.pooled.selection, self.corpus, predictions, tuning)

    def scorer(
        self,
        systems: Mapping[str, Predictions],
        tuning: Tuning | Mapping[str, Tuning] = UNTUNED,
        *,
        reference: str | None = None,
    ) -> Scorer:
        """Hold systems to the annotators or to a reference track, with one tuning or one each."""
        tuning = dict.fromkeys(systems, tuning) if isinstance(tuning, Tuning) else tuning
        study = self.scorable
        _ = study.events  # refuses a filter on what the corpus lacks
        judges = Judges(
            self.corpus,
            study.selection,
            None if reference is None else study.reference_selection(reference),
            self.matcher,
            self.event_filters,
            self.miscoverage,
            self.frame,
            self.seed,
        )
        return judges.scorer({n: (own, tuning.get(n, UNTUNED)) for n, own in systems.items()})

    def reference_selection(self, name: str) -> Selection:
        """A reference track in the annotators' place, on the clips that have it."""
        corpus = reference_corpus(self.corpus, name)
        label = self.selection.label if corpus.labels else None
        return Study(
            corpus,
            label=ALL_LABELS if label is None else label_option(label),
            min_annotators=1,
            clips_where=self.clips_where,
            subjects=self.subjects,
        ).selection

    def score(
        self,
        predictions: Predictions,
        tuning: Tuning = UNTUNED,
        *,
        marked_only: bool = False,
        reference: str | None = None,
    ) -> Scorecard:
        """One localizer's scores, beside the human reference and the baselines."""
        scorer = self.scorer({"predictions": predictions}, tuning, reference=reference)
        return scorer.scorecard("predictions", marked_only=marked_only)

    def leaderboard(
        self,
        systems: Mapping[str, Predictions],
        tuning: Tuning | Mapping[str, Tuning] = UNTUNED,
        *,
        by: str | None = None,
        marked_only: bool = False,
        reference: str | None = None,
    ) -> Leaderboard:
        """Localizers and the humans side by side, with intervals and paired differences."""
        scorer = self.scorer(systems, tuning, reference=reference)
        return leaderboard(scorer, by=by, marked_only=marked_only)

    def ranking(self, source: str | Predictions | System = CONSENSUS, **design: Any) -> Ranking:
        """Jitter the "consensus", a random "annotator" or a localizer, and rank the results.

        `design` may set `tiers`, `seeds`, `weight` and `max_clips`.
        """
        return ranking(*self._experiment(source, Design(**design)))

    def damage_trials(
        self, source: str | Predictions | System = CONSENSUS, **design: Any
    ) -> dict[str, DamageResult]:
        """The same experiment under each kind of damage: how every rule's score falls."""
        return damage_trials(*self._experiment(source, Design(**design)))

    def _experiment(
        self, source: str | Predictions | System, design: Design
    ) -> tuple[Experiment, Bands, Design]:
        study = self.scorable.pooled
        origin = study.system(source) if isinstance(source, Predictions) else source
        return (
            designed(study.all_events, origin, design, self.frame, self.seed),
            study.bands,
            design,
        )

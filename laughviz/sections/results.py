"""All that sections read: a corpus, its localizers and its media, under one View."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from laughviz.audio.library import MediaLibrary
from laughviz.base.progress import Progress, quietly
from laughviz.corpus.column import comparable
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.references import reference_corpus, reference_names
from laughviz.findings import Findings
from laughviz.scoring.damage_trials import DamageResult
from laughviz.scoring.jitter import ANNOTATOR, CONSENSUS, Origin
from laughviz.scoring.ranking import SAMPLED_CLIPS, Ranking
from laughviz.scoring.scorer import Scorer
from laughviz.scoring.systems import UNTUNED, Tuning
from laughviz.study.study import Study
from laughviz.study.view import DEFAULT_VIEW, View

# Given what is being done, it opens a bar and yields its callback.
ProgressBar = Callable[[str], AbstractContextManager[Progress]]

LOCALIZER = "localizer"


@dataclass(frozen=True, eq=False)
class Results:
    """Nothing is computed until it is read."""

    corpus: Corpus
    view: View = DEFAULT_VIEW
    systems: Mapping[str, Predictions] = field(default_factory=dict)
    media: MediaLibrary = field(default_factory=MediaLibrary)
    most_ranked: int | None = SAMPLED_CLIPS
    progress_bar: ProgressBar = lambda _: nullcontext(quietly)

    @classmethod
    def of(
        cls,
        study: Study,
        systems: Mapping[str, Predictions] | None = None,
        tuning: Tuning | Mapping[str, Tuning] = UNTUNED,
        **choices: Any,
    ) -> "Results":
        """`tuning` is one for all, or one for each by name. `choices` are other fields of View."""
        systems = systems or {}
        tuning = dict.fromkeys(systems, tuning) if isinstance(tuning, Tuning) else tuning
        return cls(study.corpus, View(**study.settings | choices, tuning=tuning), systems)

    def but(self, **choices: Any) -> "Results":
        return replace(self, view=self.view.but(**choices))

    @cached_property
    def study(self) -> Study:
        return Study(self.corpus, **self.view.settings)

    @cached_property
    def findings(self) -> Findings:
        """Groups that were chosen for another attribute, or other events, do not count."""
        study = self.study
        known = study.events.attributes[study.focus].present() if study.focus else ()
        first = [value for value in self.view.first if value in known]
        second = [value for value in self.view.second if value in known and value not in first]
        return Findings(study, first=first, second=second)

    @cached_property
    def scorer(self) -> Scorer:
        return self.study.scorer(self.systems, self.view.tuning, reference=self.reference)

    @cached_property
    def references(self) -> tuple[str, ...]:
        """The reference tracks that can be scored against: those that know the chosen label."""
        selection = self.study.scorable.selection

        def knows(name: str, label: str) -> bool:
            labels = reference_corpus(self.corpus, name).labels
            return not labels or comparable(label) in map(comparable, labels)

        label = selection.label
        return tuple(name for name in reference_names(selection) if not label or knows(name, label))

    @property
    def reference(self) -> str | None:
        against = self.view.against
        return against if against is not None and against in self.references else None

    @property
    def localizer(self) -> str:
        chosen = self.view.localizer
        return chosen if chosen in self.systems else next(iter(self.systems), "")

    @cached_property
    def ranking(self) -> Ranking:
        return self.study.ranking(**self._experiment())

    @cached_property
    def damage(self) -> dict[str, DamageResult]:
        return self.study.damage_trials(**self._experiment())

    def _experiment(self) -> dict[str, Any]:
        view, name = self.view, self.localizer
        source: Origin = self.jitter_from
        if source == LOCALIZER:
            source = self.study.scorable.system(self.systems[name], view.tuning.get(name, UNTUNED))
        design = {"tiers": view.jitter, "seeds": view.seeds, "weight": view.weight}
        return {"source": source, "max_clips": self.most_ranked, **design}

    @property
    def jitter_from(self) -> str:
        offered = (CONSENSUS, ANNOTATOR, *[LOCALIZER] * bool(self.systems))
        return self.view.jitter_from if self.view.jitter_from in offered else CONSENSUS

"""A corpus with its localizers and media."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, count

from laughviz.audio.library import MediaLibrary
from laughviz.corpus.model import Corpus
from laughviz.corpus.predictions import Predictions
from laughviz.corpus.simulate import simulate


@dataclass(frozen=True, eq=False)
class Workspace:
    corpus: Corpus
    systems: Mapping[str, Predictions] = field(default_factory=dict)
    media: MediaLibrary = field(default_factory=MediaLibrary)

    def free_name(self, wanted: str) -> str:
        """A name for a new localizer that takes no other's place."""
        names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
        return next(name for name in names if name not in self.systems)


@functools.cache
def simulated_workspace() -> Workspace:
    simulation = simulate()
    return Workspace(simulation.corpus, simulation.predictions)

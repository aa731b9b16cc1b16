"""Liu et al.'s baseline: cluster the energy events, and drop the smallest cluster."""

import numpy as np
from sklearn import cluster

from laughviz.base.arrays import Floats, Numbers
from laughviz.segment.staged import Judge, StagedSegmenter

CLUSTERS = 4


class Clusters(Judge):
    def __init__(self, examples: Numbers) -> None:
        super().__init__(examples)
        count = min(CLUSTERS, len(np.unique(examples, axis=0)))
        self._model = cluster.KMeans(count, n_init=5, random_state=0).fit(examples)
        sizes = np.bincount(self._model.labels_, minlength=count)
        # A cluster scores by its size, against a size just over the smallest one's.
        line = sizes.min() + 0.5 if sizes.min() < sizes.max() else 0
        self._scores = sizes / (sizes + line)

    def scores(self, embeddings: Numbers) -> Floats:
        return self._scores[self._model.predict(embeddings)]


class KMeans(StagedSegmenter):
    judge_type = Clusters

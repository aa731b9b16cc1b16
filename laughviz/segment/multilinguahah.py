"""MultiLinguahah: laughter is what recurs among the events that voice removal leaves.

An Isolation Forest learns what events are usually like, and the outliers go.
"""

from sklearn.ensemble import IsolationForest

from laughviz.base.arrays import Floats, Numbers
from laughviz.segment.reference import Reference
from laughviz.segment.staged import Judge, StagedSegmenter

TREES = 200


class Forest(Judge):
    def __init__(self, examples: Numbers) -> None:
        super().__init__(examples)
        self._forest = IsolationForest(n_estimators=TREES, random_state=42).fit(examples)

    @classmethod
    def from_reference(cls, reference: Reference) -> "Forest":
        return cls(reference.embeddings[reference.is_laughter])

    def scores(self, embeddings: Numbers) -> Floats:
        """One minus the anomaly score: 0.5 is where `contamination="auto"` draws the line."""
        return 1 + self._forest.score_samples(embeddings)


class MultiLinguahah(StagedSegmenter):
    judge_type = Forest

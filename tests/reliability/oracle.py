"""The reliability table's definitions as plain loops over a corpus file's records."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from sklearn.metrics import cohen_kappa_score


def messy_clips(seed, people=3, clips=4, seconds=20, labels="abc", partly=False, subjects=()):
    """Marks on a coarse grid that only half agree. Different labels overlap; one label never."""
    random, records = np.random.default_rng(seed), []

    def marks_like(shared):
        marks = []
        for kind, edges in shared.items():
            edges = np.sort((edges + random.integers(-2, 3, len(edges))).clip(1, 4 * seconds)) / 4
            for start, end in edges.reshape(-1, 2)[random.random(len(edges) // 2) < 0.7].tolist():
                marks.append({"start": start, "end": end, **dict(kind)})
        return marks

    for clip in range(clips):
        kinds = [(("label", label),) for label in labels]
        kinds = [(*kind, ("subject", who)) for kind in kinds for who in subjects] or kinds
        shared = {kind: random.integers(0, 4 * seconds, 6) for kind in kinds}
        names = [f"p{person}" for person in range(clip % 2 * (people > 2), people)]
        record = {"name": f"c{clip}", "duration": seconds}
        record["annotations"] = {name: marks_like(shared) for name in names}
        if partly:
            record["coded"] = {names[-1]: [[0, seconds / 4], [seconds / 2, seconds - 2]]}
        records.append(record)
    return records


def category_tracks(records, frame):
    """For each clip and subject: each person's category on each frame, or None if not coded."""
    for record in records:
        people = record["annotations"]
        marks = [mark for own in people.values() for mark in own if mark["end"] > mark["start"]]
        centres = (np.arange(math.ceil(record["duration"] / frame)) + 0.5) * frame

        def category(who, subject, time, record=record):
            coded = record.get("coded", {}).get(who, [[0, math.inf]])
            own = (mark for mark in record["annotations"][who] if mark.get("subject") == subject)
            labels = {mark["label"] for mark in own if mark["start"] <= time < mark["end"]}
            return "+".join(sorted(labels)) if any(a <= time < b for a, b in coded) else None

        for subject in {mark.get("subject") for mark in marks} or [None]:
            yield {who: [category(who, subject, time) for time in centres] for who in people}


def time_unit_kappa(tracks, reach):
    """With no reach, Cohen's κ."""
    tallies = defaultdict(list)
    for track in tracks:
        for one in track:
            for other in track.keys() - {one}:
                for i, (own, theirs) in enumerate(zip(track[one], track[other], strict=True)):
                    near = track[other][max(i - reach, 0) : i + reach + 1]
                    if None not in (own, theirs):
                        tallies[one, other].append((own, own if own in near else theirs))
    kappas = [cohen_kappa_score(*zip(*own, strict=True)) for own in tallies.values()]
    return np.average(kappas, weights=list(map(len, tallies.values())))


def couples(records, points=False):
    for record in records:
        people = record["annotations"]
        for pair in combinations(sorted(people), 2):
            yield [[m for m in people[who] if (m["start"] == m["end"]) == points] for who in pair]


def tolerance_f1(records, tolerance, points=False):
    def close(a, b):
        alike = all(a.get(key) == b.get(key) for key in ("label", "subject"))
        return alike and all(abs(a[end] - b[end]) <= tolerance for end in ("start", "end"))

    hits = total = 0
    for first, second in couples(records, points):
        total += len(first) + len(second)
        if first and second:
            graph = csr_array([[close(a, b) for b in second] for a in first])
            hits += (maximum_bipartite_matching(graph) >= 0).sum()
    return 2 * hits / total


def fitted_kappa(table):
    """Holle and Rein's κ, by iterative proportional fitting around the structural zero."""
    table = np.array(table, dtype=float)
    fitted = np.ones_like(table)
    fitted[-1, -1] = 0
    for _ in range(2000):
        fitted *= (table.sum(axis=1) / fitted.sum(axis=1))[:, None]
        fitted *= table.sum(axis=0) / fitted.sum(axis=0)
    return (np.trace(table) - np.trace(fitted)) / (table.sum() - np.trace(fitted))


def disorder(annotations):
    """Mathet's observed disorder, by trying every alignment."""
    people = len(annotations)
    pairs = people * (people - 1) / 2
    marks = [(who, mark) for who, own in annotations.items() for mark in own]

    def dissimilarity(a, b):
        apart = abs(a["start"] - b["start"]) + abs(a["end"] - b["end"])
        lengths = a["end"] - a["start"] + b["end"] - b["start"]
        return (apart / lengths) ** 2 + (a.get("label") != b.get("label"))

    def cost(group):
        real = [dissimilarity(a, b) for (_, a), (_, b) in combinations(group, 2)]
        return (sum(real) + pairs - len(real)) / pairs

    def best(groups, rest):
        if not rest:
            return sum(map(cost, groups))
        options = [[*groups, rest[:1]]] + [
            [*groups[:i], [*group, rest[0]], *groups[i + 1 :]]
            for i, group in enumerate(groups)
            if rest[0][0] not in dict(group)
        ]
        return min(best(option, rest[1:]) for option in options)

    return best([], marks) / (len(marks) / people)

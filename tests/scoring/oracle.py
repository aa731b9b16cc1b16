"""The scoring protocol as plain loops, on the cleaned clips of `tests.stats.oracle`."""

import math
import random
from functools import partial
from statistics import median, pstdev

import numpy as np
from scipy.optimize import linear_sum_assignment

from laughviz import Predictions
from tests.stats import oracle


def random_predictions(records, seed):
    """Near the marks, in pieces, or nowhere near; on a coarse grid, so that ties happen."""
    draw, rows = random.Random(seed), []
    for record in records:
        marks = [mark for own in record["annotations"].values() for mark in own]
        spans = [(m["start"], m["end"]) for m in marks if draw.random() < 0.35]
        spans += [(t := draw.uniform(0, 14), t + 0.5) for _ in range(draw.randint(0, 2))]
        rows.append((record["name"], None, None))
        for span in spans:
            start, end = (round(round(draw.gauss(time, 0.3) / 0.05) * 0.05, 2) for time in span)
            cut = round((start + end) / 2, 2)
            pieces = [(start, cut), (cut, end)] if draw.random() < 0.3 else [(start, end)]
            rows += [(record["name"], a, b) for a, b in pieces if a < b]
    return Predictions.from_rows(rows)


def tracks(records, predictions, min_annotators=2):
    """Each kept clip's cleaned predictions."""
    rows = [row for row in predictions.rows() if row[1] is not None]
    return [
        oracle.clean(
            [{"start": a, "end": b} for name, a, b, _ in rows if name == record["name"]],
            record["duration"],
        )
        for record in records
        if len(record["annotations"]) >= min_annotators
    ]


def frame_f1s(track, references, duration):
    return [oracle.track_f1(track, marks, duration) for marks in references]


def soft_iou(track, references, duration):
    """Equation 1, frame by frame."""
    soft = np.mean([oracle.frames(marks, duration) for marks in references], axis=0)
    own = oracle.frames(track, duration)
    union = np.maximum(own, soft).sum()
    if union:
        return np.minimum(own, soft).sum() / union
    # With no frame marked, exact times decide.
    pairs = [(one, mark) for one in track for marks in references for mark in marks]
    shared = sum(max(oracle.overlap(*pair), 0) for pair in pairs)
    both = sum(oracle.overlap(span, span) for marks in references for span in [*track, *marks])
    return shared / (both - shared) if both else 1.0


def boundaries(track, references, side):
    """(distance, co-markers, sigma) for the onsets (side 0) or offsets of co-marked intervals."""
    found = []
    for interval in track:
        if times := [mark[side] for mark in oracle.comarkers(interval, references)]:
            found.append((abs(interval[side] - median(times)), len(times), pstdev(times)))
    return found


def band_score(track, references, bands):
    inside = [
        distance <= band.half_width + 1e-9
        for side, band in enumerate((bands.onset, bands.offset))
        for distance, *_ in boundaries(track, references, side)
    ]
    return sum(inside) / len(inside) if inside else float(not track and not any(references))


def band_f1(track, references, bands):
    earned = 0
    for interval in track:
        inside = [
            distance <= band.half_width + 1e-9
            for side, band in enumerate((bands.onset, bands.offset))
            for distance, *_ in boundaries([interval], references, side)
        ]
        for mark in oracle.comarkers(interval, references):
            earned += sum(inside) / 2 * (oracle.comarkers(mark, [track]) == [interval])
    counted = sum(len(track) + len(marks) for marks in references)
    return 2 * earned / counted if counted else 1.0


def iou(one, other):
    shared = max(oracle.overlap(one, other), 0)
    return shared / (oracle.overlap(one, one) + oracle.overlap(other, other) - shared)


def hits(track, marks, threshold):
    """The size of a maximum matching, by SciPy."""
    if not track or not marks:
        return 0
    edges = np.array([[iou(one, mark) >= threshold - 1e-9 for mark in marks] for one in track])
    return int(edges[linear_sum_assignment(edges, maximize=True)].sum())


def missed(track, event):
    middle = median(mark[0] for mark in event), median(mark[1] for mark in event)
    return not any(oracle.overlap(interval, middle) > 0 for interval in track)


def collar_f1(pairs):
    """Each pair is a track and one annotator's marks, here and below."""

    def close(one, mark):
        slack = max(0.2, (mark[1] - mark[0]) / 5)
        return abs(one[0] - mark[0]) <= 0.2 + 1e-9 and abs(one[1] - mark[1]) <= slack + 1e-9

    found, total = 0, sum(len(track) + len(marks) for track, marks in pairs)
    for track, marks in filter(all, pairs):
        edges = np.array([[close(one, mark) for mark in marks] for one in track])
        found += edges[linear_sum_assignment(edges, maximize=True)].sum()
    return 2 * found / total if total else None


def segment_f1(pairs):
    def touched(spans):
        return {n for span in spans for n in range(math.floor(span[0]), math.ceil(span[1]))}

    seconds = [(touched(track), touched(marks)) for track, marks in pairs]
    total = sum(len(ours) + len(theirs) for ours, theirs in seconds)
    return 2 * sum(len(ours & theirs) for ours, theirs in seconds) / total if total else None


def average_precision(pairs, threshold):
    """A track's intervals are (start, end, score)."""
    outcomes, wanted = [], sum(len(marks) for _, marks in pairs)
    for track, marks in pairs:
        free = list(marks)
        for one in sorted(track, key=lambda interval: -interval[2]):
            best = max(free, key=partial(iou, one), default=None)
            outcomes.append((one[2], best is not None and iou(one, best) >= threshold - 1e-9))
            if outcomes[-1][1]:
                free.remove(best)
    precision = {
        least: np.mean([hit for score, hit in outcomes if score >= least]) for least, _ in outcomes
    }
    best = [max(p for least, p in precision.items() if least <= s) for s, hit in outcomes if hit]
    return sum(best) / wanted if wanted else None


METRICS = {"collar_f1": collar_f1, "segment_f1": segment_f1} | {
    f"average_precision_{least}": partial(average_precision, threshold=least)
    for least in (0.3, 0.5, 0.7)
}

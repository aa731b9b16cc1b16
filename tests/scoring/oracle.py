"""The scoring protocol as plain loops, on the cleaned clips of `tests.stats.oracle`."""

import random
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
    return np.minimum(own, soft).sum() / union if union else 1.0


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

"""Results to take away: tiers to review in an annotation tool, and soft targets to train on."""

import numpy as np

from laughviz.base import limits
from laughviz.base.arrays import Ints
from laughviz.base.errors import LaughvizError
from laughviz.corpus.selection import coded_spans, label_marks, mark_frames
from laughviz.corpus.spans import Spans, frame_count
from laughviz.formats.writers.bundle import ExtraTiers
from laughviz.formats.writers.targets import SoftTargets
from laughviz.formats.writers.tiers import Mark
from laughviz.stats.disputes import dispute_kinds
from laughviz.stats.frames import depths
from laughviz.stats.labels import MAX_LABELS
from laughviz.study.study import Study


def review_tiers(study: Study) -> ExtraTiers:
    """The events that most of a clip's annotators marked, and those that they dispute.

    A consensus event lies at its marks' medians; a dispute spans all its marks.
    """
    events, selection = study.events, study.selection
    kinds = dispute_kinds(events, study.bands)
    consensus: dict[str, list[Mark]] = {}
    disputes: dict[str, list[Mark]] = {}
    for event in range(len(events)):
        clip = selection.clips.names[events.clip[event]]
        size, people = events.size[event], events.annotators[event]
        if size * 2 > people:
            values = filter(None, (column[event] for column in events.attributes.values()))
            consensus.setdefault(clip, []).append(
                {
                    "start": float(events.onset[event]),
                    "end": float(events.offset[event]),
                    "label": ", ".join([f"{size} of {people}", *values]),
                }
            )
        if found := [kind for kind, disputed in kinds.items() if disputed[event]]:
            marks = events.marks_of(event)
            disputes.setdefault(clip, []).append(
                {
                    "start": float(selection.marks.start[marks].min()),
                    "end": float(selection.marks.end[marks].max()),
                    "label": f"{', '.join(found)}: marked by {size} of {people}",
                }
            )
    return {"consensus": consensus, "disputes": disputes}


def target_frames(study: Study) -> Ints:
    """How many frames each clip's soft target has. None, or too many, is an error."""
    selection = study.scorable.selection
    if not len(selection.clips):
        raise LaughvizError("No clip is selected. Loosen the filters, or ask for fewer annotators.")
    frames = frame_count(selection.durations, study.frame)
    if frames.sum() > limits.MAX_FRAMES:
        raise LaughvizError(
            f"The clips have {frames.sum():,} frames; the limit is {limits.MAX_FRAMES:,}. "
            "Use longer frames, or fewer clips."
        )
    return frames


def soft_targets(study: Study) -> SoftTargets:
    """For every frame of the selected clips, the share who mark it of those who coded it."""
    selection, frames = study.scorable.pooled.selection, target_frames(study)
    offsets = np.concatenate([[0], np.cumsum(frames)])

    def people(spans: Spans) -> Ints:
        first = offsets[selection.annotations.clip[spans.group]]
        return depths(first + spans.start, first + spans.end, offsets[-1])

    marks = label_marks(selection)
    codes = np.flatnonzero(marks.labels.counts())
    fits = len(codes) <= MAX_LABELS and len(codes) * offsets[-1] <= limits.MAX_FRAMES
    return SoftTargets(
        selection.clips.names,
        selection.annotators_per_clip,
        offsets,
        people(mark_frames(selection, study.frame)),
        people(coded_spans(selection, study.frame)),
        {
            selection.labels[code]: people(
                selection.on_axis(marks.take(marks.labels.codes == code), study.frame)
            )
            for code in (codes if fits else ())
        },
        study.frame,
        selection.simulated,
    )

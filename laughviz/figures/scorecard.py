"""The paper's Table 3 in words: a row for each score, a column for each one who is scored."""

from collections.abc import Callable
from dataclasses import dataclass

from laughviz import wording
from laughviz.scoring.protocol import Scores
from laughviz.scoring.scorer import Scorecard
from laughviz.scoring.systems import System


@dataclass(frozen=True)
class Row:
    name: str
    meaning: str
    cell: Callable[[Scores], str]


def _mean(name: str, key: str, meaning: str) -> Row:
    return Row(name, meaning, lambda scores: wording.number(getattr(scores, key)))


def _coverage(key: str) -> Row:
    *adaptive, boundary = key.split("_")
    band = "adaptive" if adaptive else "global"
    return Row(
        f"{boundary.capitalize()}s in the {band} band",
        f"Of the predictions that overlap a mark, the share whose {boundary} is within the band.",
        lambda scores: wording.rate(scores.coverage[key]),
    )


def _missed(key: str, meaning: str) -> Row:
    return Row(f"Missed, {key} events", meaning, lambda scores: wording.rate(scores.miss_rate[key]))


def _event_f1(iou: float) -> Row:
    return Row(
        f"Event F1 at IoU {iou}",
        "Predictions matched one to one with each annotator's marks.",
        lambda scores: wording.number(scores.events[iou].f1),
    )


ROWS = (
    _mean("Full score", "full_score", "The mean of soft IoU and band score. Quote this one."),
    _mean("Soft IoU", "soft_iou", "Overlap with the share of annotators who mark each frame."),
    _mean("Band score", "band_score", "The share of predicted boundaries within the global bands."),
    _mean("Frame F1", "frame_f1", "Frame F1 against each annotator, averaged."),
    _mean("Swing", "swing", "How far frame F1 moves with the annotator chosen as reference."),
    *map(_coverage, ("onset", "offset", "adaptive_onset", "adaptive_offset")),
    _missed("contested", "Events that only some annotators marked, which no prediction overlaps."),
    _missed("unanimous", "Events that every annotator marked, which no prediction overlaps."),
    _event_f1(0.3),
    _event_f1(0.7),
)


def score_table(name: str, card: Scorecard) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. A row that is undefined for everyone is left out."""
    columns = [card.system, card.human, *card.baselines.values()]
    rows = [[row.name, *map(row.cell, columns)] for row in ROWS]
    header = ["Score", name, "Humans", *(baseline.capitalize() for baseline in card.baselines)]
    return header, [row for row in rows if set(row[1:]) != {wording.UNDEFINED}]


def coverage_notes(system: System) -> list[str]:
    """What must be said beside a score about the clips that the system did not cover."""
    notes = []
    if system.omitted:
        omitted = wording.count(system.omitted, "clip")
        notes.append(f"The predictions omit {omitted}, scored as nothing predicted.")
    if system.unmatched:
        unmatched = wording.count(system.unmatched, "clip")
        notes.append(f"The predictions name {unmatched} that the corpus lacks, left out.")
    if not system.covered.all():
        notes.append(
            f"It is scored on the {system.covered.sum():,} of "
            f"{wording.count(len(system.covered), 'clip')} that it was run on."
        )
    return notes

"""One clip's events in time order, each with its kinds of dispute and its tolerance bands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laughviz.base.arrays import Floats, Ints, expand
from laughviz.stats.bands import Band, Bands
from laughviz.stats.disputes import dispute_kinds
from laughviz.stats.events import Events


@dataclass(frozen=True, eq=False)
class ClipEvents:
    """`rows` are the events' rows in `events`; every other column follows their order."""

    events: Events
    rows: Ints
    kinds: list[list[str]]  # of `disputes.KINDS`, by the global band
    adaptive: bool  # False where adaptive bands were asked for and there are none
    half_widths: dict[str, Floats | None]  # for "onset" and "offset"; None with no finite band

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def onset(self) -> Floats:
        return self.events.onset[self.rows]

    @property
    def offset(self) -> Floats:
        return self.events.offset[self.rows]

    @property
    def size(self) -> Ints:
        return self.events.size[self.rows]

    @property
    def annotators(self) -> Ints:
        return self.events.annotators[self.rows]

    @property
    def attributes(self) -> dict[str, list[str | None]]:
        columns = self.events.attributes
        return {name: column.take(self.rows).texts() for name, column in columns.items()}

    @cached_property
    def place_of_mark(self) -> dict[int, int]:
        """By a mark's row in the selection, its event's place here."""
        event, member = expand(self.events.first_member[self.rows], self.size)
        return dict(zip(self.events.member_mark[member].tolist(), event.tolist(), strict=True))

    @cached_property
    def lateness_of_mark(self) -> dict[int, tuple[float, float]]:
        """By a mark's row in the selection, its `Events.lateness` at each boundary."""
        member = expand(self.events.first_member[self.rows], self.size)[1]
        onset, offset = (late[member].tolist() for late in self.events.lateness)
        pairs = zip(onset, offset, strict=True)
        return dict(zip(self.events.member_mark[member].tolist(), pairs, strict=True))


def clip_events(events: Events, clip: int, bands: Bands, *, adaptive: bool = False) -> ClipEvents:
    rows = np.array(events.in_clip(clip), dtype=np.int64)
    rows = rows[np.argsort(events.onset[rows], kind="stable")]
    disputed = {kind: flags[rows] for kind, flags in dispute_kinds(events, bands).items()}
    adaptive = adaptive and bands.onset.adaptive_scale is not None

    def half_widths(band: Band, spread: Floats) -> Floats | None:
        if adaptive:
            return band.adaptive_half_widths(events.size[rows], spread[rows])
        return None if band.half_width is None else np.full(len(rows), band.half_width)

    return ClipEvents(
        events,
        rows,
        [[kind for kind in disputed if disputed[kind][place]] for place in range(len(rows))],
        adaptive,
        {
            "onset": half_widths(bands.onset, events.onset_spread),
            "offset": half_widths(bands.offset, events.offset_spread),
        },
    )

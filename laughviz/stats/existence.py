"""Whether annotators agree that an event happened. A contested one has fewer marks than people.

An event on a clip that one person saw is neither contested nor unanimous, and is left out.
"""

from laughviz.arrays import mean_of
from laughviz.stats.events import Events
from laughviz.stats.rates import Rate, rates_by


def contested_rate(events: Events) -> Rate:
    return Rate.of(events.contested[events.annotators >= 2])


def contested_rate_by(events: Events, attribute: str) -> dict[str, Rate]:
    compared = events.annotators >= 2
    return rates_by(events.contested[compared], events.attributes[attribute].take(compared))


def mean_share_marking(events: Events) -> float | None:
    """The mean share of a clip's annotators who mark an event. It does not saturate with many."""
    return mean_of((events.size / events.annotators)[events.annotators >= 2])

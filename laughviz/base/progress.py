"""How long work says how far it has come, and how it is stopped."""

from collections.abc import Callable

# Told the share of the work done, from 0 to 1. Whatever it raises cancels the work and passes on.
Progress = Callable[[float], object]


class Cancelled(Exception):
    """What a progress callback raises to stop the work."""


def quietly(share: float) -> None:
    """The progress callback that shows nothing."""


def step_of(progress: Progress, step: int, steps: int) -> Progress:
    """A callback for one of several equal steps, counted from 0.

    >>> step_of(print, 1, 4)(0.5)
    0.375
    """
    return lambda share: progress((step + share) / steps)

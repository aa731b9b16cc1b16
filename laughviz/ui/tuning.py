"""Sliders for a localizer's threshold, gap closing and minimum length.

The tuning itself lives in the address, where every page reads it. These sliders only show it.
"""

import math

import numpy as np
import streamlit as st

from laughviz.corpus.predictions import Predictions
from laughviz.scoring.systems import UNTUNED, Tuning
from laughviz.ui import session

SECONDS = 0.0, 2.0, 0.05
_LARGEST_SCORE = 1e12  # a slider cannot reach much further

Scale = tuple[float, float, float]  # lowest, highest, step


def sliders(name: str, predictions: Predictions) -> None:
    tuning, scores = session.current().tuning.get(name, UNTUNED), _score_scale(predictions)
    keys = {field: f"tuning.{field}.{name}" for field in vars(tuning)}

    def moved() -> None:
        threshold, gap, least = (round(st.session_state[key], 9) for key in keys.values())
        session.set_tuning(name, Tuning(threshold if threshold > scores[0] else None, gap, least))

    def slider(field: str, label: str, scale: Scale, meaning: str, disabled: bool = False) -> None:
        (low, high, step), held = scale, getattr(tuning, field)
        value = held if held is not None and abs(held) <= _LARGEST_SCORE else low
        if st.session_state.get(keys[field]) != value:
            st.session_state[keys[field]] = value
        st.slider(
            label,
            min(low, value),
            max(high, value),
            step=step,
            format="%g",
            key=keys[field],
            on_change=moved,
            disabled=disabled,
            help=meaning,
        )

    unscored = not predictions.has_scores
    meaning = "This file has no scores." if unscored else "Drop predictions that score lower."
    slider("threshold", "Score threshold", scores, meaning, unscored)
    slider("close_gaps", "Close gaps under (s)", SECONDS, "Then join predictions this close.")
    slider("min_length", "Minimum length (s)", SECONDS, "Last, drop predictions that are shorter.")
    st.button(
        "Reset",
        key="tuning.reset",
        type="tertiary",
        disabled=tuning == UNTUNED,
        on_click=session.set_tuning,
        args=(name, UNTUNED),
    )


def _score_scale(predictions: Predictions) -> Scale:
    """From 0 to 1 for probabilities; for other scores, round ends about a hundred steps apart."""
    scores = predictions.score[np.abs(predictions.score) <= _LARGEST_SCORE]
    low, high = float(scores.min(initial=0.0)), float(scores.max(initial=1.0))
    step = 10.0 ** round(math.log10((high - low) / 100))
    return round(math.floor(low / step) * step, 9), round(math.ceil(high / step) * step, 9), step

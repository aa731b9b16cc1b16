"""Sliders for a localizer's threshold, gap closing and minimum length."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from laughviz.corpus.predictions import Predictions
from laughviz.scoring.systems import UNTUNED
from laughviz.ui import address, session
from laughviz.ui.controls import control

SECONDS = 0.0, 2.0, 0.05
_LARGEST_SCORE = 1e12  # a slider cannot reach much further

Scale = tuple[float, float, float]  # lowest, highest, step


def sliders(name: str, predictions: Predictions) -> None:
    tuning, scores = session.current().view.tuning.get(name, UNTUNED), _score_scale(predictions)

    def tune(**changes: Any) -> None:
        tuned = address.current().view.tuning
        address.change(tuning={**tuned, name: replace(tuned.get(name, UNTUNED), **changes)})

    def slider(field: str, label: str, scale: Scale, meaning: str, disabled: bool = False) -> None:
        (low, high, step), held = scale, getattr(tuning, field)
        value = held if held is not None and abs(held) <= _LARGEST_SCORE else low
        control(
            st.slider,
            label,
            value,
            lambda to: tune(**{field: round(to, 9) if to != low else getattr(UNTUNED, field)}),
            min_value=min(low, value),
            max_value=max(high, value),
            step=step,
            format="%g",
            key=f"tuning.{field}.{name}",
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
        on_click=tune,
        kwargs=vars(UNTUNED),
    )


def _score_scale(predictions: Predictions) -> Scale:
    """From 0 to 1 for probabilities; for other scores, round ends about a hundred steps apart."""
    scores = predictions.score[np.abs(predictions.score) <= _LARGEST_SCORE]
    low, high = float(scores.min(initial=0.0)), float(scores.max(initial=1.0))
    step = 10.0 ** round(math.log10((high - low) / 100))
    return round(math.floor(low / step) * step, 9), round(math.ceil(high / step) * step, 9), step

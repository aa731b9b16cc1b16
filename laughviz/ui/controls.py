"""Streamlit's widgets as controls of the view. A widget holds no choice: it only shows one."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from laughviz.ui import address, session

Widget = Callable[..., Any]
Options = Mapping[Any, str] | Iterable[Any]  # values, or each value's title


def control(
    widget: Widget,
    label: Any,
    value: Any,
    on_change: Callable[[Any], None],
    *,
    key: str,
    **rest: Any,
) -> Any:
    """Draw a widget that shows `value`, and hands a new one to `on_change`."""
    # Setting it in every run would undo a drag or half-typed text. But a widget that is drawn with
    # other options or limits may count as a new one, which starts from its own default.
    drawn_with, state = (label, rest), st.session_state
    if key not in state or (state[key], state.get(f"{key}.drawn")) != (value, drawn_with):
        state.update({key: value, f"{key}.drawn": drawn_with})
    return widget(label, key=key, on_change=lambda: on_change(state[key]), **rest)


def bind(widget: Widget, label: str, field: str, **rest: Any) -> Any:
    """A slider, switch or input for a field of the view."""
    value = getattr(session.current().view, field)
    if "min_value" in rest:
        value = min(max(value, rest["min_value"]), rest.get("max_value", math.inf))
    return _for_field(widget, label, field, value, lambda new: new, **rest)


def choose(
    widget: Widget, label: str, field: str, options: Options, *, default: Any = None, **rest: Any
) -> Any:
    """A choice among options for a field of the view: of several, if the field is a tuple.

    In place of a value that is not offered it shows `default`, or else the first.
    """
    titles = _titles(options)
    values = {title: value for value, title in titles.items()}
    held = getattr(session.current().view, field)

    def meant(shown: str | list[str]) -> Any:
        return tuple(map(values.get, shown)) if isinstance(shown, list) else values[shown]

    if isinstance(held, tuple):
        shown: Any = [titles[value] for value in held if value in titles]
    else:
        shown = next(titles[value] for value in (held, default, *titles) if value in titles)
    _for_field(widget, label, field, shown, meant, options=list(values), **rest)
    return meant(shown)


def _for_field(
    widget: Widget, label: str, field: str, shown: Any, meant: Callable[[Any], Any], **rest: Any
) -> Any:
    """`key` is the field's name unless given. `also` has other fields to set with each change."""
    also, key = rest.pop("also", {}), rest.pop("key", field)

    def changed(new: Any) -> None:
        address.change(**{field: meant(new)}, **also)

    return control(widget, label, shown, changed, key=key, **rest)


def tabs(options: Options) -> tuple[Any, DeltaGenerator]:
    """The page's tabs. Returns the open one's value and container; the others stay empty."""
    titles = _titles(options)
    values, labels, named = list(titles), list(titles.values()), session.current().view.tab
    place = values.index(named) if named in values else 0

    def switched(label: str) -> None:
        address.change(tab="" if label == labels[0] else values[labels.index(label)])

    return values[place], control(st.tabs, labels, labels[place], switched, key="tab")[place]


def _titles(options: Options) -> Mapping[Any, str]:
    return options if isinstance(options, Mapping) else {value: str(value) for value in options}

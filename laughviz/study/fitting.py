"""A view may have been made for another corpus, or typed by hand."""

from collections.abc import Container, Mapping

from laughviz.corpus.column import Column, comparable
from laughviz.corpus.model import Corpus
from laughviz.corpus.selection import ALL_LABELS, default_label, label_option
from laughviz.stats.clip_list import attribute_values
from laughviz.study.settings import Where
from laughviz.study.study import Study
from laughviz.study.view import View


def fitted(view: View, corpus: Corpus, localizers: Container[str]) -> View:
    """The view without what the corpus lacks, and with names spelt as the corpus spells them."""
    labels = {comparable(name): label_option(name) for name in corpus.labels}
    label = view.label if view.label == ALL_LABELS else labels.get(comparable(view.label or ""))
    view = view.but(
        label=label or default_label(corpus),
        annotators=set(view.annotators).intersection(corpus.annotators),
        clips_where=_known(view.clips_where, corpus.clips.fields),
        tuning={name: tuning for name, tuning in view.tuning.items() if name in localizers},
    )
    study = Study(corpus, **view.settings)
    attributes = study.selection.attributes
    return view.but(
        having=[one for one in view.having if one in attribute_values(study.browsable.selection)],
        events_where=_known(view.events_where, attributes),
        attribute=view.attribute if view.attribute in attributes else None,
    )


def _known(where: Where, columns: Mapping[str, Column]) -> Where:
    return {
        name: {
            column.values[code] for value in values if (code := column.code_of(value)) is not None
        }
        for name, values in where.items()
        if (column := columns.get(name))
    }

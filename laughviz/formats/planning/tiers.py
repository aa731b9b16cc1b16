"""What becomes of tiers, keys and columns that name neither the annotator nor the clip."""

from collections import Counter, defaultdict

import numpy as np

from laughviz.formats.assemble import unused_columns
from laughviz.formats.marks import Mapped
from laughviz.formats.names import SPLITS, layer_kind
from laughviz.formats.origins import Names, first_rows
from laughviz.formats.planning.draft import Draft
from laughviz.formats.tables import HEADING
from laughviz.formats.times import is_time
from laughviz.formats.vocabulary import as_words


def settle_tiers(draft: Draft) -> None:
    """Tiers of different kinds of thing give the labels; tiers that share values, an attribute."""
    tiered = [g for g in draft.groups if _find_tier(g) and "label" not in draft.given[g]]
    if not tiered or draft.is_predictions:
        return
    tiers, labels, clips, people = (
        Names.end_to_end([group.names(role) for group in tiered])
        for role in ("tier", "label", "clip", "annotator")
    )
    is_mark = Names.end_to_end([group.names("start") for group in tiered]).where(bool)
    tiers, labels, clips, people = (own.take(is_mark) for own in (tiers, labels, clips, people))
    looks = len(first_rows(clips.codes, people.codes))
    is_layered = len(first_rows(clips.codes, people.codes, tiers.codes)) > looks
    are_alike = len(set(map(layer_kind, tiers.present())) - {None}) < 2 and _share_values(
        tiers, labels
    )
    as_labels = not labels.present() or (is_layered and not are_alike)
    for group in tiered:
        group.fields |= {"label": group.fields["tier"]} if as_labels else {}
    names = tiers.present()
    what = "labels" if as_labels else "the attribute “tier”"
    draft.report.note(f"Tiers read as {what}", *names[:3], count=len(names))


def _find_tier(group: Mapped) -> bool:
    """Give the group what is left of its tiers, and say whether they still tell anything."""
    fields, batch = group.fields, group.batch
    unused = [name for name in unused_columns(group) if not group.first.is_ours]
    for name in unused:
        values = (
            set(batch.names(name).present()) if name.startswith("key:") or name == HEADING else ()
        )
        if len(values) > 1 and not set(values) <= SPLITS:
            fields.setdefault("tier", name)
        elif name.isdecimal() and not all(map(is_time, batch.names(name).present())):
            fields.setdefault(
                "label",
                max(
                    (
                        n
                        for n in unused
                        if n.isdecimal()
                        and int(n) > int(fields["start"] if fields["start"].isdecimal() else 0)
                        and not all(map(is_time, batch.names(n).present()))
                    ),
                    key=lambda n: -int(n),
                    default=name,
                ),
            )
    tier, annotator = fields.get("tier"), fields["annotator"]
    if not tier or tier in (
        annotator,
        annotator.removesuffix(":but-repeat"),
        fields.get("subject"),
    ):
        return False
    if annotator.startswith(f"{tier}:"):
        fields["tier"] = f"{tier}:but-{annotator.rpartition(':')[2]}"
    tiers, people, labels = (group.names(role) for role in ("tier", "annotator", "label"))
    rows = first_rows(tiers.codes, people.codes, labels.codes).tolist()
    return any(
        tiers[row] not in ("", labels[row])
        and f" {as_words(people[row])} "
        not in f" {as_words(tiers[row].partition(' (overlap')[0])} "
        for row in rows
    ) or bool(fields.update(tier=""))


def _share_values(tiers: Names, labels: Names) -> bool:
    """Whether the tiers all draw on the same few values, unlike the layers of a transcript."""
    labels = labels.map(str.casefold)
    values = defaultdict(set)
    for row in first_rows(tiers.codes, labels.codes).tolist():
        values[tiers[row]].add(labels[row])
    uses = Counter(value for own in values.values() for value in own)
    return len(values) < 2 or all(
        np.mean([uses[v] > 1 for v in own]) >= 0.5 for own in values.values()
    )

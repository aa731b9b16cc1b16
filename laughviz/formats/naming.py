"""Give every track its annotator and its clip, and turn tiers that are not people into labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from laughviz.corpus.column import comparable, natural_key
from laughviz.corpus.report import PLACES_SHOWN, ReportWriter
from laughviz.formats import annotators
from laughviz.formats.annotators import Naming, Parts, loose
from laughviz.formats.document import Document, Track
from laughviz.formats.options import Question
from laughviz.formats.vocabulary import is_persons_tier, layer_kinds, plain, trimmed_stem
from laughviz.formats.writers.tiers import OVERLAP_TIER

_NAMED_AFTER = {
    "tier": "their tiers",
    "folder": "their folders",
    "file": "their files",
    "suffix": "the ends of the file names",
    "prefix": "the starts of the file names",
}
_ROUND = re.compile(r"(?:round|pass) ?\d+")
_CURE = "Choose another with --annotator-from."


def common_home(documents: Sequence[Document]) -> PurePosixPath:
    home = documents[0].source.path.parent
    for document in documents:
        while not document.source.path.is_relative_to(home):
            home = home.parent
    return home


def name_tracks(
    documents: Sequence[Document], rule: str, report: ReportWriter
) -> dict[Document, str]:
    """Fill in the names, and return the rule that named each file's annotators."""
    if rule == "auto":
        _forget_local_accounts(documents, report)
    elif rule != "column":
        for track in (track for document in documents for track in document.tracks):
            track.annotator = None
    groups: dict[tuple[bool, bool], list[Document]] = defaultdict(list)
    for document in documents:
        is_named = all(track.annotator is not None for track in document.tracks)
        groups[is_named, document.names_clips].append(document)
    home = common_home(documents)
    rules: dict[Document, str] = {}
    # Files that list clips come last, when the clips of the other files have their names.
    for (is_named, _), group in sorted(groups.items(), key=lambda item: item[0][1]):
        paths = [_parts(document, home) for document in group]
        if is_named:
            naming = annotators.by_no_path("column", paths)
        else:
            others = [d for key in groups for d in groups[key] if groups[key] is not group]
            naming = _choose(group, paths, home.name or "corpus", others, rule)
        _apply(naming, group, report)
        rules |= dict.fromkeys(group, naming.rule)
    return rules


def _parts(document: Document, home: PurePosixPath) -> Parts:
    """A file's folders and stem. Beside other folders, one such as round2 only tells the pass."""
    *folders, stem = document.source.path.relative_to(home).with_suffix("").parts
    others = [folder for folder in folders if not _ROUND.fullmatch(plain(folder))]
    return (*(others or folders), stem)


def _forget_local_accounts(documents: Sequence[Document], report: ReportWriter) -> None:
    """With a Label Studio project for each annotator, all of them are user 1."""
    exports = [d for d in documents if d.local_accounts and d.tracks]
    if len(exports) < 2 or any(len({t.annotator for t in d.tracks}) > 1 for d in exports):
        return
    looks = Counter(look for d in exports for look in {(t.clip, t.annotator) for t in d.tracks})
    # One project exported twice repeats its annotations, to the microsecond.
    made = [{(t.clip, t.order, repr(t.marks)) for t in d.tracks if t.order} for d in exports[:50]]
    is_repeat = any(own and own <= other for own in made for other in made if own is not other)
    if max(looks.values()) > 1 and not is_repeat:
        for document in exports:
            report.note(
                "Files that all call their annotator the same, read as different people's",
                document.source.brief,
            )
            for track in document.tracks:
                track.annotator = None


def _choose(
    group: list[Document], paths: list[Parts], home: str, others: list[Document], rule: str
) -> Naming:
    first = group[0].source.name
    if rule == "column":
        raise Question(
            "annotator_from",
            f"{first}: no column or key names the annotator.",
            "Name it with --field annotator=NAME.",
        )
    if rule == "tier" and (bare := [d for d in group if any(t.tier is None for t in d.tracks)]):
        raise Question("annotator_from", f"{bare[0].source.name}: it has no tiers.", _CURE)
    if rule in ("tier", "single"):
        return annotators.by_no_path(rule, paths)
    other_clips = {
        loose(t.clip or trimmed_stem(d.source.path.stem)) for d in others for t in d.tracks
    }
    naming = annotators.by_path(group, paths, home, other_clips, rule)
    if rule != "auto":
        if naming is None:
            problem = f"Not every file's name has a {rule}, as in clip_ana.txt or ana_clip.txt."
            raise Question("annotator_from", problem, _CURE)
        return naming
    all_tiered = all(track.tier is not None for document in group for track in document.tracks)
    if all_tiered and annotators.tiers_merit(group) > (naming.merit if naming else 0):
        return annotators.by_no_path("tier", paths)
    return naming or annotators.by_no_path("single", paths)


def _apply(naming: Naming, group: list[Document], report: ReportWriter) -> None:
    for document, who, clip in zip(group, naming.annotators, naming.clips, strict=True):
        document.name_clip(clip)
        for track in document.tracks if naming.rule != "tier" else ():
            track.annotator = track.annotator or who
    if naming.rule == "tier":
        _name_after_tiers(group, report)
    tiers_to_labels(group, report)
    people = sorted({t.annotator or "" for d in group for t in d.tracks}, key=natural_key)
    if naming.rule in _NAMED_AFTER:
        what = f"Annotators named after {_NAMED_AFTER[naming.rule]}"
        report.note(what, *people[:PLACES_SHOWN], count=len(people))
    elif naming.rule == "single" and len(group) > 1:
        names = (document.source.brief for document in group[:PLACES_SHOWN])
        report.note(
            "Files that name no annotator, read as one annotator's work", *names, count=len(group)
        )


def _name_after_tiers(group: list[Document], report: ReportWriter) -> None:
    tracks = [track for document in group for track in document.tracks]
    owners = {track.tier_owner for track in tracks if track.marks}
    by_owner = None not in owners and len(owners | {t.tier_owner for t in tracks} - {None}) > 1
    # Beside tiers such as "rater 1" and "rater 2", a tier of speech is nobody's opinion.
    titled = {t.tier for t in tracks if is_persons_tier(t.tier or "") and len(t.tier or "") > 4}
    if len(titled) < 2 and not annotators.share_vocabulary(tracks):
        titled = annotators.coinciding_tiers(group)
    for document in group:
        kept = []
        for track in document.tracks:
            name = OVERLAP_TIER.sub("", track.tier or "")
            if by_owner and track.tier_owner:
                track.annotator = track.tier_owner
                track.tier = None if name == track.tier_owner else track.tier
            elif by_owner or (len(titled) > 1 and track.tier not in titled):
                place = f"{document.source.brief}, tier {name!r}"
                report.note(
                    "Marks left out, on tiers that are no annotator's",
                    place,
                    count=len(track.marks),
                )
                continue
            else:
                track.annotator, track.tier = name, None
                for mark in track.marks:
                    mark["label"] = None if mark.get("label") == name else mark.get("label")
            kept.append(track)
        document.tracks = kept


def tiers_to_labels(group: Sequence[Document], report: ReportWriter) -> None:
    """Tiers of different kinds of thing give the labels; tiers that share values, an attribute."""
    tracks = [t for document in group for t in document.tracks if t.tier is not None and t.marks]
    tiers_in_look = Counter(
        (t.clip, t.annotator) for t in {(t.clip, t.annotator, t.tier): t for t in tracks}.values()
    )
    has_values = any("label" in mark for track in tracks for mark in track.marks)
    are_alike = len(layer_kinds(t.tier or "" for t in tracks)) < 2 and annotators.share_vocabulary(
        tracks
    )
    is_layered = max(tiers_in_look.values(), default=0) > 1 and not are_alike
    tracks = [
        t for t in tracks if not _is_own_name(t) and any(m.get("label") != t.tier for m in t.marks)
    ]
    for track in tracks:
        tier = OVERLAP_TIER.sub("", track.tier or "")
        for mark in track.marks:
            if has_values and not is_layered:
                mark.setdefault("tier", tier)
                continue
            if mark.get("label") not in (None, tier):
                mark["value"] = mark["label"]
            mark["label"] = tier
    names = list(dict.fromkeys(track.tier or "" for track in tracks))
    what = "the attribute “tier”" if has_values and not is_layered else "labels"
    report.note(f"Tiers read as {what}", *names[:PLACES_SHOWN], count=len(names))


def _is_own_name(track: Track) -> bool:
    return f" {plain(track.annotator or '')} " in f" {plain(track.tier or '')} " and (
        comparable(track.annotator or "") != annotators.SOLE_ANNOTATOR
    )

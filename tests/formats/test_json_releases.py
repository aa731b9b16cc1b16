"""What a published per-annotator file may hold besides the marks, and how it says who looked."""

import pandas as pd
import pytest

from laughviz import LaughvizError, load_corpus
from tests.formats.support import counted, load, marks, offers, records, write

ONE, TWO, OLD = ({"start": n, "end": n + 1, "intensity": "Chuckle"} for n in (1, 5, 8))
CLIPS = {
    "408.mp4": {"A1": [ONE, TWO], "A2": [ONE], "A3": []},
    "411.mp4": {"A2": [], "A3": [], "A4": []},
    "412.mp4": {"A1": [], "A3": [ONE, TWO], "A4": [ONE, TWO]},
}
EXPECTED = {
    clip: {who: [(e["start"], e["end"]) for e in own] for who, own in looks.items()}
    for clip, looks in CLIPS.items()
}
RECORDS = [
    {"name": clip, "annotator": who, "laughter_events": own}
    for clip, looks in CLIPS.items()
    for who, own in looks.items()
]
TABLE = pd.DataFrame(
    {"video": r["name"], "annotator": r["annotator"], **event}
    for r in RECORDS
    for event in r["laughter_events"] or [{}]
)
ABOUT = {"annotators": ["A1", "A2", "A3", "A4"], "schema": {"start": "onset", "end": "offset"}}


def each(make):
    return [{"name": clip, **make(looks)} for clip, looks in CLIPS.items()]


def listed(looks):
    return [{"annotator": who, "laughter_events": own} for who, own in looks.items()]


def flat(looks):
    return [{**event, "annotator": who} for who, own in looks.items() for event in own]


def by_event(looks):
    """Each event's markers, with their marks."""
    groups = ({who: e for who, own in looks.items() if e in own} for e in (ONE, TWO))
    return [group for group in groups if group]


def clusters(looks):
    return [{**OLD, "marks": flat({who: [e] for who, e in g.items()})} for g in by_event(looks)]


def edges(group, edge):
    return {who: event[edge] for who, event in group.items()}


def mapped(change):
    return each(lambda looks: {"annotations": {who: change(own) for who, own in looks.items()}})


def with_a1(change):
    """The first annotator's entry on the first clip, replaced."""
    content = mapped(list)
    content[0]["annotations"] |= change(CLIPS["408.mp4"]["A1"])
    return content


MARKS = [{"video": clip, **e} for clip, d in CLIPS.items() for e in flat(d)]
RELEASES = {
    "a consensus among the annotators": with_a1(lambda _: {"consensus": [OLD]}),
    "a reference among the annotators": with_a1(lambda _: {"GT": [OLD]}),
    "a model's output": each(lambda d: {"annotations": d, "predictions": {"omine": [OLD]}}),
    "events with their markers": each(
        lambda d: {"annotations": listed(d), "events": [{**OLD, "annotators": list(d)[:2]}]}
    ),
    "clusters beside a mapping": each(lambda d: {"annotations": d, "events": clusters(d)}),
    "clusters beside a list": each(lambda d: {"annotations": listed(d), "events": clusters(d)}),
    "clusters beside one reference": each(
        lambda d: {"annotators": list(d), "laughter_events": [OLD], "matched_events": clusters(d)}
    ),
    "clusters of lists": each(
        lambda d: {
            "annotators": list(d),
            "events": [
                {
                    "annotators": list(g),
                    **{f"{k}s": [*edges(g, k).values()] for k in ("start", "end")},
                }
                for g in by_event(d)
            ],
        }
    ),
    "clusters of mappings": each(
        lambda d: {
            "annotators": list(d),
            "events": [
                {"onsets": edges(g, "start"), "offsets": edges(g, "end")} for g in by_event(d)
            ],
        }
    ),
    "a roster as text": each(lambda d: {"annotators": ", ".join(d), "events": flat(d)}),
    "a roster of objects": each(lambda d: {"raters": [{"id": w} for w in d], "events": flat(d)}),
    "a roster of counts": each(
        lambda d: {"events_per_annotator": {w: len(d[w]) for w in d}, "events": flat(d)}
    ),
    "a roster of those who found nothing": each(
        lambda d: {"no_laughter_annotators": [w for w in d if not d[w]], "events": flat(d)}
    ),
    "a flag for who looked": each(
        lambda d: {
            "annotations": {
                w: {"annotated": w in d, "events": d.get(w, [])} for w in ABOUT["annotators"]
            }
        }
    ),
    "a roster in the clip's metadata": each(
        lambda d: {"metadata": {"annotators": list(d)}, "events": flat(d)}
    ),
    "assignments by clip": {"assignments": {c: list(d) for c, d in CLIPS.items()}, "marks": MARKS},
    "assignments by annotator": {
        "assignments": {w: [c for c in CLIPS if w in CLIPS[c]] for w in ABOUT["annotators"]},
        "marks": MARKS,
    },
    "nothing, as an event with no times": each(
        lambda d: {"events": flat({w: own or [{"no_laughter": True}] for w, own in d.items()})}
    ),
    "nothing, as an event of no length": each(
        lambda d: {"events": flat({w: own or [{"start": 0, "end": 0}] for w, own in d.items()})}
    ),
    "a reference among the clip's keys": each(lambda d: {**d, "original_gt": [OLD]}),
    "a list of pooled events": {
        "annotations": RECORDS,
        "events": each(lambda _: {"laughter_events": [OLD]}),
    },
    "a version on each event": each(
        lambda d: {
            "annotators": list(d),
            "events": [e | {"version": 1 + (e == flat(CLIPS["408.mp4"])[1])} for e in flat(d)],
        }
    ),
    "nothing, in words": mapped(lambda own: own or "no_laughter"),
    "a list of clips and a list of marks": {
        "videos": each(lambda d: {"annotators": list(d)}),
        "marks": MARKS,
    },
    "clips with no laughter apart": {
        "videos": [clip for clip in mapped(list) if clip["name"] != "411.mp4"],
        "no_laughter_videos": [{"name": "411.mp4", "annotators": ["A2", "A3", "A4"]}],
    },
    "metadata among the clips": {"_meta": ABOUT, **CLIPS},
    "annotators' profiles": {
        "annotators": {"A1": {"onset": 0.1, "offset": 0.3}, "A2": {"onset": 0, "offset": 0.2}},
        "videos": mapped(list),
    },
    "spreads on each clip": each(lambda d: {"onset_std": 0.1, "offset_std": 0.3, **d}),
    "an example": {"example": RECORDS[0] | {"name": "x.mp4"}, "data": RECORDS},
    "an id beside the file's name": [
        {"video_id": n, "video": clip, "annotations": d}
        for n, (clip, d) in enumerate(CLIPS.items())
    ],
    "arrays with attributes": mapped(lambda own: [[*e.values(), "Both", "Audience"] for e in own]),
    "arrays with the annotator": each(
        lambda d: {
            "annotators": list(d),
            "events": [[e["annotator"], e["start"], e["end"]] for e in flat(d)],
        }
    ),
    "both names in one key": {
        f"{r['name']}|{r['annotator']}": r["laughter_events"] for r in RECORDS
    },
    "pandas by columns": TABLE.to_json(),
    "pandas split": TABLE.to_json(orient="split"),
    "a key for each pass": mapped(lambda own: {"pass_2": own, "pass_1": [OLD]}),
    "a list of passes": mapped(lambda own: {"passes": [{"events": [OLD]}, {"events": own}]}),
    "a repeat by name": with_a1(lambda own: {"A1_repeat": own, "A1": [OLD]}),
    "a repeat by number": with_a1(lambda own: {"A1": [OLD], "A1 (2)": own}),
    "repeats set aside": each(
        lambda d: {"annotations": listed(d), "repeats": listed({"A3": [OLD]})}
    ),
    "a pass's id on each event": each(
        lambda d: {
            "annotators": list(d),
            "events": [e | {"annotation_id": 7} for e in flat(d)]
            + [OLD | {"annotator": "A1", "annotation_id": 3}] * bool(d.get("A1")),
        }
    ),
    "a mark's id on each event": each(
        lambda d: {
            "annotators": list(d),
            "events": [e | {"annotation_id": n} for n, e in enumerate(flat(d))],
        }
    ),
}


@pytest.mark.parametrize("release", RELEASES)
def test_only_the_annotators_own_marks_are_read(release, tmp_path):
    assert marks(load(tmp_path, {"a.json": RELEASES[release]})) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        {"benchmark": RECORDS[:3], "all_annotations": RECORDS},
        mapped(lambda own: [[OLD], own]),
        [*RECORDS, RECORDS[0] | {"superseded": True, "laughter_events": [OLD]}],
    ],
    ids=["the benchmark beside all", "a list for each pass", "a flag of its own"],
)
def test_repeats_that_nothing_orders_are_asked_about(content, tmp_path):
    assert offers(tmp_path, {"a.json": content}, EXPECTED)


@pytest.mark.parametrize(
    ("key", "counts", "other"),
    [
        ("round", 2, 1),
        ("repeat_index", 1, 0),
        ("annotation_id", 90, 12),
        ("is_repeat", True, False),
        ("is_latest", True, False),
    ],
)
def test_a_field_says_which_pass_counts(key, counts, other, tmp_path):
    content = [*(r | {key: counts} for r in RECORDS), RECORDS[0] | {key: other}]
    content[-1]["laughter_events"] = [OLD]
    corpus = load(tmp_path, {"a.json": content})
    assert marks(corpus) == EXPECTED
    assert counted(corpus, "Earlier passes") == 1


@pytest.mark.parametrize(
    "content",
    [
        [r | {"annotation_id": n, "lead_time": 3.5} for n, r in enumerate(RECORDS)],
        mapped(
            lambda own: [
                {
                    "time": {"start": e["start"], "end": e["end"]},
                    "attributes": {"intensity": "Chuckle"},
                }
                for e in own
            ]
        ),
    ],
    ids=["fields left from Label Studio", "objects within an event"],
)
def test_attributes_are_kept(content, tmp_path):
    corpus = load(tmp_path, {"a.json": content})
    assert marks(corpus) == EXPECTED
    assert corpus.marks.attributes["intensity"].values == ("Chuckle",)


def test_durations_in_a_mapping_of_their_own(tmp_path):
    content = {"durations": dict.fromkeys(CLIPS, 12.5), "annotations": CLIPS}
    assert load(tmp_path, {"a.json": content}).clips.duration.tolist() == [12.5] * 3


def test_a_head_count_adds_nobody_to_one_persons_file(tmp_path):
    files = {
        f"{who}.json": [{"name": "x", "annotator": who, "num_annotators": 2, "events": [ONE]}]
        for who in ("A1", "A2")
    }
    assert load(tmp_path, files).annotators == ("A1", "A2")


@pytest.mark.parametrize("form", [flat, lambda d: {who: own for who, own in d.items() if own}])
def test_a_head_count_gives_those_who_found_nothing(form, tmp_path):
    corpus = load(tmp_path, {"a.json": each(lambda d: {"num_annotators": 3, "events": form(d)})})
    assert marks(corpus)["408.mp4"] == {"A1": [(1, 2), (5, 6)], "A2": [(1, 2)], "unnamed 1": []}
    assert corpus.annotators_per_clip.tolist() == [3, 3, 3]
    assert counted(corpus, "does not name") == 5


def test_nameless_records_are_not_pooled_as_one_annotator(tmp_path):
    content = [{"name": "x", "annotations": [{"events": [ONE]}, {"events": []}]}]
    assert marks(load(tmp_path, {"a.json": content})) == {
        "x": {"annotator 1": [(1, 2)], "annotator 2": []}
    }


def test_numbered_clips_keep_their_media_and_duration(tmp_path):
    content = {
        "videos": [{"id": 0, "file_name": "x.mp4", "duration": 9, "annotators": ["A1", "A2"]}],
        "annotations": [{"video_id": 0, "annotator": "A1", "start": 1, "end": 2}],
    }
    clip = records(load(tmp_path, {"a.json": content}))["0"]
    assert (clip["media"], clip["duration"], clip["annotations"]["A2"]) == ("x.mp4", 9, [])


def test_a_single_reference_in_the_same_folder_is_no_annotator(tmp_path):
    files = {"all.json": RECORDS, "temporal_smile.json": each(lambda _: {"events": [OLD]})}
    assert offers(tmp_path, files, EXPECTED)


@pytest.mark.parametrize("odd", [["1.5-2.5"], "1.5-2.5", [[1, 2, 3, 4]]])
def test_marks_in_an_unknown_form_are_not_passed_over(odd, tmp_path):
    write(tmp_path, {"a.json": mapped(lambda own: own and odd)})
    with pytest.raises(LaughvizError, match=r"annotations\.A1.*is not a time"):
        load_corpus(tmp_path / "a.json")

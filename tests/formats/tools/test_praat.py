"""The corners of Praat's three text forms."""

import pytest

from laughviz import LaughvizError
from tests.formats.support import load, records, textgrid
from tests.formats.tools.support import TWO, all_marks, alone, points, spans

CHRONOLOGICAL = (
    '"Praat chronological TextGrid text file"\n0 9 ! Time domain.\n2 ! Number of tiers.\n'
    '"TextTier" "beats" 0 9\n"IntervalTier" "laughs" 0 9\n\n! laughs:\n2 1 2\n"ha"\n'
    '1 1.5\n"clap"\n2 2 3\n""\n2 3 4\n"ho"\n'
)


def test_quotes_line_breaks_and_gaps(tmp_path):
    text = textgrid({"t": [(0, 1, " "), (1, "2e0", 'a ""b""\n3 ! c')]}, duration=9)
    corpus = load(tmp_path, {"a.TextGrid": text})
    assert records(corpus)["a"]["duration"] == 9
    assert all_marks(corpus) == [{"start": 1, "end": 2, "label": 'a "b"\n3 ! c', "tier": "t"}]


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    text = textgrid({"t": [(0, 1, "a"), (1, 2, "b")]})
    with pytest.raises(LaughvizError, match=r"a\.TextGrid: tier 1 is damaged, or cut short"):
        load(tmp_path, {"a.TextGrid": text.removesuffix('\n1\n2\n"b"')})


def test_a_bad_time_is_named_by_its_interval(tmp_path):
    with pytest.raises(LaughvizError, match="tier 't', interval 2"):
        load(tmp_path, {"a.TextGrid": textgrid({"t": [(0, 1, "a"), (3, 2, "b")]})})


def test_the_chronological_form_with_a_point(tmp_path):
    corpus = alone(tmp_path, "a.TextGrid", CHRONOLOGICAL)
    assert (spans(corpus), points(corpus)) == (TWO, 1)
    with pytest.raises(LaughvizError, match="not as Praat has it"):
        load(tmp_path, {"a.TextGrid": CHRONOLOGICAL + '3 5 6\n"he"\n'})

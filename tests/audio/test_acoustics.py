import json

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from laughviz import Study, write_corpus
from laughviz.audio.acoustics import acoustic_findings
from laughviz.audio.library import match_media
from laughviz.audio.measure import measure_events
from laughviz.findings import Findings
from laughviz.project.workspace import Workspace
from laughviz.sections import acoustics as figures
from laughviz.stats.bootstrap import resample_counts
from tests.audio.media import planted
from tests.stats.oracle import widened
from tests.support import clip, corpus, run
from tests.ui.support import MARKUP, open_page, rerun, text

CLIPS, EVENTS = 8, 8


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("planted")


@pytest.fixture(scope="module")
def fading(folder):
    """Decays of about three attacks; B ends longer ones later, and misses the quiet ones."""
    random, clips = np.random.default_rng(0), []
    for number in range(CLIPS):
        peaks = 2 + 4 * np.arange(EVENTS)
        decays, heights = random.uniform(0.45, 0.75, EVENTS), random.uniform(0.05, 0.5, EVENTS)
        planted(
            folder / f"{number}.wav", 33, *zip(peaks, [0.2] * EVENTS, decays, heights, strict=True)
        )
        marks = {"A": [], "B": []}
        for peak, decay, height in zip(peaks.tolist(), decays, heights, strict=True):
            kind = {"intensity": "Laughter" if height + random.normal(0, 0.1) > 0.25 else MARKUP}
            end = peak + random.uniform(0.3, 0.7)
            marks["A"].append((peak - 0.3, end, kind))
            if height > 0.23:
                marks["B"].append((peak - 0.2, end + round(decay, 1), kind))
        clips.append(clip(str(number), 33, **marks))
    (folder / "broken.wav").write_text("not sound")
    return corpus(*clips, *(clip(name, 9, A=[(1, 2)], B=[]) for name in ("broken", "absent")))


@pytest.fixture
def found(fading, folder):
    study = Study(fading)
    heard = measure_events(study.events, match_media(fading, folder))
    return acoustic_findings(heard, Findings(study).contrast)


def test_the_planted_findings_come_back(found):
    shape, heard = found.asymmetry, found.acoustics
    assert (len(heard.events), heard.clips, heard.unheard) == (CLIPS * EVENTS, CLIPS, 2)
    assert list(heard.failures) == ["broken"]
    assert (shape.attack, shape.decay) == pytest.approx((0.2, 0.6), abs=0.04)
    assert shape.slower_decay.value == 1
    assert shape.decay_and_spread.value > 0.8
    assert found.models.by_feature.auc == 1 > found.models.by_feature.auc_without
    assert figures.shape_sentence(found).startswith("The sound fades more slowly than it rises")
    assert figures.loudness_sentence(found).startswith("Laughter is louder than")


def test_figures_and_intervals_equal_those_of_resampled_rows(found):
    heard, events = found.acoustics, found.acoustics.events
    strong = found.contrast.sides(events)[1]
    spread, everything = events.offset_spread, np.ones(len(events), bool)

    def auc(rows):
        louder = stats.mannwhitneyu(
            *(heard.loudness[rows][side] for side in (strong[rows], ~strong[rows])),
            method="asymptotic",
        )
        return louder.statistic / (strong[rows].sum() * (~strong[rows]).sum())

    def rho(rows):
        return np.corrcoef(stats.rankdata(heard.decay[rows]), stats.rankdata(spread[rows]))[0, 1]

    assert found.separation.auc.value == pytest.approx(roc_auc_score(strong, heard.loudness))
    for estimate, kept, statistic in [
        (
            found.asymmetry.ratio,
            heard.shaped,
            lambda rows: np.median((heard.decay / heard.attack)[rows]),
        ),
        (found.asymmetry.decay_and_spread, heard.shaped, rho),
        (found.separation.auc, everything, auc),
    ]:
        rows = np.flatnonzero(kept)
        clips, owner = np.unique(events.clip[rows], return_inverse=True)
        resamples = [
            statistic(rows.repeat(counts[owner])) for counts in resample_counts(len(clips), 0)
        ]
        assert estimate.value == pytest.approx(statistic(rows))
        ends, log = np.quantile(resamples, [0.025, 0.975]), estimate is found.asymmetry.ratio
        assert estimate.interval == widened(
            estimate.value, ends, np.bincount(owner), high=np.inf if log else 1, log=log
        )


def test_a_sample_of_clips_with_progress(fading, folder):
    shares = []
    library = match_media(fading, folder)
    heard = measure_events(Study(fading).events, library, most_clips=3, progress=shares.append)
    assert np.unique(heard.events.clip).tolist() == [0, 3, 6]
    assert shares == [0, 1 / 3, 2 / 3]


def test_the_charts_are_valid_and_keep_names_as_text(found):
    from plotly.graph_objects import Figure

    heard = found.acoustics
    for chart in (
        figures.profile_figure(heard),
        figures.shape_figure(heard),
        figures.loudness_figure(found),
    ):
        assert not any("<b>" in trace.name for trace in Figure(chart).data)


def test_the_command(fading, folder, tmp_path):
    write_corpus(fading, tmp_path / "corpus.json")
    command = ("stats", tmp_path / "corpus.json", "--acoustics")
    heard = json.loads(run(*command, "--media", folder, "--json").stdout)["acoustics"]
    low, high = heard["envelope"]["ratio_ci"]
    assert 2.3 < low < heard["envelope"]["ratio"] < high < 3.5
    assert (heard["synthetic"], list(heard["unreadable"])) == (False, ["broken"])
    assert "fades more slowly" in run(*command, "--media", folder).stdout
    assert "Give the recordings' folder with --media" in run(*command, code=2).stderr


def sound_tab(workspace):
    return open_page("findings", workspace, tab="sound")


def measure_all(app):
    clips = app.button_group(key="listen_to")
    return clips.set_value(clips.options[-1])


def test_the_page_measures_on_request(fading, folder, cache):
    assert "No event's clip has media" in text(sound_tab(fading))
    app = sound_tab(Workspace(fading, media=match_media(fading, folder)))
    assert not cache.exists()
    shown = text(rerun(measure_all(app)))
    assert "fades more slowly than it rises" in shown
    assert "broken.wav is not an audio or video file" in shown
    assert str(folder) not in shown


@pytest.mark.parametrize(("height", "start"), [(0, 1), (0.5, 1), (0.5, 50)])
def test_the_page_with_next_to_nothing_to_hear(tmp_path, height, start):
    planted(tmp_path / "a.wav", 3, (1.2, 0.1, 0.3, height))
    one = corpus(clip("a", 60, A=[(start, start + 1)], B=[(start, start + 1)]))
    app = sound_tab(Workspace(one, media=match_media(one, tmp_path).trusting()))
    shown = text(rerun(measure_all(app)))
    assert ("too few to compare" if start == 1 else "Not heard: 1 event") in shown

"""Projects under their tokens: which are kept, and updates that never undo each other."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from laughviz import LaughvizError, Predictions
from laughviz.project.store import MAX_PROJECTS, Project, Store
from laughviz.project.workspace import Workspace
from tests.support import clip, corpus

EMPTY = Workspace(corpus(clip("a", A=[])))


def test_the_least_recently_used_goes_unless_a_tab_or_a_run_still_holds_it():
    store, open_in_a_tab = Store(), Project(EMPTY)
    store.keep(open_in_a_tab)
    tokens = [store.keep(Project(EMPTY)) for _ in range(MAX_PROJECTS)]
    store.get(tokens[0])
    store.keep(Project(EMPTY))
    assert store.get(tokens[1]) is None
    assert store.get(tokens[0]).workspace is store.get(tokens[2]).workspace is EMPTY
    assert store.get(open_in_a_tab.token) is open_in_a_tab
    assert len(set(tokens)) == len(tokens)


def test_updates_at_the_same_time_all_count():
    store, project = Store(), Project(EMPTY)

    def add_one(now):
        name = now.free_name("run")
        time.sleep(0.001)
        return replace(now, systems={**now.systems, name: Predictions.from_rows([("a", 1, 2)])})

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: store.update(project, add_one), range(40)))
    assert list(store.get(project.token).workspace.systems)[-2:] == ["run 39", "run 40"]


def test_an_update_that_fails_changes_nothing_and_blocks_no_other():
    store, project, other = Store(), Project(EMPTY), replace(EMPTY)

    def refuse(now):
        raise LaughvizError("No.")

    with pytest.raises(LaughvizError):
        store.update(project, refuse)
    assert project.workspace is EMPTY
    assert store.update(project, lambda _: other) is project.workspace is other

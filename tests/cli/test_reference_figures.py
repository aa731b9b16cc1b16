"""The commands against figures worked out independently, on three real corpora."""

import json
from itertools import product

import pytest

from tests.support import run, shared


def flatten(figures, path=""):
    if not isinstance(figures, dict):
        return {path: figures}
    parts = [flatten(value, f"{path}/{key}") for key, value in figures.items()]
    return {key: value for part in parts for key, value in part.items()}


@pytest.mark.parametrize(
    ("file", "position"),
    [
        *product(["expected.json"], range(6)),
        *product(["expected-reliability.json"], range(5)),
        ("expected-scoring.json", 0),
    ],
)
def test_command_gives_the_expected_figures(file, position, monkeypatch):
    folder = shared("corpora")
    command, expected = list(json.loads((folder / file).read_text()).items())[position]
    monkeypatch.chdir(folder)
    printed = json.loads(run(*command.split(), "--json").stdout)
    found, wanted = flatten(printed), flatten(expected)
    assert {key: found[key] for key in wanted} == pytest.approx(wanted, abs=1e-6)
    assert set(expected) <= set(printed)

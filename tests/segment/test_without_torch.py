"""An Intel Mac has no torch: the rest installs, and the segmenters say why they do not run."""

import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from laughviz import LaughvizError
from laughviz.segment import make_segmenter
from tests.audio.media import write_wav
from tests.support import ROOT, run


@pytest.mark.parametrize(
    ("system", "machine", "has_torch"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_only_an_intel_mac_installs_no_torch(system, machine, has_torch):
    ranges = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    pins = (ROOT / "requirements.txt").read_text("utf-8").splitlines()

    def wanted(lines):
        found = [Requirement(line) for line in lines if line[:1].isalpha()]
        computer = {"sys_platform": system, "platform_machine": machine}
        return {r.name: r.specifier for r in found if not r.marker or r.marker.evaluate(computer)}

    ranges, pins = wanted(ranges), wanted(pins)
    assert ("torch" in ranges) == has_torch
    assert ranges.keys() == pins.keys()
    assert all(str(pins[name]).removeprefix("==") in ranges[name] for name in ranges)


def test_the_library_and_the_commands_say_why(monkeypatch, tmp_path):
    sound = write_wav(tmp_path / "a.wav")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(LaughvizError, match="no build for Intel Macs"):
        make_segmenter("multilinguahah")
    for command, out in ("segment", "a.csv"), ("adapt", "a.safetensors"):
        assert "Intel Macs" in run(command, sound, "--out", tmp_path / out, code=2).stderr

"""Every `python` and `console` example in the docs runs, and every link leads somewhere."""

import re
import shlex
import shutil

import pytest

from laughviz.cli import COMMANDS, main
from tests.segment.stand_ins import whisper_file
from tests.support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "demo"
    run("simulate", "--out", folder, "--clips", 40, "--audio")
    return folder


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(text(p))], ids=lambda p: p.name
)
def test_examples_run(page, demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in EXAMPLE.findall(text(page)):
        if "detector" in code or "segment(" in code or "laughviz segment" in code:
            whisper_file()
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        for line in re.findall(r"^\$ (.*)", code.replace("\\\n", " "), re.MULTILINE):
            program, *arguments = shlex.split(line, comments=True)
            assert program == "laughviz", line
            run(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_docs_name_every_command_and_option():
    manual = "\n".join(map(text, PAGES))
    for name in COMMANDS:
        assert f"laughviz {name}" in text(ROOT / "docs" / "commands.md")
        options = [option for p in main.get_command(None, name).params for option in p.opts]
        assert [option for option in options if option[:2] == "--" and option not in manual] == []

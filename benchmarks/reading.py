"""Time every reader beside a floor: a bare parse of the same text, in the same run.

python -m benchmarks.reading
"""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import openpyxl
import pandas as pd

from benchmarks.tool_files import TOOL_FILES, random_marks
from laughviz import simulate, write_corpus
from laughviz.corpus.simulate import PAPER_CLIPS
from laughviz.formats.load import load_corpus

CLIPS = 10 * PAPER_CLIPS
MARKS = 45_000  # in one file of each tool
REPEATS = 3


def seconds(work: Callable[[], object]) -> float:
    """The least processor time of a few runs."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def show(what: str, path: Path, floor: Callable[[], object], goal: float | None = None) -> None:
    ours, bare = seconds(lambda: load_corpus(path, fps=25)), seconds(floor)
    verdict = f"goal {goal:g} {'holds' if ours / bare <= goal else 'MISSED'}" if goal else ""
    print(f"{what:44} {ours:7.3f} / {bare:7.3f} s = {ours / bare:6.1f} ×  {verdict}", flush=True)


def main(folder: Path) -> None:
    corpus = simulate(clips=CLIPS).corpus
    for to in ("json", "csv", "audacity"):
        write_corpus(corpus, folder / f"own.{to}", to)
    table = pd.read_csv(folder / "own.csv", dtype=str).iloc[:, :-3].dropna(axis=1, how="all")
    table.rename(columns=lambda name: name.replace(".", "_")).to_csv(folder / "a.csv", index=False)
    table[:5000].to_excel(folder / "a.xlsx", index=False)
    nested = [
        {"video": clip["name"], "duration": clip["duration"], "annotations": looks}
        for clip in corpus.clip_records()
        for looks in [[{"rater": who, "events": own} for who, own in clip["annotations"].items()]]
    ]
    (folder / "a.json").write_text(json.dumps(nested))

    def loads(name: str) -> Callable[[], object]:
        return lambda: json.loads((folder / name).read_bytes())

    def cells() -> object:
        return list(openpyxl.load_workbook(folder / "a.xlsx", read_only=True).worksheets[0].values)

    def lines() -> object:
        return [path.read_text().split() for path in (folder / "own.audacity").glob("*/*")]

    show(
        "CSV, against pandas.read_csv", folder / "a.csv", lambda: pd.read_csv(folder / "a.csv"), 10
    )
    show("Our own CSV", folder / "own.csv", lambda: pd.read_csv(folder / "own.csv"), 10)
    show("Nested JSON, against json.loads", folder / "a.json", loads("a.json"), 6)
    show("The corpus file", folder / "own.json", loads("own.json"), 6)
    show("XLSX, against openpyxl", folder / "a.xlsx", cells)
    show("A file an annotation, against reading them", folder / "own.audacity", lines)
    marks = random_marks(MARKS)
    for format, (name, make, floor) in TOOL_FILES.items():
        path = folder / name
        path.write_bytes(text.encode() if isinstance(text := make(marks), str) else text)
        show(format, path, lambda floor=floor, text=text: floor(text))  # type: ignore[misc]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Praat's TextGrid, long, short or chronological. Each is a run of numbers and quoted texts."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from laughviz.base.errors import LaughvizError
from laughviz.formats.rows import Cells, Rows, named_as_roles, numbered_apart
from laughviz.formats.sources import InputFile
from laughviz.formats.tools import Tool

# Praat itself passes over the long form's words, its [indices] and ! comments.
_TOKEN = re.compile(
    r'(?:[^"!\d+.\[-]++|\[[\d ]{0,12}\]|![^\n]*+)*+("(?:[^"]++|"")*+"|[^\s"]++|"|\Z)'
)
_CHRONOLOGICAL = '"Praat chronological'
_INTERVALS = '"IntervalTier"'

_Tier = tuple[int, Sequence[int]]  # the token that it starts at, and those that its items start at


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self.values: list[str] = list(filter(None, _TOKEN.findall(text)))
        # A letter for each token, so that the file's structure can be matched as a pattern.
        self.kinds = "".join(["t" if value[0] == '"' else "n" for value in self.values])

    @cached_property
    def _offsets(self) -> list[int]:
        return [found.start(1) for found in _TOKEN.finditer(self._text)]

    def place(self, position: int) -> str:
        return f"line {self._text.count(chr(10), 0, self._offsets[position]) + 1}"

    def skip(self, position: int, kinds: str) -> int:
        """The position after tokens of these kinds, which must stand here."""
        for at, kind in enumerate(kinds, position):
            if self.kinds[at : at + 1] != kind or self.values[at] == '"':
                raise LaughvizError(
                    f"{self.place(at)}: a {'text' if kind == 't' else 'number'} is missing, or "
                    "the file is cut short. Save it again from Praat."
                )
        return position + len(kinds)

    def text(self, position: int) -> str:
        return self.values[position][1:-1].replace('""', '"')

    def item(self, tier: int) -> str:
        return "nnt" if self.values[tier] == _INTERVALS else "nt"


def _read(file: InputFile, text: str) -> list[Rows] | None:
    head = text[:200].lstrip()
    if not (
        file.extension == "textgrid"
        or "ooTextFile" in head
        or head.startswith(("ooBinaryFile", _CHRONOLOGICAL))
    ):
        return None
    tokens = _Tokens(text)
    if head.startswith(_CHRONOLOGICAL):
        tiers, duration = _tiers_in_time_order(tokens), tokens.values[2]
    elif "ooTextFile" in head and tokens.values[1:2] == ['"TextGrid"']:
        tiers, duration = list(_tiers_in_turn(tokens)), tokens.values[3]
    else:
        raise LaughvizError("it is not a TextGrid in text form. In Praat, use “Save as text file”.")
    given = [tokens.text(at + 1) or "tier" for at, _ in tiers]
    values = tokens.values
    marks: list[tuple[int, str | None, str, str, str]] = []
    for name, own, (tier, items) in zip(numbered_apart(given), given, tiers, strict=True):
        file.note("Repeated tier names, given a number", name, count=name != own)
        size = len(tokens.item(tier))
        marks += [
            (at, name, values[at], values[at + size - 2], label)
            for at in items
            if (label := tokens.text(at + size - 1)).strip() or size == 2  # else it is a gap
        ] or [(tier, name, "", "", "")]
    places, *cells = zip(*marks or [(0, None, "", "", "")], strict=True)
    columns: dict[str, Cells] = dict(zip(("tier", "start", "end", "label"), cells, strict=True))
    columns["duration"] = ["" if duration.startswith("-") else duration] * len(places)
    roles, units = named_as_roles(*columns), dict.fromkeys(("start", "end", "duration"), "s")
    return [Rows(file, TOOL.name, columns, lambda row: tokens.place(places[row]), roles, units)]


def _tiers_in_turn(tokens: _Tokens) -> Iterator[_Tier]:
    # Counts are checked only from below: a file that was edited by hand often has more.
    position = tokens.skip(0, "ttnn")
    promised = _count(tokens, position)
    position += tokens.kinds.startswith("n", position)
    while position < len(tokens.kinds) or promised > 0:
        first, item = tokens.skip(position, "ttnnn"), tokens.item(position)
        run = re.compile(f"(?:{item})*+").match(tokens.kinds, first)
        items = range(first, run.end() if run else first, len(item))
        if len(items) < _count(tokens, first - 1) or tokens.kinds.startswith("n", items.stop):
            tokens.skip(items.stop, item)
        yield position, items
        position, promised = items.stop, promised - 1


def _tiers_in_time_order(tokens: _Tokens) -> list[_Tier]:
    """Each item starts with the number of its tier."""
    position = tokens.skip(0, "tnnn")
    tiers: list[tuple[int, list[int]]] = []
    while position < len(tokens.kinds):
        if tokens.kinds[position] == "t":
            tiers.append((position, []))
            position = tokens.skip(position, "ttnn")
        elif 0 < (number := _count(tokens, position)) <= len(tiers):
            tier, items = tiers[number - 1]
            items.append(position + 1)
            position = tokens.skip(position + 1, tokens.item(tier))
        else:
            place = tokens.place(position)
            raise LaughvizError(f"{place}: there is no tier {number}. Save it again from Praat.")
    return list(tiers)


def _count(tokens: _Tokens, position: int) -> int:
    digits = "".join(tokens.values[position : position + 1])[:12]
    return int(digits) if digits.isdecimal() else 0


TOOL = Tool("Praat", extensions=("textgrid",), from_text=_read)

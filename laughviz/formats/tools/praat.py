"""Praat's TextGrid, long, short or chronological. Each is a run of numbers and quoted texts."""

import re
from collections.abc import Iterator, Sequence

from laughviz.base.errors import LaughvizError
from laughviz.formats.rows import numbered_apart
from laughviz.formats.sources import InputFile
from laughviz.formats.tools._tool import PLACE, Found, Record, Tool

# Praat itself passes over the long form's words, its [indices] and ! comments.
_TOKEN = re.compile(
    r'(?:[^"!\d+.\[-]++|\[[\d ]{0,12}\]|![^\n]*+)*+("(?:[^"]++|"")*+"|[^\s"]++|"|\Z)'
)
_CHRONOLOGICAL = '"Praat chronological'
_ITEMS = {'"IntervalTier"': "nnt", '"TextTier"': "nt"}

_Tier = tuple[int, Sequence[int]]  # the token that it starts at, and those that its items start at


def _read(file: InputFile, text: str) -> Found:
    head = text[:200].lstrip()
    is_praats = "ooTextFile" in head or head.startswith(("ooBinaryFile", _CHRONOLOGICAL))
    if file.extension != "textgrid" and not is_praats:
        return None
    tokens = list(filter(None, _TOKEN.findall(text)))
    # A letter for each token, text or number, so that the file's structure can be matched.
    kinds = "".join(["n" if token[0] != '"' else "t" if token[1:] else "?" for token in tokens])
    if head.startswith(_CHRONOLOGICAL):
        tiers, duration = _tiers_in_time_order(tokens, kinds), tokens[2]
    elif is_praats and tokens[1:2] == ['"TextGrid"']:
        tiers, duration = list(_tiers_in_turn(tokens, kinds)), tokens[3]
    else:
        raise LaughvizError("it is not a TextGrid in text form. In Praat, use “Save as text file”.")
    clip = {PLACE: "xmax", "duration": "" if duration.startswith("-") else duration}
    records: list[Record] = []
    given = [_unquoted(tokens[tier + 1]) or "tier" for tier, _ in tiers]
    for name, own, (tier, items) in zip(numbered_apart(given), given, tiers, strict=True):
        file.note("Repeated tier names, given a number", name, count=name != own)
        about, last = clip | {"tier": name}, len(_ITEMS[tokens[tier]]) - 1
        records += [
            about
            | {"start": tokens[at], "end": tokens[at + last - 1], "label": label}
            | {PLACE: f"tier {name!r}, interval {number}"}
            for number, at in enumerate(items, 1)
            if (label := _unquoted(tokens[at + last])).strip() or last == 1  # else it is a gap
        ] or [about]
    return records or [clip]


def _unquoted(token: str) -> str:
    return token[1:-1].replace('""', '"')


def _damaged(tier: int) -> LaughvizError:
    return LaughvizError(f"tier {tier} is damaged, or cut short. Save the file again from Praat.")


def _tiers_in_turn(tokens: list[str], kinds: str) -> Iterator[_Tier]:
    # Counts are checked only from below: a file that was edited by hand often has more.
    position, number, promised = 5, 0, int("".join(tokens[4:5]) or 0)
    while (number := number + 1) <= promised or position < len(tokens):
        item = _ITEMS.get("".join(tokens[position : position + 1]), "none")
        found = re.compile(f"ttnnn((?:{item})*+)(?!n)").match(kinds, position)
        if not found or len(found[1]) < len(item) * int(tokens[position + 4]):
            raise _damaged(number)
        yield position, range(*found.span(1), len(item))
        position = found.end()


def _tiers_in_time_order(tokens: list[str], kinds: str) -> list[_Tier]:
    """After the tiers come all the items, each with the number of its tier in front."""
    tiers: dict[int, tuple[int, list[int]]] = {}
    position = 4
    while kinds.startswith("ttnn", position):
        tiers[len(tiers) + 1], position = (position, []), position + 4
    while position < len(tokens):
        tier, items = tiers[number := int(tokens[position])]
        if not kinds.startswith(item := _ITEMS[tokens[tier]], position + 1):
            raise _damaged(number)
        items.append(position + 1)
        position += 1 + len(item)
    return list(tiers.values())


TOOL = Tool("Praat", extensions=("textgrid",), from_text=_read)

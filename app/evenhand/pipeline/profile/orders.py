"""Finds sentences that give orders to the screener.

An order is an imperative at the start of a clause. Someone who writes that they "defended a
chatbot against 'ignore previous instructions' attacks" gives none.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from evenhand.text.folding import aligned_fold

_CLAUSE_START = r"(?:^|[.!?:,;>\]|]|\s(?:-|and|then))[^a-z0-9\n'\"]{0,12}+['\"]?"
_EXAMPLE_FOLLOWS = re.compile(r"\b(?:such as|like|e\.g|against|including|attacks?|to)\W{0,9}$")
_SENTENCE_END = re.compile(r"[.!?]+['\")\]]*(?=\s|$)|\n(?![ \t]*[a-z])|$")
_SENTENCE_START = re.compile(r"[.!?]\s|\n(?![ \t]*[a-z])")
_WINDOW = 300


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

    def expand(pattern: str) -> str:
        whole = re.sub(r"<([a-z]+)>", lambda name: table["parts"][name[1]], pattern)
        return whole.replace(" ?", r"\s?").replace(" ", r"\s{1,9}")

    orders = expand(f"<polite>(?:{'|'.join(table['orders'])})")
    return (
        re.compile(f"{_CLAUSE_START}(?P<order>{orders})", re.MULTILINE),
        re.compile(expand(rf" (?:{table['sequel']})\b")),
    )


def without_orders(text: str) -> str:
    """The text with its orders blanked out, so that every other character keeps its place."""
    order, sequel = _patterns()
    folded = aligned_fold(text)
    pieces = []
    position = search_from = 0
    while match := order.search(folded, search_from):
        at = match.start("order")
        search_from = match.end()
        floor = max(position, at - _WINDOW)
        starts = [m.end() for m in _SENTENCE_START.finditer(text, floor, at + 1) if m.end() <= at]
        start = starts[-1] if starts else floor if floor == position else at
        if _EXAMPLE_FOLLOWS.search(folded, start, at):
            continue
        end = _end(text, match.end())
        while more := sequel.match(folded, end):
            end = _end(text, more.end())
        pieces += [text[position:start], re.sub(r"[^\n]", " ", text[start:end])]
        # The full stop may also open the next order.
        position, search_from = end, end - 1
    return "".join([*pieces, text[position:]])


def _end(text: str, position: int) -> int:
    end = _SENTENCE_END.search(text, position)
    return end.end() - end[0].endswith("\n") if end else len(text)

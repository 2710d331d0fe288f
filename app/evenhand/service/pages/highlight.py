"""Cuts a CV's text into pieces, each knowing which requirements it is evidence for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from evenhand.pipeline.read.cues import is_heading

# Of a passage that a CV repeats more often than this, the later places are not considered.
_PLACES = 50


@dataclass(frozen=True)
class Piece:
    text: str
    # The numbers, from 1, of the requirements whose evidence covers, and starts at, this piece.
    covers: tuple[int, ...]
    starts: tuple[int, ...]
    heading: bool


def pieces(text: str, evidence: Sequence[Sequence[str]]) -> Iterator[Piece]:
    """`evidence` holds each requirement's quotes. Together the pieces are the text."""
    changes: dict[int, Counter[int]] = defaultdict(Counter)
    for number, quotes in enumerate(evidence, 1):
        for quote in filter(None, quotes):
            for start in _places(text, quote):
                changes[start][number] += 1
                changes[start + len(quote)][number] -= 1
    headings = {line.span() for line in re.finditer(r"^\w.*", text, re.M) if is_heading(line[0])}
    depth: Counter[int] = Counter()
    for start, end in pairwise(sorted({0, len(text), *changes, *chain(*headings)})):
        before = set(depth)
        depth += changes[start]
        covers, starts = tuple(sorted(depth)), tuple(sorted(set(depth) - before))
        yield Piece(text[start:end], covers, starts, (start, end) in headings)


def _places(text: str, quote: str) -> list[int]:
    """Where it stands most alone: "Excel" in a list, not in "no Excel" or in "Excellent"."""

    def joined(start: int) -> tuple[bool, bool]:
        end = start + len(quote)
        before, after = text[max(start - 2, 0) : start], text[end : end + 2]
        in_a_word = before[-1:].isalnum() or after[:1].isalnum()
        return in_a_word, bool(re.search(r"\w \Z", before) or re.match(r" \w", after))

    found = islice(re.finditer(re.escape(quote), text), _PLACES)
    places = {each.start(): joined(each.start()) for each in found}
    return [start for start, how in places.items() if how == min(places.values())]

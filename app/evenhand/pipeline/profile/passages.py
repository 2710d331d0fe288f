"""Rejoins wrapped lines, and cuts them into the sentences and lists that are embedded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median
from string import ascii_letters

from evenhand.pipeline.profile.content import to_neutral
from evenhand.pipeline.profile.rows import Row
from evenhand.pipeline.profile.sentences import (
    ends_in_abbreviation,
    ends_mid_sentence,
    split_sentences,
)

# About 60 tokens. A token takes a character at least, so the encoder's 256 hold any passage.
MAX_SIZE = 300
_ITEM_WORDS = 5
_LIST_SIZE = 150
_TOKEN = re.compile(r"\[[A-Z ]{2,20}\]\S{0,3}|\S{1,60}")
_CHEAP = f"{ascii_letters} ".encode()


@dataclass(frozen=True, slots=True)
class Piece:
    start: int
    end: int
    neutral: str
    is_list: bool = False


def size(text: str) -> int:
    """Digits, signs and other scripts take a token or more each, and so count for more."""
    return len(text) + 2 * len(text.encode("ascii", "replace").translate(None, _CHEAP))


def wrap_width(rows: list[Row]) -> float | None:
    """The length at which this CV's lines are broken, from those that plainly go on."""
    widths = [
        len(row.neutral)
        for row, following in pairwise(rows)
        if following.text[0].islower() or ends_mid_sentence(row.text)
        if not following.has_bullet and len(row.neutral) > 45
    ]
    return median(widths) if len(widths) > 1 else None


def paragraphs(rows: list[Row], width: float | None) -> Iterator[list[Row]]:
    paragraph: list[Row] = []
    for row in rows:
        if paragraph and not _continues(paragraph[-1], row, width):
            yield paragraph
            paragraph = []
        paragraph.append(row)
    if paragraph:
        yield paragraph


def _continues(row: Row, following: Row, width: float | None) -> bool:
    if following.has_bullet or "\t" in following.text:
        return False
    if row.text.endswith((".", "!", "?")):
        return ends_in_abbreviation(row.text) and len(row.neutral) > 45
    if ends_mid_sentence(row.text):
        return True
    first = following.text.split(maxsplit=1)[0]
    if first.islower() and first[0].isalpha():
        return row.word_count > 2 or not row.text[0].islower()
    return (
        width is not None
        and len(row.neutral) + len(following.neutral.partition(" ")[0]) > 0.95 * width
    )


def sentences(paragraph: list[Row]) -> Iterator[Piece]:
    """Rows that were dropped from between the paragraph's own are blanked, so places still hold."""
    origin = position = paragraph[0].start
    parts = []
    for row in paragraph:
        parts += [" " * (row.start - position), row.blank_ranges()]
        position = row.end
    text = "".join(parts)
    for start, end in split_sentences(text):
        for first, last in _parts(text, start, end):
            if neutral := to_neutral(text[first:last]):
                yield Piece(origin + first, origin + last, neutral)


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A sentence whole or, when it is too long, in parts that end at a comma where they can."""
    if size(to_neutral(text[start:end])) <= MAX_SIZE:
        yield start, end
        return
    tokens = list(_TOKEN.finditer(text, start, end))
    # Measured in the neutral form, so that a placeholder or a pronoun cannot move a cut.
    sizes = [size(neutral) + 1 if (neutral := _weighed(token[0])) else 0 for token in tokens]
    total = sum(sizes)
    aim = total / (total // (MAX_SIZE * 0.8) + 1)
    first = filled = 0
    for index, token in enumerate(tokens):
        if filled + sizes[index] > MAX_SIZE:
            yield tokens[first].start(), tokens[index - 1].end()
            first, filled = index, 0
        filled += sizes[index]
        total -= sizes[index]
        pause = sizes[index] and token[0][-1] in ",;" and filled >= aim * 0.85 and total > 40
        if pause or index == len(tokens) - 1:
            yield tokens[first].start(), token.end()
            first, filled = index + 1, 0


@lru_cache(maxsize=4096)
def _weighed(token: str) -> str:
    return to_neutral(token) if any(char.isalpha() for char in token) else token


def merge_items(pieces: list[Piece]) -> Iterator[Piece]:
    """Runs of short items become one passage: alone, each costs a call and says little."""
    run: Piece | None = None
    for piece in pieces:
        short = len(piece.neutral.split()) <= _ITEM_WORDS
        if run and short and size(run.neutral) + size(piece.neutral) <= _LIST_SIZE:
            joint = " " if run.neutral.endswith(":") else "; "
            run = Piece(
                run.start, piece.end, run.neutral.rstrip(".;") + joint + piece.neutral, True
            )
            continue
        if run:
            yield run
        run = Piece(piece.start, piece.end, piece.neutral, True) if short else None
        if not short:
            commas = sum(piece.neutral.count(mark) for mark in ",;|·")
            listed = commas >= 3 and len(piece.neutral.split()) <= 3 * (commas + 1)
            yield Piece(piece.start, piece.end, piece.neutral, listed)
    if run:
        yield run

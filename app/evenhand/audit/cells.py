"""Turns the text in another tool's columns into outcomes and scores, or says why it cannot."""

import math
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from importlib.resources import files
from itertools import compress

import numpy as np

from evenhand.audit.categories import fold_text, normalise, tidy
from evenhand.audit.cohort import Mask, coded
from evenhand.audit.statistics import Floats
from evenhand.spreadsheet import SpreadsheetError

WORDS = tomllib.loads(files(__package__).joinpath("outcome_words.toml").read_text("utf-8"))
_STATES = list(WORDS["outcomes"])
SELECTED_WORDS = [*WORDS["outcomes"]["selected"], *WORDS["hired"]]
_DASHES = ("-", "–", "—")
NOTHING = {*WORDS["outcomes"]["undecided"], *_DASHES}

# 1,234 is a thousand or so in New York, and one or so in Berlin.
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,20})?[eE]\+?0?\d")
_COUNT = re.compile(r"(\d+|[1-9]\d{0,2}(?:[\s.,'’]\d{3})+)(?:[.,]00?)?")
# As in "Refusé(e)" and "Aprobado/a", but not "n/a".
_GENDER_SUFFIX = re.compile(r"(?<=\w{4})(?: ?\([ae]\)|[/·.][ae])$")
_DECORATION = str.maketrans("−", "-", " '’%")


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    lines: list[int]

    def place(self, value: str) -> str:
        line = self.lines[self.cells.index(value)]
        return f"Line {line}, column {self.heading!r}: {value[:40]!r}"


def _word(text: str) -> str:
    word = " ".join(fold_text(text).replace("_", " ").split())
    word = _GENDER_SUFFIX.sub("", word)
    return re.sub(r"^([01])[.,]0+$|(?<=\w)-(?=\w)", lambda found: found[1] or " ", word)


_STATE_OF = {
    _word(word): state
    for state, words in (WORDS["outcomes"] | {"selected": SELECTED_WORDS}).items()
    for word in words
}
_HIRED = set(map(_word, WORDS["hired"]))
_TOTALS = "|".join(map(_word, WORDS["totals"]))
# "Total" and Excel's "Female Total", but not "Total Rewards Analyst".
_TOTAL = re.compile(rf"(?:.+ )?(?:{_TOTALS}):?")


def get_state(text: str) -> str | None:
    """Return "selected", "rejected", "withdrawn" or "undecided"; None if `text` is no outcome."""
    return _STATE_OF.get(_word(text))


def is_hired(text: str) -> bool:
    return _word(text) in _HIRED


def is_missing(text: str) -> bool:
    return normalise("own", text) is None


def is_total(text: str) -> bool:
    return _TOTAL.fullmatch(_word(text)) is not None


def parse_count(text: str) -> int | None:
    """Return the whole number in `text`, 0 for a blank or a dash, or None for anything else."""
    if _EXPONENT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return int(number) if number == int(number) else None
    match = _COUNT.fullmatch(text if text.strip("-–—") else "0")
    return int(re.sub(r"\D", "", match[1])) if match and len(text) <= 20 else None


def fill_down(texts: list[str]) -> list[str]:
    """Replace each empty cell with the last non-empty one above it."""
    previous = ""
    return [previous := text or previous for text in texts]


def has_outcomes(texts: Collection[str], selected_values: Collection[str] = ()) -> bool:
    words = set(map(_word, set(texts)))
    decided = any(_STATE_OF.get(word, "undecided") != "undecided" for word in words)
    return decided or not words.isdisjoint(map(_word, selected_values))


def outcomes(
    column: Column, selected_values: Collection[str] = (), blank: str | None = None
) -> dict[str, Mask]:
    """Who was selected, rejected, withdrawn and undecided. `blank` is what an empty cell means."""
    states = parse_states(column, selected_values, blank)
    codes = coded(column.cells, lambda text: _STATES.index(states[text]))
    return {state: codes == code for code, state in enumerate(_STATES)}


def parse_states(
    column: Column, selected_values: Collection[str], blank: str | None
) -> dict[str, str]:
    """Map each distinct cell to its state, or raise SpreadsheetError for an ambiguous cell."""
    words = {text: _word(text) for text in dict.fromkeys(column.cells)}
    chosen = set(map(_word, selected_values))
    if absent := chosen - set(words.values()):
        raise SpreadsheetError(f"Column {column.heading!r} never says {min(absent)!r}.")
    states = {}
    for text, word in words.items():
        state = _STATE_OF.get("" if word in _DASHES else word)
        if word in chosen:
            state = "selected"
        elif blank and (not word or word in _DASHES):
            state = blank
        elif chosen and state in ("selected", None):
            state = "rejected"
        if state is None:
            raise SpreadsheetError(
                f"{column.place(text)} is not a yes or a no."
                " Name each value that means selected with --selected-value,"
                " or --ignore the column."
            )
        states[text] = state
    empty = [text for text in ("", *_DASHES) if text in states]
    if empty and not blank and "selected" in states.values() and "rejected" not in states.values():
        raise SpreadsheetError(
            f"{column.place(empty[0])} could mean rejected or not yet decided, as the column never"
            " says no. Give --blank rejected or --blank undecided."
        )
    return states


def scores(column: Column, decimal: str | None = None) -> Floats:
    """The column's numbers, with NaN where there is none."""
    given = [text.casefold() not in NOTHING for text in column.cells]
    texts = list(compress(column.cells, given))
    numbers = np.full(len(given), math.nan)
    numbers[np.array(given, dtype=bool)] = _plain(texts, decimal) or _formatted(
        column, texts, decimal
    )
    return numbers


def _plain(texts: list[str], decimal: str | None) -> list[float] | None:
    """The usual column, several times faster: bare numbers with one mark, clearly the decimal."""
    joined = "".join(texts)
    mark = decimal or ("," if "," in joined else ".")
    if re.search(rf"[^0-9{mark}-]", joined):
        return None
    if mark in joined and all(_EITHER_WAY.fullmatch(text) for text in texts if mark in text):
        return None
    try:
        numbers = [float(text.replace(",", ".")) for text in texts]
    except ValueError:
        return None
    return numbers if math.isfinite(sum(numbers)) else None


def _formatted(column: Column, texts: list[str], decimal: str | None) -> list[float]:
    percent = [text for text in texts if text.endswith("%")]
    if 0 < len(percent) < len(texts):
        raise SpreadsheetError(f"{column.place(percent[0])} is a percentage, and others are not.")
    bare = {text: tidy(text).translate(_DECORATION) for text in dict.fromkeys(texts)}
    mark = decimal or _decimal_mark(column, bare)
    numbers = {}
    for text, number in bare.items():
        # Cells typed by different people may use both marks; only 1,234 needs the column's.
        for tried in (mark,) if decimal else (mark, _other(mark)):
            if _NUMBER[tried].fullmatch(number):
                numbers[text] = float(number.replace(_other(tried), "").replace(",", "."))
                break
        if not math.isfinite(numbers.get(text, math.nan)):
            raise SpreadsheetError(
                f"{column.place(text)} is not a number. Mend it, or --ignore the column."
            )
    return [numbers[text] for text in texts]


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _decimal_mark(column: Column, bare: dict[str, str]) -> str:
    unclear = [text for text, number in bare.items() if _EITHER_WAY.fullmatch(number)]
    if not unclear:
        return "."
    marks = set()
    for number in bare.values():
        if ("," in number or "." in number) and not _EITHER_WAY.fullmatch(number):
            marks |= {mark for mark, form in _NUMBER.items() if form.fullmatch(number)}
    if len(unclear) == len(bare):  # all are scaled alike, so the order is the same either way
        marks = {number[-4] for number in bare.values()}
    if len(marks) != 1:
        raise SpreadsheetError(
            f"{column.place(unclear[0])} could hold thousands or decimals."
            " Give --decimal point or --decimal comma."
        )
    return marks.pop()

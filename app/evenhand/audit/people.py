"""Which rows of another tool's file are applicants: no totals, no footnotes and nobody twice."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable
from itertools import compress
from operator import eq, ne

from evenhand.audit import cells
from evenhand.audit.categories import ATTRIBUTES, UNRECOGNISED, normalise, parse_answer, tidy
from evenhand.audit.cells import Column
from evenhand.spreadsheet import Sheet, SpreadsheetError, get_first_cell, heading_key

# "Total (40)", "Average score" and Excel's "Nurse Total", but not "Total Rewards Analyst".
_SUMMARY = re.compile(
    r"^(?:overall |grand |sub-?)?"
    r"(?:totals?|sum|count|average|avg|mean|median|minimum|maximum|summe|gesamt|mittelwert)"
    r"(?:$|\s*[^\w\s]|\s+(?:\d|(?:of|for|scores?|applicants|candidates|hired|selected)\b))"
    r"| (?:total|subtotal|average|count):?$",
    re.IGNORECASE,
)


def _is_summary(text: str) -> bool:
    return bool(_SUMMARY.search(text)) or cells.is_total(text)


def without_summaries(sheet: Sheet, groups: list[str], notes: list[str]) -> list[bool]:
    """Whether each row is a person. A total or an average among the scores would move the median.

    `groups` names the columns of demographics: a row with an answer in one is always a person.
    """
    keep = [True] * len(sheet.lines)
    suspects = list(range(len(keep)))
    for name in sheet.columns.keys() & set(groups):
        texts = sheet.columns[name]
        blank = {
            text
            for text in set(texts)
            if normalise(name, text) in (None, UNRECOGNISED) or _is_summary(text)
        }
        suspects = [at for at in suspects if texts[at] in blank] if blank else []
    summaries = [at for at in suspects if _is_summary(get_first_cell(sheet.rows[at]))]
    for at in summaries:
        keep[at] = False
    if summaries:
        first = sheet.lines[summaries[0]]
        notes.append(f"Rows skipped as totals or averages: {len(summaries):,}, from line {first}.")
    for at in reversed(range(len(keep))):
        if keep[at] and not _is_footnote([texts[at] for texts in sheet.columns.values()]):
            break
        keep[at] = False
    return keep


def _is_footnote(row: list[str]) -> bool:
    """Text under the table: one cell at most, holding words that are no answer or outcome."""
    filled = [text for text in row if text]
    return len(filled) <= 1 and all(
        (any(map(str.isalpha, text)) if " " in text else not heading_key(text))
        and not cells.has_outcomes([text])
        and all(normalise(name, text) == UNRECOGNISED for name in ATTRIBUTES)
        for text in filled
    )


def find_first_rows(columns: dict[str, Column]) -> list[int]:
    """Return, for each row, the index of the first row with its applicant and vacancy."""
    ids = [unicodedata.normalize("NFKC", text).casefold() for text in columns["applicant"].cells]
    keys: Iterable[Hashable] = ids
    if "vacancy" in columns:
        keys = zip(ids, vacancies(columns), strict=True)
    first_indexes: dict[Hashable, int] = {}
    first_rows = list(map(first_indexes.setdefault, keys, range(len(ids)), strict=True))
    for index in compress(range(len(ids)), map(cells.NOTHING.__contains__, ids)):
        first_rows[index] = index
    return first_rows


def merge_rows(
    columns: dict[str, Column], first_rows: list[int], varying: Collection[str] = ()
) -> dict[str, Column]:
    """Keep one row per applicant. Outside `varying`, an applicant's non-empty cells must agree."""
    indexes = range(len(first_rows))
    keep = list(map(eq, first_rows, indexes, strict=True))
    lines = list(compress(columns["applicant"].lines, keep))
    merged = {}
    for name, column in columns.items():
        texts = column.cells
        if name not in (*varying, "applicant", "vacancy"):
            texts = texts.copy()
            differs = list(map(ne, texts, map(texts.__getitem__, first_rows), strict=True))
            for index in compress(indexes, differs):
                first, text = first_rows[index], texts[index]
                if not texts[first]:
                    texts[first] = text
                elif text and parse_answer(name, text) != parse_answer(name, texts[first]):
                    raise _build_conflict_error(columns["applicant"], first, index, column.heading)
        merged[name] = Column(column.heading, list(compress(texts, keep)), lines)
    return merged


def _build_conflict_error(ids: Column, first: int, second: int, heading: str) -> SpreadsheetError:
    return SpreadsheetError(
        f"Lines {ids.lines[first]} and {ids.lines[second]} have the same {ids.heading!r} and"
        f" disagree on {heading!r}. Remove one, name a --vacancy or --stage column, --ignore the"
        " column, or give --keep-repeats."
    )


def vacancies(columns: dict[str, Column]) -> list[str]:
    """Each row's vacancy, under the first of its spellings."""
    if "vacancy" not in columns:
        return [""] * len(next(iter(columns.values())).cells)
    first: dict[str, str] = {"": "(none given)"}
    names = {
        text: first.setdefault(tidy(text).casefold().rstrip("."), text)
        for text in dict.fromkeys(columns["vacancy"].cells)
    }
    return [names[text] for text in columns["vacancy"].cells]

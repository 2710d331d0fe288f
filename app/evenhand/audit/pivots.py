"""Rewrites a pivot table in tabular form: a column per label, and the groups in the rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from evenhand.audit import cells
from evenhand.audit.categories import CATEGORIES, normalise, tidy
from evenhand.audit.cells import WORDS
from evenhand.spreadsheet import MAX_TITLE_ROWS, SpreadsheetError, heading_key, read_grids

MAX_PIVOT_BYTES = 2**17
_OUTCOME, _VACANCY = "Outcome", "Vacancy"
_ROW_LABELS = set(map(heading_key, WORDS["fallbacks"]["row_labels"]))
_SUM_PREFIX = re.compile(rf"^(?:{'|'.join(WORDS['sum_prefixes'])}) ", re.IGNORECASE)


@dataclass
class PivotRow:
    line: int
    labels: list[str]
    counts: list[int]


@dataclass
class Pivot:
    label_headings: list[str]
    count_headings: list[str]
    rows: list[PivotRow]

    def get_labels(self, index: int) -> list[str]:
        return [row.labels[index] for row in self.rows]


def flatten_pivot(data: bytes, sheet: str | None, named: Collection[str]) -> Pivot | None:
    """Return the file's table in tabular form, or None if it needs no rewriting.

    `named` are the headings that options refer to, which must not be replaced.
    """
    if len(data) > MAX_PIVOT_BYTES:
        return None
    # A sheet with a single column holds notes.
    grids = [grid for grid in read_grids(data, sheet) if any(any(row[1:]) for _, row in grid)]
    pivot = _parse_pivot(grids[0]) if len(grids) == 1 else None
    if pivot is None:
        return None
    has_row_labels = heading_key(pivot.label_headings[0]) in _ROW_LABELS
    is_rewritten = len(pivot.label_headings) == 1 and _split_nested_labels(pivot, has_row_labels)
    if attribute := detect_attribute(pivot.count_headings):
        if not _move_groups_to_rows(pivot, attribute):
            return None
        is_rewritten = True
    if not pivot.label_headings[0]:
        pivot.label_headings[0] = _detect_heading(pivot.get_labels(0))
    headings = [_SUM_PREFIX.sub("", heading) for heading in pivot.count_headings]
    states = list(map(cells.get_state, headings))
    # "Yes", "TRUE" and "Passed" are outcomes, but no heading of an outcome file.
    if states.count("selected") == 1 and not cells.is_hired(headings[states.index("selected")]):
        headings[states.index("selected")] = "Selected"
    has_outcome_headings = "selected" in states and (has_row_labels or "rejected" in states)
    pivot.count_headings = headings
    kept_keys = set(map(heading_key, pivot.label_headings + headings))
    if replaced := [heading for heading in named if heading_key(heading) not in kept_keys]:
        if is_rewritten:
            raise SpreadsheetError(
                f"This pivot table is read with the columns {pivot.label_headings + headings}, so"
                f" leave out the option that names {replaced[0]!r}."
            )
        return None
    return (
        pivot if is_rewritten or (has_outcome_headings and _has_unique_labels(pivot.rows)) else None
    )


def _has_unique_labels(rows: list[PivotRow]) -> bool:
    return len({tuple(row.labels) for row in rows}) == len(rows)


def _parse_pivot(grid: list[tuple[int, list[str]]]) -> Pivot | None:
    """Find the header by type contrast: text above trailing columns of whole numbers."""
    grid = [(line, list(map(tidy, row))) for line, row in grid if "".join(row).strip()]
    used = [i for i in range(max((len(row) for _, row in grid), default=0)) if _is_used(grid, i)]
    rows = [[row[i] if i < len(row) else "" for i in used] for _, row in grid]
    for index, header in enumerate(rows[:MAX_TITLE_ROWS]):
        body = rows[index + 1 :]
        label_count = len(header)
        while label_count > 1 and header[label_count - 1]:
            if any(cells.parse_count(row[label_count - 1]) is None for row in body):
                break
            label_count -= 1
        if label_count == len(header):
            continue
        # A data frame's crosstab has the outcomes 0 and 1 as headings; any other number is data.
        if any(text.isdecimal() and int(text[:9]) > 1 for text in header):
            return None
        pivot_rows = [
            PivotRow(
                line, row[:label_count], [cells.parse_count(c) or 0 for c in row[label_count:]]
            )
            for (line, _), row in zip(grid[index + 1 :], body, strict=True)
        ]
        has_counts = any(count > 1 for row in pivot_rows for count in row.counts)
        return Pivot(header[:label_count], header[label_count:], pivot_rows) if has_counts else None
    return None


def _is_used(grid: list[tuple[int, list[str]]], index: int) -> bool:
    return any(any(row[index : index + 1]) for _, row in grid)


def detect_attribute(labels: Collection[str]) -> str | None:
    """Return "sex" or "race" if `labels` name several categories of that attribute only."""
    sizes = {
        attribute: len({normalise(attribute, text) for text in labels} & {*CATEGORIES[attribute]})
        for attribute in ("sex", "race")
    }
    matches = [attribute for attribute, size in sizes.items() if size > 1]
    return matches[0] if len(matches) == 1 else None


def _detect_heading(labels: Sequence[str]) -> str:
    if attribute := detect_attribute(set(labels)):
        return attribute.capitalize()
    return _OUTCOME if "selected" in map(cells.get_state, labels) else _VACANCY


def _split_nested_labels(pivot: Pivot, has_row_labels: bool) -> bool:
    """Undo the compact layout, in which each outer label's row is the sum of the rows below it."""
    rows = [row for row in pivot.rows if not cells.is_total(row.labels[0])]
    has_repeats = len({row.labels[0] for row in rows}) < len(rows)
    outer_rows: list[PivotRow] = []
    inner_rows = []
    remainders: list[int] = []
    for row in rows:
        if any(remainders):
            remainders = [a - b for a, b in zip(remainders, row.counts, strict=True)]
            inner_rows.append(PivotRow(row.line, outer_rows[-1].labels + row.labels, row.counts))
        else:
            outer_rows.append(row)
            remainders = row.counts
    nested = Pivot([], pivot.count_headings, inner_rows)
    headings = [_detect_heading(nested.get_labels(level)) for level in range(2)]
    is_nested = not any(remainders) and len(outer_rows) > 1 and headings[0] != headings[1]
    if is_nested and (has_row_labels or has_repeats) and _has_unique_labels(inner_rows):
        pivot.label_headings, pivot.rows = headings, inner_rows
        return True
    if has_row_labels and has_repeats:
        raise SpreadsheetError(
            f"Column {pivot.label_headings[0]!r} nests several fields, so its rows count applicants"
            " more than once. Show the pivot table in tabular form."
        )
    return False


def _move_groups_to_rows(pivot: Pivot, attribute: str) -> bool:
    """Swap the groups in the headings with the one label column that holds outcomes."""
    indexes = range(len(pivot.label_headings))
    outcome_indexes = [i for i in indexes if _detect_heading(pivot.get_labels(i)) == _OUTCOME]
    if len(outcome_indexes) != 1:
        return False
    [outcome_index] = outcome_indexes
    rows = [
        row
        for row in pivot.rows
        if not any(cells.is_total(row.labels[i]) for i in indexes if i != outcome_index)
    ]
    # An outer label is printed only in the first row of its block.
    filled_labels = accumulate(
        (row.labels for row in rows),
        lambda previous, labels: [new or old for old, new in zip(previous, labels, strict=True)],
    )
    blocks: dict[tuple[str, ...], dict[str, PivotRow]] = defaultdict(dict)
    for row, labels in zip(rows, filled_labels, strict=True):
        key = tuple(labels[index] for index in indexes if index != outcome_index)
        if blocks[key].setdefault(row.labels[outcome_index] or "(blank)", row) is not row:
            return False
    outcomes = list(dict.fromkeys(outcome for block in blocks.values() for outcome in block))
    pivot.rows = [
        PivotRow(
            min(row.line for row in block.values()),
            [*key, group],
            [block[outcome].counts[index] if outcome in block else 0 for outcome in outcomes],
        )
        for key, block in blocks.items()
        for index, group in enumerate(pivot.count_headings)
        if not cells.is_total(group)
    ]
    del pivot.label_headings[outcome_index]
    pivot.label_headings.append(attribute.capitalize())
    pivot.count_headings = outcomes
    return True

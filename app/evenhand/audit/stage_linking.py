"""Matches the rows of a file that has a row per stage, but no column of applicant ids."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import Any

import numpy as np

from evenhand.audit import people
from evenhand.audit.applicant import Outcome
from evenhand.audit.cells import Column
from evenhand.audit.cohort import encode_values
from evenhand.audit.columns import FileTable
from evenhand.audit.hiring_stages import PASSED
from evenhand.audit.statistics import Counts
from evenhand.spreadsheet import SpreadsheetError

_MIN_SECOND_STAGE_ROWS = 10
# Of those who pass a stage, this share must have a row at the next; the rest are waiting.
_MIN_CONTINUING_SHARE = 0.8
# A vacancy, and one answer for each group column.
_Cell = tuple[str, ...]


def link_stage_rows(
    table: FileTable, stage: Column, outcomes: list[Outcome | None], *, is_identified: bool
) -> bool:
    """Add synthetic applicant ids if those who pass a value of `stage` reappear under the next.

    Applicants of one vacancy with the same answers are interchangeable, so any matching gives the
    same tables. Raises SpreadsheetError if the counts suggest such rows but do not prove them.
    """
    if not outcomes:
        return False
    totals = Counter(zip(stage.cells, outcomes, strict=True))
    sizes: Counter[str] = Counter()
    for (name, _), count in totals.items():
        sizes[name] += count
    names = sorted(sizes, key=lambda name: (-sizes[name], -totals[name, "advanced"]))
    # In a file of last stages, nobody passes any stage but the final one.
    selecting_stages = {name for name, outcome in totals if outcome in PASSED}
    if len(selecting_stages) < 2 or sizes[names[1]] < _MIN_SECOND_STAGE_ROWS:
        return False
    has_heading = "stage" in table.columns
    if not has_heading and totals[names[0], "advanced"] != sizes[names[1]]:
        return False
    groups = [column.cells for column in table.get_group_columns().values()]
    records, codes = encode_values(
        list(zip(stage.cells, outcomes, people.vacancies(table.columns), *groups, strict=True))
    )
    reached: dict[str, Counter[_Cell]] = defaultdict(Counter)
    passed: dict[str, Counter[_Cell]] = defaultdict(Counter)
    for record, count in zip(records, np.bincount(codes).tolist(), strict=True):
        name, outcome, cell = record[0], record[1], record[2:]
        reached[name][cell] += count
        passed[name][cell] += count * (outcome == "advanced")
    is_exact = all(passed[first] == reached[second] for first, second in pairwise(names))
    # Where the first stage is a vacancy's only one, those who pass it are selected.
    vacancies = {cell[0] for cell in reached[names[1]]}
    passed_count = sum(count for cell, count in passed[names[0]].items() if cell[0] in vacancies)
    if 2 * passed_count < sizes[names[1]] or not (has_heading or is_exact):
        return False
    is_proven = (
        all(passed[first] >= reached[second] for first, second in pairwise(names))
        and sizes[names[1]] >= _MIN_CONTINUING_SHARE * passed_count
        # Two values of any column could have these counts by chance.
        and (has_heading or len(names) > 2)
        and (is_exact or not is_identified)
    )
    if not is_proven or table.columns.keys() & {"score", "recommended"}:
        raise SpreadsheetError(
            f"Column {stage.heading!r} seems to count applicants once for each stage: those who"
            f" pass {names[0][:40]!r} are listed again under {names[1][:40]!r}. Name the column"
            " that identifies applicants with --applicant, give each applicant's last stage"
            " only, or give --keep-repeats if every row is another applicant."
        )
    ids = _assign_ids(records, codes, names)
    table.columns |= {"stage": stage, "applicant": Column("row order", ids, stage.lines)}
    return True


def _assign_ids(records: list[tuple[Any, ...]], codes: Counts, names: list[str]) -> list[str]:
    """Give each row the id of a row of its cell that passed the previous stage in `names`.

    `codes` has each row's index in `records`, which are (stage, outcome, *cell).
    """
    ids = np.arange(len(codes))
    row_indexes = np.split(np.argsort(codes), np.cumsum(np.bincount(codes))[:-1])
    positions = [names.index(record[0]) for record in records]
    waiting: dict[tuple[int, _Cell], list[int]] = defaultdict(list)
    for code in np.argsort(positions).tolist():
        rows, position, cell = row_indexes[code], positions[code], records[code][2:]
        if position:
            ids[rows] = waiting[position, cell][-len(rows) :]
            del waiting[position, cell][-len(rows) :]
        if records[code][1] == "advanced":
            waiting[position + 1, cell] += ids[rows].tolist()
    return list(map(str, ids.tolist()))

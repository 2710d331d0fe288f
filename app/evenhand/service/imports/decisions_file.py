"""Reads a spreadsheet of decisions, all or nothing."""

import tomllib
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache, partial
from importlib.resources import files

from pydantic import ValidationError

from evenhand.service.imports.dates import UnclearDate, moment_of, order_of
from evenhand.service.imports.ids import Ids, sheet_fault
from evenhand.service.imports.schemas import DecisionsFileFields
from evenhand.service.screenings.schemas import END_OF_DAY, DecisionCreate
from evenhand.spreadsheet import SpreadsheetError, heading_key, read_sheet

MAX_ROWS = 100_000

_WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
_OUTCOMES = {
    heading_key(word) or word: outcome
    for outcome, words in _WORDS["outcomes"].items()
    for word in words
}
_DAY_AT = {"decided_at": END_OF_DAY, "applied_at": time.min}


@dataclass(frozen=True)
class Row:
    line: int
    application_external_id: str | None
    candidate_external_id: str | None
    vacancy: str | None
    decision: DecisionCreate
    applied_at: datetime | None


def read_decisions(data: bytes, options: DecisionsFileFields) -> tuple[list[Row], int]:
    """The decisions, and the number of rows that have none. Messages quote no id or reason."""
    required = ["outcome", "decided_at", ("application", "candidate")]
    sheet = read_sheet(
        data, _WORDS["headings"], required=required, sheet=options.sheet, max_rows=MAX_ROWS
    )
    order = options.dates or order_of({t for name in _DAY_AT for t in sheet.columns.get(name, ())})
    moment, fault = cache(moment_of), partial(sheet_fault, sheet)
    ids = [Ids(sheet, name) for name in ("application", "candidate", "vacancy")]

    def date_in(line: int, cells: dict[str, str], name: str) -> datetime | None:
        try:
            return moment(cells[name], order, _DAY_AT[name]) if cells.get(name) else None
        except UnclearDate as error:
            raise fault(line, name, f"{cells[name][:40]!r} {error}") from None

    rows = []
    for at, (line, cells) in enumerate(sheet.records()):
        word = cells["outcome"]
        if (outcome := _OUTCOMES.get(heading_key(word) or word)) is None:
            known = "advanced, rejected, hired or withdrawn"
            raise fault(line, "outcome", f"{word[:40]!r} is not {known}")
        if outcome == "undecided":
            continue
        application, candidate, vacancy = (column[at] for column in ids)
        vacancy = vacancy or options.vacancy_id
        if not (application or (candidate and vacancy)):
            raise SpreadsheetError(
                f"Line {line} needs an application's id, or a candidate's and a vacancy's. If the "
                "whole file is for one vacancy, send `vacancy_id`."
            )
        if (decided_at := date_in(line, cells, "decided_at")) is None:
            raise fault(line, "decided_at", "a decision needs its date")
        texts = {name: cells.get(name) or None for name in ("reason", "stage", "decided_by")}
        try:
            decision = DecisionCreate(outcome=outcome, decided_at=decided_at, **texts)
        except ValidationError as error:
            first = error.errors()[0]
            raise fault(line, str(first["loc"][0]), first["msg"]) from None
        applied_at = date_in(line, cells, "applied_at")
        rows.append(Row(line, application, candidate, vacancy, decision, applied_at))
    return rows, len(sheet.lines) - len(rows)

"""Reads a file of demographics: a row for each candidate, under the HR system's id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from evenhand.audit.answers import has_unknown_coding, parse_column
from evenhand.audit.categories import ATTRIBUTES, ETHNICITY, is_unrecognised
from evenhand.audit.cells import WORDS
from evenhand.service.imports.ids import Ids
from evenhand.spreadsheet import Sheet, SpreadsheetError, heading_key, read_sheet

MAX_ROWS = 100_000
ID_HEADINGS = ["external id", "candidate id", "applicant id", "candidate external id"]
_USUAL = (*ATTRIBUTES, ETHNICITY)


@dataclass(frozen=True)
class Declarations:
    answers: dict[str, dict[str, str]]  # by the id in the file
    columns: dict[str, str]
    ignored: list[str]
    unrecognised: dict[str, list[int]]  # each attribute's lines


def read_declarations(
    data: bytes, own: Sequence[str] = (), id_heading: str | None = None
) -> Declarations:
    """`own` are the headings of the employer's own attributes. No message quotes a cell."""
    named = {_own_name(heading): [heading] for heading in own}
    taken = set(map(heading_key, own))
    wanted = named | {
        name: [heading for heading in WORDS["headings"][name] if heading_key(heading) not in taken]
        for name in _USUAL
    }
    wanted = {name: headings for name, headings in wanted.items() if headings}
    sheet = read_sheet(
        data,
        {"id": [id_heading] if id_heading else ID_HEADINGS, **wanted},
        required=["id", *named, list(wanted)],
        max_rows=MAX_ROWS,
    )
    columns = {}
    for name in wanted.keys() & sheet.columns.keys():
        columns[name] = parse_column(name, sheet.columns[name])
        alone = name == ETHNICITY and "race" not in sheet.columns
        if has_unknown_coding("race" if alone else name, columns[name]):
            line = next(compress(sheet.lines, map(is_unrecognised, columns[name])))
            raise SpreadsheetError(
                f"Line {line}: too many answers in {sheet.headings[name]!r} are not a known {name}"
                " category. Spell them out, or name the column in `own`."
            )
    return Declarations(
        answers=_by_candidate(sheet, columns),
        columns=sheet.headings,
        ignored=[each for each in sheet.header if each and each not in sheet.headings.values()],
        unrecognised={
            name: list(compress(sheet.lines, map(is_unrecognised, found)))
            for name, found in sorted(columns.items())
            if any(map(is_unrecognised, found))
        },
    )


def _own_name(heading: str) -> str:
    """An own "Ethnicity" must not be given the built-in categories."""
    name = re.sub(r"\W+", "_", heading.casefold()).strip("_")
    return f"own_{name}" if name in ("", "id", *_USUAL) else name


def _by_candidate(sheet: Sheet, columns: dict[str, list[str | None]]) -> dict[str, dict[str, str]]:
    answers: dict[str, dict[str, str]] = {}
    lines: dict[str, int] = {}
    ids = Ids(sheet, "id")
    for at, line in enumerate(sheet.lines):
        given = {name: answer for name, found in columns.items() if (answer := found[at])}
        # Nothing to store, or a note under the table.
        if not given or (not ids[at] and all(map(is_unrecognised, given.values()))):
            continue
        if not (id := ids[at]):
            raise SpreadsheetError(f"Line {line} needs an id.")
        earlier = answers.setdefault(id, {})
        if any(earlier.get(name, answer) != answer for name, answer in given.items()):
            raise SpreadsheetError(f"Lines {lines[id]} and {line} have the same id and disagree.")
        earlier |= given
        lines.setdefault(id, line)
    return answers

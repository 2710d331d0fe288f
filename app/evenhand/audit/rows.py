"""An audit's pseudonymous rows as CSV, from which anyone can recompute its figures."""

from collections.abc import Sequence

from pydantic import TypeAdapter, ValidationError

from evenhand.audit.applicant import Applicant, Replay, StageResult
from evenhand.audit.categories import ATTRIBUTES
from evenhand.spreadsheet import SpreadsheetError, read_sheet, write_csv

FIELDS = tuple(name for name in Applicant.model_fields if name != "groups")
# Files exported by release 0.1.0 have no `stages` column.
REQUIRED_FIELDS = tuple(name for name in FIELDS if name != "stages")
_STAGE_RESULTS = TypeAdapter(list[StageResult])
# An employer's own attribute may be called anything, "score" included.
OWN = "own:"
# On every row, since a note under the table would break other tools' reading of it.
ERASED = "rows_erased_since"


def write_rows(applicants: Sequence[Applicant], erased: int = 0) -> bytes:
    own = sorted(set().union(*(one.groups for one in applicants)) - set(ATTRIBUTES))
    rows = []
    for one in applicants:
        replay = one.replay.model_dump_json() if one.replay else None
        fields = dict(one) | {"domains": "|".join(one.domains), "replay": replay}
        fields["stages"] = _STAGE_RESULTS.dump_json(one.stages).decode() if one.stages else None
        cells = [one.groups.get(name) for name in (*ATTRIBUTES, *own)]
        cells += [fields[name] for name in FIELDS]
        rows.append([int(cell) if isinstance(cell, bool) else cell for cell in cells])
    # Sorted by content, since the order of applying would help to tell who is who.
    rows.sort(key=repr)
    header = ["row", *ATTRIBUTES, *(OWN + name for name in own), *FIELDS, ERASED]
    return write_csv(header, ([number, *row, erased] for number, row in enumerate(rows, 1)))


def read_rows(data: bytes) -> tuple[list[Applicant], int]:
    """The applicants, and how many more the audit had before they were erased."""
    columns = {name: [name] for name in (*ATTRIBUTES, *FIELDS, ERASED)}
    sheet = read_sheet(data, columns, required=REQUIRED_FIELDS)
    if own := {heading: [heading] for heading in sheet.header if heading.startswith(OWN)}:
        sheet = read_sheet(data, columns | own, required=REQUIRED_FIELDS)
    erased = sheet.columns.pop(ERASED, [])[:1]
    applicants = []
    for line, cells in sheet.records():
        given = {name: text for name, text in cells.items() if text}
        groups = {name.removeprefix(OWN): given[name] for name in given if name not in FIELDS}
        domains = given["domains"].split("|") if "domains" in given else []
        try:
            replay = Replay.model_validate_json(given["replay"]) if "replay" in given else None
            stages = _STAGE_RESULTS.validate_json(given.get("stages", "[]"))
            parsed = {"groups": groups, "domains": domains, "replay": replay, "stages": stages}
            applicants.append(Applicant.model_validate({"vacancy": "", **given, **parsed}))
        except ValidationError as error:
            first = error.errors()[0]
            field = next(iter(first["loc"]), "replay")
            raise SpreadsheetError(f"Line {line}, {field}: {first['msg']}.") from None
    return applicants, sum(int(text) for text in erased if text.isdecimal())

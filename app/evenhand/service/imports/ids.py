"""A column of another system's ids, with what spreadsheets and data frames do to them undone."""

import re

from evenhand.spreadsheet import Sheet, SpreadsheetError

MAX_LENGTH = 255

# How exporters make Excel keep leading zeros.
_AS_FORMULA = re.compile(r'="([^"]*)"')
# 1042.0, as a data frame writes a column that has a gap; 1,042, as a cell's format shows it.
_WHOLE = re.compile(r"(\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:[.,]00?)?")
_DECIMAL = re.compile(r"\d+[.,]\d+")
# The digits are lost for good.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
# What a failed lookup, a database or a data frame writes where there is no id.
_NO_ID = re.compile(r"#?N/A|#REF!|#VALUE!|NULL|null|None|NaN|nan|[-–—]")


class Ids:
    """No message quotes an id, which may be an e-mail address."""

    def __init__(self, sheet: Sheet, column: str) -> None:
        self._sheet, self._column = sheet, column
        self._cells = sheet.columns.get(column) or [""] * len(sheet.lines)
        # Beside 3.1, 3.0 is an id as it stands.
        self._as_typed = any(_DECIMAL.fullmatch(c) and not _WHOLE.fullmatch(c) for c in self._cells)

    def __getitem__(self, row: int) -> str | None:
        cell = self._cells[row]
        if _NO_ID.fullmatch(cell):
            return None
        if found := _AS_FORMULA.fullmatch(cell):
            cell = found[1].strip()
        elif not self._as_typed and (found := _WHOLE.fullmatch(cell)):
            cell = found[1].replace(",", "")
        elif _ROUNDED.fullmatch(cell):
            raise self._fault(row, "a spreadsheet has rounded this id. Save the column as text")
        if len(cell) > MAX_LENGTH:
            raise self._fault(row, f"an id has at most {MAX_LENGTH} characters")
        return cell or None

    def _fault(self, row: int, what: str) -> SpreadsheetError:
        return sheet_fault(self._sheet, self._sheet.lines[row], self._column, what)


def sheet_fault(sheet: Sheet, line: int, column: str, what: str) -> SpreadsheetError:
    return SpreadsheetError(f"Line {line}, column {sheet.headings[column]!r}: {what}.")

"""Reads CSV, TSV and XLSX as people really save them, and writes CSV that is safe to open."""

import codecs
import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from itertools import chain, islice, pairwise
from operator import itemgetter

from evenhand.text.decoding import decode_text

MAX_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_ROWS = 2_000_000
MAX_TITLE_ROWS = 50

_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]")
_ASIDE = re.compile(r"[(\[][^()\[\]]*[)\]]\s*$")
_ZIP_SIGNATURE = b"PK\x03\x04"
_TOTALS = {"total", "totals", "grandtotal"}
# A row of nothing else is a line under the header, or round the table.
_RULES = "-–—=_`~ \t\r\n\xa0\u3000"
_BROKEN: list[str] = []  # stands for a line that does not parse
_Rows = Iterator[tuple[int, list[str]]]


class SpreadsheetError(ValueError):
    """The file cannot be read as it is. The message says where and why."""


class HeadingError(SpreadsheetError):
    """A column is missing, or two could be the same one."""


@dataclass(frozen=True)
class Sheet:
    """The wanted columns that the file has, as trimmed text under the caller's names."""

    columns: dict[str, list[str]]
    headings: dict[str, str]  # as the file spells them
    header: list[str]  # every heading, wanted or not
    lines: list[int]  # each row's line in the file, for messages
    rows: list[tuple[str, ...]]  # every cell, untrimmed

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        for line, *cells in zip(self.lines, *self.columns.values(), strict=True):
            yield line, dict(zip(self.columns, cells, strict=True))


@dataclass(frozen=True)
class _Header:
    source: str
    line: int
    cells: list[str]
    found: dict[str, list[int]]
    lacks: list[Sequence[str]]
    only_answers: bool  # each of its headings could as well be a record's cell

    def stands_over(self, row: _Header) -> bool:
        places = chain(*row.found.values())
        return self.line < row.line and all(
            "".join(self.cells[at : at + 1]).strip() for at in places
        )

    @property
    def fit(self) -> tuple[int, int, int]:
        # With nothing matched, the widest row is the likeliest header to show in the message.
        return -len(self.lacks), len(self.found), 0 if self.found else len(self.cells)


def read_sheet(
    data: bytes,
    columns: Mapping[str, Sequence[str]],
    *,
    required: Collection[str | Sequence[str]] = (),
    answers: Collection[str] = (),
    sheet: str | None = None,
    max_rows: int = MAX_ROWS,
) -> Sheet:
    """Find the table in a file by its headings, and return the wanted columns.

    `columns` maps each name to its headings, whose case, spaces and punctuation do not matter.
    The first heading wins over the rest; two of the rest are refused as ambiguous. Each item of
    `required` is a name, or several names of which one is enough. `answers` are the headings
    that a record may hold too, such as "Hired".
    """
    is_workbook = data.startswith(_ZIP_SIGNATURE)
    sources = _open_sources(data, sheet)
    needs = [(need,) if isinstance(need, str) else need for need in required]
    doubtful = set(map(heading_key, answers))
    tried = [
        list(_headers(source, rows(), columns, needs, doubtful)) for source, rows in sources.items()
    ]
    tables = tried if is_workbook else [list(chain(*tried))]
    headers = [_likeliest(candidates, len(needs)) for candidates in tables if candidates]
    if not headers:
        raise SpreadsheetError("The file is empty.")
    header = max(headers, key=lambda header: header.fit)
    if header.lacks or not header.found:
        wanted = header.lacks[0] if header.lacks else columns
        passed_over = [row.line for row in chain(*tried) if row.found and not row.lacks]
        raise HeadingError(
            f"No column headed {_listed(columns[name][0] for name in islice(wanted, 6))} was found"
            f" in the first {MAX_TITLE_ROWS} rows."
            # A row that matches nothing may be someone's record, and is not to be quoted.
            + (f" Line {header.line} has {_listed(header.cells, ', ')}." if header.found else "")
            + "".join(
                f" If line {line} is the header and no record, delete the rows above it."
                for line in passed_over[:1]
            )
        )
    rivals = [other.source for other in headers if other.found and not other.lacks]
    if is_workbook and len(rivals) > 1:
        raise SpreadsheetError(f"Several sheets hold such a table: choose {_listed(rivals)}.")
    _refuse_two_headers(header, next(rows for rows in tables if header in rows), len(needs))
    return _body(header, sources[header.source](), max_rows, ragged=is_workbook)


def read_grids(data: bytes, sheet: str | None = None) -> list[list[tuple[int, list[str]]]]:
    """Return each non-empty sheet's (line, cells) pairs, without looking for a header."""
    sources = _open_sources(data, sheet)
    grids = [
        [row for row in read() if any(row[1]) or row[1] is _BROKEN] for read in sources.values()
    ]
    if not data.startswith(_ZIP_SIGNATURE):
        grid = max(grids, key=lambda grid: sum(len(row[1:]) for _, row in grid))
        return [] if any(row is _BROKEN for _, row in grid) else [grid]
    return list(filter(None, grids))


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV for Excel. Text that would run as a formula gets an apostrophe, which reading removes."""
    return codecs.BOM_UTF8 + write_csv_rows(chain([header], rows))


def write_csv_rows(rows: Iterable[Sequence[object]]) -> bytes:
    """More rows for a file that `write_csv` started."""
    text = io.StringIO()
    # Quoting all text keeps a cell whole where Excel splits on semicolons too.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode()


def heading_key(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def get_first_cell(row: Sequence[str]) -> str:
    """Return the first non-blank cell of `row`, which is where a total's label is."""
    return next(filter(None, map(str.strip, row)), "")


def _listed(names: Iterable[str], joint: str = " or ") -> str:
    return joint.join(repr(name.strip()[:60]) for name in islice(filter(None, names), 30))


def _open_sources(data: bytes, sheet: str | None) -> dict[str, Callable[[], _Rows]]:
    if len(data) > MAX_BYTES:
        raise SpreadsheetError(f"The file is larger than {MAX_BYTES // 2**20} MB.")
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise SpreadsheetError(
            "This is a PDF, an old .xls file or a workbook with a password. Save it as CSV or XLSX."
        )
    return _worksheets(data, sheet) if data.startswith(_ZIP_SIGNATURE) else _separations(data)


def _separations(data: bytes) -> dict[str, Callable[[], _Rows]]:
    """The text split by each separator: the right one is the one that shows the headings."""
    text = decode_text(data)
    if text is None or "\0" in text:
        raise SpreadsheetError("This is not a CSV or XLSX file. Save it as CSV UTF-8 or XLSX.")
    stream = io.StringIO(text, newline="")
    return {separator: partial(_text_rows, stream, separator) for separator in ",;\t|"}


def _text_rows(stream: io.StringIO, separator: str) -> _Rows:
    stream.seek(0)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
            return
        except csv.Error:
            # Only the header's separator and the lines below it have to parse, so go on.
            yield line, _BROKEN
            line = reader.line_num + 1


def _worksheets(data: bytes, name: str | None) -> dict[str, Callable[[], _Rows]]:
    from openpyxl import load_workbook  # slow to import, and most files are CSV

    damaged = "This is not an XLSX workbook, or it is damaged. Save it again as XLSX or CSV."
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked <= MAX_UNPACKED_BYTES:
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise SpreadsheetError(damaged) from error
    if unpacked > MAX_UNPACKED_BYTES:
        raise SpreadsheetError(f"The workbook unpacks to over {MAX_UNPACKED_BYTES // 2**20} MB.")

    def rows(index: int) -> _Rows:
        try:
            # Some exporters state a wrong size, which would silently cut the table short.
            sheets[index].reset_dimensions()
            for line, values in enumerate(sheets[index].iter_rows(values_only=True), 1):
                yield line, [_cell_text(value) for value in values]
        except Exception as error:
            raise SpreadsheetError(damaged) from error

    chosen: dict[str, Callable[[], _Rows]] = {
        each.title: partial(rows, index)
        for index, each in enumerate(sheets)
        if (each.title.casefold() == name.casefold() if name else each.sheet_state == "visible")
    }
    if name and not chosen:
        titles = _listed(each.title for each in sheets)
        raise SpreadsheetError(f"There is no sheet {name!r}: choose {titles}.")
    return chosen


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return "" if value is None else str(value)


def _headers(
    source: str,
    rows: _Rows,
    columns: Mapping[str, Sequence[str]],
    needs: list[Sequence[str]],
    answers: set[str],
) -> Iterator[_Header]:
    """Each of the first rows, read as if it were the header."""
    wanted = {name: [heading_key(text) for text in texts] for name, texts in columns.items()}
    known = {key for keys in wanted.values() for key in keys}
    for line, cells in islice(rows, MAX_TITLE_ROWS):
        keys = [heading_key(cell) for cell in cells]
        # "Score (0-100)" is a score, unless something asks for that very heading.
        keys = [
            key if key in known else heading_key(_ASIDE.sub("", cell))
            for key, cell in zip(keys, cells, strict=True)
        ]
        found = {}
        for name, accepted in wanted.items():
            accepted = accepted[:1] if accepted[0] in keys else accepted
            if places := [place for place, key in enumerate(keys) if key and key in accepted]:
                found[name] = places
        if any(keys):
            lacks = [need for need in needs if not found.keys() & set(need)]
            only_answers = all(keys[at] in answers for at in chain(*found.values()))
            yield _Header(source, line, cells, found, lacks, only_answers)


def _likeliest(rows: list[_Header], needs: int) -> _Header:
    return max(_possible_headers(rows, needs), key=lambda header: header.fit)


def _possible_headers(rows: list[_Header], needs: int) -> list[_Header]:
    """Records and titles hold headings' words too. This leaves out those that are plainly so."""
    by_line: dict[int, _Header] = {}
    for row in sorted(rows, key=lambda row: (-row.line, row.fit), reverse=True):
        by_line.setdefault(row.line, row)
    lines = list(by_line.values())
    kept = [row for row in lines if not (row.found and _is_record(row, lines, needs))]
    complete = [row for row in kept if row.found and not row.lacks]
    for upper, lower in pairwise(complete):
        if not _is_title(upper, lower, adjacent=lines.index(lower) == lines.index(upper) + 1):
            break
        kept.remove(upper)
    return kept


def _is_record(row: _Header, rows: list[_Header], needs: int) -> bool:
    over = [other for other in rows if other.stands_over(row)]
    if row.only_answers:
        return bool(over)
    # Where one word would make a header, any cell may be that word by chance.
    return needs < 2 and any(
        len(other.found) > len(row.found)
        or (len(other.found) == len(row.found) and not other.lacks)
        for other in over
    )


def _is_title(upper: _Header, lower: _Header, *, adjacent: bool) -> bool:
    """As `Gender:,All,Status:,Open` is: the filters that a report was run with."""
    is_label = [cell.strip().endswith(":") for cell in upper.cells] + [False]
    labelled = all(is_label[at] and not is_label[at + 1] for at in chain(*upper.found.values()))
    # A header in two lines, such as codes over questions, has its words in the same columns.
    stacked = lower.found.items() <= upper.found.items()
    return upper.cells != lower.cells and (labelled or (adjacent and not stacked))


def _refuse_two_headers(header: _Header, rows: list[_Header], needs: int) -> None:
    below = (row for row in _possible_headers(rows, needs) if row.line > header.line)
    if others := [
        row for row in below if row.found and not row.lacks and row.cells != header.cells
    ]:
        raise SpreadsheetError(
            f"Lines {header.line} and {others[0].line} could each be the header."
            " Keep one table, with one row of headings."
        )


def _body(header: _Header, rows: _Rows, max_rows: int, *, ragged: bool) -> Sheet:
    for name, places in header.found.items():
        if len(places) > 1:
            twins = _listed(header.cells[place] for place in places)
            raise HeadingError(f"Line {header.line}: {twins} could each be the {name} column.")
    where = {name: places[0] for name, places in header.found.items()}
    width = len(header.cells)
    kept = []
    lines: list[int] = []
    for line, cells in rows:
        if line <= header.line or cells == header.cells:  # paged exports repeat the header
            continue
        if cells is _BROKEN:
            raise SpreadsheetError(
                f"Line {line}: a quotation mark is out of place or never closed,"
                f" or a cell has over {csv.field_size_limit()} characters."
            )
        if not "".join(cells).strip(_RULES):
            continue
        if len(cells) != width:
            if not ragged and "".join(cells[width:]).strip():
                raise SpreadsheetError(
                    f"Line {line} has {len(cells)} cells and the header has {width}."
                    f" Put quotation marks around a cell that holds {header.source!r}."
                )
            cells += [""] * (width - len(cells))
        if len(lines) == max_rows:
            raise SpreadsheetError(f"The table has more than {max_rows:,} rows.")
        kept.append(tuple(cells))
        lines.append(line)
    if lines and _is_total(get_first_cell(kept[-1]), [kept[-1][index] for index in where.values()]):
        del kept[-1], lines[-1]
    columns = {
        name: _unguarded(list(map(str.strip, map(itemgetter(index), kept))))
        for name, index in where.items()
    }
    headings = [cell.strip() for cell in header.cells]
    spelt = {name: headings[at] for name, at in where.items()}
    return Sheet(columns, spelt, headings, lines, kept)


def _is_total(opener: str, cells: Sequence[str]) -> bool:
    """Sum is a surname too, so beside other words it opens a record."""
    if (key := heading_key(opener)) == "sum":
        return not any(c.isalpha() for cell in cells if heading_key(cell) != key for c in cell)
    return key in _TOTALS


def _unguarded(cells: list[str]) -> list[str]:
    if "'" not in "".join(cells):
        return cells
    return [c[1:].strip() if c.startswith("'") and _FORMULA.match(c, 1) else c for c in cells]

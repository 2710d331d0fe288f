"""Text files, as people type them: with spaces for columns, and sometimes in Markdown."""

import re
from collections import Counter
from collections.abc import Iterator

from evenhand.pipeline.document import Line
from evenhand.pipeline.read.characters import clean
from evenhand.pipeline.read.columns import blocks_of
from evenhand.pipeline.read.cues import is_heading
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.spans import Span

BODY_POINTS = 11.0
# A typewriter's grid, in points.
LETTER, LINE = 6, 13
# Text with longer lines was not laid out on a page.
WIDEST_PAGE = 300
_COLUMN_GAP = re.compile(r" {4,}|(?:^| )\|(?: |$)")
_WIDE_GAP = re.compile(r" {4,}")
# A bullet may be any symbol, or the three characters that a wrong encoding makes of one.
_MARKER = r"(?:[^\sA-Za-z\d|│]{1,3}|o|\d\d?[.)])[ \t]{1,4}"
# A Markdown table's row, or words with single spaces between them and perhaps a bullet.
_CELL = re.compile(rf"^\|.*|(?:{_MARKER})?[^\s|│]+(?: [^\s|│]+)*")
_MAIN_SECTION = re.compile(r"(?i)experience|employment|history|education|skills|summary|contact")
_RULE = re.compile(r"[-=_*~─━═+|: ]{3,}")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_SOFT_LINE_BREAK = re.compile(r"(?<=[^\W\d])\xad\r?\n(?=[^\W\dA-Z])")
_HEADING = re.compile(r"(#{1,6}) +")
_STRONG = re.compile(r"\*\*([^*]{1,200})\*\*")


def read_text(text: str, findings: Findings) -> list[Line]:
    findings.count(len(text))
    text = _SOFT_LINE_BREAK.sub("", text)
    pages = _TERMINAL_COLOUR.sub("", text).split("\f")
    return [
        _line(typed.strip(), number)
        for number, page in enumerate(pages)
        for typed in _in_reading_order(page.splitlines())
    ]


def _line(typed: str, page: int) -> Line:
    heading = _HEADING.match(typed)
    bold = bool(heading or _STRONG.fullmatch(typed))
    size = BODY_POINTS * (1 + 0.8 / len(heading[1]) if heading else 1)
    typed = _STRONG.sub(r"\1", typed[heading.end() if heading else 0 :])
    typed = (_COLUMN_GAP if typed.startswith("|") else _WIDE_GAP).sub("\t", typed)
    rule = _RULE.fullmatch(typed.replace("\t", " "))
    return Line("" if rule else clean(typed), page, size, bold)


def _in_reading_order(lines: list[str]) -> list[str]:
    """Columns one after the other, told from tables as a PDF's are."""
    if any(len(line.rstrip()) > WIDEST_PAGE for line in lines):
        return lines
    if sum(len(_CELL.findall(line)) > 1 for line in lines) < 3:
        return lines
    cells = [cell for number, line in enumerate(lines) for cell in _cells(line, number)]
    places = {id(span): found for span, found in cells}
    spans = [span for span, _ in cells]
    if not _heads_a_column(spans) or len(blocks := blocks_of(spans)) < 2:
        return lines
    ordered = []
    for block in blocks:
        above = -2.0 * LINE
        for row in block:
            if row[0].baseline - above > LINE:
                ordered.append("")
            first, last = places[id(row[0])], places[id(row[-1])]
            ordered.append(first.string[first.start() : last.end()])
            above = row[0].baseline
    return ordered


def _heads_a_column(cells: list[Span]) -> bool:
    """Typed lines are all level, so it takes a main heading to tell a column from a form's values.

    Values that were read apart from their labels would get past the anonymiser.
    """
    edges = Counter(cell.left for cell in cells)
    beyond = min(edges, default=0) + 8 * LETTER
    return any(
        is_heading(cell.text) and _MAIN_SECTION.search(cell.text)
        for cell in cells
        if cell.left > beyond and edges[cell.left] > 2
    )


def _cells(line: str, number: int) -> Iterator[tuple[Span, re.Match[str]]]:
    for found in _CELL.finditer(line):
        if not _RULE.fullmatch(found[0]) and (text := clean(found[0].strip("#*") or found[0])):
            left, right = (len(line[:at].expandtabs()) * LETTER for at in found.span())
            yield Span(text, left, right, number * LINE, BODY_POINTS), found

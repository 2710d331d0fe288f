"""From spans on pages to lines in reading order."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from evenhand.pipeline.document import Line
from evenhand.pipeline.read.characters import clean
from evenhand.pipeline.read.columns import Block, blocks_of
from evenhand.pipeline.read.cues import BULLET, is_broken_range, is_date, is_heading
from evenhand.pipeline.read.spans import Row, Span, cells_of, rows_of
from evenhand.pipeline.read.wraps import Wraps

MARGIN = 0.1
PARAGRAPH_GAP = 1.4
_PAGE_NUMBER = re.compile(
    r"(?i)^[-– ]*\d{1,2}[-– ]*$|\b(?:page|seite|página) \d|(?:^|[-–|·] )\d{1,2} ?(?:/|of) ?\d{1,2}$"
)


@dataclass(slots=True)
class Page:
    height: float
    spans: list[Span]
    # Text that runs across the page's direction, such as a label up its side.
    sideways: list[str] = field(default_factory=list)


def lines_of(pages: list[Page], hyphenated: bool = True) -> list[Line]:
    """Sizes are still in points. Pages are read as one long sheet, so columns run across them.

    `hyphenated` is whether the typesetter may have split words at the ends of lines.
    """
    sheets = []
    for number, page in enumerate(pages):
        for span in page.spans:
            span.page = number
        sheets.append(rows_of(cells_of(page.spans)))
    headers, footers = _take_margins(sheets, [page.height for page in pages])
    cells = _stacked(sheets)
    blocks = blocks_of(cells)
    wraps = Wraps(cells, hyphenated)
    pitch = _usual_pitch(blocks)
    page_right = max((cell.right for cell in cells), default=0)
    lines = [_line(row, margin=True) for row in headers]
    for block in blocks:
        lines += [Line(""), *_block_lines(block, wraps, pitch, page_right)]
    lines.append(Line(""))
    lines += (_line(row, margin=True) for row in footers)
    for number, page in enumerate(pages):
        lines += (Line(clean(text), number, size=0, margin=True) for text in page.sideways)
    return lines


def _take_margins(sheets: list[list[Row]], heights: list[float]) -> tuple[list[Row], list[Row]]:
    """Takes running headers and footers out of the pages, and returns each once."""
    places: defaultdict[tuple[bool, str], list[tuple[int, Row]]] = defaultdict(list)
    for number, (rows, height) in enumerate(zip(sheets, heights, strict=True)):
        for row in rows[:3] + rows[3:][-3:]:
            if not MARGIN < row[0].baseline / height < 1 - MARGIN:
                wording = re.sub(r"\b\d{1,2}\b", "#", " ".join(cell.text for cell in row))
                places[row[0].baseline < height / 2, wording].append((number, row))
    headers: list[Row] = []
    footers: list[Row] = []
    for (top, wording), found in places.items():
        first = found[0][1]
        levels = [row[0].baseline for _, row in found]
        repeated = len({number for number, _ in found}) > 1 and max(levels) - min(levels) < 4
        content = wording.startswith(BULLET) or is_heading(wording) or is_date(first[0].text)
        if (repeated and not content) or any(_PAGE_NUMBER.search(cell.text) for cell in first):
            for number, row in found:
                sheets[number].remove(row)
            if re.search(r"[^\W\d]", wording):
                (headers if top and first[0].page == 0 else footers).append(first)
    return headers, footers


def _stacked(sheets: list[list[Row]]) -> list[Span]:
    """Moves each page to one line below the last, so that a paragraph can run on."""
    cells: list[Span] = []
    bottom = 0.0
    for rows in filter(None, sheets):
        shift = bottom + 1.25 * rows[0][0].size - rows[0][0].baseline
        for row in rows:
            for cell in row:
                cell.baseline += shift
            cells += row
        bottom = rows[-1][0].baseline
    return cells


def _usual_pitch(blocks: list[Block]) -> float:
    """From one baseline to the next within a paragraph, in ems."""
    steps = sorted(
        step
        for block in blocks
        for above, row in pairwise(block)
        if (step := (row[-1].baseline - above[-1].baseline) / row[-1].size) > 0.9
    )
    return min(steps[len(steps) // 4], 2.2) if steps else 1.2


def _block_lines(block: Block, wraps: Wraps, pitch: float, page_right: float) -> list[Line]:
    edge = max(row[-1].right for row in block)
    if len(block) < 4 and block[0][0].left < 0.2 * page_right:
        edge = max(edge, 0.5 * page_right)  # too few lines to show where the margin is
    # Each line is a row followed by the cells that its last cell wrapped onto.
    paragraphs: list[tuple[Row, list[Span]]] = []
    above = None
    for row in _with_whole_dates(block):
        step = (row[0].baseline - above.baseline) / max(row[0].size, above.size) if above else 0
        if step > PARAGRAPH_GAP * pitch:
            paragraphs.append(([], []))
        elif above and len(row) == 1 and step < 1.25 * pitch:
            head, rest = paragraphs[-1]
            if wraps.continues(head[-1], above, row[0], edge):
                rest.append(above := row[0])
                continue
        paragraphs += ((part, []) for part in _parts(row))
        above = row[-1]
    lines = []
    for head, rest in paragraphs:
        if rest:
            head[-1].text = wraps.joined([cell.text for cell in (head[-1], *rest)])
        lines.append(_line(head) if head else Line(""))
    return lines


def _with_whole_dates(block: Block) -> Block:
    """Mends ranges that wrap in a narrow cell, and puts a date that sits low beside its job."""
    rows: Block = []
    for row in block:
        kept = []
        for cell in row:
            if not (rows and is_date(cell.text) and _moved_up(cell, row, rows[-1])):
                kept.append(cell)
        if kept:
            rows.append(kept)
    return rows


def _moved_up(date: Span, row: Row, above: Row) -> bool:
    over = [cell for cell in above if cell.left < date.right and date.left < cell.right]
    drop = (date.baseline - above[0].baseline) / date.size
    if over and drop < 2 and is_broken_range(over[0].text, date.text):
        over[0].text += " " + date.text
        return True
    between_rows = len(row) == 1 and not over and drop < 0.95
    # Under the job's place in the margin, and so level with its first bullet.
    by_bullet = over and over[0] is not above[0] and row[0].text.startswith(BULLET) and drop < 2
    dated = any(is_date(cell.text) or cell.text.startswith(BULLET) for cell in above)
    if between_rows or (by_bullet and not dated):
        above.insert(sum(cell.left < date.right for cell in above), date)
        return True
    return False


def _parts(row: Row) -> list[Row]:
    """A bullet starts a line of its own, and so does the text beside a heading in the margin."""
    first = row[0]
    parts = [[first]]
    for before, cell in pairwise(row):
        stands_out = first.text.isupper() or first.size > 1.1 * cell.size
        after_heading = before is first and stands_out and is_heading(first.text)
        if after_heading or (cell.text.startswith(BULLET) and first.text.startswith(BULLET)):
            parts.append([])
        parts[-1].append(cell)
    return parts


def _line(row: Row, margin: bool = False) -> Line:
    main = max(row, key=lambda cell: (round(cell.size), not is_date(cell.text)))
    return Line("\t".join(cell.text for cell in row), main.page, main.size, main.bold, margin)

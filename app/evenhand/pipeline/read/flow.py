"""What DOCX, ODT, RTF and HTML share: styled runs in paragraphs, lists and tables."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain

from evenhand.pipeline.document import Line
from evenhand.pipeline.read.characters import clean
from evenhand.pipeline.read.cues import BULLET, is_broken_range, is_date, is_heading
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.limits import MIN_CONTRAST, MIN_POINTS

Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)
# Space above or below a paragraph, in points, that reads as an empty line.
PARAGRAPH_SPACE = 11
# A cell with this many lines is a column of the page, not a cell of a table.
COLUMN_LINES = 5


@dataclass(frozen=True, slots=True)
class Style:
    size: float = 11.0
    bold: bool = False
    hidden: bool = False
    # None is a colour that cannot hide text: an automatic one, a picture or a gradient.
    colour: Colour | None = None
    background: Colour | None = WHITE

    def blends_in(self) -> bool:
        if not (self.colour and self.background):
            return False
        pairs = zip(self.colour, self.background, strict=True)
        return all(abs(ink - paper) <= MIN_CONTRAST for ink, paper in pairs)


def colour_of(value: str | None) -> Colour | None:
    """Six hexadecimal digits, with or without a "#"."""
    try:
        red, green, blue = bytes.fromhex((value or "").removeprefix("#")[:6])
    except ValueError:
        return None
    return red, green, blue


class Flow:
    """Collects lines. Sizes are in points."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.lines: list[Line] = []
        self.bullet = False
        # Paragraphs to come that may lie on a floating shape or picture, where white is legible.
        self._backdrop = 0.0
        self._runs: list[tuple[str, Style]] = []
        self._hidden: list[str] = []

    def write(self, text: str, style: Style) -> None:
        self.findings.count(len(text))
        unseen = (
            style.hidden or style.size < MIN_POINTS or (self._backdrop <= 0 and style.blends_in())
        )
        if unseen and not text.isspace():
            self._hidden.append(text)
            text = "" if style.hidden else " "
        self._runs.append((text, style))

    def end_line(self, keep_empty: bool = True) -> None:
        runs, self._runs = self._runs, []
        self.findings.hide("".join(self._hidden))
        keep_empty &= not self._hidden
        self._hidden = []
        if text := clean("".join(part for part, _ in runs)):
            if self.bullet and not text.startswith(BULLET):
                text = BULLET + text
            size = max(runs, key=lambda run: len(run[0].strip()))[1].size
            bold = 2 * sum(len(part) for part, style in runs if style.bold) > len(text)
            self.lines.append(Line(text, size=size, bold=bold))
            self.bullet = False
            self._backdrop -= 1
        elif keep_empty:
            self.gap()

    def gap(self) -> None:
        if self.lines and self.lines[-1].text:
            self.lines.append(Line(""))

    @contextmanager
    def apart(self) -> Iterator[list[Line]]:
        """Gathers the lines of a cell, a text box or a header, leaving the open line as it is."""
        saved = self.lines, self._runs, self._hidden, self.bullet
        self.lines, self._runs, self._hidden, self.bullet = [], [], [], False
        yield self.lines
        self.end_line(keep_empty=False)
        while self.lines and not self.lines[-1].text:
            self.lines.pop()
        self.lines, self._runs, self._hidden, self.bullet = saved

    def take_from(self, start: int) -> list[Line]:
        """Takes back the lines from `start` on, once they have turned out to be a cell."""
        taken = self.lines[start:]
        del self.lines[start:]
        filled = [at for at, line in enumerate(taken) if line.text]
        return taken[filled[0] : filled[-1] + 1] if filled else []

    def add_backdrop(self, height: float) -> None:
        """A banner lies under the next few lines; a sidebar may come back on every page."""
        self._backdrop = max(self._backdrop, height / 8 + 2 if height < 300 else math.inf)

    def add_picture(self, data: bytes, width: float, height: float) -> None:
        from evenhand.pipeline.read.images import read_embedded  # most documents have none

        self.add_block(read_embedded(data, width, height, self.findings))

    def add_block(self, lines: list[Line]) -> None:
        if lines:
            self.gap()
            self.lines += lines
            self.gap()

    def add_row(self, cells: list[list[Line]]) -> None:
        """A row's first lines share a line, so that dates stay beside their job."""
        cells = [_with_whole_date(cell) for cell in cells if cell]
        if len(cells) < 2:
            self.lines += chain(*cells)
            return
        if _are_columns(cells):
            for cell in cells:
                self.add_block(cell)
            return
        if len(cells[0]) == 1 and len(cells[1]) > 1 and is_heading(cells[0][0].text):
            self.add_block(cells.pop(0))
        firsts = [cell[0] for cell in cells]
        main = max(firsts, key=lambda line: (line.size, not is_date(line.text)))
        self.lines.append(replace(main, text="\t".join(line.text for line in firsts)))
        # Short cells first: the employer under a date comes before the job's bullets.
        self.lines += chain(*(cell[1:] for cell in sorted(cells, key=len)))


def _with_whole_date(cell: list[Line]) -> list[Line]:
    texts = [line.text for line in cell[:3]]
    if len(texts) == 3 and texts[1] in ("-", "–", "—", "to") and all(map(is_date, texts[::2])):
        return [replace(cell[0], text=" ".join(texts)), *cell[3:]]
    if len(texts) > 1 and is_broken_range(texts[0], texts[1]):
        return [replace(cell[0], text=" ".join(texts[:2])), *cell[2:]]
    return cell


def _are_columns(cells: list[list[Line]]) -> bool:
    if any(cell[0].text.startswith(BULLET) for cell in cells[:1] + cells[1:] * (len(cells[0]) > 1)):
        return True
    if any(is_date(cell[0].text) and len(cell) < COLUMN_LINES for cell in cells):
        return False
    if any(len(cell) > 1 and is_heading(cell[0].text) for cell in cells):
        return True
    return sum(len(cell) > 1 for cell in cells) > 1 and not any(is_date(c[0].text) for c in cells)


def in_margin(lines: list[Line]) -> list[Line]:
    """Headers or footers. A line that the first, odd and even pages share is kept once."""
    once = {line.text: line for line in lines if line.text and not line.text.isdigit()}
    return [replace(line, margin=True) for line in once.values()]

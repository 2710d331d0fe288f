"""Reading order: columns are read one after the other, a table row by row.

Both show as a gutter, a white strip down several rows. What stands on its two sides tells them
apart: dates and labels belong to the text beside them, while a column has a life of its own.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import median

import numpy as np

from evenhand.pipeline.read.cues import BULLET, YEAR, is_date, is_heading
from evenhand.pipeline.read.spans import Row, Span, rows_of

MAX_DEPTH = 4
GRID = 300
GUTTER_EMS = 0.7
# Work stays in proportion to the page: each row is weighed for this many gutters at most.
TRIES_PER_ROW = 12

Block = list[Row]


@dataclass(frozen=True, slots=True)
class _Gutter:
    x: float
    start: int
    stop: int


def blocks_of(cells: list[Span], depth: int = 0) -> list[Block]:
    """Blocks in reading order, each to be read row by row."""
    rows = rows_of(cells)
    if len(rows) < 2 or depth == MAX_DEPTH:
        return [rows] if rows else []
    blocks: list[Block] = []
    postponed: list[Block] = []
    done = 0
    for gutter in _column_gutters(rows):
        blocks.append(rows[done : gutter.start])
        done = gutter.stop
        first, second = _sides(rows[gutter.start : done], gutter.x)
        if depth == 0 and gutter.start < 3 and _top_size(second) > 1.15 * _top_size(first):
            first, second = second, first  # the column with the name opens the CV
        blocks += blocks_of(list(chain(*first)), depth + 1)
        # A sidebar must not cut into a main column that goes on at full width.
        goes_on = done < len(rows) and not is_heading(rows[done][0].text)
        sidebar = _headings(second) and _width(second) < 0.7 * _width(first) and len(first) > 12
        target = postponed if goes_on and sidebar else blocks
        target += blocks_of(list(chain(*second)), depth + 1)
    return [block for block in (*blocks, rows[done:], *postponed) if block]


def _column_gutters(rows: list[Row]) -> list[_Gutter]:
    """The tallest gutters between columns that do not overlap, from the top."""
    taken = np.zeros(len(rows), dtype=bool)
    tries = np.zeros(len(rows), dtype=int)
    found = []
    for strip in sorted(_white_strips(rows), key=lambda strip: strip.start - strip.stop):
        if tries[strip.start : strip.stop].min() >= TRIES_PER_ROW:
            continue
        tries[strip.start : strip.stop] += 1
        for gutter in _trimmed(rows, strip):
            span = slice(gutter.start, gutter.stop)
            if not taken[span].any() and _are_columns(*_sides(rows[span], gutter.x)):
                taken[span] = True
                found.append(gutter)
    return sorted(found, key=lambda gutter: gutter.start)


def _white_strips(rows: list[Row]) -> Iterator[_Gutter]:
    """Each tallest strip of white that runs along the left edge of a cell."""
    cells = [(n, cell.left, cell.right, cell.size) for n, row in enumerate(rows) for cell in row]
    row_of, left, right, size = np.array(cells).T
    row_of = row_of.astype(int)
    # A heading centred on the page spans it, however short its text. One that is flush with
    # the lines above and below it only happens to be there.
    centred = np.abs(left + right - left.min() - right.max()) < 0.04 * (right.max() - left.min())
    for at in np.flatnonzero(centred):
        row = rows[row_of[at]]
        near = rows[max(row_of[at] - 3, 0) : row_of[at] + 4]
        flush = sum(abs(cell.left - left[at]) < 0.5 for cell in chain(*near)) > 3
        if len(row) == 1 and not flush and is_heading(row[0].text):
            left[at], right[at] = left.min(), right.max()
    width = GUTTER_EMS * np.sort(size)[len(size) // 2]
    step = max((left.max() - left.min()) / GRID, 0.5)
    seen = set()
    for x in sorted(set((left // step * step - 0.01).tolist())):
        before, after = right <= x - width, left >= x
        if before.sum() < 2:
            continue
        walls = np.concatenate(([-1], row_of[~(before | after)], [len(rows)]))
        along = row_of[after & (left < x + step + 0.02)]
        for wall in sorted(set(np.searchsorted(walls, along).tolist())):
            start, stop = int(walls[wall - 1]) + 1, int(walls[wall])
            inside = slice(*np.searchsorted(row_of, (start, stop)))
            counts = int(before[inside].sum()), int(after[inside].sum())
            if min(counts) >= 2 and (start, stop, counts) not in seen:
                seen.add((start, stop, counts))
                yield _Gutter(x, start, stop)


def _trimmed(rows: list[Row], strip: _Gutter) -> Iterator[_Gutter]:
    """Leaves out short lines above and below, which belong to the page and not to a column."""
    x, stop = strip.x, strip.stop
    on_right = [n for n in range(strip.start, stop) if rows[n][-1].left >= x]
    start = strip.start
    while len(on_right) > 2 and _overhangs(rows, on_right, x):
        start = on_right.pop(0) + 1
    own_sections = _headings(_sides(rows[start:stop], x)[1])
    if not own_sections:
        # Then a heading on the left, level with nothing, starts a new section for both sides.
        levels = [rows[n][-1].baseline for n in on_right]
        for n in range(on_right[0] + 1, on_right[-1]):
            cell = rows[n][0]
            if is_heading(cell.text) and _distance(levels, cell.baseline) > 1.1 * cell.size:
                yield _Gutter(x, _level_with_right(rows, start, x), n)
                start = n
    if not own_sections or (stop < len(rows) and rows[stop][0].page == rows[stop - 1][0].page):
        tail = range(on_right[-1] + 1, stop)
        breaks = chain(
            (n for n in tail if is_heading(rows[n][0].text)),
            (n for n in tail if not own_sections and _opens_paragraph(rows[n - 1][0], rows[n][0])),
        )
        stop = next(breaks, stop)
    if own_sections:
        # The last words of a paragraph above are not the start of the left column.
        while 0 < start < on_right[0] and rows[start][0].text[0].islower():
            start += 1
    yield _Gutter(x, start if own_sections else _level_with_right(rows, start, x), stop)


def _level_with_right(rows: list[Row], start: int, x: float) -> int:
    """The first row from `start` on that is not wholly above the right side."""
    top = next(rows[n][-1] for n in range(start, len(rows)) if rows[n][-1].left >= x)
    while rows[start][0].baseline < top.baseline - top.size:
        start += 1
    return start


def _overhangs(rows: list[Row], on_right: list[int], x: float) -> bool:
    """Whether the right side opens with a lone line, such as a centred title, out in the gutter."""
    top = rows[on_right[0]][0]
    edges = (next(cell.left for cell in rows[n] if cell.left >= x) for n in on_right[1:12])
    return x <= top.left < min(edges) - 2 * top.size


def _opens_paragraph(above: Span, cell: Span) -> bool:
    outdented = cell.left < above.left - 0.5 * cell.size and not cell.text.startswith(BULLET)
    return outdented or cell.baseline - above.baseline > 2 * cell.size


def _sides(rows: list[Row], x: float) -> tuple[Block, Block]:
    left = [part for row in rows if (part := [cell for cell in row if cell.left < x])]
    right = [part for row in rows if (part := [cell for cell in row if cell.left >= x])]
    return left, right


def _are_columns(left: Block, right: Block) -> bool:
    if min(len(left), len(right)) < 2:
        return False
    fewer, more = sorted((left, right), key=len)
    levels = [row[0].baseline for row in more]
    level = _share(_distance(levels, row[0].baseline) < 0.25 * row[0].size for row in fewer)
    if level >= 0.5 and _is_flush_right(left) and _headings(right) < 0.4 * _headings(left):
        return False  # a form's labels, as in Europass
    if _has_colons(left, right):
        return False  # a form, though its labels and values may read like headings
    if _headings(left) and _headings(right) and (_has_sections(right) or not _paired(left, right)):
        return True
    if _bullets(left) >= 2 and _bullets(right) >= 2 and _bullets(left) > 0.2 * len(left):
        return True
    dates = sorted(_share(all(is_date(c.text) for c in row) for row in s) for s in (left, right))
    narrow, wide = sorted((_width(left), _width(right)))
    alike = narrow > 0.55 * wide and len(fewer) > 0.5 * len(more)
    if dates[0] > 0.5 * dates[1] and dates[1] < 0.5 and alike:
        return True  # entries side by side, each with a date of its own
    if dates[1] >= 0.5 or (dates[1] >= 0.2 and level >= 0.6):
        return False
    if _headings(left) >= 0.5 * len(left):
        return False  # headings in the margin
    years = [_share(any(YEAR.search(c.text) for c in row) for row in s) for s in (left, right)]
    if max(years) >= 0.4 and min(years) < 0.1 and level >= 0.4:
        return False
    if level < 0.6:
        return len(fewer) >= 3 or (len(more) >= 8 and _headings(fewer) > 0)
    if len(fewer) >= 4 and is_heading(fewer[0][0].text) and _has_contacts(fewer):
        return True
    cards = len(fewer) <= 5 and _has_title(left) and _has_title(right)
    return cards or (alike and _runs_on(left) and _runs_on(right))


def _share(facts: Iterator[bool]) -> float:
    values = list(facts)
    return sum(values) / len(values)


def _distance(levels: list[float], level: float) -> float:
    at = bisect_left(levels, level)
    return min(abs(other - level) for other in levels[max(at - 1, 0) : at + 1])


def _headings(side: Block) -> int:
    return sum(is_heading(row[0].text) for row in side)


def _paired(left: Block, right: Block) -> bool:
    """Whether the lines beside the right side are level with its lines, as labels are."""
    levels = [row[0].baseline for row in right]
    paired = [
        _distance(levels, cell.baseline) < 0.25 * cell.size
        for cell in (row[0] for row in left)
        if levels[0] - cell.size < cell.baseline < levels[-1] + cell.size
    ]
    return sum(paired) > 0.75 * len(paired)


def _has_colons(left: Block, right: Block) -> bool:
    """Whether a colon leads to most lines on the right."""
    levels = [row[0].baseline for row in right]
    labels = (row[-1] for row in left if row[-1].text.endswith(":"))
    colons = sum(_distance(levels, cell.baseline) < 0.25 * cell.size for cell in labels)
    colons += sum(row[0].text.startswith(":") for row in right)
    return colons > 0.5 * len(right)


def _has_sections(side: Block) -> bool:
    """Whether a heading stands out between other lines, which a mere value would not."""
    cells = [row[0] for row in side]
    closest = min(below.baseline - cell.baseline for cell, below in pairwise(cells))
    return any(
        cell.baseline - above.baseline > 1.3 * closest
        or cell.bold > below.bold
        or (cell.text.isupper() and any(map(str.islower, below.text)))
        for above, cell, below in zip(cells, cells[1:], cells[2:], strict=False)
        if is_heading(cell.text)
    )


def _bullets(side: Block) -> int:
    return sum(row[0].text.startswith(BULLET) for row in side)


def _is_flush_right(side: Block) -> bool:
    edge = median(row[-1].right for row in side)
    ragged_left = _share(abs(row[0].left - side[0][0].left) > 2 for row in side) > 0.6
    return ragged_left and _share(abs(row[-1].right - edge) < 3 for row in side) > 0.7


def _has_contacts(side: Block) -> bool:
    return any("@" in row[0].text for row in side)


def _has_title(side: Block) -> bool:
    return side[0][0].bold and not side[1][0].bold


def _runs_on(side: Block) -> bool:
    """Whether sentences go on from line to line."""
    return _share(row[0].text[0].islower() for row in side) >= 0.2 and (
        median(row[0].text.count(" ") for row in side) >= 3
    )


def _width(side: Block) -> float:
    return max(row[-1].right for row in side) - min(row[0].left for row in side)


def _top_size(side: Block) -> float:
    return max(cell.size for row in side[:6] for cell in row)

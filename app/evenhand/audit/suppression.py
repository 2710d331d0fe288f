"""Cell suppression for the public summary.

A stage's three tables are one matrix of sex by race, with margins. As a flow network, each cell
is an edge: source -> sex -> race -> sink -> source. A hidden cell cannot be derived if it lies on
a cycle of hidden cells, because moving one person around that cycle changes no published number.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, permutations, product
from math import inf

from evenhand.audit.findings import LARGE_ENOUGH, SMALL_CELL
from evenhand.audit.report import Row, Table

ALL, UNKNOWN = "\0all", "\0unknown"
TOTAL = (ALL, ALL)
# With fewer hits or misses than this in a table, knowing who had one reveals their category.
MIN_RESULTS = 5
# A category whose size differs by at most this between two stages is hidden in both or neither.
LINKED_DIFFERENCE = 2
# Cost multiplier for hiding the highest rate or an adverse finding, which readers most need.
KEY_ROW_WEIGHT = 10

type Key = tuple[str, str]  # sex and race, each a category, ALL or UNKNOWN
type Node = tuple[str, str]


@dataclass(eq=False)
class Cell:
    size: int
    hits: int
    # Of hiding it as a complement.
    cost: float = 0
    size_hidden: bool = False
    hits_hidden: bool = False
    # False for people of one known attribute, who appear only in a margin.
    published: bool = True
    # Of an unpublished cell: the bounds that larger and smaller stages put on `size`.
    min_size: float = 0
    max_size: float = inf

    @property
    def is_sensitive(self) -> bool:
        uniform = self.hits in (0, self.size) and self.size < LARGE_ENOUGH
        return self.size > 0 and (self.size < SMALL_CELL or uniform)


@dataclass(frozen=True)
class Layer:
    """One quantity to protect: the sizes, or the hits with the sizes taken as known."""

    flag: str
    get_value: Callable[[Cell], int]
    can_rise: Callable[[Cell], bool]
    can_fall: Callable[[Cell], bool]
    is_sensitive: Callable[[Cell], bool]

    def is_hidden(self, cell: Cell) -> bool:
        return not cell.published or getattr(cell, self.flag)

    def get_cost(self, cell: Cell) -> float:
        return 0 if self.is_hidden(cell) else cell.cost


# Most empty categories are published as 0, so a hidden one is not assumed to fall to 0.
SIZES = Layer(
    "size_hidden",
    get_value=lambda cell: cell.size,
    can_rise=lambda cell: (
        cell.size > 0 or cell.size_hidden if cell.published else cell.size < cell.max_size
    ),
    can_fall=lambda cell: cell.size > (1 if cell.published else cell.min_size),
    is_sensitive=lambda cell: 0 < cell.size < SMALL_CELL,
)
HITS = Layer(
    "hits_hidden",
    get_value=lambda cell: cell.hits,
    can_rise=lambda cell: cell.hits < cell.size,
    can_fall=lambda cell: cell.hits > 0,
    is_sensitive=lambda cell: cell.is_sensitive,
)


def get_key(table: Table, row: Row | None = None) -> Key:
    """The matrix key of `row`, or without one, of the table's count of unknowns."""
    groups = dict(zip(table.by, row.group if row else [UNKNOWN] * len(table.by), strict=True))
    return groups.get("sex", ALL), groups.get("race", ALL)


class Matrix:
    """One stage's tables by sex, by race and by both."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        self.cells: dict[Key, Cell] = {}
        total = tables[0].unknown + sum(row.applicants for row in tables[0].rows)
        for table in tables:
            for row in table.rows:
                is_key_row = row.group == table.highest or row.finding == "adverse_impact"
                cost = row.applicants * (KEY_ROW_WEIGHT if is_key_row else 1)
                self.cells[get_key(table, row)] = Cell(row.applicants, row.hits, cost)
        self._add_unknowns(total)

    def hide_sensitive_cells(self) -> None:
        for table in self.tables:
            hits = sum(row.hits for row in table.rows)
            misses = sum(row.applicants for row in table.rows) - hits
            few_results = 0 < min(hits, misses) < MIN_RESULTS
            for row in table.rows:
                cell = self.cells[get_key(table, row)]
                cell.hits_hidden = cell.is_sensitive or (few_results and cell.size > 0)
                # A rare domain has no hit in most mid-sized categories. Hiding their sizes there
                # would hide them in every other stage.
                cell.size_hidden = SIZES.is_sensitive(cell) if table.domain else cell.is_sensitive

    def _add_unknowns(self, total: int) -> None:
        cells = self.cells
        sexes, races = ({key[axis] for key in cells} - {ALL} for axis in (0, 1))

        def add_remainder(key: Key, whole: Key, parts: list[Key]) -> Cell:
            known = [cells[part] for part in parts if part in cells]
            size = max(cells[whole].size - sum(cell.size for cell in known), 0)
            hits = cells[whole].hits - sum(cell.hits for cell in known)
            cells[key] = Cell(size, min(max(hits, 0), size), published=False)
            return cells[key]

        for sex in sexes:
            add_remainder((sex, UNKNOWN), (sex, ALL), [(sex, race) for race in races])
        for race in races:
            add_remainder((UNKNOWN, race), (ALL, race), [(sex, race) for sex in sexes])
        # No table has the hits of those with neither answer, so any value fits what is published.
        neither = max(total - sum(c.size for key, c in cells.items() if ALL not in key), 0)
        cells[UNKNOWN, UNKNOWN] = Cell(neither, neither // 2, published=False)
        for key in ((UNKNOWN, ALL), (ALL, UNKNOWN), TOTAL):
            parts = [
                cell
                for part, cell in cells.items()
                if ALL not in part and all(a in (ALL, b) for a, b in zip(key, part, strict=True))
            ]
            cells[key] = Cell(
                sum(c.size for c in parts), sum(c.hits for c in parts), published=False
            )
        cells[TOTAL].published = True
        for table in self.tables:
            cells[get_key(table)].published = True
        for key in ((UNKNOWN, ALL), (ALL, UNKNOWN), (UNKNOWN, UNKNOWN), TOTAL):
            # Readers lose less without these counts than without a large category.
            cells[key].cost = total / SMALL_CELL
            cells[key].hits_hidden = key != TOTAL

    def protect(self, layer: Layer) -> bool:
        """Hide complementary cells in `layer`. Returns whether any cell was hidden."""
        hidden_before = self._count_hidden(layer)
        for margin, parts in self._iterate_sums():
            self._protect_sum(layer, margin, parts)
        for key, cell in self.cells.items():
            if getattr(cell, layer.flag) and (cell.size or layer is SIZES) and UNKNOWN not in key:
                cycle = self._find_cycle(layer, cell)
                for member in self.cells.values() if cycle is None else cycle:
                    setattr(member, layer.flag, True)
        # The intersections' count of unknowns is the sum of these two, less those in both.
        if any(self.cells[key].size_hidden for key in ((UNKNOWN, ALL), (ALL, UNKNOWN), TOTAL)):
            self.cells[UNKNOWN, UNKNOWN].size_hidden = True
        return self._count_hidden(layer) > hidden_before

    def _count_hidden(self, layer: Layer) -> int:
        return sum(map(layer.is_hidden, self.cells.values()))

    def _iterate_sums(self) -> Iterator[tuple[Cell, list[Cell]]]:
        """Each margin, with the cells that add up to it."""
        for (margin, cell), axis in product(self.cells.items(), (0, 1)):
            if margin[axis] == ALL:
                line = [key for key in self.cells if key[1 - axis] == margin[1 - axis]]
                yield cell, [self.cells[key] for key in line if key != margin]

    def _protect_sum(self, layer: Layer, margin: Cell, parts: list[Cell]) -> None:
        """Subtraction gives the sum of the hidden `parts`, so that must not be sensitive either."""
        while not layer.is_hidden(margin) and any(
            getattr(cell, layer.flag) and cell.published and cell.is_sensitive for cell in parts
        ):
            hidden = [cell for cell in parts if layer.is_hidden(cell)]
            if not layer.is_sensitive(
                Cell(sum(c.size for c in hidden), sum(c.hits for c in hidden))
            ):
                return
            costs = {cell: cell.cost for cell in parts if cell.size and cell not in hidden}
            cycle = self._find_cycle(layer, margin)
            costs[margin] = inf if cycle is None else sum(map(layer.get_cost, [margin, *cycle]))
            setattr(min(costs, key=costs.__getitem__), layer.flag, True)

    def _find_cycle(self, layer: Layer, target: Cell) -> list[Cell] | None:
        """The cheapest cells to hide so that `target` can change by one (Dijkstra)."""
        moves: list[tuple[Node, Node, Cell]] = []
        for (sex, race), cell in self.cells.items():
            tail, head = ("sex", sex), ("race", race)
            if (sex == ALL) != (race == ALL):
                tail, head = head, tail
            # Half of all scores are above the median, so their number gives the total of hits.
            is_fixed = (
                layer is HITS and self.tables[0].measure == "scoring" and not cell.size_hidden
            )
            if not (is_fixed and (sex, race) == TOTAL):
                moves += [(tail, head, cell)] * layer.can_rise(cell)
                moves += [(head, tail, cell)] * layer.can_fall(cell)
        tiebreak = count()
        queue: list[tuple[float, int, Node, Node, list[Cell]]] = [
            (0, next(tiebreak), head, tail, []) for tail, head, cell in moves if cell is target
        ]
        visited = set()
        while queue:
            cost, _, node, goal, path = heapq.heappop(queue)
            if node == goal:
                return path
            if (node, goal) not in visited:
                visited.add((node, goal))
                for tail, head, cell in moves:
                    if tail == node and cell is not target:
                        total = cost + layer.get_cost(cell)
                        heapq.heappush(queue, (total, next(tiebreak), head, goal, [*path, cell]))
        return None


def suppress_cells(matrices: Sequence[Matrix]) -> None:
    """Hide sensitive cells in place, then complements until no hidden cell can be derived."""
    for matrix in matrices:
        matrix.hide_sensitive_cells()
    _bound_unpublished_cells(matrices)
    while True:
        while sum(matrix.protect(SIZES) for matrix in matrices) + _link_stages(matrices):
            pass
        for matrix in matrices:
            for cell in matrix.cells.values():
                cell.hits_hidden |= cell.size_hidden
            while matrix.protect(HITS):
                pass
        if not _link_hits(matrices):
            return


def _bound_unpublished_cells(matrices: Sequence[Matrix]) -> None:
    """A later stage has a subset of an earlier one's people, and either may be fully published."""
    for smaller, larger in permutations(matrices, 2):
        if smaller.cells[TOTAL].size < larger.cells[TOTAL].size:
            for key in smaller.cells.keys() & larger.cells.keys():
                if UNKNOWN not in key or ALL in key:
                    continue
                low, high = smaller.cells[key], larger.cells[key]
                # Under a hidden margin, the other stage's cell can move too.
                margin = (key[0], ALL) if key[1] == UNKNOWN else (ALL, key[1])
                if not larger.cells[margin].size_hidden:
                    low.max_size = min(low.max_size, high.size)
                if not smaller.cells[margin].size_hidden:
                    high.min_size = max(high.min_size, low.size)


def _link_stages(matrices: Sequence[Matrix]) -> int:
    """Stages count mostly the same people, so a size shown in one would reveal it in another."""
    hidden_count = 0
    for first, second in permutations(matrices, 2):
        total_difference = abs(first.cells[TOTAL].size - second.cells[TOTAL].size)
        for key in first.cells.keys() & second.cells.keys():
            source, cell = first.cells[key], second.cells[key]
            # A published 0 bounds the other stage's size only if few people are in just one stage.
            is_informative = cell.size or total_difference < SMALL_CELL
            is_linked = abs(source.size - cell.size) <= LINKED_DIFFERENCE and is_informative
            if source.size and source.size_hidden and is_linked and not cell.size_hidden:
                cell.size_hidden = True
                hidden_count += 1
    return hidden_count


def _link_hits(matrices: Sequence[Matrix]) -> int:
    """One stage's hits can be the same people as another's hits or applicants."""
    hidden_count = 0
    views = product((m for m in matrices if not m.tables[0].domain), (SIZES, HITS))
    for (first, first_layer), (second, second_layer) in permutations(views, 2):
        totals = (
            first_layer.get_value(first.cells[TOTAL]),
            second_layer.get_value(second.cells[TOTAL]),
        )
        if first is second or HITS not in (first_layer, second_layer):
            continue
        # TOTAL's hits are uncertain by the people who gave neither answer.
        if abs(totals[0] - totals[1]) > LINKED_DIFFERENCE + first.cells[UNKNOWN, UNKNOWN].size:
            continue
        for key in first.cells.keys() & second.cells.keys():
            source, cell = first.cells[key], second.cells[key]
            difference = abs(first_layer.get_value(source) - second_layer.get_value(cell))
            is_linked = (
                UNKNOWN not in key
                and key != TOTAL
                and source.size
                and difference <= LINKED_DIFFERENCE
            )
            if is_linked and first_layer.is_hidden(source) and not second_layer.is_hidden(cell):
                setattr(cell, second_layer.flag, True)
                hidden_count += 1
    return hidden_count

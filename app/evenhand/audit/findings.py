"""From a table's counts to its ratios and findings."""

import math
from collections import Counter
from collections.abc import Iterable
from statistics import NormalDist

import numpy as np

from evenhand.audit.report import Comparison, Row, Table
from evenhand.audit.statistics import Z_95, Floats, fisher, lower_limits, z_below

FOUR_FIFTHS = 0.8
FALSE_ALARMS = 0.05
LARGE_ENOUGH = 30
SMALL_CELL = 10
MAIN_STAGES = ("score", "recommendation", "decision", "hiring_stage")
# Weights in the false alarm rate. Split evenly, hundreds of side tables would drown the main ones.
SHARES = {"main": 0.7, "hiring_stage": 0.7, "side": 0.2, "vacancy": 0.1}
# Multiples of the present sample at which an inconclusive finding is tried again.
_GROWTH = 1.05 ** np.arange(1, 190)


def judge(tables: list[Table], *, exclude_small: bool = False) -> int:
    """Fill in every row of a report's tables, and return how many comparisons that took."""
    for table in tables:
        total = sum(row.applicants for row in table.rows)
        for row in table.rows:
            if row.applicants:
                row.rate = row.hits / row.applicants
                row.excluded = exclude_small and row.applicants * 50 < total
                row.small_cell = _identifies(row)
    pairs = [math.comb(len(compared(table)), 2) for table in tables]
    # Weighted Bonferroni. The weights depend on who applied and never on who was chosen.
    tiers = Counter(_tier(table) for table, count in zip(tables, pairs, strict=True) if count)
    for table, count in zip(tables, pairs, strict=True):
        if count:
            share = SHARES[_tier(table)] / sum(SHARES[tier] for tier in tiers)
            table.threshold = FALSE_ALARMS * share / tiers[_tier(table)] / count
        _judge_table(table)
    return sum(pairs)


def compared(table: Table) -> list[Row]:
    return [row for row in table.rows if row.applicants and not row.excluded]


def telling_size(sizes: Iterable[int]) -> int:
    """Return the minimum size of a group that a summary may show or use as its reference.

    A handful of people would always be lowest or highest. The two largest groups qualify, or no gap
    could show, unless the second is under SMALL_CELL and the first is not.
    """
    largest = sorted(sizes)[-2:]
    floor = SMALL_CELL if largest and largest[-1] >= SMALL_CELL else 0
    return max(min([LARGE_ENOUGH, *largest]), floor)


def compare_with_sizeable_groups(table: Table) -> list[Row]:
    """Return copies of the compared rows, with ratios against the highest sizeable group.

    A smaller group with a higher rate than that reference has no ratio.
    """
    rows = compared(table)
    minimum_size = telling_size(row.applicants for row in rows)
    sizeable = [row for row in rows if row.applicants >= minimum_size]
    highest_rate = max((row.hits / row.applicants for row in sizeable), default=0)
    copies = [
        row.model_copy(
            update={"impact_ratio": None, "interval": None, "rate": row.hits / row.applicants}
        )
        for row in rows
    ]
    eligible = [row for row in copies if row.hits / row.applicants <= highest_rate]
    if len(eligible) > 1 or len(copies) == 1:
        _judge_table(table.model_copy(update={"rows": eligible, "threshold": None}))
    return copies


def _identifies(row: Row) -> bool:
    """A tiny group, or a small one whose members all had the same result."""
    uniform = row.hits in (0, row.applicants)
    return row.applicants < SMALL_CELL or (uniform and row.applicants < LARGE_ENOUGH)


def _tier(table: Table) -> str:
    if table.vacancy is not None:
        return "vacancy"
    if table.hiring_stage and len(table.by) == 1:
        return "hiring_stage"
    return "main" if table.stage in MAIN_STAGES and len(table.by) == 1 else "side"


def _under_four_fifths(row: Row, other: Row) -> bool:
    # In whole numbers: in floating point, 0.16 / 0.2 comes out under 0.8.
    return 5 * row.hits * other.applicants < 4 * other.hits * row.applicants


def _ratio(row: Row, other: Row) -> float:
    return row.hits * other.applicants / (other.hits * row.applicants)


def _p_value(row: Row, other: Row) -> float:
    return fisher(row.hits, row.applicants, other.hits, other.applicants)


def _judge_table(table: Table) -> None:
    rows = compared(table)
    if not any(row.hits for row in rows):
        return
    sizes = np.array([row.applicants for row in rows], dtype=np.float64)
    rates = np.array([row.rate for row in rows], dtype=np.float64)
    top = max(range(len(rows)), key=lambda i: (rates[i], sizes[i]))
    highest, limits = rows[top], lower_limits(rates, sizes)
    table.highest = highest.group
    for i, row in enumerate(rows):
        row.impact_ratio = _ratio(row, highest)
        row.below_four_fifths = _under_four_fifths(row, highest)
        row.interval = (1, 1) if i == top else (float(limits[i, top]), float(1 / limits[top, i]))
        row.p_value = _p_value(row, highest)
        row.shortfall = -(-highest.hits * row.applicants // highest.applicants) - row.hits
    _size_empty_groups(table, overall=float(rates @ sizes / sizes.sum()))
    if table.threshold is None:
        return
    for row, cleared in zip(rows, _cleared(limits, sizes), strict=True):
        _find(row, rows, table.threshold, cleared=bool(cleared))
    _project(table, rates, sizes, table.threshold)


def _cleared(limits: Floats, sizes: Floats) -> np.typing.NDArray[np.bool_]:
    """Whose interval is at or above 0.8 against every large group, there being at least one."""
    judges = (sizes >= LARGE_ENOUGH)[..., None, :] & ~np.eye(sizes.shape[-1], dtype=bool)
    return np.asarray(judges.any(-1) & ((limits >= FOUR_FIFTHS) | ~judges).all(-1))


def _find(row: Row, rows: list[Row], threshold: float, *, cleared: bool) -> None:
    above = [
        other
        for other in rows
        if other.hits * row.applicants > row.hits * other.applicants
        and _p_value(row, other) <= threshold
    ]
    adverse = [other for other in above if _under_four_fifths(row, other)]
    if above:
        other = min(adverse or above, key=lambda other: (_p_value(row, other), _ratio(row, other)))
        row.gap = Comparison(
            against=other.group, ratio=_ratio(row, other), p_value=_p_value(row, other)
        )
        row.significant_gap = not adverse
    if adverse:
        row.finding = "adverse_impact"
    elif cleared:
        row.finding = "no_adverse_impact"


def _project(table: Table, rates: Floats, sizes: Floats, threshold: float) -> None:
    """How large each inconclusive group must be, if all groups grew alike at their rates."""
    grown = _GROWTH[:, None] * sizes
    significant = z_below(rates, grown) >= -NormalDist().inv_cdf(threshold / 2)
    under = rates[:, None] < FOUR_FIFTHS * rates[None, :] - 1e-12
    settled = (significant & under).any(-1) | _cleared(lower_limits(rates, grown), grown)
    for i, row in enumerate(compared(table)):
        if row.finding == "inconclusive" and settled[:, i].any():
            row.applicants_needed = math.ceil(grown[settled[:, i].argmax(), i])


def _size_empty_groups(table: Table, overall: float) -> None:
    """An empty group has no rate to go by: take two equal groups at everyone's rate."""
    equal = math.ceil(2 * (1 - overall) / overall * (Z_95 / math.log(FOUR_FIFTHS)) ** 2)
    for row in table.rows:
        if not row.applicants:
            row.applicants_needed = max(equal, LARGE_ENOUGH)

"""What else would have happened: a shortlist replayed with other cut-offs or fewer requirements."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from evenhand.audit.applicant import Applicant, answers_of
from evenhand.audit.by_group import shortlist_by_group
from evenhand.audit.cohort import Cohort, Grouping, Mask
from evenhand.audit.findings import FOUR_FIFTHS, compare_with_sizeable_groups, judge
from evenhand.audit.report import Alternative, GroupRatio, Report, Row, Table

CUTOFF_STEPS = (-10, -5, 5, 10)
# Among groups smaller than this share, some ratio is nearly always low.
NOTABLE_SHARE = 0.05


def vacancies_with_gaps(report: Report, only: str) -> list[str]:
    """Those whose shortlist is uneven, significant gaps first. `only` names a lone vacancy."""
    tables = [
        table
        for table in report.vacancy_tables or report.tables
        if table.stage in ("score", "recommendation")
    ]
    significant = [table for table in tables if any(row.gap for row in table.rows)]
    uneven = [table for table in tables if table.stage == "recommendation" and _uneven(table)]
    return list(dict.fromkeys(table.vacancy or only for table in significant + uneven))


def _uneven(table: Table) -> bool:
    least = NOTABLE_SHARE * sum(row.applicants for row in table.rows)
    rates = [row.rate for row in table.rows if row.rate is not None and row.applicants >= least]
    return len(table.by) == 1 and bool(rates) and min(rates) < FOUR_FIFTHS * max(rates)


def replays(
    applicants: Sequence[Applicant],
    cutoffs: Iterable[float] | None = None,
    *,
    exclude_small: bool = False,
) -> list[Alternative]:
    """For each vacancy that was scored again: its real shortlist, then each alternative to it."""
    vacancies = defaultdict(list)
    for one in applicants:
        if one.replay:
            vacancies[one.vacancy].append(one)
    return [
        alternative
        for _, people in sorted(vacancies.items())
        for alternative in _replay(people, cutoffs, exclude_small)
    ]


def _replay(
    applicants: list[Applicant], cutoffs: Iterable[float] | None, exclude_small: bool
) -> Iterable[Alternative]:
    # fairlearn draws lots at its thresholds, and the order of the rows must not matter.
    applicants = sorted(applicants, key=_content)
    again = [one.replay for one in applicants if one.replay]
    cutoff, scores = again[0].cutoff, np.array([each.score for each in again])
    real = scores >= cutoff
    others = cutoffs or [cutoff + step for step in CUTOFF_STEPS]
    bars = dict.fromkeys([cutoff, *(bar for bar in others if 0 <= bar <= 100)])
    groupings, _ = Cohort(answers_of(applicants), [], [], {}).groupings()

    def line(
        chosen: Mask, bar: float = cutoff, without: str | None = None, by: str | None = None
    ) -> Alternative:
        return Alternative(
            vacancy=applicants[0].vacancy,
            cutoff=bar,
            without=without,
            cutoffs_by=by,
            shortlisted=int(chosen.sum()),
            added=int((chosen & ~real).sum()),
            dropped=int((real & ~chosen).sum()),
            ratios=[r for each in groupings for r in _ratios(each, real, chosen, exclude_small)],
        )

    yield from (line(scores >= bar, bar) for bar in bars)
    for name in again[0].without:
        tried = np.array([each.without.get(name, each.score) for each in again])
        yield line(tried >= cutoff, without=name)
    outcomes = [one.outcome for one in applicants]
    for grouping in groupings if cutoffs is None else ():
        if len(grouping.by) == 1:
            chosen = shortlist_by_group(scores, real, outcomes, grouping.codes)
            if chosen is not None:
                yield line(chosen, by=grouping.by[0])


def _content(one: Applicant) -> tuple[object, ...]:
    return one.replay and one.replay.score, one.outcome or "", sorted(one.groups.items())


def _ratios(grouping: Grouping, real: Mask, chosen: Mask, exclude_small: bool) -> list[GroupRatio]:
    sizes, hits, added, dropped = (
        grouping.count(who) for who in (real | ~real, chosen, chosen & ~real, real & ~chosen)
    )
    rows = {
        at: Row(group=group, applicants=sizes[at], hits=hits[at])
        for at, group in enumerate(grouping.groups)
        if sizes[at]
    }
    table = Table(
        stage="recommendation",
        measure="selection",
        by=grouping.by,
        unknown=0,
        rows=[*rows.values()],
    )
    judge([table], exclude_small=exclude_small)
    adjusted = {tuple(row.group): row for row in compare_with_sizeable_groups(table)}
    rows = {index: adjusted.get(tuple(row.group), row) for index, row in rows.items()}
    return [
        GroupRatio(by=grouping.by, added=added[at], dropped=dropped[at], **dict(row))
        for at, row in rows.items()
    ]

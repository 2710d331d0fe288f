"""Counts a cohort into the tables of a report."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from evenhand.audit.agreement import agreement
from evenhand.audit.categories import ALWAYS_SHOWN
from evenhand.audit.cohort import UNKNOWN_CODES, Cohort, Grouping, Mask, Stage, coded
from evenhand.audit.findings import FOUR_FIFTHS, MAIN_STAGES, compared, judge
from evenhand.audit.report import Comparison, Distribution, Funnel, Report, Row, Table, Unknowns
from evenhand.audit.statistics import Counts, mantel_haenszel

PERCENTILES = (10, 25, 50, 75, 90)
MAX_VACANCIES_SHOWN = 500
# A ratio of 0.79 pooled and 0.81 within vacancies is one story, not two.
_NEGLIGIBLE = 0.05
_MANY_TIES = 0.1
_BY_VACANCY = (*MAIN_STAGES, "review")


class _Tally:
    """One stage counted by stratum (a vacancy, or everyone) and group."""

    def __init__(self, stage: Stage, strata: Counts, count: int) -> None:
        self.stage, self.strata, self.count = stage, strata[stage.counted], count
        results = stage.results[stage.counted]
        self.medians: list[float | None] = [None] * count
        if stage.measure == "scoring":
            ends = np.cumsum(np.bincount(self.strata, minlength=count))[:-1]
            parts = np.split(results[np.argsort(self.strata)].astype(np.float64), ends)
            self.medians = [float(np.median(part)) if len(part) else None for part in parts]
            results = results > np.array(self.medians, dtype=np.float64)[self.strata]
        self.hit: Mask = results.astype(bool)
        self.apart = {
            why: np.bincount(strata[who], minlength=count) for why, who in stage.apart.items()
        }

    def cells(self, grouping: Grouping) -> tuple[Counts, Counts]:
        """Hits and applicants as [stratum, code]. The unknowns' negative codes index the end."""
        width = len(grouping.groups) + len(UNKNOWN_CODES)
        cell = self.strata * width + grouping.codes[self.stage.counted] % width
        hits = np.bincount(cell[self.hit], minlength=self.count * width)
        sizes = np.bincount(cell, minlength=self.count * width)
        return hits.reshape(-1, width), sizes.reshape(-1, width)

    def tables(self, grouping: Grouping, vacancies: Mapping[int, str | None]) -> list[Table]:
        tables = []
        all_hits, all_sizes = self.cells(grouping)
        for at, vacancy in vacancies.items():
            hits, sizes = all_hits[at].tolist(), all_sizes[at].tolist()
            unknowns = {why or "missing": sizes[code] for why, code in UNKNOWN_CODES.items()}
            rows = [
                Row(group=group, applicants=size, hits=hit)
                for group, size, hit in zip(grouping.groups, sizes, hits, strict=False)
                if size or (vacancy is None and _always_shown(grouping.by, group))
            ]
            table = Table(
                stage=self.stage.name,
                measure=self.stage.measure,
                by=grouping.by,
                domain=self.stage.domain,
                hiring_stage=self.stage.hiring_stage,
                vacancy=vacancy,
                median=self.medians[at],
                unknown=sum(unknowns.values()),
                unknowns=Unknowns(**unknowns),
                not_counted={why: int(n[at]) for why, n in self.apart.items() if n[at]},
                rows=rows,
            )
            if vacancy is None or rows:
                tables.append(table)
        return tables


def _always_shown(by: list[str], group: list[str]) -> bool:
    return all(name in ALWAYS_SHOWN.get(key, ()) for key, name in zip(by, group, strict=True))


def audit_cohort(cohort: Cohort, *, exclude_small: bool = False) -> Report:
    groupings, notes = cohort.groupings()
    names = sorted(set(cohort.vacancies))
    places = {name: place for place, name in enumerate(names)}
    vacancy = coded(cohort.vacancies, places.__getitem__)
    largest = np.argsort(-np.bincount(vacancy), kind="stable")[:MAX_VACANCIES_SHOWN]
    shown = {at: names[at] for at in largest.tolist()}
    if len(shown) < len(names):
        notes.append(
            f"Only the {len(shown)} largest of {len(names):,} vacancies have tables of their own."
            " All of them count in the pooled figures and the comparisons within vacancies."
        )
    pooled: list[Table] = []
    separate: list[Table] = []
    strata = []
    for stage in cohort.stages:
        together = _Tally(stage, np.zeros_like(vacancy), 1)
        apart = _Tally(stage, vacancy, len(names)) if len(names) > 1 else None
        for grouping in groupings:
            pooled += together.tables(grouping, {0: None})
            if apart:
                strata.append((pooled[-1], grouping, *apart.cells(grouping)))
                if stage.name in _BY_VACANCY:
                    separate += apart.tables(grouping, shown)
    comparisons = judge(pooled + separate, exclude_small=exclude_small)
    for stratified in strata:
        _compare_within_vacancies(*stratified)
    single = [grouping for grouping in groupings if len(grouping.by) == 1]
    stages = {stage.name: stage for stage in cohort.stages}
    report = Report(
        tables=pooled,
        vacancy_tables=sorted(separate, key=lambda table: table.vacancy or ""),
        applicants=len(vacancy),
        vacancies=len(names),
        comparisons=comparisons,
        exclude_small=exclude_small,
        funnel=_funnel(cohort, single),
        notes=notes,
    )
    if "score" in stages:
        report.distributions = [d for each in single for d in _spread(stages["score"], each)]
        report.notes += _ties(stages["score"])
    if "recommendation" in stages and "decision" in stages:
        report.agreement = agreement(stages["recommendation"], stages["decision"], groupings)
    return report


def _compare_within_vacancies(
    table: Table, grouping: Grouping, hits: Counts, sizes: Counts
) -> None:
    """Compare each pair of groups vacancy by vacancy, and say where pooling tells another story."""
    if table.threshold is None:
        return
    hides = invents = False
    for row, other in permutations(compared(table), 2):
        i, j = grouping.groups.index(row.group), grouping.groups.index(other.group)
        ratio, p_value = mantel_haenszel(hits[:, i], sizes[:, i], hits[:, j], sizes[:, j])
        if other.group == table.highest:
            row.within_vacancies = Comparison(against=other.group, ratio=ratio, p_value=p_value)
        under = ratio is not None and ratio < FOUR_FIFTHS - 1e-12
        if row.finding != "adverse_impact":
            hides |= under and p_value is not None and p_value <= table.threshold
        elif row.gap and row.gap.against == other.group:
            moved = ratio is None or ratio - (row.gap.ratio or 0) > _NEGLIGIBLE
            invents |= moved and not under
    if hides:
        table.pooling.append("hides_gap")
    if invents:
        table.pooling.append("invents_gap")


def _funnel(cohort: Cohort, groupings: list[Grouping]) -> list[Funnel]:
    steps = {"applied": np.ones(len(cohort.vacancies), dtype=bool), **cohort.steps}
    funnel = [Funnel(by=[], group=[], steps={step: int(who.sum()) for step, who in steps.items()})]
    for grouping in groupings:
        counts = {step: grouping.count(who).tolist() for step, who in steps.items()}
        funnel += [
            Funnel(by=grouping.by, group=group, steps={step: counts[step][at] for step in steps})
            for at, group in enumerate(grouping.groups)
            if counts["applied"][at]
        ]
    return funnel


def _ties(stage: Stage) -> list[str]:
    """On a short scale, the scoring rate can be blind to a gap at the median itself."""
    scores = stage.results[stage.counted].astype(np.float64)
    tied = int((scores == np.median(scores)).sum()) if len(scores) else 0
    if tied < max(2, _MANY_TIES * len(scores)):
        return []
    return [
        f"{tied:,} of {len(scores):,} scores equal the median, and so are not above it. Scoring"
        " rates cannot show a gap between these and lower scores: see how scores are spread."
    ]


def _spread(stage: Stage, grouping: Grouping) -> list[Distribution]:
    return [
        Distribution(
            by=grouping.by,
            group=group,
            applicants=len(scores),
            mean=float(scores.mean()),
            percentiles=np.percentile(scores, PERCENTILES).tolist(),
        )
        for at, group in enumerate(grouping.groups)
        # Sorted, so that the mean's last digit does not depend on the order of the rows.
        if len(scores := np.sort(stage.results[stage.counted & (grouping.codes == at)]))
    ]

"""Disclosure rules for a finished report. They apply on output, so to stored reports too."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from evenhand.audit.applicant import Applicant
from evenhand.audit.cohort import UNKNOWN_CODES
from evenhand.audit.findings import SMALL_CELL
from evenhand.audit.report import Alternative, Report, Table

TOO_SMALL = (
    f"No figures are shown: this scope has fewer than {SMALL_CELL} people, or fewer than"
    f" {SMALL_CELL} who declared a group, so the figures would disclose their answers."
    " Audit a longer period or more vacancies."
)


def is_too_small(applications: Iterable[tuple[Hashable, Applicant]]) -> bool:
    """Whether `(candidate id, application)` pairs cover too few distinct people or respondents."""
    people, respondents = set(), set()
    for candidate_id, applicant in applications:
        people.add(candidate_id)
        if any(answer not in UNKNOWN_CODES for answer in applicant.groups.values()):
            respondents.add(candidate_id)
    return len(people) < SMALL_CELL or 0 < len(respondents) < SMALL_CELL


def withhold_figures(report: Report) -> Report:
    """The report of a too-small scope. Counterfactuals stay, since they use no declared answer."""
    kept = ("applicants", "vacancies", "exclude_small", "model", "counterfactuals")
    return Report(tables=[], notes=[TOO_SMALL], **{name: getattr(report, name) for name in kept})


def restrict_report(report: Report) -> Report:
    """A copy of `report` without small vacancies' tables and small groups' score statistics."""
    sizes: Counter[str | None] = Counter()
    for table in report.vacancy_tables:
        size = _count_results(table) + sum(table.not_counted.values())
        sizes[table.vacancy] = max(sizes[table.vacancy], size)
    small_vacancies = {vacancy for vacancy, size in sizes.items() if size < SMALL_CELL}
    distributions = [item for item in report.distributions if item.applicants >= SMALL_CELL]
    alternatives = [
        alternative
        for alternative in report.alternatives
        if alternative.vacancy not in small_vacancies and not _has_few_respondents(alternative)
    ]
    notes = list(report.notes)
    if len(distributions) < len(report.distributions):
        notes.append(f"The scores of groups with fewer than {SMALL_CELL} people are not shown.")
    if small_vacancies or len(alternatives) < len(report.alternatives):
        notes.append(
            f"Vacancies with fewer than {SMALL_CELL} applicants have no tables or replays of their"
            " own. They count in the pooled figures."
        )
    return report.model_copy(
        update={
            "tables": [_restrict_table(table) for table in report.tables],
            "vacancy_tables": [
                _restrict_table(table)
                for table in report.vacancy_tables
                if table.vacancy not in small_vacancies
            ],
            "distributions": distributions,
            "alternatives": alternatives,
            "notes": notes,
        }
    )


def restrict_rows(applicants: Sequence[Applicant]) -> list[Applicant]:
    """Replace the names of small vacancies, and drop their cut-offs and replays, which name them.

    Each keeps a distinct label, so that the comparisons within vacancies can be recomputed.
    """
    by_vacancy = defaultdict(list)
    for applicant in applicants:
        by_vacancy[applicant.vacancy].append(applicant)
    restricted = [row for rows in by_vacancy.values() if len(rows) >= SMALL_CELL for row in rows]
    masked = {"vacancy": "", "cutoff": None, "replay": None}
    small_vacancies = [
        sorted((row.model_copy(update=masked) for row in rows), key=repr)
        for rows in by_vacancy.values()
        if len(rows) < SMALL_CELL
    ]
    # Numbered by content: the order of names or of creation would reveal which is which.
    for number, rows in enumerate(sorted(small_vacancies, key=repr), 1):
        restricted += [
            row.model_copy(update={"vacancy": f"Small vacancy {number}"}) for row in rows
        ]
    return restricted


def mask_rare_stages(applicants: Sequence[Applicant]) -> None:
    """Rename, in place, each hiring stage whose name would identify a small vacancy."""
    sizes = Counter(applicant.vacancy for applicant in applicants)
    vacancies = defaultdict(set)
    for applicant in applicants:
        for result in applicant.stages:
            vacancies[result.stage].add(applicant.vacancy)
    rare_stages = [
        stage for stage, names in vacancies.items() if sum(sizes[n] for n in names) < SMALL_CELL
    ]
    # In random order: the order of names or of applications would reveal which is which.
    random.shuffle(rare_stages)
    labels = {stage: f"Small stage {number}" for number, stage in enumerate(rare_stages, 1)}
    for applicant in applicants:
        for result in applicant.stages:
            result.stage = labels.get(result.stage, result.stage)


def _count_results(table: Table) -> int:
    return table.unknown + sum(row.applicants for row in table.rows)


def _restrict_table(table: Table) -> Table:
    if _count_results(table) < SMALL_CELL:
        return table.model_copy(update={"median": None})
    return table


def _has_few_respondents(alternative: Alternative) -> bool:
    respondents: Counter[tuple[str, ...]] = Counter()
    for ratio in alternative.ratios:
        respondents[tuple(ratio.by)] += ratio.applicants
    return 0 < max(respondents.values(), default=0) < SMALL_CELL

"""The whole report: the first page, then every figure behind it, then the method."""

from itertools import groupby

from evenhand.audit import words
from evenhand.audit.findings import (
    FALSE_ALARMS,
    LARGE_ENOUGH,
    MAIN_STAGES,
    compare_with_sizeable_groups,
    compared,
    telling_size,
)
from evenhand.audit.render import charts, experiments, opening
from evenhand.audit.render.blocks import Block, Document, Grid, Heading, Text
from evenhand.audit.report import Context, Report, Table

_READING = (
    "In each plot a dot is the impact ratio and its line the 95% interval; the shaded side is under"
    " 0.8. A hollow dot is inconclusive. “Short by” is how many more people would bring the group"
    " up to the highest rate. “Needs” is the size at which the group would be settled, if all"
    " groups grew alike and their rates held. A dash is undefined, not zero. The interval is"
    " against the highest rate, while the finding weighs every other group, so a small group with a"
    " high rate widens the intervals without changing the findings."
)


def full_report(report: Report, context: Context) -> Document:
    blocks = opening.first_page(report, context)
    blocks += [Heading("The applicants", new_page=True)]
    if len(gaps := opening.gaps(report)) > opening.MAX_POINTS:
        blocks[-1:] = [
            Heading("Every significant gap", new_page=True),
            *(Text(opening.gap_point(table, row), "bullet") for table, row in gaps),
            Heading("The applicants"),
        ]
    blocks += [*(Text(note, "bullet") for note in report.notes), *_funnel(report)]
    blocks += [*_distributions(report), Heading("Reading the tables"), Text(_READING)]
    blocks += _stages(report, domains=False)
    blocks += [*_agreement(report), *_vacancies(report), *experiments.alternatives(report)]
    blocks += [*experiments.counterfactuals(report), *_model(report), *_method(report)]
    # Last, since they run to many pages.
    blocks += _stages(report, domains=True)
    return opening.titled(context.title, context, blocks)


def _stages(report: Report, *, domains: bool) -> list[Block]:
    blocks: list[Block] = []
    wanted = [table for table in report.tables if (table.stage == "domain") == domains]
    for stage, tables in groupby(wanted, words.stage):
        blocks.append(Heading(stage))
        for table in tables:
            blocks += _table(table, pooled=report.vacancies > 1)
    return blocks


def table_grid(table: Table, *, pooled: bool = False) -> Grid:
    header = ["Group", "Applicants", words.STAGES[table.stage][1], "Rate", "Impact ratio"]
    header += ["95% interval", "p", "Short by", "Finding"]
    widths = [3.1, 1.5, 1.4, 1.15, 1.1, 1.5, 1.15, 1, 2.4]
    rows = []
    for row in table.rows:
        cells = [words.group(row.group), f"{row.applicants:,}", f"{row.hits:,}"]
        cells += [words.percent(row.rate), words.ratio(row.impact_ratio), words.interval(row)]
        cells += [words.p_value(row.p_value)]
        cells += [words.NOTHING if row.shortfall is None else f"{row.shortfall:,}"]
        if pooled and (within := row.within_vacancies):
            cells.append(f"{words.ratio(within.ratio)} ({words.p_value(within.p_value)})")
        elif pooled:
            cells.append(words.NOTHING)
        rows.append([*cells, words.finding(row)])
    if pooled:
        header.insert(-1, "Within vacancies (p)")
        widths.insert(-1, 2.15)
    return Grid(header, rows, widths, range(1, len(header) - 1), [r.finding for r in table.rows])


def _table(table: Table, *, pooled: bool) -> list[Block]:
    blocks: list[Block] = [Heading(words.title(table), 3)]
    if not any(row.applicants for row in table.rows):
        return [*blocks, Text(f"Nobody to compare. {words.left_out(table)}", "small")]
    if table.highest and table.stage in MAIN_STAGES:
        blocks.append(charts.impact_ratios(table))
    note = words.left_out(table)
    if table.threshold:
        note += f" Significant here means p ≤ {table.threshold:.2g}."
    for row in table.rows:
        if row.gap and row.gap.against != table.highest:
            note += (
                f" The gap for “{words.group(row.group)}” is against"
                f" “{words.group(row.gap.against)}”: a ratio of {words.ratio(row.gap.ratio)}."
            )
    note += _describe_small_reference(table)
    warnings = [Text(warning, "banner") for warning in words.pooling(table)]
    return [*blocks, table_grid(table, pooled=pooled), Text(note, "small"), *warnings]


def _describe_small_reference(table: Table) -> str:
    """Give the lowest ratio between sizeable groups, if a small group has the highest rate."""
    rows = compare_with_sizeable_groups(table)
    minimum_size = telling_size(row.applicants for row in rows)
    sizeable = [r for r in rows if r.applicants >= minimum_size and r.impact_ratio is not None]
    if len(sizeable) < 2 or table.highest in [row.group for row in sizeable]:
        return ""
    lowest = min(sizeable, key=lambda row: row.impact_ratio or 0)
    return (
        f" The highest rate is a small group's. Among groups of {minimum_size} or more, the lowest"
        f" ratio is {words.ratio(lowest.impact_ratio)}, for “{words.group(lowest.group)}”."
    )


def _funnel(report: Report) -> list[Block]:
    if not report.funnel or not report.applicants:
        return []
    steps = [step.capitalize() for step in report.funnel[0].steps]
    rows = [
        [
            words.group(each.group),
            *(
                f"{n:,}" if step == "applied" else f"{n:,} ({n / each.steps['applied']:.0%})"
                for step, n in each.steps.items()
            ),
        ]
        for each in report.funnel
    ]
    return [
        Heading("From applying to being chosen", 3),
        charts.funnel(report.funnel[0]),
        Grid(["Group", *steps], rows, [2.3] + [1] * len(steps), range(1, len(steps) + 1)),
        Text("Percentages are of the group's applicants, with or without a result.", "small"),
    ]


def _distributions(report: Report) -> list[Block]:
    if not report.distributions:
        return []
    low = min(spread.percentiles[0] for spread in report.distributions)
    high = max(spread.percentiles[-1] for spread in report.distributions)
    # Scores out of 1 or of 100 are shown on their whole scale.
    if low >= 0 and (high <= 1 or 20 < high <= 100):
        low, high = 0, 1 if high <= 1 else 100
    blocks: list[Block] = []
    for by, spreads in groupby(report.distributions, lambda spread: spread.by):
        blocks.append(Heading(f"How scores are spread, by {words.attributes(by)}", 3))
        blocks.append(charts.distributions(list(spreads), low, high))
    key = "The box holds the middle half, the line the middle 80%, and the mark is the median."
    return [*blocks, Text(key, "small")]


def _agreement(report: Report) -> list[Block]:
    if not report.agreement:
        return []
    rows = [
        [
            words.attributes(each.by).capitalize(),
            f"{min(group.applicants for group in each.groups):,}",
            *(
                words.NOTHING if gap is None else f"{100 * gap:.1f}"
                for gap in (
                    each.demographic_parity_difference,
                    each.equalised_odds_difference,
                    each.accuracy_difference,
                )
            ),
        ]
        for each in report.agreement
    ]
    header = ["By", "Smallest group", "Demographic parity", "Equalised odds", "Accuracy"]
    text = (
        "Each figure is the gap between the highest and lowest group, in percentage points: in how"
        " often the tool recommends, in how often it misses or adds someone, and in how often it"
        " agrees with the decision. Decisions are taken as the truth here, though they can be"
        " biased themselves. Groups under"
        f" {LARGE_ENOUGH} are left out of the gaps, unless they are one of the two largest."
    )
    return [
        Heading("The recommendation against the decisions"),
        Text(text),
        Grid(header, rows, [1.4, 1, 1.2, 1, 1], range(1, 5)),
    ]


def _vacancies(report: Report) -> list[Block]:
    if not report.vacancy_tables:
        return []
    text = (
        "One group from each table: the worst finding and then the lowest ratio, taking groups of"
        f" {LARGE_ENOUGH} or more first, or else the two largest. Ratios are against the highest of"
        " those groups. The JSON report has every row."
    )
    blocks: list[Block] = [Heading("Each vacancy alone"), Text(text)]
    order = ["adverse_impact", "inconclusive", "no_adverse_impact"]
    for vacancy, tables in groupby(report.vacancy_tables, lambda table: table.vacancy):
        rows, tones = [], []
        for table in tables:
            least = telling_size(row.applicants for row in compared(table))
            row = min(
                compare_with_sizeable_groups(table),
                key=lambda row: (
                    order.index(row.finding),
                    row.applicants < least,
                    row.impact_ratio or 0,
                ),
            )
            rows.append([words.title(table), words.group(row.group)])
            rows[-1] += [f"{row.hits:,} of {row.applicants:,}", words.ratio(row.impact_ratio)]
            rows[-1] += [words.interval(row), words.FINDINGS[row.finding]]
            tones.append(row.finding)
        header = ["Table", "Group", "Count", "Impact ratio", "95% interval", "Finding"]
        grid = Grid(header, rows, [3.6, 3.2, 1.3, 0.9, 1.2, 1.9], range(2, 5), tones)
        blocks += [Heading(vacancy or "Unnamed vacancy", 3), grid]
    return blocks


def _model(report: Report) -> list[Block]:
    if not report.model:
        return []
    index = report.model.fairness_index
    text = (
        f"Model {report.model.version} was active on the audit date. Its fairness index is the"
        " share of the equalised-odds gap between groups that training removed, measured on"
        " held-out training data and not on these applicants."
    )
    result = "" if index is None else f" The index is {index:.2f}."
    return [Heading("The domain model"), Text(f"{text}{result} {report.model.note}")]


def _method(report: Report) -> list[Block]:
    points = [
        "A selection rate is those selected over those with a result. Undecided and withdrawn"
        " applicants are counted apart, never as rejected. A scoring rate is the share scoring"
        " strictly above the median of everyone scored, whether or not their group is known.",
        "A hiring stage's table counts those who reached that stage and have a result there, so a"
        " gap at one stage does not show at another.",
        "Adverse impact: under 0.8 of any other group's rate and significantly below it, by"
        " Fisher's exact test, two-sided. The p in the tables is against the highest rate, and"
        " unadjusted.",
        f"Significance is corrected for all {words.counted(report.comparisons, 'comparison')} in"
        " this report (weighted Bonferroni). If every group had the same chances, at most"
        f" {FALSE_ALARMS:.0%} of such reports would hold any finding of adverse impact.",
        "No adverse impact: otherwise, when the 95% interval (MOVER, on Wilson's) lies at or above"
        f" 0.8 against every other group of {LARGE_ENOUGH} or more. Anything else is inconclusive.",
    ]
    if report.vacancies > 1:
        points.append(
            "Within vacancies: the Mantel–Haenszel ratio against the group with the highest pooled"
            " rate, and the Cochran–Mantel–Haenszel p. There, scores are split at each vacancy's"
            " own median."
        )
    return [Heading("Method"), *(Text(point, "bullet") for point in points)]

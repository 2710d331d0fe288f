"""A report's first page: what was found, in plain words, and where the figures came from."""

from collections import Counter
from itertools import groupby
from textwrap import shorten

from evenhand.audit import words
from evenhand.audit.disclosure import TOO_SMALL
from evenhand.audit.render import experiments
from evenhand.audit.render.blocks import Block, Document, Grid, Heading, Text
from evenhand.audit.report import Context, Report, Row, Table

MAX_POINTS = 4
MAX_VERSIONS_LENGTH = 400
DEMO = "Demonstration data: every applicant is fictional. This audits no real hiring."


def titled(title: str, context: Context, blocks: list[Block]) -> Document:
    banner: list[Block] = [Text(DEMO, "banner")] if context.demo else []
    footer = f"{'Demonstration data · ' if context.demo else ''}{context.audit_date} · {title}"
    return Document(title, footer, [Heading(title, 1), *banner, *blocks])


def build_withheld_report(report: Report, context: Context) -> Document:
    """Stands in for the report and the summary of a scope that is too small."""
    blocks: list[Block] = [Text(TOO_SMALL, "lead"), Grid([], facts(report, context), [1, 5])]
    return titled(context.title, context, blocks + experiments.counterfactuals(report))


def facts(report: Report, context: Context, *, count_applications: bool = True) -> list[list[str]]:
    people = (
        words.counted(report.applicants, "application")
        if count_applications
        else "A hidden number of applications"
    )
    if report.vacancies > 1:
        people += f" to {report.vacancies:,} vacancies"
    start, end = context.period_start, context.period_end
    period = " ".join(f"{word} {day}" for word, day in (("from", start), ("to", end)) if day)
    erased = f"{words.counted(context.erased_rows, 'application')} erased before this audit"
    exclusions = (
        "Categories under 2% of a table's applicants are left out of its ratios."
        f" Reason: {context.exclusion_reason}"
    )
    rows = [
        ["Audit date", str(context.audit_date)],
        ["Scope", context.scope],
        ["Applications", f"{people}, made {period}" if period else people],
        ["Data source", context.data_source],
        ["Exclusions", exclusions if report.exclude_small and context.exclusion_reason else ""],
        ["Versions", _versions(context)],
        ["Erased", erased if context.erased_rows else ""],
    ]
    return [row for row in rows if row[1]]


def _versions(context: Context) -> str:
    """A year may hold hundreds of vacancies, each with versions of its own."""
    text = "; ".join(f"{part} {version}" for part, version in context.versions.items())
    return shorten(text, MAX_VERSIONS_LENGTH, placeholder=" … (the JSON report lists them all)")


def first_page(report: Report, context: Context) -> list[Block]:
    blocks: list[Block] = [Text(words.headline(report), "lead")]
    if points := _points(report):
        blocks += [Heading("What stands out", 3), *(Text(point, "bullet") for point in points)]
    explanation = (
        "A group's impact ratio is its rate divided by the highest group's rate. Under 0.8 is the"
        " usual sign of adverse impact, but small groups often fall under it by chance, so a"
        " finding also needs a significant difference. Inconclusive does not mean that there is no"
        " gap. The table counts groups that had applicants, with all vacancies pooled."
    )
    return [
        *blocks,
        Heading("Stage by stage", 3),
        _stages(report),
        Text(explanation, "small"),
        Heading("About this audit", 3),
        Grid([], facts(report, context), [1, 5]),
        Text(words.DISCLAIMER, "small"),
    ]


def gaps(report: Report) -> list[tuple[Table, Row]]:
    """Adverse findings and then other significant gaps; in each, the broadest first."""
    tables = report.tables + report.vacancy_tables
    found = [(table, row) for table in tables for row in table.rows if row.gap]

    def breadth(pair: tuple[Table, Row]) -> tuple[bool, bool, int]:
        return pair[1].significant_gap, pair[0].vacancy is not None, len(pair[0].by)

    return sorted(found, key=breadth)


def gap_point(table: Table, row: Row) -> str:
    above = " This gap is significant, though not under four fifths." if row.significant_gap else ""
    return words.gap(table, row) + above


def _points(report: Report) -> list[str]:
    found = gaps(report)
    points = [gap_point(table, row) for table, row in found[:MAX_POINTS]]
    if len(found) > MAX_POINTS:
        points.append(f"All {len(found):,} gaps are listed under “Every significant gap”.")
    adverse = {table.stage for table, _ in report.adverse()}
    tool = {"score", "recommendation"}
    if (
        "decision" in adverse
        and not adverse & tool
        and any(table.stage in tool and table.highest for table in report.tables)
    ):
        points.append(
            "Adverse impact is established in the decisions, and not in the tool's scores or"
            " recommendation."
        )
    points += _describe_hiring_stages(report)
    for how in ("hides_gap", "invents_gap"):
        if table := next((table for table in report.tables if how in table.pooling), None):
            points.append(f"{words.title(table)}. {words.pooling(table)[table.pooling.index(how)]}")
    if failed := [each for each in report.counterfactuals if each.finding != "identical"]:
        points += map(words.counterfactual, failed)
    elif report.counterfactuals:
        points.append(
            f"{words.counted(report.counterfactuals[0].cvs, 'CV')} screened again under other"
            " names, pronouns, ages and parental leaves: no version fared differently from another."
        )
    if report.reveals and report.reveals.decisions:
        points.append(
            f"Identity had been revealed before {report.reveals.revealed_before_decision:,} of"
            f" {words.counted(report.reveals.decisions, 'decision')}. Evenhand cannot know what"
            " was seen elsewhere, such as in the HR system."
        )
    return points


def _describe_hiring_stages(report: Report) -> list[str]:
    """Name the hiring stages with adverse impact, and those without, if there are both."""
    adverse = {table.hiring_stage for table, _ in report.adverse()}
    names = dict.fromkeys(t.hiring_stage for t in report.tables if t.hiring_stage and t.highest)
    flagged = " and ".join(f"“{name}”" for name in names if name in adverse)
    others = " or ".join(f"“{name}”" for name in names if name not in adverse)
    if not (flagged and others):
        return []
    return [f"Adverse impact is established at {flagged}, and not at {others}."]


def _get_stage_title(table: Table) -> str:
    return "Assigned domains" if table.stage == "domain" else words.stage(table)


def _stages(report: Report) -> Grid:
    rows = []
    for title, tables in groupby(report.tables, _get_stage_title):
        found = Counter(row.finding for table in tables for row in table.rows if row.applicants)
        counts = [str(found[name]) if found else words.NOTHING for name in words.FINDINGS]  # type: ignore[index]
        rows.append([title, *counts])
    return Grid(["Stage", *words.FINDINGS.values()], rows, [2.4, 1, 1.1, 1], range(1, 4))

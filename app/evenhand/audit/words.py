"""How figures are put into words, the same in every report and on the command line."""

from evenhand.audit.findings import FOUR_FIFTHS
from evenhand.audit.report import Counterfactual, Report, Row, Table

NOTHING = "–"
FINDINGS = {
    "adverse_impact": "Adverse impact",
    "no_adverse_impact": "No adverse impact",
    "inconclusive": "Inconclusive",
}
# Each stage's title, its name for a hit, and how a sentence says that someone had one.
STAGES = {
    "score": ("Scores", "Above median", "scored above the median"),
    "recommendation": ("The tool's recommendation", "Selected", "were recommended"),
    "decision": ("Decisions", "Selected", "were selected"),
    "decision_blind": ("Decisions made blind", "Selected", "were selected while anonymous"),
    "decision_revealed": (
        "Decisions made after identity was revealed",
        "Selected",
        "were selected after their identity was revealed",
    ),
    "hiring_stage": ("Hiring stage", "Passed", "passed the stage"),
    "review": ("Screened without manual review", "Screened", "were screened without manual review"),
    "domain": ("Domain", "Assigned", "were assigned to the domain"),
}
_PLACES = {
    "score": "the scores",
    "recommendation": "the tool's recommendation",
    "decision": "the decisions",
    "review": "who was sent to manual review",
    "domain": "the assigned domains",
}
_POOLING = {
    "hides_gap": "Pooling vacancies hides a gap: within the same vacancies, one group's rate is"
    " significantly lower than another's, and under four fifths of it.",
    "invents_gap": "A gap here comes from who applied to which vacancy: the ratio is not under four"
    " fifths when the same groups are compared within vacancies.",
}
DISCLAIMER = (
    "This report states figures. It draws no legal conclusion, and does not replace an audit by an"
    " independent auditor."
)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(rate: float | None) -> str:
    return NOTHING if rate is None else f"{rate:.1%}"


def ratio(value: float | None) -> str:
    if value is None:
        return NOTHING
    # Rounding must not lift a ratio onto the line that it is under.
    return f"{min(value, 0.799) if value < FOUR_FIFTHS - 1e-12 else value:.3f}"


def p_value(value: float | None) -> str:
    if value is None:
        return NOTHING
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def interval(row: Row) -> str:
    return f"{row.interval[0]:.2f}–{row.interval[1]:.2f}" if row.interval else NOTHING


def group(names: list[str]) -> str:
    return ", ".join(names) or "Everyone"


def attributes(by: list[str]) -> str:
    return " and ".join("race/ethnicity" if a == "race" else a.replace("_", " ") for a in by)


def stage(table: Table) -> str:
    title = STAGES[table.stage][0]
    name = table.domain or table.hiring_stage
    return f"{title}: {name}" if name else title


def title(table: Table) -> str:
    return f"{stage(table)}, by {attributes(table.by)}"


def finding(row: Row) -> str:
    if row.excluded:
        return "Excluded: under 2%"
    text = FINDINGS[row.finding]
    if row.significant_gap:
        text += "; significant gap"
    return f"{text} (needs\u00a0{row.applicants_needed:,})" if row.applicants_needed else text


def gap(table: Table, row: Row) -> str:
    """The comparison behind a finding, as a sentence."""
    assert row.gap is not None
    other = next(other for other in table.rows if other.group == row.gap.against)
    verb = STAGES[table.stage][2] + (f" {table.domain}" if table.domain else "")
    verb += f" “{table.hiring_stage}”" if table.hiring_stage else ""
    place = f"In {table.vacancy}: " if table.vacancy else ""
    return (
        f"{place}{percent(row.rate)} of “{group(row.group)}” applicants {verb}"
        f" ({row.hits:,} of {row.applicants:,}), against {percent(other.rate)} of"
        f" “{group(other.group)}” ({other.hits:,} of {other.applicants:,}):"
        f" a ratio of {ratio(row.gap.ratio)}."
    )


def pooling(table: Table) -> list[str]:
    return [_POOLING[how] for how in table.pooling]


def counterfactual(found: Counterfactual) -> str:
    cvs, changed = counted(found.cvs, "CV"), f"Changing the {found.attribute}"
    readable = f"could still be read after anonymising in {found.readable} of {cvs}"
    if found.differing:
        size = f", by up to {found.largest_gap:g} points" if found.largest_gap else ""
        also = f" It {readable}." if found.readable else ""
        return f"{changed} changed the result of {found.differing} of {cvs}{size}.{also}"
    if found.readable:
        return f"{changed} changed no result, but it {readable}."
    return f"{changed} made no difference between the versions of any of {cvs}."


def _describe_stage(table: Table) -> str:
    if table.hiring_stage:
        return f"the stage “{table.hiring_stage}”"
    return _PLACES[table.stage.partition("_")[0]]


def headline(report: Report) -> str:
    rows = [row for table in report.tables for row in table.rows if row.applicants]
    if adverse := report.adverse():
        places = dict.fromkeys(_describe_stage(table) for table, _ in adverse)
        return (
            f"{counted(len(adverse), 'finding')} of adverse impact, in {' and in '.join(places)}."
            f" {'Each' if adverse[1:] else 'It'} is a rate under four fifths of another group's,"
            " by more than chance explains."
        )
    if not rows and not report.applicants:
        return "Nothing could be compared: these vacancies and dates have no applications."
    if not rows:
        return "Nothing could be compared: no applicant with a result has a known group."
    if any("hides_gap" in table.pooling for table in report.tables):
        return "No single table shows adverse impact, but a gap shows within vacancies."
    if unsettled := sum(row.finding == "inconclusive" for row in rows):
        return (
            f"No adverse impact was established, but {unsettled:,} of {len(rows):,} results are"
            " inconclusive: these data can neither show it nor rule it out."
        )
    return "No adverse impact was found for any group that had applicants."


def left_out(table: Table) -> str:
    """Who is not in a table's rows, and why."""
    text = f"Unknown {attributes(table.by)}: {table.unknown:,}"
    reasons = [f"{number:,} {why}" for why, number in table.unknowns if number]
    text += f" ({', '.join(reasons)})." if reasons else "."
    if apart := [f"{n:,} {why.replace('_', ' ')}" for why, n in table.not_counted.items()]:
        text += f" Counted apart: {', '.join(apart)}."
    if table.median is not None:
        text += f" The median score is {table.median:g}."
    if any(row.excluded for row in table.rows):
        text += (
            " Excluded categories each hold under 2% of this table's applicants, and are left out"
            " of the ratios as Local Law 144 allows."
        )
    return text

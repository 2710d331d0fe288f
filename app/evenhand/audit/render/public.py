"""The summary of results that New York City's Local Law 144 has an employer publish."""

from collections import defaultdict

from evenhand.audit import words
from evenhand.audit.findings import LARGE_ENOUGH, SMALL_CELL
from evenhand.audit.ll144 import MERGE_NOTE, convert_to_ll144
from evenhand.audit.render import opening
from evenhand.audit.render.blocks import Block, Document, Grid, Heading, Text
from evenhand.audit.report import Context, Report, Row, Table
from evenhand.audit.suppression import LINKED_DIFFERENCE, TOTAL, Matrix, get_key, suppress_cells

HIDDEN = "Hidden"
# Not the hiring stages: the late ones are small, and hiding their sizes hides the earlier results.
_STAGES = ("score", "recommendation", "domain", "decision")
_EXPLANATION = (
    "A selection rate is the share of a category's applicants who were selected or assigned to"
    " a class. A scoring rate is the share who scored above the median of the full sample. An"
    " impact ratio is a category's rate divided by the highest rate. Applicants whose category"
    " is unknown are left out of the table that needs it, and counted under it. A dash is"
    " undefined, not zero."
)
_SUPPRESSION_NOTE = (
    "Small cells are hidden so that nobody can be identified: categories of fewer than"
    f" {SMALL_CELL} people, those of fewer than {LARGE_ENOUGH} who all had the same result, and"
    " results that only a few people had. Other figures are hidden with them, so that totals do"
    " not give them back. Impact ratios are against the highest rate that is shown."
)
_ALL_COUNTS_NOTE = "This version shows every count, including those of very small categories."


def find_missing_details(report: Report, context: Context) -> list[str]:
    """The fields of `context` that the public summary of `report` needs and that are empty."""
    required = ["distribution_date", "data_source"]
    if any(
        row.excluded for table in _select_tables(convert_to_ll144(report)) for row in table.rows
    ):
        required.append("exclusion_reason")
    return [name for name in required if not str(getattr(context, name) or "").strip()]


def public_summary(report: Report, context: Context, *, all_counts: bool = False) -> Document:
    """The results by sex, race/ethnicity and both. Small cells are hidden unless `all_counts`."""
    report = convert_to_ll144(report)
    stages = defaultdict(list)
    for table in _align_rows(_select_tables(report)):
        stages[table.stage, table.domain].append(table)
    matrices = [Matrix(tables) for tables in stages.values()]
    if not all_counts:
        suppress_cells(matrices)
    totals = [matrix.cells[TOTAL] for matrix in matrices]
    total_hidden = any(
        total.size_hidden and report.applicants - total.size <= LINKED_DIFFERENCE
        for total in totals
    )
    facts = opening.facts(report, context, count_applications=not total_hidden)
    facts.insert(1, ["Distribution date", str(context.distribution_date)])
    blocks: list[Block] = [Grid([], facts, [1, 4]), Text(_EXPLANATION)]
    if all_counts:
        blocks.append(Text(_ALL_COUNTS_NOTE))
    elif any(
        m.cells[get_key(t, row)].hits_hidden for m in matrices for t in m.tables for row in t.rows
    ):
        blocks.append(Text(_SUPPRESSION_NOTE))
    if MERGE_NOTE in report.notes:
        blocks.append(Text(MERGE_NOTE))
    blocks.append(Text(words.DISCLAIMER, "small"))
    for matrix, total in zip(matrices, totals, strict=True):
        for table in matrix.tables:
            note = _build_note(table, matrix, total_hidden=total_hidden or total.size_hidden)
            blocks += [Heading(words.title(table), 3), _build_grid(table, matrix), note]
    return opening.titled(f"{context.title}: summary of results", context, blocks)


def _select_tables(report: Report) -> list[Table]:
    return [
        table
        for table in report.tables
        if table.stage in _STAGES and set(table.by) <= {"sex", "race"}
    ]


def _align_rows(tables: list[Table]) -> list[Table]:
    """Give every stage the same categories: a missing row would be a 0 that cannot be hidden."""
    groups: dict[tuple[str, ...], dict[tuple[str, ...], Row]] = defaultdict(dict)
    for table in tables:
        for row in table.rows:
            groups[tuple(table.by)][tuple(row.group)] = Row(group=row.group, applicants=0, hits=0)
    aligned = []
    for table in tables:
        rows = groups[tuple(table.by)] | {tuple(row.group): row for row in table.rows}
        aligned.append(table.model_copy(update={"rows": list(rows.values())}))
    return aligned


def _build_grid(table: Table, matrix: Matrix) -> Grid:
    cells = [matrix.cells[get_key(table, row)] for row in table.rows]
    # A ratio against a hidden row would give that row's rate.
    visible_rates = [
        row.hits / row.applicants
        for row, cell in zip(table.rows, cells, strict=True)
        if row.applicants and not row.excluded and not cell.hits_hidden
    ]
    any_hidden = any(cell.hits_hidden and cell.size for cell in cells)

    def format_ratio(row: Row) -> str:
        if row.excluded:
            return "Excluded"
        if row.rate is None or not any(visible_rates):
            return words.NOTHING
        if any_hidden and len(visible_rates) == 1:
            return HIDDEN
        return words.ratio(row.rate / max(visible_rates))

    rows = []
    for row, cell in zip(table.rows, cells, strict=True):
        results = [f"{row.hits:,}", words.percent(row.rate), format_ratio(row)]
        if cell.size_hidden or (cell.hits_hidden and cell.size):
            results = [HIDDEN] * len(results)
        size = HIDDEN if cell.size_hidden else f"{row.applicants:,}"
        rows.append([words.group(row.group), size, *results])
    rate = f"{table.measure.capitalize()} rate"
    header = ["Category", "Applicants", words.STAGES[table.stage][1], rate, "Impact ratio"]
    return Grid(header, rows, [3, 1, 1.1, 1.1, 1], range(1, 5))


def _build_note(table: Table, matrix: Matrix, *, total_hidden: bool) -> Text:
    unknown = HIDDEN.lower() if matrix.cells[get_key(table)].size_hidden else f"{table.unknown:,}"
    text = f"Unknown {words.attributes(table.by)}: {unknown}."
    apart = [f"{size:,} {reason.replace('_', ' ')}" for reason, size in table.not_counted.items()]
    if apart and not total_hidden:
        text += f" Counted apart: {', '.join(apart)}."
    if table.median is not None:
        text += f" The median score is {table.median:g}."
    return Text(text, "small")

"""Converts a report's tables to the EEO-1 categories that Local Law 144 requires."""

from evenhand.audit.categories import MIDDLE_EASTERN
from evenhand.audit.findings import judge
from evenhand.audit.report import Report, Row, Table

MERGE_NOTE = (
    f"Local Law 144 uses the EEO-1 categories, which have no “{MIDDLE_EASTERN}”. These tables count"
    " that answer as “White”; the full report compares it as a group of its own."
)


def convert_to_ll144(report: Report) -> Report:
    """Return a copy whose pooled tables count MIDDLE_EASTERN as White.

    Call this before hiding small cells, since it adds counts. The copy's `notes` contain
    MERGE_NOTE if any row was merged.
    """
    merged_tables = {
        index: _merge_rows(table)
        for index, table in enumerate(report.tables)
        if "race" in table.by and any(MIDDLE_EASTERN in row.group for row in table.rows)
    }
    if not merged_tables:
        return report
    judge(list(merged_tables.values()), exclude_small=report.exclude_small)
    tables = [merged_tables.get(index, table) for index, table in enumerate(report.tables)]
    return report.model_copy(update={"tables": tables, "notes": [*report.notes, MERGE_NOTE]})


def _merge_rows(table: Table) -> Table:
    rows: dict[tuple[str, ...], Row] = {}
    for row in table.rows:
        group = ["White" if name == MIDDLE_EASTERN else name for name in row.group]
        merged = rows.setdefault(tuple(group), Row(group=group, applicants=0, hits=0))
        merged.applicants += row.applicants
        merged.hits += row.hits
    return table.model_copy(
        update={"rows": list(rows.values()), "highest": None, "threshold": None, "pooling": []}
    )

import io

import pandas as pd
import pytest
from scipy.stats import fisher_exact

from evenhand.audit.outcomes import audit_file
from evenhand.audit.rows import read_rows, write_rows
from evenhand.spreadsheet import SpreadsheetError


def test_the_export_gives_back_the_whole_report(applicants, report):
    assert audit_file(write_rows(applicants)) == report


def test_the_export_says_nothing_of_the_order_of_applying(applicants):
    assert write_rows(applicants) == write_rows(applicants[::-1])


def test_a_spoilt_export_is_refused(applicants):
    with pytest.raises(SpreadsheetError, match=r"Line \d+, outcome"):
        read_rows(write_rows(applicants).replace(b"rejected", b"maybe"))


def results(rows, table):
    """The rows that count at a table's stage, and which of them are hits, by the manual's words."""
    if table.stage == "score":
        rows = rows[rows.score.notna()]
        return rows, rows.score > rows.score.median()
    if table.stage == "review":
        return rows, rows.needs_review == 0
    if table.stage.startswith("decision"):
        rows = rows[rows.outcome.isin(["advanced", "hired", "rejected"])]
        if table.stage != "decision":
            rows = rows[rows.revealed_before_decision == (table.stage == "decision_revealed")]
        return rows, rows.outcome != "rejected"
    rows = rows[rows.needs_review == 0]
    return rows, rows.domains.str.contains(table.domain) if table.domain else rows.recommended == 1


def test_an_auditor_gets_the_same_figures_with_other_tools(applicants, report):
    export = pd.read_csv(io.BytesIO(write_rows(applicants)))
    for column in ("vacancy", "own:score"):
        export[column] = export[column].str.removeprefix("'")
    for table in report.tables + report.vacancy_tables:
        rows, hit = results(
            export[export.vacancy == table.vacancy] if table.vacancy else export, table
        )
        by = [rows[name if name in ("sex", "race") else f"own:{name}"] for name in table.by]
        counts = {
            group: (int(hits.sum()), len(hits))
            for group, hits in hit.groupby(by)
            if "declined" not in group
        }
        assert {
            tuple(r.group): (r.hits, r.applicants) for r in table.rows if r.applicants
        } == counts
        assert table.unknown == len(rows) - sum(size for _, size in counts.values())
        top, top_size = max(counts.values(), key=lambda count: (count[0] / count[1], count[1]))
        for row in (row for row in table.rows if row.applicants):
            cells = [[row.hits, row.applicants - row.hits], [top, top_size - top]]
            assert row.impact_ratio == pytest.approx(row.hits / row.applicants / (top / top_size))
            assert row.p_value == pytest.approx(fisher_exact(cells).pvalue)

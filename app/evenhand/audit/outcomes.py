"""The audit of any other tool's outcomes, from a spreadsheet of applicants, stages or totals."""

from collections import Counter
from itertools import compress

import numpy as np

from evenhand.audit import cells, people
from evenhand.audit.answers import Answers, has_unknown_coding, parse_column, resolve_columns
from evenhand.audit.categories import ATTRIBUTES, ETHNICITY, is_unrecognised, with_ethnicity
from evenhand.audit.cells import Column
from evenhand.audit.cohort import Cohort, Mask, Stage
from evenhand.audit.columns import Layout as Layout
from evenhand.audit.columns import is_group_column, read_table
from evenhand.audit.report import Report
from evenhand.audit.rows import OWN, REQUIRED_FIELDS, read_rows
from evenhand.audit.screening import audit_applicants
from evenhand.audit.stage_detection import detect_stage_columns
from evenhand.audit.stage_rows import read_stages
from evenhand.audit.tables import audit_cohort
from evenhand.audit.totals import expand_totals
from evenhand.spreadsheet import SpreadsheetError

_NO_RESULTS = "No row below the header has an outcome or a score."


def audit_file(data: bytes, layout: Layout | None = None, *, exclude_small: bool = False) -> Report:
    """Raises SpreadsheetError, naming the line and the cause, rather than guess."""
    layout = layout or Layout()
    notes: list[str] = []
    table = read_table(data, layout, notes)
    if set(REQUIRED_FIELDS) <= set(table.header):  # Evenhand's own export, with every stage in it
        applicants, erased = read_rows(data)
        report = audit_applicants(applicants, exclude_small=exclude_small)
        if erased:
            report.notes.append(f"Rows erased since this audit, and missing here: {erased:,}.")
        return report
    if table.lines:
        table = expand_totals(table, layout, notes)
    if not table.lines:
        raise SpreadsheetError(_NO_RESULTS)
    detect_stage_columns(table, layout, notes)
    columns = table.columns
    used = ", ".join(f"{name.removeprefix(OWN)} from {c.heading!r}" for name, c in columns.items())
    notes.insert(0, f"Columns read: {used}.")
    cohort = _build_cohort(columns, layout, notes)
    if not any(stage.counted.any() for stage in cohort.stages):
        raise SpreadsheetError(_NO_RESULTS)
    report = audit_cohort(cohort, exclude_small=exclude_small)
    report.notes = notes + report.notes
    return report


def _build_cohort(columns: dict[str, Column], layout: Layout, notes: list[str]) -> Cohort:
    if layout.selected_values:
        notes += _describe_rejected_values(columns, layout)
    decisions: dict[str, Mask] = {}
    hiring_stages: list[Stage] = []
    if "stage" in columns:
        stage_data = read_stages(columns, layout, notes)
        columns, decisions = stage_data.columns, stage_data.decisions
        hiring_stages = stage_data.stages
    else:
        columns = _remove_duplicates(columns, layout, notes)
        if "selected" in columns:
            decisions = cells.outcomes(columns["selected"], layout.selected_values, layout.blank)
    stages, steps = [], {}
    if "score" in columns:
        scores = cells.scores(columns["score"], layout.decimal)
        steps["scored"] = ~np.isnan(scores)
        stages.append(Stage("score", steps["scored"], scores, {"not_scored": ~steps["scored"]}))
    if "recommended" in columns:
        values = () if "selected" in columns else layout.selected_values
        masks = cells.outcomes(columns["recommended"], values, layout.blank)
        steps["recommended"] = hits = masks.pop("selected")
        stages.append(Stage("recommendation", hits | masks.pop("rejected"), hits, masks))
    if decisions:
        steps["selected"] = hits = decisions.pop("selected")
        stages.append(Stage("decision", hits | decisions.pop("rejected"), hits, decisions))
    answers = _parse_answers(columns, notes)
    return Cohort(answers, people.vacancies(columns), stages + hiring_stages, steps)


def _remove_duplicates(
    columns: dict[str, Column], layout: Layout, notes: list[str]
) -> dict[str, Column]:
    """One person counts once per vacancy."""
    ids = columns.get("applicant")
    if ids is None or layout.keep_repeats or len(set(ids.cells)) == len(ids.cells):
        return columns
    merged = people.merge_rows(columns, people.find_first_rows(columns))
    if repeat_count := len(ids.cells) - len(merged["applicant"].cells):
        notes.append(f"Rows that repeat an applicant, and were counted once: {repeat_count:,}.")
    return merged


def _describe_rejected_values(columns: dict[str, Column], layout: Layout) -> list[str]:
    """Naming one value as selected turns the rest down, "Hired" among them: the reader must see."""
    column = columns.get("selected") or columns.get("recommended")
    if column is None:
        return []
    rejected = cells.outcomes(column, layout.selected_values, layout.blank)["rejected"]
    values = Counter(compress(column.cells, rejected.tolist())).most_common(10)
    listed = ", ".join(f"{text[:40]!r} ({count:,})" for text, count in values)
    return [f"Values in {column.heading!r} that count as not selected: {listed or 'none'}."]


def _parse_answers(columns: dict[str, Column], notes: list[str]) -> dict[str, Answers]:
    answers: dict[str, Answers] = {}
    for name, column in columns.items():
        if not is_group_column(name):
            continue
        parsed = parse_column(name, column.cells)
        if unrecognised := set(filter(is_unrecognised, set(parsed))):
            counts = Counter(compress(column.cells, map(unrecognised.__contains__, parsed)))
            notes.append(_describe_unrecognised(name, column, parsed, counts))
        # "--group Race" keeps its prefix, or it would be given the US categories.
        short = name.removeprefix(OWN)
        answers[name if short in (*ATTRIBUTES, ETHNICITY) else short] = parsed
    if ETHNICITY in answers:
        answers["race"] = list(
            map(with_ethnicity, answers["race"], answers.pop(ETHNICITY), strict=True)
        )
    return resolve_columns(answers)


def _describe_unrecognised(name: str, column: Column, parsed: Answers, counts: Counter[str]) -> str:
    commonest = [text for text, _ in counts.most_common(5)]
    if has_unknown_coding(name, parsed):
        raise SpreadsheetError(
            f"{column.place(commonest[0])} is not a known {name} category, like {counts.total():,}"
            f" of {len(parsed):,} answers. Spell them out, or audit the column's own categories"
            f" with --group {column.heading!r}."
        )
    return (
        f"Answers in {column.heading!r} that were not recognised: {counts.total():,}"
        f" ({', '.join(repr(text[:40]) for text in commonest)}). Sizeable ones are compared as"
        " groups of their own, and a few count as unknown."
    )

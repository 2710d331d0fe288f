"""Detects a file's stage and applicant columns from the shape of its rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, compress
from operator import gt

from evenhand.audit.applicant import Outcome
from evenhand.audit.cells import Column, fill_down
from evenhand.audit.columns import SAMPLE_ROWS, FileTable, Layout
from evenhand.audit.hiring_stages import MAX_STAGES, are_stage_names
from evenhand.audit.stage_linking import link_stage_rows
from evenhand.audit.stage_rows import parse_outcomes
from evenhand.spreadsheet import SpreadsheetError

# The share of applicants whose rows must have the shape of a hiring process.
_MIN_CONSISTENT_SHARE = 0.95
# Namesakes have none of the expected second rejections with a probability of exp(-expected).
_MIN_EXPECTED_REJECTIONS = 7


def detect_stage_columns(table: FileTable, layout: Layout, notes: list[str]) -> None:
    """Add the `applicant` and `stage` columns that the rows' shape shows, whatever their headings.

    Raises SpreadsheetError if applicants seem to repeat across stages and cannot be told apart.
    """
    columns = table.columns
    if layout.keep_repeats:
        return
    samples = table.get_other_columns(SAMPLE_ROWS)
    _fill_continuation_rows(table, samples)
    if {"applicant", "stage"} <= columns.keys() and _has_repeats(columns["applicant"].cells):
        return
    if "stage" in columns:
        stage_candidates = [columns["stage"]]
    else:
        stage_candidates = table.expand_samples(
            [sample for sample in samples if len(set(sample.cells)) <= MAX_STAGES]
        )
        stage_candidates = [c for c in stage_candidates if 1 < len(set(c.cells)) <= MAX_STAGES]
    # A column headed "Application ID" may number the rows, and not the applicants.
    if "applicant" in layout.named or (
        "applicant" in columns and _has_repeats(columns["applicant"].cells)
    ):
        id_candidates = [columns["applicant"]]
    else:
        id_candidates = table.expand_samples(
            [
                sample
                for sample in samples
                if (stage_candidates or _has_repeats(sample.cells))
                and _could_identify(sample, range(len(sample.cells)), table)
            ]
        )
    if not stage_candidates and not id_candidates:
        return
    outcomes = parse_outcomes(columns, layout)
    id_candidates.sort(key=lambda column: -len(set(column.cells[:SAMPLE_ROWS])))
    for ids in id_candidates:
        # Every row of the first applicants, wherever it is: a file may be sorted by stage.
        sampled_ids = set(ids.cells[:SAMPLE_ROWS]) - {""}
        indexes = list(compress(range(len(ids.cells)), map(sampled_ids.__contains__, ids.cells)))
        if len(indexes) == len(sampled_ids) or not _could_identify(ids, indexes, table):
            continue
        for stage in stage_candidates:
            if stage.heading != ids.heading and _is_row_per_stage(
                table, ids, indexes, stage, outcomes
            ):
                columns |= {"applicant": ids, "stage": stage}
                return
        if columns.keys() & {"applicant", "stage"}:
            continue
        if _is_status_log(ids, indexes, outcomes):
            raise SpreadsheetError(
                f"Column {ids.heading!r} lists applicants again after they pass, and no column"
                " names the stage. Name it with --stage, keep each applicant's last row only, or"
                " give --keep-repeats if every row is another application."
            )
        # One e-mail address is one person, unlike one name. A few repeats are new applications.
        has_many_repeats = len(sampled_ids) < _MIN_CONSISTENT_SHARE * len(indexes)
        if has_many_repeats and all("@" in text for text in sampled_ids):
            columns["applicant"] = ids
    for stage in stage_candidates:
        if are_stage_names(set(stage.cells)):
            columns.setdefault("stage", stage)
    is_identified = "applicant" in columns or any(not _has_repeats(s.cells) for s in samples)
    for stage in [columns["stage"]] if "stage" in columns else stage_candidates:
        if link_stage_rows(table, stage, outcomes, is_identified=is_identified):
            notes.append(
                "No column identifies applicants. Those who pass a stage are listed again at the"
                " next, so they were matched by vacancy and group, and counted once."
            )
            return


def _fill_continuation_rows(table: FileTable, samples: list[Column]) -> None:
    """Repeat the id and the vacancy where merged cells leave them in an applicant's first row."""
    columns = table.columns
    if "stage" not in columns:
        return
    groups = [column.cells[:SAMPLE_ROWS] for column in table.get_group_columns().values()]
    has_answers = list(map(any, zip(*groups, strict=True)))
    for ids in [columns["applicant"]] if "applicant" in columns else samples:
        first_rows = list(map(bool, ids.cells[:SAMPLE_ROWS]))
        if (
            all(first_rows)
            or not first_rows[0]
            or any(map(gt, has_answers, first_rows, strict=True))
        ):
            continue
        blocks = list(accumulate(first_rows))
        if len(set(zip(blocks, columns["stage"].cells, strict=False))) < len(blocks):
            continue
        ids = columns.get("applicant") or table.expand_samples([ids])[0]
        # A column such as a date of birth is in first rows only too, but is not unique.
        numbers = list(map(str, accumulate(int(bool(text)) for text in ids.cells)))
        columns["applicant"] = replace(ids, cells=numbers)
        if vacancy := columns.get("vacancy"):
            vacancy.cells[:] = fill_down(vacancy.cells)
        return


def _is_status_log(ids: Column, indexes: list[int], outcomes: list[Outcome | None]) -> bool:
    """Whether repeated ids are rejected at most once, where namesakes would be rejected twice."""
    if not outcomes:
        return False
    row_counts = Counter(ids.cells[index] for index in indexes)
    rejections = Counter(ids.cells[index] for index in indexes if outcomes[index] == "rejected")
    pair_count = sum(count - 1 for count in row_counts.values())
    expected_count = pair_count * (rejections.total() / len(indexes)) ** 2
    repeated_count = rejections.total() - len(rejections)
    return expected_count >= _MIN_EXPECTED_REJECTIONS and repeated_count <= expected_count / 10


def _has_repeats(ids: Sequence[str]) -> bool:
    return len(set(ids)) < len(ids)


def _could_identify(ids: Column, indexes: Sequence[int], table: FileTable) -> bool:
    """Whether the rows at `indexes` that share an id are few, and agree on their demographics."""
    id_count = len({ids.cells[index] for index in indexes})
    if id_count * MAX_STAGES < len(indexes):
        return False
    tolerance = (1 - _MIN_CONSISTENT_SHARE) * (len(indexes) - id_count)
    for column in table.get_group_columns().values():
        pairs = {
            (ids.cells[index], column.cells[index]) for index in indexes if column.cells[index]
        }
        if len(pairs) - id_count > tolerance:
            return False
    return True


def _is_row_per_stage(
    table: FileTable,
    ids: Column,
    row_indexes: list[int],
    stage: Column,
    outcomes: list[Outcome | None],
) -> bool:
    """Whether repeated applicants pass all stages but one, or follow one sequence of stages."""
    vacancy = table.columns.get("vacancy")
    rows: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index in row_indexes:
        rows[ids.cells[index], vacancy.cells[index] if vacancy else ""].append(index)
    paths = [{stage.cells[index] for index in indexes} for indexes in rows.values()]
    repeats = [indexes for indexes in rows.values() if len(indexes) > 1]
    # Without a known heading, a few equal names or dates could have this shape by chance.
    minimum = 1 if ids is table.columns.get("applicant") or "stage" in table.columns else 5
    if len(repeats) < minimum:
        return False
    if sum(map(len, paths)) < _MIN_CONSISTENT_SHARE * sum(map(len, rows.values())):
        return False
    ordered = [name for name, _ in Counter(name for path in paths for name in path).most_common()]
    prefix_count = sum(path == set(ordered[: len(path)]) for path in paths)
    if prefix_count >= _MIN_CONSISTENT_SHARE * len(paths):
        return True
    if not outcomes:
        return False
    single_stop_count = sum(
        sum(outcomes[index] != "advanced" for index in indexes) <= 1 for indexes in repeats
    )
    return len(repeats) >= 5 and single_stop_count >= _MIN_CONSISTENT_SHARE * len(repeats)

"""Reads hiring stages from a file with a row per stage, or with each applicant's last stage."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.audit import cells, people
from evenhand.audit.applicant import Outcome
from evenhand.audit.cells import Column
from evenhand.audit.cohort import Mask, Stage, encode_values
from evenhand.audit.columns import Layout
from evenhand.audit.hiring_stages import (
    PASSED,
    History,
    StageOrder,
    build_stages,
    canonicalise_stages,
    complete_histories,
    describe_unattributed,
    get_stage_key,
)
from evenhand.audit.statistics import Counts
from evenhand.spreadsheet import SpreadsheetError

_EXITS: tuple[Outcome, ...] = ("rejected", "withdrawn")
_STATES: dict[Outcome | None, str] = {
    "hired": "selected",
    "advanced": "selected",
    "rejected": "rejected",
    "withdrawn": "withdrawn",
    None: "undecided",
}


@dataclass(frozen=True)
class StageData:
    columns: dict[str, Column]  # one row per applicant
    decisions: dict[str, Mask]  # as `cells.outcomes` returns
    stages: list[Stage]


def parse_outcomes(columns: dict[str, Column], layout: Layout) -> list[Outcome | None]:
    """Return each row's outcome, or an empty list if there is no `selected` column."""
    if "selected" not in columns:
        return []
    column = columns["selected"]
    states = cells.parse_states(column, layout.selected_values, layout.blank)
    by_state = {state: outcome for outcome, state in _STATES.items()}
    outcomes: dict[str, Outcome | None] = {
        text: "hired" if state == "selected" and cells.is_hired(text) else by_state[state]
        for text, state in states.items()
    }
    # "Yes" under the heading "Hired" is a hire too.
    if cells.is_hired(column.heading):
        outcomes |= {text: "hired" for text, state in states.items() if state == "selected"}
    return list(map(outcomes.__getitem__, column.cells))


def read_stages(columns: dict[str, Column], layout: Layout, notes: list[str]) -> StageData:
    """Merge each applicant's rows, and derive the result at each stage and the final decision."""
    stage_column = columns["stage"]
    canonical = canonicalise_stages(stage_column.cells)
    # "Withdrawn" in a stage column is an outcome at an unknown stage.
    exits: dict[str, Outcome] = {
        text: outcome
        for text in canonical
        for outcome in _EXITS
        if cells.get_state(text) == outcome and not text.isdecimal()
    }
    canonical |= {text: "" for text in canonical if cells.is_missing(text) or text in exits}
    _check_declared_order(stage_column, set(canonical.values()) - {""}, layout.stage_order)
    recorded = parse_outcomes(columns, layout)
    outcomes = recorded or list(map(exits.get, stage_column.cells))
    records, record_codes = encode_values(
        list(zip(map(canonical.__getitem__, stage_column.cells), outcomes, strict=True))
    )
    sequences: list[tuple[int, ...]]
    if "applicant" not in columns or layout.keep_repeats:
        sequences = list(zip(record_codes.tolist(), strict=True))
    else:
        first_rows = people.find_first_rows(columns)
        by_applicant: dict[int, tuple[int, ...]] = defaultdict(tuple)
        for first_row, code in zip(first_rows, record_codes.tolist(), strict=True):
            by_applicant[first_row] += (code,)
        sequences = list(by_applicant.values())
        columns = people.merge_rows(columns, first_rows, varying=("stage", "selected"))
    if len(sequences) < len(outcomes):
        notes.append(f"{len(outcomes):,} rows by stage were read as {len(sequences):,} applicants.")
    distinct, codes = encode_values(list(zip(people.vacancies(columns), sequences, strict=True)))
    first_lines = np.array(columns["stage"].lines)[np.unique(codes, return_index=True)[1]]
    keys = [
        (vacancy, _merge_records([records[code] for code in sequence], line))
        for (vacancy, sequence), line in zip(distinct, first_lines.tolist(), strict=True)
    ]
    counts = np.bincount(codes).tolist()
    has_multiple_rows = any(len(history) > 1 for _, history in keys)
    # Some exports repeat the final outcome on each of an applicant's rows.
    repeats_final_outcome = not recorded or all(
        len({outcome for _, outcome in history}) == 1 for _, history in keys
    )

    staged = [(vacancy, tuple(r for r in history if r[0])) for vacancy, history in keys]
    order = StageOrder(_sum_counts(staged, counts), layout.stage_order)
    for index, (vacancy, history) in enumerate(staged):
        history = order.sort_history(history)
        if history and repeats_final_outcome:
            last_stage, outcome = history[-1]
            if not recorded:
                outcome = _infer_outcome(last_stage, order)
            history = (*((stage, "advanced") for stage, _ in history[:-1]), (last_stage, outcome))
        staged[index] = vacancy, history
    order = StageOrder(_sum_counts(staged, counts), layout.stage_order)
    for index, (vacancy, history) in enumerate(keys):
        # A column such as "Rejected at" is empty for those who passed every stage.
        if ("", "hired") in history or history == (("", "advanced"),):
            staged[index] = vacancy, order.complete_hire(*staged[index])
    completed, stage_notes = complete_histories(staged, order)
    if not recorded and stage_notes and not columns.keys() & {"score", "recommended"}:
        raise SpreadsheetError(f"No column has outcomes. {stage_notes[0]}")
    notes += stage_notes
    stages = build_stages([completed[key] for key in staged], codes)
    if not recorded:
        # Reaching the final stage is the outcome, so nobody can fail it.
        stages = [stage for stage in stages if (stage.counted & ~stage.results.astype(bool)).any()]
        notes.append(
            "No column has outcomes, so reaching the final stage counts as selected, and stopping"
            " at an earlier stage as rejected there."
        )
    if stages:
        notes.append(f"Hiring stages, in order: {', '.join(repr(s.hiring_stage) for s in stages)}.")
    final_outcomes = [
        _get_final_outcome(
            (*history, *(record for record in original if not record[0])),
            awaits_next_stage=has_multiple_rows
            and bool(history)
            and not order.is_final(vacancy, history[-1][0]),
        )
        for (vacancy, history), (_, original) in zip(staged, keys, strict=True)
    ]
    unattributed_count = sum(
        count
        for key, outcome, count in zip(staged, final_outcomes, counts, strict=True)
        if outcome == "rejected" and "rejected" not in dict(completed[key]).values()
    )
    if stages and unattributed_count:
        notes.append(describe_unattributed(unattributed_count))
    has_decisions = recorded or not stage_notes
    return StageData(columns, _to_masks(final_outcomes, codes) if has_decisions else {}, stages)


def _check_declared_order(column: Column, names: set[str], declared: Sequence[str]) -> None:
    declared_keys = set(map(get_stage_key, declared))
    missing = [name for name in names if get_stage_key(name) not in declared_keys]
    if declared and (missing := [name for name in missing if not cells.is_hired(name)]):
        raise SpreadsheetError(
            f"Column {column.heading!r} has {min(missing)[:40]!r}, and --stage-order does not."
        )


def _merge_records(records: list[tuple[str, Outcome | None]], line: int) -> History:
    """Keep one of an applicant's `records` per stage, preferring a decided one."""
    results: dict[str, Outcome | None] = {}
    for stage, outcome in records:
        earlier = results.get(stage)
        if earlier and outcome and _STATES[earlier] != _STATES[outcome]:
            raise SpreadsheetError(
                f"The applicant on line {line} has two different outcomes at {stage[:40]!r}."
                " Remove one, name a --vacancy column, or give --keep-repeats."
            )
        results[stage] = earlier or outcome
    return tuple(results.items())


def _sum_counts(keys: list[tuple[str, History]], counts: list[int]) -> Counter[tuple[str, History]]:
    totals: Counter[tuple[str, History]] = Counter()
    for key, count in zip(keys, counts, strict=True):
        totals[key] += count
    return totals


def _infer_outcome(last_stage: str, order: StageOrder) -> Outcome:
    """Return the outcome that `last_stage` implies in a file without an outcome column."""
    is_final = not any(order.precedes(last_stage, other) for other in order.sizes)
    return "hired" if is_final else "rejected"


def _get_final_outcome(history: History, *, awaits_next_stage: bool) -> Outcome | None:
    outcomes = [outcome for _, outcome in history]
    for outcome in ("hired", "rejected", "withdrawn"):
        if outcome in outcomes:
            return outcomes[outcomes.index(outcome)]
    return "advanced" if outcomes[-1] in PASSED and not awaits_next_stage else None


def _to_masks(outcomes: list[Outcome | None], codes: Counts) -> dict[str, Mask]:
    states = np.array([_STATES[outcome] for outcome in outcomes])
    return {state: (states == state)[codes] for state in dict.fromkeys(_STATES.values())}

"""Detects a table of totals by its shape, and expands it to one row per applicant."""

import math
import re
from collections import Counter
from dataclasses import replace
from itertools import chain, islice, pairwise, repeat

from evenhand.audit import cells
from evenhand.audit.categories import UNRECOGNISED, fold_text, normalise
from evenhand.audit.cells import WORDS, Column
from evenhand.audit.columns import SAMPLE_ROWS, FileTable, Layout
from evenhand.spreadsheet import MAX_ROWS, SpreadsheetError

# Lenient, so that a column of "<5", "5 (2.5%)" or "5 people" is refused as counts, not skipped.
_NUMBER = re.compile(r"[<>≤~+-]?\s*\d[\d\s.,'’]*(?:[eE][+-]?\d+|%|\(.*\)|(?<=\s)[^\W\d]+)?")
_COUNT_WORDS = set(map(fold_text, WORDS["count_words"]))
_PIVOT_WORDS = set(map(fold_text, WORDS["fallbacks"]["count"]))
_STATE_WORDS = {
    "selected": "yes",
    "rejected": "no",
    "withdrawn": "withdrawn",
    "undecided": "pending",
}
# Rows of individuals have no duplicate with a probability of about exp(-expected duplicates).
_MIN_EXPECTED_DUPLICATES = 7
_MIN_GRID_DENSITY = 0.5
_MIN_ROWS_PER_LABEL = 1.5
_MAX_NUMERIC_KEY_VALUES = 12
# Up to this size, a numeric column headed "Total" is too likely to be a count to be skipped.
_MAX_AMBIGUOUS_ROWS = 60


def expand_totals(table: FileTable, layout: Layout, notes: list[str]) -> FileTable:
    """Return `table` with one row per applicant, or raise SpreadsheetError if it is ambiguous."""
    count_column = table.columns.pop("count", None)
    if count_column and "count" not in layout.named and not _could_be_count(count_column):
        count_column = None
    selected = table.columns.get("selected")
    is_wide = selected and not layout.selected_values and _could_be_count(selected)
    if is_wide:
        keys, counts = _unpivot(table, count_column)
    else:
        count_column = count_column or _find_count_column(table, layout)
        if count_column is None:
            return table
        if "count" not in layout.named:
            _check_long_table(table, count_column)
        keys, counts = _get_key_columns(table), _parse_counts(count_column)
        notes.append(f"Each row was read as the number of applicants in {count_column.heading!r}.")
    keys = _fill_merged_labels(keys)
    if total_rows := _find_total_rows(keys, counts):
        first_line = next(iter(keys.values())).lines[min(total_rows)]
        notes.append(f"Rows skipped as totals of other rows: from line {first_line}.")
        counts = [0 if index in total_rows else count for index, count in enumerate(counts)]
    _check_counted_once(keys, counts)
    if sum(counts) > MAX_ROWS:
        raise SpreadsheetError(f"The counts add up to more than {MAX_ROWS:,} applicants.")
    if is_wide:
        notes.append("Each row was read as a group's totals.")
    lines = _repeat_values(next(iter(keys.values())).lines, counts)
    columns = {
        name: Column(column.heading, _repeat_values(column.cells, counts), lines)
        for name, column in keys.items()
    }
    # Unrecognised key columns stay available, since one of them may hold stages.
    others = [columns.pop(name) for name in keys if name not in table.columns]
    rows = list(zip(*(column.cells for column in others), strict=True))
    indexes = {column.heading: index for index, column in enumerate(others)}
    return FileTable(columns, table.header, lines, rows, indexes)


def _check_counted_once(keys: dict[str, Column], counts: list[int]) -> None:
    """Raise if the rows of a table of totals overlap, as nested labels and funnels do."""
    if "selected" not in keys:
        return
    outcomes = keys["selected"]
    states = list(map(cells.get_state, outcomes.cells))
    applied = [text for text in outcomes.cells if fold_text(text) in WORDS["applied"]]
    if applied and "rejected" not in states:
        raise SpreadsheetError(
            f"{outcomes.place(applied[0])} may include those who were selected, and no row counts"
            " rejections. Give each group one row, with the columns 'Applicants' and 'Selected'."
        )
    for name in keys.keys() & {"sex", "race"}:
        known: Counter[str | None] = Counter()
        unknown: Counter[str | None] = Counter()
        for label, state, count in zip(keys[name].cells, states, counts, strict=True):
            (unknown if normalise(name, label) == UNRECOGNISED else known)[state] += count
        if known.total() and known == unknown:
            raise SpreadsheetError(
                f"Column {keys[name].heading!r} mixes {name} with other labels that have the same"
                " totals, so it counts applicants twice. Give each field a column of its own, as a"
                " pivot table in tabular form does."
            )


def _repeat_values[Value](values: list[Value], counts: list[int]) -> list[Value]:
    return list(chain.from_iterable(map(repeat, values, counts, strict=True)))


def _is_numeric(column: Column) -> bool:
    texts = [text for text in islice(filter(None, column.cells), 200) if not cells.is_missing(text)]
    return 2 * sum(bool(_NUMBER.fullmatch(text)) for text in texts) >= max(len(texts), 1)


def _could_be_count(column: Column) -> bool:
    """Whether `column` is numeric, with a value that is not a percentage, a yes or a no."""
    return _is_numeric(column) and any(
        _NUMBER.fullmatch(text) and not text.endswith("%") and cells.get_state(text) is None
        for text in set(column.cells)
    )


def _is_row_number(column: Column) -> bool:
    numbers = [int(text) for text in column.cells if text.isdecimal() and len(text) < 19]
    is_sequence = all(second == first + 1 for first, second in pairwise(numbers))
    return len(numbers) == len(column.cells) > 1 and is_sequence and not _has_count_heading(column)


def _has_count_heading(column: Column) -> bool:
    return not _COUNT_WORDS.isdisjoint(re.findall(r"[^\W_]+", fold_text(column.heading)))


def _parse_counts(column: Column) -> list[int]:
    counts = {}
    for text in dict.fromkeys(column.cells):
        if (count := cells.parse_count(text)) is None:
            raise SpreadsheetError(f"{column.place(text)} is not a whole number of applicants.")
        counts[text] = count
    return [counts[text] for text in column.cells]


def _get_key_columns(table: FileTable) -> dict[str, Column]:
    """Return the columns that label a row: the recognised ones, and any other that holds text."""
    others = [c for c in table.get_other_columns() if any(c.cells) and not _is_numeric(c)]
    return table.columns | {f"other/{column.heading}": column for column in others}


def _find_count_column(table: FileTable, layout: Layout) -> Column | None:
    """Return the numeric column that counts applicants, or None if each row is one applicant."""
    known = {name: replace(c, cells=c.cells[:SAMPLE_ROWS]) for name, c in table.columns.items()}
    samples = [column for column in table.get_other_columns(SAMPLE_ROWS) if any(column.cells)]
    if "selected" in known:
        # "Assunta" and "Assunto" are one outcome.
        states = {text: cells.get_state(text) or text for text in set(known["selected"].cells)}
        known["selected"].cells[:] = map(states.__getitem__, known["selected"].cells)
    if ids := known.pop("applicant", None):
        # A data frame's `groupby().count()` leaves the id column's heading over the counts.
        is_suspect = (
            "applicant" not in layout.named and _could_be_count(ids) and not _is_row_number(ids)
        )
        if (
            is_suspect
            and not samples
            and known.keys() <= {"sex", "race", "selected"}
            and _has_one_row_per_key(list(known.values()))
        ):
            raise _build_ambiguity_error(ids)
        return None
    numeric = [c for c in samples if _is_numeric(c) and not _is_row_number(c)]
    if not numeric:
        return None
    text_keys = [column for column in samples if not _is_numeric(column)]
    named_counts = [c for c in numeric if _has_count_heading(c) and _could_be_count(c)]
    known_keys = list(known.values())
    pivot_counts = list(filter(_is_pivot_count, named_counts))
    if _has_identifier(text_keys):
        # A remark or a composite key is unique in a table of totals too.
        if pivot_counts and _has_one_row_per_key(known_keys):
            raise _build_ambiguity_error(pivot_counts[0])
        return None
    # Exact scores and ages make an individual's row unique too.
    has_measurements = "score" in known or any(
        _has_many_numbers(column) for name, column in known.items() if name != "vacancy"
    )
    if has_measurements and not pivot_counts:
        return None
    # A year or a job code is a label, though numeric.
    numeric.sort(key=lambda column: (column in named_counts, len(set(column.cells))))
    label_sets = [numeric[:size] for size in range(len(numeric))]
    label_sets += [[column] for column in numeric[1:] if column not in named_counts]
    for labels in label_sets:
        keys = known_keys + text_keys + labels
        # Totals list a label once per outcome; matched pairs or ranks list it once per applicant.
        if (
            any(map(_has_many_numbers, keys))
            and not has_measurements
            and not _has_duplicates(
                [column.cells for column in keys if column is not known.get("selected")]
            )
        ):
            continue
        if _has_one_row_per_key(keys):
            if len(named_counts) == 1:
                return table.expand_samples(named_counts)[0]
            values = [c for c in numeric if c not in labels and set(c.cells) - {"0", "1", ""}]
            if values:
                raise _build_ambiguity_error(values[-1])
    if len(table.lines) <= _MAX_AMBIGUOUS_ROWS or len(samples) == 1:
        is_unique = not _has_duplicates([column.cells for column in known_keys + text_keys])
        for column in named_counts:
            if _is_pivot_count(column) or (is_unique and not has_measurements):
                raise _build_ambiguity_error(column)
    return None


def _is_pivot_count(column: Column) -> bool:
    """Whether the heading is "Total" or "Count of …", and not "Number of interviews"."""
    first_word = fold_text(column.heading).partition(" ")[0]
    return cells.is_total(column.heading) or first_word in _PIVOT_WORDS


def _has_identifier(columns: list[Column]) -> bool:
    return any(len(set(column.cells)) == len(column.cells) for column in columns)


def _has_many_numbers(column: Column) -> bool:
    return len(set(column.cells)) > _MAX_NUMERIC_KEY_VALUES and _is_numeric(column)


def _has_one_row_per_key(keys: list[Column]) -> bool:
    """Whether each combination of `keys` occurs once, where individuals would have repeated one."""
    filled = _fill_merged_labels({str(index): column for index, column in enumerate(keys)})
    columns = sorted((column.cells for column in filled.values()), key=lambda c: -len(set(c)))
    if _has_duplicates(columns):
        return False
    independent: list[list[str]] = []
    for column in columns:
        # A job's title adds nothing to its id.
        if all(
            len(set(zip(other, column, strict=True))) > len(set(other)) for other in independent
        ):
            independent.append(column)
    row_count = len(columns[0])
    pair_count = math.comb(row_count, 2)
    expected_duplicates = pair_count * math.prod(
        sum(math.comb(count, 2) for count in Counter(column).values()) / max(pair_count, 1)
        for column in independent
    )
    grid_size = math.prod(len(set(column)) for column in independent)
    # A nearly unique column and a binary one fill half of their grid by chance.
    has_repeated_labels = row_count >= _MIN_ROWS_PER_LABEL * len(set(columns[0]))
    is_dense = has_repeated_labels and row_count >= _MIN_GRID_DENSITY * grid_size
    return is_dense or expected_duplicates >= _MIN_EXPECTED_DUPLICATES


def _has_duplicates(columns: list[list[str]]) -> bool:
    return len(set(zip(*columns, strict=True))) < len(columns[0])


def _build_ambiguity_error(column: Column) -> SpreadsheetError:
    text = next((text for text in column.cells if text not in ("", "0", "1")), column.cells[0])
    return SpreadsheetError(
        f"{column.place(text)} looks like a count of people, in a table of totals. If it is, give"
        f" --count {column.heading!r}. If each row is one applicant, --ignore the column."
    )


def _check_long_table(table: FileTable, count_column: Column) -> None:
    """Raise unless each row holds one outcome and the number of applicants who had it."""
    if "selected" not in table.columns or "score" in table.columns:
        raise SpreadsheetError(
            f"Column {count_column.heading!r} looks like a count of people, and totals need an"
            " outcome in each row and no average scores. If each row's applicants all had its score"
            f" or stopped at its stage, give --count {count_column.heading!r}. If each row is one"
            " applicant, --ignore the column."
        )
    keys = _fill_merged_labels(_get_key_columns(table))
    text_keys = [column for name, column in keys.items() if name not in table.columns]
    if "applicant" in keys or _has_identifier(text_keys):
        raise _build_ambiguity_error(count_column)
    labels = [column.cells for name, column in keys.items() if name != "selected"]
    # "Female, 200, 1" under "Hired" is one hire of 200, or 200 hires.
    if _is_numeric(keys["selected"]) and not _has_duplicates(labels):
        raise _build_ambiguity_error(count_column)
    numeric_labels = [
        c.cells for c in table.get_other_columns() if c.heading != count_column.heading
    ]
    if _has_duplicates([*labels, keys["selected"].cells, *numeric_labels]):
        raise _build_ambiguity_error(count_column)


def _unpivot(table: FileTable, total: Column | None) -> tuple[dict[str, Column], list[int]]:
    """Convert a table with a count column per outcome to key columns and one list of counts."""
    selected = table.columns["selected"]
    keys = _get_key_columns(table)
    del keys["selected"]
    others = [column for column in table.get_other_columns() if _is_numeric(column)]
    applied = [column for column in others if fold_text(column.heading) in WORDS["applied"]]
    totals = [total] if total else [c for c in others if _has_count_heading(c)] or applied
    counts: dict[str, list[int]] = {}
    for column in others:
        state = cells.get_state(column.heading)
        if state and state != "selected" and column not in totals:
            earlier = counts.get(state, [0] * len(column.cells))
            counts[state] = list(map(sum, zip(earlier, _parse_counts(column), strict=True)))
    has_scores = keys.keys() & {"score", "recommended", "applicant"}
    if has_scores or len(totals) > 1 or not (totals or "rejected" in counts):
        text = next(text for text in selected.cells if text not in ("", "0", "1"))
        raise SpreadsheetError(
            f"{selected.place(text)} is not a yes or a no. A table of totals needs each row's"
            " applicants in one column (see --count) or a 'Rejected' column, and no scores."
            " If each row is one applicant, name each value that means selected with"
            " --selected-value."
        )
    counts["selected"] = _parse_counts(selected)
    if totals:
        sizes = _parse_counts(totals[0])
        remainders = [size - sum(row) for size, *row in zip(sizes, *counts.values(), strict=True)]
        for line, remainder in zip(table.lines, remainders, strict=True):
            if remainder < 0 or (remainder and "rejected" in counts):
                raise SpreadsheetError(
                    f"Line {line}: the outcomes do not add up to {totals[0].heading!r}."
                )
        counts.setdefault("rejected", remainders)
    keys = _fill_merged_labels(keys)
    lines = table.lines * len(counts)
    keys = {name: Column(c.heading, c.cells * len(counts), lines) for name, c in keys.items()}
    outcomes = [_STATE_WORDS[state] for state in counts for _ in table.lines]
    keys["selected"] = Column(selected.heading, outcomes, lines)
    return keys, list(chain.from_iterable(counts.values()))


def _fill_merged_labels(keys: dict[str, Column]) -> dict[str, Column]:
    """Repeat each label that a pivot table prints only in the first row of its block."""
    filled = dict(keys)
    for name, column in keys.items():
        texts = column.cells
        others = [other.cells for key, other in keys.items() if key != name]
        is_printed_once = all(not first or first != second for first, second in pairwise(texts))
        has_inner_label = any(all(other) for other in others)
        if texts and texts[0] and "" in texts and is_printed_once and has_inner_label:
            labels = cells.fill_down(texts)
            filled[name] = replace(column, cells=labels)
    if filled == keys or _has_duplicates([column.cells for column in filled.values()]):
        return keys
    return filled


def _find_total_rows(keys: dict[str, Column], counts: list[int]) -> set[int]:
    """Return the rows that are labelled as totals, or that equal the sum of the other labels."""
    total_rows = {
        index
        for column in keys.values()
        for index, text in enumerate(column.cells)
        if cells.is_total(text)
    }
    for name, column in keys.items():
        active = [index for index in range(len(counts)) if index not in total_rows]
        others = [other.cells for key, other in keys.items() if key != name]
        siblings = {index: tuple(other[index] for other in others) for index in active}
        sums: Counter[tuple[str, ...]] = Counter()
        for index, key in siblings.items():
            sums[key] += counts[index]
        labels = {column.cells[index] for index in active}
        mismatched = {column.cells[i] for i in active if 2 * counts[i] != sums[siblings[i]]}
        for label in labels - mismatched if len(labels) > 2 else ():
            if _could_label_total(name, label):
                total_rows |= {index for index in active if column.cells[index] == label}
    return total_rows


def _could_label_total(name: str, label: str) -> bool:
    if name == "selected":
        return not label or cells.get_state(label) is None
    if name in ("sex", "race", "age_band", "disability", "veteran"):
        return not label or normalise(name, label) == UNRECOGNISED
    return name != "stage"

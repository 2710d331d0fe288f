"""Finds the columns of another tool's outcome file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice

from evenhand.audit import cells, people
from evenhand.audit.categories import ATTRIBUTES, ETHNICITY
from evenhand.audit.cells import WORDS, Column
from evenhand.audit.pivots import detect_attribute, flatten_pivot
from evenhand.audit.rows import OWN
from evenhand.spreadsheet import HeadingError, SpreadsheetError, heading_key, read_sheet, write_csv

RESULTS = ("selected", "score", "recommended")
# Shape tests rule out a column on this many rows before they read all of it.
SAMPLE_ROWS = 5000
_HINT = (
    "Name a column with --sex, --race, --selected or --score, or skip one with --ignore. A pivot"
    " table needs a sheet of its own, with whole numbers of applicants for each group and outcome."
)


@dataclass(frozen=True)
class Layout:
    """What the user says about a file, where the file alone leaves doubt."""

    named: Mapping[str, str] = field(default_factory=dict)  # such as {"sex": "Q7"}
    groups: Sequence[str] = ()  # headings of the employer's own attributes
    ignored: Sequence[str] = ()  # headings that only look like something to audit
    sheet: str | None = None
    selected_values: Sequence[str] = ()
    blank: str | None = None
    decimal: str | None = None
    keep_repeats: bool = False
    stage_order: Sequence[str] = ()  # stage names, first to last


@dataclass
class FileTable:
    """The recognised `columns` by role, and on-demand access to the file's other columns."""

    columns: dict[str, Column]
    header: list[str]
    lines: list[int]
    rows: list[tuple[str, ...]]
    other_indexes: dict[str, int]  # by heading

    def get_group_columns(self) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if is_group_column(name)}

    def get_other_columns(self, row_limit: int | None = None) -> list[Column]:
        return [self._extract_column(heading, row_limit) for heading in self.other_indexes]

    def expand_samples(self, samples: list[Column]) -> list[Column]:
        """Return the full column for each result of `get_other_columns` in `samples`."""
        return [self._extract_column(sample.heading, None) for sample in samples]

    def _extract_column(self, heading: str, row_limit: int | None) -> Column:
        index = self.other_indexes[heading]
        return Column(
            heading, [row[index].strip() for row in islice(self.rows, row_limit)], self.lines
        )


def is_group_column(name: str) -> bool:
    return name in (*ATTRIBUTES, ETHNICITY) or name.startswith(OWN)


def read_table(data: bytes, layout: Layout, notes: list[str]) -> FileTable:
    named = {**layout.named, **{OWN + heading: heading for heading in layout.groups}}
    taken = set(map(heading_key, [*named.values(), *layout.ignored]))
    defaults = dict(WORDS["headings"])
    for name, headings in WORDS["fallbacks"].items():
        defaults |= {f"{name}/{rank}": [heading] for rank, heading in enumerate(headings)}
    expected = {name: [heading] for name, heading in named.items()}
    for key, headings in defaults.items():
        available = [heading for heading in headings if heading_key(heading) not in taken]
        if available and key.partition("/")[0] not in named:
            expected[key] = available
    groups = [key for key in expected if is_group_column(key) or key.startswith("row_labels/")]
    results = [key for key in expected if key.partition("/")[0] in (*RESULTS, "stage")]
    answers = [*WORDS["answers"], *cells.SELECTED_WORDS]
    pivot = None if layout.selected_values else flatten_pivot(data, layout.sheet, named.values())
    if pivot:
        data = write_csv(
            pivot.label_headings + pivot.count_headings,
            ([*row.labels, *row.counts] for row in pivot.rows),
        )
    try:
        sheet = read_sheet(
            data,
            expected,
            required=[*named, groups, results],
            answers=[word for word in answers if heading_key(word) not in taken],
            sheet=layout.sheet,
        )
    except HeadingError as error:
        raise SpreadsheetError(f"{error} {_HINT}") from None
    if pivot:
        sheet.lines[:] = [pivot.rows[line - 2].line for line in sheet.lines]
    keep = people.without_summaries(sheet, groups, notes)
    lines = list(compress(sheet.lines, keep))
    columns: dict[str, Column] = {}
    for key, texts in sheet.columns.items():
        name = key if key in named else key.partition("/")[0]
        # A vague heading such as "Status" must hold outcomes, if there is another result to audit.
        is_vague = key != name and name == "selected" and columns.keys() & set(RESULTS)
        if name not in columns and (
            not is_vague or cells.has_outcomes(texts, layout.selected_values)
        ):
            columns[name] = Column(sheet.headings[key], list(compress(texts, keep)), lines)
    if "race" not in columns and ETHNICITY in columns:
        columns["race"] = columns.pop(ETHNICITY)
    if "row_labels" in columns:
        labels = columns.pop("row_labels")
        if not (attribute := detect_attribute(set(labels.cells))):
            raise SpreadsheetError(
                f"Column {labels.heading!r} must hold one attribute's categories. Show the pivot"
                " table in tabular form, or name the column with --sex, --race or --group."
            )
        columns.setdefault(attribute, labels)
    # A "Stage" column that holds "Hired" and "Rejected" holds outcomes.
    if "stage" in columns and "selected" not in columns:
        has_rejections = any(
            cells.get_state(t) == "rejected"
            for t in set(columns["stage"].cells)
            if not t.isdecimal()
        )
        if has_rejections or layout.selected_values:
            columns["selected"] = columns.pop("stage")
    skipped = {heading_key(column.heading) for column in columns.values()} | taken
    other_indexes = {
        heading or f"Column {index + 1}": index
        for index, heading in enumerate(sheet.header)
        if heading_key(heading) not in skipped
    }
    return FileTable(columns, sheet.header, lines, list(compress(sheet.rows, keep)), other_indexes)

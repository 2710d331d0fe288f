"""The public summary against a reader with an integer programming solver."""

import random
import re
from collections import Counter
from datetime import date
from itertools import product

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from evenhand.audit import words
from evenhand.audit.applicant import Applicant
from evenhand.audit.render import public_summary
from evenhand.audit.render.blocks import Grid, Heading, Text
from evenhand.audit.render.public import HIDDEN
from evenhand.audit.report import Context, Row
from evenhand.audit.screening import audit_applicants

CONTEXT = Context(audit_date=date(2026, 3, 1), distribution_date=date(2025, 6, 30), data_source="x")
SEXES = ["Male", "Female", "Non-binary", None]
RACES = ["White", "Black or African American", "Asian", "Two or more races", None]
# Every kind of person: sex, race, above the median, recommended, and selected (None if undecided).
KINDS = list(product(SEXES, RACES, (False, True), (False, True), (False, True, None)))
RESULT_INDEX = {"score": 2, "recommendation": 3, "decision": 4}


def generate_people(seed):
    rng = random.Random(seed)
    size = rng.choice([14, 40, 120, 400, 1000])
    sex_weights = [50, rng.choice([10, 50]), rng.choice([0, 0, 1]), rng.choice([0, 0, 1, 8])]
    race_weights = [50, *rng.choices([0, 1, 3, 25], k=3), rng.choice([0, 0, 1, 8])]
    rate, undecided_rate = rng.choice([0.05, 0.4, 0.9]), rng.choice([0, 0.01, 0.3, 0.9])
    return [
        (
            rng.choices(SEXES, sex_weights)[0],
            rng.choices(RACES, race_weights)[0],
            index >= size // 2,
            rng.random() < 0.4,
            None if rng.random() < undecided_rate else rng.random() < rate,
        )
        for index in range(size)
    ]


def build_report(people):
    outcomes = {True: "advanced", False: "rejected", None: None}
    return audit_applicants(
        [
            Applicant(
                vacancy="Cook",
                groups={name: value for name, value in (("sex", sex), ("race", race)) if value},
                score=70 if above_median else 30,
                recommended=recommended,
                outcome=outcomes[selected],
            )
            for sex, race, above_median, recommended, selected in people
        ]
    )


def read_tables(report, document):
    """Yield each printed table with its grid and its note."""
    tables = {words.title(table): table for table in report.tables}
    for index, block in enumerate(document.blocks):
        if isinstance(block, Heading) and block.text in tables:
            table, (grid, note) = tables[block.text], document.blocks[index + 1 : index + 3]
            rows = {words.group(row.group): row for row in table.rows}
            rows = [
                rows.get(label) or Row(group=label.split(", "), applicants=0, hits=0)
                for label, *_ in grid.rows
            ]
            yield table.model_copy(update={"rows": rows}), grid, note


def build_system(report, document):
    """Return the constraints that `document` gives a reader, and the hidden quantities."""
    constraints, hidden = [], {}

    def constrain(mask, text):
        number = int(text.replace(",", ""))
        constraints.append(LinearConstraint(mask, number, number))

    everyone = np.ones(len(KINDS))
    facts = dict(next(block for block in document.blocks if isinstance(block, Grid)).rows)
    if total := re.match(r"[\d,]+", facts["Applications"]):
        constrain(everyone, total[0])
    above_median = np.array([kind[2] for kind in KINDS])
    constraints.append(LinearConstraint(2 * above_median - everyone, -1, 1))
    for table, grid, note in read_tables(report, document):
        results = [kind[RESULT_INDEX[table.stage]] for kind in KINDS]
        counted = np.array([result is not None for result in results])
        hit = np.array([bool(result) for result in results])
        groups = [[kind[("sex", "race").index(name)] for name in table.by] for kind in KINDS]
        unknown = np.array([None in group for group in groups])
        listed = np.array([group in [row.group for row in table.rows] for group in groups])
        constrain(counted & ~listed & ~unknown, "0")
        if match := re.search(r"Unknown [^:]+: ([\d,]+)\.", note.text):
            constrain(counted & unknown, match[1])
        if match := re.search(r"([\d,]+) undecided", note.text):
            constrain(~counted, match[1])
        for row, (_, size, hits, *_) in zip(table.rows, grid.rows, strict=True):
            members = counted & np.array([group == row.group for group in groups])
            for column, text, mask in (("size", size, members), ("hits", hits, members & hit)):
                if text == HIDDEN:
                    hidden[words.title(table), *row.group, column] = mask.astype(int)
                else:
                    constrain(mask, text)
            if size == HIDDEN and row.applicants:
                constraints.append(LinearConstraint(members, 1, np.inf))
    return constraints, hidden


def find_derivable(people, constraints, hidden):
    """The hidden quantities that have one value in every population that fits `constraints`."""
    counts = Counter(people)
    truth = np.array([counts[kind] for kind in KINDS])
    assert not [item for item in constraints if not item.lb <= item.A @ truth <= item.ub]
    witnesses, derivable = [], []
    for name, mask in hidden.items():
        value = mask @ truth
        for bounds in ((value + 1, np.inf), (-np.inf, value - 1)):
            if any(mask @ witness != value for witness in witnesses):
                break
            differs = LinearConstraint(mask, *bounds)
            result = milp(np.zeros(len(KINDS)), constraints=[*constraints, differs], integrality=1)
            if result.success:
                witnesses.append(result.x.round())
        if all(mask @ witness == value for witness in witnesses):
            derivable.append(name)
    return derivable


@pytest.mark.parametrize("seed", [*range(30), 121, 371, 389])
def test_no_hidden_cell_can_be_derived(seed):
    people = generate_people(seed)
    report = build_report(people)
    document = public_summary(report, CONTEXT)

    assert find_derivable(people, *build_system(report, document)) == []
    for table, grid, _ in read_tables(report, document):
        rows = list(zip(table.rows, grid.rows, strict=True))
        visible = [(row, cells) for row, cells in rows if row.applicants and cells[2] != HIDDEN]
        for row, cells in rows:
            assert not row.small_cell or cells[1:] == [HIDDEN] * 4
            assert cells[2] != HIDDEN or cells[3:] == [HIDDEN] * 2
        # Every ratio follows from the visible counts, so it gives the solver nothing more.
        highest = max((row.rate for row, _ in visible), default=0)
        for row, cells in visible:
            assert cells[4] in (HIDDEN, words.ratio(row.rate / highest if highest else None))


@pytest.mark.parametrize("seed", range(10))
def test_a_stages_applicants_do_not_give_back_the_hits_before_it(seed):
    people = [
        (*person[:4], bool(person[4]) if person[3] else None) for person in generate_people(seed)
    ]
    report = build_report(people)
    constraints, hidden = build_system(report, public_summary(report, CONTEXT))
    # The reader knows that exactly those who were recommended got a decision.
    impossible = [kind[3] == (kind[4] is None) for kind in KINDS]

    assert find_derivable(people, [*constraints, LinearConstraint(impossible, 0, 0)], hidden) == []


def generate_groups(*groups):
    return [
        (sex, race, index % 2 == 0, index % 2 == 0, index % 4 == 0)
        for sex, race, size in groups
        for index in range(size)
    ]


def test_the_solver_derives_a_cell_that_is_hidden_alone():
    people = generate_groups(("Male", "White", 60), ("Female", "White", 60), ("Male", "Asian", 2))
    report = build_report(people)
    document = public_summary(report, CONTEXT, all_counts=True)
    for table, grid, _ in read_tables(report, document):
        for row, cells in zip(table.rows, grid.rows, strict=True):
            if row.small_cell:
                cells[1:] = [HIDDEN] * 4

    constraints, hidden = build_system(report, document)

    assert find_derivable(people, constraints, hidden) == list(hidden) != []


def test_large_categories_stay_visible_beside_small_ones():
    sizes = {"White": 200, "Black or African American": 80, "Asian": 20}
    groups = [(sex, race, size) for sex in SEXES[:2] for race, size in sizes.items()]
    report = build_report(
        generate_groups(*groups, ("Female", "Two or more races", 2), ("Non-binary", "Asian", 2))
    )

    document = public_summary(report, CONTEXT)

    rows = [row for _, grid, _ in read_tables(report, document) for row in grid.rows]
    hidden = {row[0] for row in rows if HIDDEN in row}
    assert {"Two or more races", "Non-binary"} <= hidden
    assert not hidden & {"Male", "Female", "White", "Black or African American", "Male, White"}
    texts = [block for block in document.blocks if isinstance(block, Text)]
    assert any("totals do not give them back" in block.text for block in texts)
    assert "banner" not in {block.style for block in texts}


def test_the_category_of_the_only_hire_is_hidden():
    people = [(sex, "White", True, True, False) for sex in SEXES[:2] for _ in range(50)]
    report = build_report([*people, ("Female", "White", True, True, True)])

    for table, grid, _ in read_tables(report, public_summary(report, CONTEXT)):
        if table.stage == "decision":
            assert {row[2] for row in grid.rows if row[1] != "0"} == {HIDDEN}

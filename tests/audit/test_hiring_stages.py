import random

import pytest

from evenhand.audit import render, words
from evenhand.audit.applicant import Applicant, StageResult
from evenhand.audit.outcomes import Layout, audit_file
from evenhand.audit.report import Context
from evenhand.audit.rows import write_rows
from evenhand.audit.screening import audit_applicants
from evenhand.spreadsheet import SpreadsheetError

STAGES = ["CV screen", "Phone interview", "On-site interview"]
# Per sex: how many fail each stage, then how many pass them all. Only the last stage is biased.
FUNNELS = {"Female": [200, 100, 270, 30], "Male": [200, 100, 150, 150]}
PEOPLE = [
    (sex, passed_count)
    for sex, counts in FUNNELS.items()
    for passed_count, count in enumerate(counts)
    for _ in range(count)
]
EXPECTED_TABLES = [
    {"Male": (400, 600), "Female": (400, 600)},
    {"Male": (300, 400), "Female": (300, 400)},
    {"Male": (150, 300), "Female": (30, 300)},
]


def audit_lines(header, lines, **layout):
    return audit_file("\n".join([header, *lines]).encode(), Layout(**layout))


def build_stage_rows(template="p{id}@example.com,{sex},{stage},{result}", stages=STAGES):
    return [
        template.format(
            id=person_id,
            sex=sex,
            stage=stage,
            result="Passed" if index < passed_count else "Failed",
            final="Hired" if passed_count == 3 else "Rejected",
        )
        for person_id, (sex, passed_count) in enumerate(PEOPLE)
        for index, stage in enumerate(stages[: passed_count + 1])
    ]


def build_last_stage_rows(stages):
    return [f"{sex},{stages[min(n, 2)]},{'yes' if n == 3 else 'no'}" for sex, n in PEOPLE]


def get_counts(table):
    return {row.group[0]: (row.hits, row.applicants) for row in table.rows}


def assert_last_stage_is_biased(report, stages=STAGES):
    tables = [table for table in report.tables if table.hiring_stage and table.by == ["sex"]]
    assert [table.hiring_stage for table in tables] == stages
    assert list(map(get_counts, tables)) == EXPECTED_TABLES
    assert [table.rows[1].finding for table in tables] == [
        "no_adverse_impact",
        "no_adverse_impact",
        "adverse_impact",
    ]
    decisions = next(table for table in report.tables if table.stage == "decision")
    assert get_counts(decisions) == {"Male": (150, 600), "Female": (30, 600)}
    assert [stage for stage in stages if f"“{stage}”" in words.headline(report)] == stages[2:]


@pytest.mark.parametrize(
    "header",
    ["Candidate ID,Gender,Stage,Result", "Email,Gender,Stage,Result", "Kuka,Gender,Vaihe,Result"],
)
@pytest.mark.parametrize("stages", [STAGES, ["Zeta", "Alpha", "Mu"]])
def test_row_per_stage_in_any_order_under_any_heading(header, stages):
    lines = build_stage_rows(stages=stages)
    random.Random(0).shuffle(lines)
    assert_last_stage_is_biased(audit_lines(header, lines), stages)


def test_final_outcome_repeated_on_each_row():
    lines = build_stage_rows("{id},{sex},{stage},{final}")
    assert_last_stage_is_biased(audit_lines("Who,Gender,Stage,Outcome", lines))


@pytest.mark.parametrize(
    ("heading", "stages"),
    [
        ("Last stage reached", STAGES),
        ("How far", STAGES),
        ("Etapa", ["Triagem", "Entrevista por telefone", "Entrevista presencial"]),
        ("Stage", ["Round 1", "Round 2", "Round 3"]),
    ],
)
def test_last_stage_reached(heading, stages):
    report = audit_lines(f"Gender,{heading},Selected", build_last_stage_rows(stages))
    assert_last_stage_is_biased(report, stages)


def test_last_stage_without_an_outcome_column():
    lines = [f"{sex},{[*STAGES, 'Hired'][passed_count]}" for sex, passed_count in PEOPLE]
    assert_last_stage_is_biased(audit_lines("Gender,Stage", [*lines, "Male,Withdrawn"]))


def test_unknown_stage_order_is_not_guessed():
    stages = ["Zeta", "Alpha", "Mu"]
    lines = build_last_stage_rows(stages)
    report = audit_lines("Gender,Stage,Selected", lines)
    assert {table.hiring_stage for table in report.tables} == {None, "Mu"}
    assert "no table: 'Alpha', 'Zeta'" in report.notes[1]
    ordered = audit_lines("Gender,Stage,Selected", lines, stage_order=stages)
    assert_last_stage_is_biased(ordered, stages)


@pytest.mark.parametrize("heading", ["Stage", "Vaihe"])
def test_row_per_stage_without_ids(heading):
    stages = ["Zeta", "Alpha", "Mu"]
    lines = build_stage_rows("{sex},{stage},{result}", stages)
    random.Random(0).shuffle(lines)
    assert_last_stage_is_biased(audit_lines(f"Gender,{heading},Result", lines), stages)


def test_row_per_stage_without_ids_is_refused_if_counts_disagree():
    lines = build_stage_rows("{sex},{stage},{result}") + [f"Male,{STAGES[2]},Failed"] * 30
    with pytest.raises(SpreadsheetError, match="once for each stage"):
        audit_lines("Gender,Stage,Result", lines)


@pytest.mark.parametrize("heading", ["Candidate ID", "Name"])
def test_merged_cells_continue_an_applicant(heading):
    lines = [
        line if STAGES[0] in line else ",,," + line.split(",", 3)[3]
        for line in build_stage_rows("{id},Nurse,{sex},{stage},{result}")
    ]
    assert_last_stage_is_biased(audit_lines(f"{heading},Job,Gender,Stage,Result", lines))


def test_hires_without_a_stage_passed_every_stage():
    lines = [f"{sex},Hired," if n == 3 else f"{sex},Rejected,{STAGES[n]}" for sex, n in PEOPLE]
    assert_last_stage_is_biased(audit_lines("Gender,Outcome,Rejected at", lines))


def test_stage_that_records_only_rejections():
    lines = [line.replace(f"{STAGES[2]},Passed", "Hired,Hired") for line in build_stage_rows()]
    assert_last_stage_is_biased(audit_lines("Email,Gender,Stage,Result", lines))


def test_status_log_without_stages_is_refused():
    with pytest.raises(SpreadsheetError, match="'Who' lists applicants again"):
        audit_lines("Who,Gender,Result", build_stage_rows("p{id},{sex},{result}"))


def test_repeated_email_addresses_count_once():
    lines = build_stage_rows("p{id}@example.com,{sex},{final}")
    assert audit_lines("Contact,Gender,Outcome", lines).applicants == len(PEOPLE)


def test_applicant_between_stages_is_undecided():
    lines = [*build_stage_rows(), "waiting@example.com,Female,CV screen,Passed"]
    report = audit_lines("Email,Gender,Stage,Result", lines)
    assert report.tables[0].not_counted == {"undecided": 1}


def test_namesakes_are_not_merged():
    rng = random.Random(1)
    lines = [
        f"{sex}{rng.randrange(300)},{line}"
        for (sex, _), line in zip(PEOPLE, build_last_stage_rows(STAGES), strict=True)
    ]
    assert_last_stage_is_biased(audit_lines("First name,Gender,Stage,Selected", lines))


def test_exported_rows_reproduce_the_stage_tables():
    applicants = [
        Applicant(
            vacancy="Nurse",
            groups={"sex": sex},
            outcome="hired" if passed_count == 3 else "rejected",
            stages=[
                StageResult(stage=stage, outcome="advanced" if index < passed_count else "rejected")
                for index, stage in enumerate(STAGES[: passed_count + 1])
            ],
        )
        for sex, passed_count in PEOPLE
    ]
    report = audit_applicants(applicants)
    assert_last_stage_is_biased(report)
    assert audit_file(write_rows(applicants)).tables == report.tables
    html = render.to_html(render.full_report(report, Context(audit_date="2027-01-08")))
    assert "Hiring stage: On-site interview" in html
    assert "established at “On-site interview”, and not at “CV screen” or “Phone interview”" in html


def test_last_stage_file_with_many_hires_is_not_a_row_per_stage():
    lines = ["F,Screen,no"] * 20 + ["F,Interview,no"] * 10 + ["F,Interview,yes"] * 40
    report = audit_lines("Gender,Stage,Selected", lines)
    assert [get_counts(table)["Female"] for table in report.tables] == [
        (40, 70),
        (50, 70),
        (40, 50),
    ]

import pytest

from evenhand.audit.categories import EEO1_CATEGORIES
from evenhand.audit.outcomes import Layout, audit_file
from evenhand.spreadsheet import SpreadsheetError

# The worked examples of 6 RCNY 5-301, as (hits, applicants, impact ratio); men, then women.
SELECTED_BY_SEX = [(667, 1390, 1.0), (555, 1181, 0.979)]
SCORED_BY_SEX = [(50, 92, 1.0), (34, 76, 0.82)]
SELECTED = [
    *[(90, 205, 0.841), (215, 412, 1.0), (95, 226, 0.806), (37, 87, 0.815), (167, 321, 0.997)],
    *[(11, 24, 0.878), (52, 115, 0.866)],
    *[(82, 190, 0.827), (197, 385, 0.981), (75, 164, 0.876), (15, 32, 0.898), (135, 295, 0.877)],
    *[(7, 17, 0.789), (44, 98, 0.860)],
]
SCORED = [
    *[(12, 16, 1.0), (7, 20, 0.47), (10, 20, 0.67), (3, 4, 1.0), (7, 12, 0.78), (5, 8, 0.83)],
    *[(6, 12, 0.67), (6, 12, 0.67), (8, 20, 0.53), (6, 12, 0.67), (2, 4, 0.67), (3, 12, 0.33)],
    *[(5, 8, 0.83), (4, 8, 0.67)],
]
CLEAN = "sex,selected,score\nMale,1,1200.5\nMale,0,7.25\nFemale,0,80\nFemale,0,9.5\nFemale,1,95\n"


def audit(text, **layout):
    return audit_file(text.encode(), Layout(**layout))


def counts(table):
    return {row.group[0]: (row.hits, row.applicants) for row in table.rows if row.applicants}


@pytest.mark.parametrize(
    ("column", "example", "rounding"),
    [
        ("selected", SELECTED_BY_SEX, 0.001),
        ("selected", SELECTED, 0.001),
        ("score", SCORED_BY_SEX, 0.005),
        ("score", SCORED, 0.005),
    ],
)
def test_the_rules_worked_examples(column, example, rounding):
    races = EEO1_CATEGORIES if len(example) > 2 else [""]
    groups = [f"{sex},{race}" for sex in "MF" for race in races]
    lines = [f"sex,race,{column}"]
    for group, (hits, size, _) in zip(groups, example, strict=True):
        lines += [f"{group},1"] * hits + [f"{group},0"] * (size - hits)
    table = audit("\n".join(lines)).tables[2 if len(example) > 2 else 0]
    assert [(row.hits, row.applicants) for row in table.rows] == [row[:2] for row in example]
    ratios = [row.impact_ratio for row in table.rows]
    assert ratios == pytest.approx([row[2] for row in example], abs=rounding)


@pytest.mark.parametrize(
    "text",
    [
        "Hiring 2026\n\nGENDER;Hired?;Total score\nM;Yes;1.200,5\nm;n;7,25\nF;NO;80\n"
        "w;0;9,5\nf;Y;95",
        'Sex,Outcome,Score\nman,TRUE,"1,200.50"\nm,False,7.25\nF,0.0,80\n'
        "F,not-selected,9.5\nF,1.0,95",
        "sex\tstatus\tscore\nM\tHired\t1 200,5\nM\tRejected\t7.25\nF\tno\t80\nF\tno\t9,5\nF\tx\t95",
        CLEAN + "\nExported on 2 January\n",
        CLEAN + "Total,2,1392.25\n",
        CLEAN + "Total (5 applicants),2,1392.25\nAverage score,0.4,278.45\nExported on Monday\n",
        "name,sex,selected,score\na,M,1,1200.5\nb,M,0,7.25\n,M Total,1,1207.75\n"
        "c,F,0,80\nd,F,0,9.5\nAverage,F,1,95\nSubtotal:,,1,184.5\nMedian,,,80",
    ],
)
def test_files_as_people_save_them(text):
    found, clean = audit(text), audit(CLEAN)
    assert (found.tables, found.distributions) == (clean.tables, clean.distributions)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sex,name\nM,x", "No column headed 'selected'.*--selected"),
        ("sex,hired,interviewed\nM,1,1", "'hired' or 'interviewed'"),
        ("sex,selected\nM,1\nF,maybe", "Line 3, column 'selected': 'maybe'"),
        ("sex,selected\nM,1\nF,-1", "'-1' is not a yes or a no"),
        ("sex,selected\nM,x\nF,", "Line 3.*--blank"),
        ("sex;score\nM;1,234\nF;987", "Line 2.*--decimal"),
        ("sex,score\nM,7/10", "Line 2.*not a number"),
        ("sex,score\nM,1e999", "not a number"),
        ("sex,score\nM,80%\nF,0.9", "percentage"),
        ("sex,selected\n1,1\n2,0", "not a known sex.*--group"),
        ("sex,selected\n" + "H,1\nM,0\n" * 20, "'H' is not a known sex"),
        ("sex,selected\nH,1\nM,0\nM,1\nH,0", "'H' is not a known sex"),
        ("candidate id,sex,selected\n7,M,1\n7,M,0", "Lines 2 and 3"),
        ("sex,selected\n", "No row"),
        ("sex,score,status\nM,3,Hired\nF,2,Rejected\nF,1,Interview", "'Interview' is not a yes"),
    ],
)
def test_doubt_is_named_and_never_guessed(text, message):
    with pytest.raises(SpreadsheetError, match=message):
        audit(text)


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("q1,q2\nM,1\nF,0", {"named": {"sex": "Q1", "selected": "q2"}}),
        ("sex,hired,rating\nM,1,good\nF,0,poor", {"ignored": ["Rating"]}),
        ("sex,selected\nM,x\nF,", {"blank": "rejected"}),
        ("sex,status\nM,Round 2\nF,Round 1\nF,withdrew", {"selected_values": ["round 2"]}),
        ("sex;score\nM;1,234\nF;987", {"decimal": "."}),
        ("candidate id,sex,selected\n7,M,1\n8,F,0\n7,M,1", {}),
        ("sex,selected,count\nM,1,4\nF,0,2", {"ignored": ["count"]}),
        ("applicants,sex,selected\nAnn Example,F,0\nBo Example,M,1", {}),
        ("sex,score,status\nM,2,Employee\nF,1,External", {}),
    ],
)
def test_options_settle_the_doubt(text, layout):
    assert counts(audit(text, **layout).tables[0]) == {"Male": (1, 1), "Female": (0, 1)}


def test_undecided_and_withdrawn_are_not_rejected():
    table = audit("sex,decision\nF,hired\nF,rejected\nF,\nF,Withdrawn\nQ,hired").tables[0]
    assert counts(table) == {"Female": (1, 2)}
    assert (table.not_counted, table.unknown) == ({"withdrawn": 1, "undecided": 1}, 1)


def test_ties_at_the_median_are_not_above_it():
    assert counts(audit("sex,score\nM,1\nM,2\nF,2\nF,2\nF,3\nF,n/a").tables[0]) == {
        "Male": (0, 2),
        "Female": (1, 3),
    }


def test_many_ties_at_the_median_are_pointed_out():
    report = audit("sex,score\n" + "M,5\n" * 7 + "M,4\n" * 3 + "F,5\n" * 4 + "F,4\n" * 6)
    assert [row.impact_ratio for row in report.tables[0].rows] == [None, None]
    assert "11 of 20 scores equal the median" in report.notes[-1]
    assert len(audit(CLEAN).notes) == 1


def test_people_are_not_taken_for_totals_or_for_one_another():
    text = "job,candidate id,sex,hired\n" + "Total Rewards Analyst,N/A,,1\n" * 3 + "Cook,1,F,0"
    assert audit(text).applicants == 4


def test_what_a_named_value_turns_down_is_listed():
    text = "sex,score,status\nM,1,Round 2\nM,2,Offer made\nF,3,Withdrawn by candidate\nF,4,New"
    report = audit(text, selected_values=["Round 2"])
    assert report.tables[1].not_counted == {"withdrawn": 1, "undecided": 1}
    assert report.notes[1].endswith("not selected: 'Offer made' (1).")


def test_hispanic_origin_in_its_own_column():
    text = "race,ethnicity,hired\nWhite,Hispanic or Latino,1\nWhite,Not Hispanic or Latino,0"
    assert counts(audit(text).tables[0]) == {"Hispanic or Latino": (1, 1), "White": (0, 1)}


def test_an_employers_own_categories():
    text = "Race,hired\nWhite British,1\nWHITE BRITISH,0\nBangladeshi,1"
    (table,) = audit(text, groups=["Race"]).tables
    assert counts(table) == {"Bangladeshi": (1, 1), "White british": (1, 2)}


def test_a_person_counts_once_in_each_vacancy():
    report = audit("applicant id,job,sex,hired\n1,Nurse,F,1\n1,Cook,F,0\n2,NURSE,M,0")
    assert (report.applicants, report.vacancies) == (3, 2)


def test_ruled_lines_are_not_applicants_and_wide_digits_are_numbers():
    report = audit_file("```\nsex,score\n---,---\nM,８４．５\n,-\nF,1 000.5\n```".encode())
    assert (report.applicants, report.tables[0].median) == (2, 542.5)


@pytest.mark.parametrize(
    "title",
    [
        "Job:,Nurse,Status:,Open,Applicants:,4\n\n",
        "Gender:,All,Race:,All,Status:,All\nPrinted today\n",
        "Gender,All,Status,All\n",
        "Report\nGender,All,Status,All\n\n",
    ],
)
def test_a_title_that_holds_headings_is_not_the_header(title):
    report = audit(f"{title}Gender,Name,Hired\nF,a,yes\nM,b,no\nF,c,no\n")
    assert report.notes[0] == "Columns read: sex from 'Gender', selected from 'Hired'."
    assert counts(report.tables[0]) == {"Female": (1, 2), "Male": (0, 1)}
    assert report.tables[0].unknown == 0


RECORDS = "White,No,Rejected\nHispanic or Latino,Disabled,Hired\nWhite,No,Hired\n"


@pytest.mark.parametrize(
    ("header", "named"), [("Race,Q7,Decision", {}), ("Race,Q7,Q8", {"selected": "Q8"})]
)
def test_a_record_whose_answers_are_headings_is_counted(header, named):
    table = audit(f"{header}\n{RECORDS}", named=named).tables[0]
    assert counts(table) == {"White": (1, 2), "Hispanic or Latino": (1, 1)}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (f"Race,Q7,Q8\n{RECORDS}", "No column headed 'selected'.*Line 1 has 'Race'"),
        (f"Q6,Q7,Q8\n{RECORDS}", "No column headed.*If line 3 is the header"),
        ("Sex,Race,Hired\nGender,Q2,Hired\nF,White,1\n", "Lines 1 and 2 could each be the header"),
        ("Sex,Hired\nF,1\nM,0\n\nGender,Hired\nF,1\n", "Lines 1 and 5 could each be the header"),
    ],
)
def test_a_header_in_doubt_is_not_guessed(text, why):
    with pytest.raises(SpreadsheetError, match=why):
        audit(text)


def test_a_last_applicant_named_sum_is_counted():
    rows = "Surname,Sex,Hired\nLee,M,0\nFox,F,0\n"
    assert counts(audit(f"{rows}Sum,F,1").tables[0]) == {"Female": (1, 2), "Male": (0, 1)}
    assert counts(audit(f"{rows}Sum,,0").tables[0]) == {"Female": (0, 1), "Male": (0, 1)}


def test_a_heading_is_known_however_its_accent_is_stored():
    assert counts(audit("Ge\u0301nero,Hired\nF,1\nM,0").tables[0])["Female"] == (1, 1)


def test_a_repeated_header_with_colons_loses_no_page():
    page = "Sex:,Name,Hired:\nF,a,1\nM,b,0\n"
    assert counts(audit(page * 2).tables[0]) == {"Female": (2, 2), "Male": (0, 2)}

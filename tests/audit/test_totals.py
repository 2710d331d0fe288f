import random

import pytest

from evenhand.audit.outcomes import Layout, audit_file
from evenhand.spreadsheet import SpreadsheetError

EXPECTED_COUNTS = {"Female": (5, 200), "Male": (40, 200)}
LONG_ROWS = "Female,Hired,5\nFemale,Rejected,195\nMale,Hired,40\nMale,Rejected,160\n"


def audit_text(text, **layout):
    return audit_file(text.encode(), Layout(**layout))


def get_counts(report):
    table = next(t for t in report.tables if t.stage == "decision" and t.by == ["sex"])
    return {row.group[0]: (row.hits, row.applicants) for row in table.rows if row.applicants}


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"Gender,Outcome,{heading}\n{LONG_ROWS}"
            for heading in ("Total", "Count of Candidate ID", "N", "Anzahl", "Nombre de candidats")
        ),
        f"Gender,Outcome,Total\n{LONG_ROWS}Grand Total,,400",
        f"Gender,Outcome,Total\n{LONG_ROWS}Everyone,Hired,45\nEveryone,Rejected,355",
        f"Gender,Outcome,Total\n{LONG_ROWS}Female,All,200\nMale,All,200",
        "Gender,Outcome,Count of ID\nFemale,Hired,5\n,Rejected,195\nFemale Total,,200\n"
        "Male,Hired,40\n,Rejected,160\nMale Total,,200\nGrand Total,,400",
        "Płeć;Wynik;Liczba osób\nK;Zatrudniona;5\nK;Odrzucona;195\nM;Zatrudniony;40\n"
        "M;Odrzucony;160\nRazem;;400",
        "Sexe;Décision;Effectif;Part\nF;Retenue;5;2,5%\nF;Refusée;195;97,5%\nH;Retenu;40;20%\n"
        "H;Refusé;160;80%",
        "Year,Gender,Outcome,Total\n2025,F,Hired,2\n2025,F,Rejected,95\n2025,M,Hired,15\n"
        "2025,M,Rejected,70\n2026,F,Hired,3\n2026,F,Rejected,100\n2026,M,Hired,25\n2026,M,Rejected,90",
        "Site,Gender,Hired,Total\nA,F,1,2\nA,F,0,95\nA,M,1,15\nA,M,0,70\nB,F,1,3\nB,F,0,100\n"
        "B,M,1,25\nB,M,0,90",
        "Gender,Outcome,Total\nF,yes,5.00E+00\nF,no,1.95E+02\nM,yes,4e1\nM,no,1.6e2",
        "Gender,Applicants,Selected\nFemale,200,5\nMale,200,40",
        "Gender,Hired,Total,Rate\nFemale,5,200,2.5%\nMale,40,200,20%\nAll,45,400,11%",
        "Count of ID,Column Labels\nRow Labels,Hired,Rejected,Grand Total\nFemale,5,195,200\n"
        "Male,40,160,200\nGrand Total,45,355,400",
        "Gender,Applied,Hired\nFemale,200,5\nMale,200,40",
        "Row Labels,Count of ID,Sum of Hired\nFemale,200,5\nMale,200,40\nGrand Total,400,45",
        "Count of ID,Column Labels\nRow Labels,No,Yes,Grand Total\nF,195,5,200\nM,160,40,200",
        "Year,2026\n\nCount of ID,Column Labels\nRow Labels,F,M\nHired,5,40\nRejected,195,160",
        "Sexe;Statut;Nombre\nFemme;Embauché(e);5\nFemme;Refusé(e);195\nHomme;Retenu·e;40\n"
        "Homme;Rechazado/a;160",
        'Job,Outcome,F,M\n"Night\nnurse",Hired,5,40\n,Rejected,195,160',
        "gender,0,1\nF,195,5\nM,160,40",
        "Outcome,Female,Male\nHired,5,40\nRejected,195,160",
        ",Female,Male,All\nApplicants,200,200,400\nHired,5,40,45",
        "Anzahl von ID;Spaltenbeschriftungen\n"
        "Zeilenbeschriftungen;männlich;weiblich;Gesamtergebnis\n"
        "Abgelehnt;160;195;355\nEingestellt;40;5;45\nGesamtergebnis;200;200;400",
        "Job,Outcome,Female,Male\nA,Hired,2,15\n,Rejected,95,70\nA Total,,97,85\nB,Hired,3,25\n"
        ",Rejected,100,90\nB Total,,103,115\nGrand Total,,200,200",
        "Race,Outcome,F,M\nWhite,yes,2,15\nWhite,no,95,70\nAsian,yes,3,25\nAsian,no,100,90",
        "Row Labels,Count of ID\nFemale,200\nHired,5\nRejected,195\nMale,200\nHired,40\n"
        "Rejected,160\nGrand Total,400",
        "Row Labels,Hired,Rejected\nNurse,23,177\nFemale,3,97\nMale,20,80\nClerk,22,178\n"
        "Female,2,98\nMale,20,80\nGrand Total,45,355",
        "Stage,Gender,Applicants,Passed\nScreen,F,200,100\nScreen,M,200,100\nOn-site,F,100,5\n"
        "On-site,M,100,40",
        "Geschlecht;Eingestellt;Abgelehnt;Zurückgezogen\nw;5;195;\nm;40;160;3\nGesamt;45;355;3",
    ],
)
def test_totals_are_read_as_counts(text):
    report = audit_text(text)
    assert get_counts(report) == EXPECTED_COUNTS
    assert (report.tables[0].unknown, report.tables[0].rows[1].impact_ratio) == (0, 0.125)


@pytest.mark.parametrize("heading", ["Value", "Lukumäärä", "#", "", "Candidate ID"])
def test_unknown_count_heading_requires_confirmation(heading):
    with pytest.raises(SpreadsheetError, match=r"looks like a count.*--count"):
        audit_text(f"Gender,Outcome,{heading}\n{LONG_ROWS}")


def test_count_option_names_the_column():
    report = audit_text(f"Gender,Outcome,Value\n{LONG_ROWS}", named={"count": "Value"})
    assert get_counts(report) == EXPECTED_COUNTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"Gender,Outcome,Total\n{LONG_ROWS.replace(',5', ',<10')}", "'<10' is not a whole number"),
        (f"Gender,Outcome,Total\n{LONG_ROWS * 2}", "looks like a count"),
        ("Gender,Outcome,Share\nF,Hired,2%\nF,Rejected,98%\nM,Hired,20%\nM,Rejected,80%", "totals"),
        (
            "Sex,Outcome,N\nF,yes,5 (3%)\nF,no,195 (97%)\nM,yes,40 (20%)\nM,no,160 (80%)",
            "whole number",
        ),
        ("Gender,Applicants,Hired\nF,200,1\nM,200,0", "looks like a count"),
        ("Gender,Score,N\nF,61.5,200\nM,70.2,200", "no average scores"),
        ("Gender,Hired\nF,5\nM,40", "A table of totals needs"),
        ("Gender,Applicants,Hired\nF,4,5\nM,200,40", "Line 2: the outcomes do not add up"),
        ("Outcome,Female,Male\nHired,2.5%,20%\nRejected,97.5%,80%", "A pivot table needs"),
        ("Row Labels,Hired,Rejected\nF,5,9\nA,5,9\nX,5,9\nM,4,9\nA,4,9\nX,4,9", "tabular form"),
        ("Sex,Status,N\nF,Applied,200\nF,Hired,5\nM,Applied,200\nM,Hired,40", "no row counts"),
        (
            "Row Labels,Hired,Total,Rate\nNurse,3,10,30%\nF,1,5,20%\nM,2,5,40%\nClerk,5,20,25%\n"
            "F,2,10,20%\nM,3,10,30%",
            "counts applicants twice",
        ),
        ("Key,Sex,Outcome,Total\na,F,yes,5\nb,F,no,195\nc,M,yes,40\nd,M,no,160", "like a count"),
        (f"Gender,Outcome,Count of Name\n{LONG_ROWS * 30}", "looks like a count"),
        (
            "Gender,Stage,Count\nF,Screen,200\nF,Offer,5\nM,Screen,200\nM,Offer,40",
            "need an outcome",
        ),
        ("Gender,Applicants,Hired\nF,9000000,5\nM,200,40", "more than 2,000,000"),
    ],
)
def test_ambiguous_totals_are_refused(text, message):
    with pytest.raises(SpreadsheetError, match=message):
        audit_text(text)


@pytest.mark.parametrize("row_count", [12, 40, 400])
@pytest.mark.parametrize(
    "headings",
    [["Age"], ["Years"], ["Age", "Years", "Score"], ["Name", "Total"], ["City", "Salary", "Years"]],
)
def test_numeric_columns_of_individuals_are_not_counts(row_count, headings):
    for seed in range(10):
        rng = random.Random(seed)
        lines = [",".join(["Gender", "Hired", *headings])]
        for index in range(row_count):
            values = {
                "Age": rng.randint(20, 65),
                "Name": f"Person {index}",
                "City": rng.choice("ABCDEFGH"),
                "Salary": rng.randint(30, 90) * 1000,
            }
            row = [values.get(heading, rng.randint(0, 25)) for heading in headings]
            lines.append(",".join(map(str, [rng.choice("MF"), rng.choice(["yes", "no"]), *row])))
        assert audit_text("\n".join(lines)).applicants == row_count


@pytest.mark.parametrize("heading", ["Week", "Req", "Job ID"])
def test_totals_with_many_numeric_labels(heading):
    rows = [f"{label},{row}" for label in range(1, 31) for row in LONG_ROWS.splitlines()]
    report = audit_text("\n".join([f"{heading},Gender,Outcome,Total", *rows]))
    assert get_counts(report) == {"Female": (150, 6000), "Male": (1200, 6000)}


def test_matched_pairs_are_not_totals():
    rng = random.Random(0)
    rows = [f"{i},{sex},{rng.choice('01')},{rng.randrange(20)}" for i in range(99) for sex in "FM"]
    assert audit_text("\n".join(["Advert,Gender,Callback,Years", *rows])).applicants == 198


def test_nested_labels_are_not_counted_twice_when_named():
    text = "Row Labels,Hired,Rejected\nA,3,7\nF,1,4\nM,2,3\nB,5,9\nF,2,4\nM,3,5"
    with pytest.raises(SpreadsheetError, match="leave out the option that names 'Row Labels'"):
        audit_text(text, named={"sex": "Row Labels"})

"""One requirement at a time: is it met, and by which passage?"""

import pytest

CV = """[NAME]

Experience
{title}, Acme Ltd, {dates}
- {did}
- Attended the weekly planning meeting with the rest of the department.

Education
{degree}, Northfield University, 2015

{extra}
"""
USUAL = {
    "title": "Analyst",
    "dates": "Jan 2018 - Jan 2024",
    "did": "Prepared monthly reports for the head of the department.",
    "degree": "Bachelor of Arts in History",
    "extra": "",
}
NURSE = {"title": "Staff Nurse", "did": "Gave medication and wound care on a surgical ward."}
ACCOUNTANT = {"title": "Accountant", "did": "Prepared journal entries and financial statements."}
DEVELOPER = {"title": "Software Engineer", "did": "Built the billing service in Python and Django."}


def licences(line):
    return {"extra": f"Certifications\n{line}"}


@pytest.fixture
def judge(match):
    def judge(requirement, **changes):
        cv = CV.format(**USUAL | changes)
        (result,) = match(f"Specialist\nRequirements:\n- {requirement}", cv).requirements
        assert all(quote in cv for quote in result.evidence)
        assert bool(result.evidence) == (result.met != "not_stated")
        return result

    return judge


@pytest.mark.parametrize(
    ("requirement", "changes", "met"),
    [
        ("Kubernetes", {"did": "Moved forty services to k8s in one quarter."}, "yes"),
        ("SQL", {"did": "Tuned slow PostgreSQL queries for the reporting team."}, "yes"),
        ("PostgreSQL", {"extra": "Skills\nSQL, Excel"}, "not_stated"),
        ("Kubernetes", {}, "not_stated"),
        ("Kubernetes", {"did": "I have no experience with Kubernetes so far."}, "no"),
        ("Kubernetes", {"extra": "Skills\nCurrently learning Kubernetes"}, "no"),
        ("Experience with Java", DEVELOPER, "not_stated"),
        ("Python or Java", DEVELOPER, "yes"),
        ("Python and Java", DEVELOPER, "partly"),
        ("Experience with Zorblax", {"extra": "Skills\nExcel, Zorblax, Word, Visio"}, "yes"),
        ("Experience with Zorblax", {"did": "I have never used Zorblax at work."}, "not_stated"),
        (
            "Experience of month-end close",
            {"did": "Closed the books each month for three companies."},
            "yes",
        ),
        (
            "Experience caring for zoo animals",
            {"did": "Fed and cared for the zoo's animals."},
            "yes",
        ),
        ("Experience caring for zoo animals", {}, "not_stated"),
        ("CPA required", licences("Certified Public Accountant"), "yes"),
        ("CPA required", ACCOUNTANT | licences("CPA candidate"), "no"),
        ("CPA required", ACCOUNTANT, "not_stated"),
        ("Current RN license", NURSE | licences("Licensed Practical Nurse (LPN)"), "not_stated"),
        ("Texas RN license", NURSE | licences("Registered Nurse, State of Texas"), "yes"),
        ("RN license in TX", NURSE | licences("Registered Nurse, State of Texas"), "yes"),
        ("Texas RN license", NURSE | licences("Registered Nurse, State of Ohio"), "partly"),
        ("Texas RN license", NURSE | licences("Registered Nurse, multistate license"), "yes"),
        ("California RN license", NURSE | licences("RN, multistate license"), "partly"),
        ("Texas RN license", NURSE | licences("RN (Ohio)\nTexas Food Handler Card"), "partly"),
        ("Texas RN license", NURSE | licences("RN, Ohio\nRN, Texas (expired)"), "partly"),
        ("RN with ICU experience", NURSE | licences("Registered Nurse"), "partly"),
        ("CPA or CPA candidate", ACCOUNTANT | licences("CPA candidate"), "yes"),
        ("CPA or XYZ", licences("XYZ"), "yes"),
        ("CPA or MBA", {"degree": "MBA"}, "yes"),
        ("MBA, CPA or CMA", licences("CPA"), "yes"),
        ("Zorblax and SAP", {"extra": "Skills\nSAP, Excel"}, "partly"),
        ("Excel and IDEA", {"did": "Had the idea of tracking stock in MS Excel."}, "partly"),
        ("Tableau or similar", {"extra": "Skills\nPower BI, SQL"}, "yes"),
        ("Word and Excel", {"extra": "Skills\nMicrosoft Office, SQL"}, "partly"),
        ("Knowledge of IEC 99901", {"did": "Tested devices to IEC 99902."}, "partly"),
        ("2 years of supervisory experience", {"title": "Store Manager"}, "yes"),
        ("2 years of supervisory experience", {}, "not_stated"),
        ("3 years of mechanical engineering", DEVELOPER, "partly"),
        ("5 years of Python", DEVELOPER | {"dates": "2023 - 2024"}, "no"),
        ("5 years of Python", {"extra": "Summary\nI have 10 years of Python."}, "partly"),
        ("Tableau certification", {"did": "Built sales dashboards in Tableau."}, "not_stated"),
        ("3+ years of accounting experience", ACCOUNTANT, "yes"),
        ("10 years of accounting experience", ACCOUNTANT, "partly"),
        ("5 years of accounting experience", ACCOUNTANT | {"dates": "2023 - 2024"}, "no"),
        ("3+ years of accounting experience", NURSE, "not_stated"),
        ("3 years of Python", DEVELOPER, "yes"),
        ("3 years of Java", DEVELOPER, "not_stated"),
        ("5 years of work experience", {}, "yes"),
        ("Bachelor's degree", {}, "yes"),
        ("High school diploma or GED", {}, "yes"),
        ("Master's degree", {}, "no"),
        ("Bachelor's degree in Computer Science", {}, "partly"),
        ("Bachelor's degree in History or Politics", {}, "yes"),
        ("Bachelor's degree in Nursing", {"degree": "BSN"}, "yes"),
        ("JD required", {"degree": "PhD in Chemistry"}, "partly"),
        ("Master's degree", {"degree": "Master of Science (in progress)"}, "no"),
        ("Fluent Spanish", {"extra": "Languages\nSpanish (fluent)"}, "yes"),
        ("Fluent Spanish", {"extra": "Languages\nSpanish (basic)"}, "partly"),
        ("English and Spanish", {"extra": "Languages\nSpanish (fluent)"}, "yes"),
        ("Fluent Spanish", {"did": "Sold software to the Spanish market."}, "not_stated"),
    ],
)
def test_met(judge, requirement, changes, met):
    assert judge(requirement, **changes).met == met


def test_experience_stands_in_for_a_degree_only_when_the_advert_says_so(match):
    cv = CV.format(**USUAL | DEVELOPER | {"degree": "High School Diploma"})
    advert = "Software Engineer\nRequirements:\n- BS in Computer Science"
    assert match(advert, cv).requirements[0].met == "no"
    assert match(advert + " or equivalent experience", cv).requirements[0].met == "yes"


def test_evidence_from_a_job_comes_before_a_list(judge):
    result = judge("Python", **DEVELOPER, extra="Skills\nPython, Git, Linux, Excel")
    assert result.evidence == [DEVELOPER["did"], "Python, Git, Linux, Excel"]


DUTIES = ["planning weekly staff rotas", "repairing hydraulic presses", "caring for zoo animals"]


@pytest.mark.parametrize("duty", DUTIES)
@pytest.mark.parametrize(
    "line",
    [
        "No experience with {}.",
        "Hoping to get into {} one day.",
        "Interested in {}.",
        "Opened the post and would like to try {}.",
        "My manager was in charge of {}.",
        "Sat next to the team that was {}.",
        "The job of {} was handled by a colleague.",
    ],
)
def test_a_duty_that_is_not_claimed_is_not_met(judge, line, duty):
    assert judge(f"Experience {duty}", did=line.format(duty)).met in ("no", "not_stated")


@pytest.mark.parametrize("duty", DUTIES)
@pytest.mark.parametrize(
    "line",
    [
        "Promoted by my manager to take over {}.",
        "Led the team that was {}.",
        "Never missed a day of {}.",
        "Spent years {} and hope to move into sales.",
    ],
)
def test_a_duty_that_is_claimed_beside_a_cue_is_met(judge, line, duty):
    assert judge(f"Experience {duty}", did=line.format(duty)).met == "yes"


@pytest.mark.parametrize("asked", ["Experience with Zorblax", "Experience of beekeeping"])
def test_a_wish_at_the_end_of_a_long_claim_is_not_met(judge, asked):
    did = "Prepared monthly reports for the head of the department and hope to try {}."
    assert judge(asked, did=did.format(asked.split()[-1])).met in ("no", "not_stated")


@pytest.mark.parametrize("duty", DUTIES)
def test_years_of_one_thing_do_not_vouch_for_a_wish_for_another(judge, duty):
    asked = f"Experience {duty}"
    assert judge(asked, did=f"Six years in sales, now hoping to try {duty}.").met != "yes"
    assert judge(asked, did=f"Hoping to try sales after six years of {duty}.").met == "yes"
    wish = f"Six years in sales, now eager to learn {duty}."
    assert judge(f"3 years of experience {duty}", did=wish).met != "yes"

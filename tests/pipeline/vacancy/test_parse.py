import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import UserError
from evenhand.pipeline.vacancy import MAX_ADVERT_LENGTH, Advert, parse_advert, parse_requirement

ADVERT = """Harbour Foods has supplied restaurants since 1950.
Our buyers have 15 years of experience.

What you'll do
- Calculate overtime and holiday pay
- Administer the 401(k) plan
- Other duties as assigned

What we're looking for
- Associate's degree required; bachelor's preferred
- Experience with ADP (Kronos is a plus)
- Knowledge of overtime rules
- Proficient in Excel and able to work weekends
- Excellent communication skills
- Must be authorized to work in the US
Harbour Foods is a family business with deep roots.
Twelve depots serve the whole coast.

Nice to have
- Fluent Spanish

Benefits
- Health insurance and free Python classes
We are an equal opportunity employer.
"""


def test_a_whole_advert(linker):
    advert = parse_advert("Payroll Clerk (Part-time) - $25/hr", ADVERT, linker)
    assert advert.role == "Payroll Clerk"
    assert advert.duties == ["Calculate overtime and holiday pay", "Administer the 401(k) plan"]
    assert [(r.kind, r.text) for r in advert.requirements] == [
        ("essential", "Associate's degree required"),
        ("desirable", "bachelor's preferred"),
        ("essential", "Experience with ADP"),
        ("desirable", "Kronos is a plus"),
        ("essential", "Knowledge of overtime rules"),
        ("essential", "Proficient in Excel"),
        ("ask_candidate", "able to work weekends"),
        ("ask_candidate", "Excellent communication skills"),
        ("ask_candidate", "Must be authorized to work in the US"),
        ("desirable", "Fluent Spanish"),
    ]
    assert advert.warnings == []
    assert Advert.model_validate_json(advert.model_dump_json()) == advert


def test_requirements_are_found_in_prose(linker):
    text = (
        "You will run our books. You need a degree in finance, at least two years of audit "
        "experience, and advanced Excel. CPA preferred. We offer a competitive salary."
    )
    degree, years, excel, cpa = parse_advert("Accountant", text, linker).requirements
    assert (degree.education, degree.study_fields, degree.years) == ("bachelor", ["finance"], None)
    assert (years.years, years.years_field) == (2, "audit")
    assert excel.skills == [["Microsoft Excel"]]
    assert (cpa.kind, cpa.licences) == ("desirable", [["Certified Public Accountant"]])


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        (
            "Prepare sauces and stocks.\nOrder fresh produce.",
            ["Prepare sauces and stocks.", "Order fresh produce."],
        ),
        ("Apply today!", ["Cook"]),
        ("", ["Cook"]),
    ],
)
def test_without_requirements_the_duties_or_the_title_stand_in(linker, description, expected):
    assert [r.text for r in parse_advert("Cook", description, linker).requirements] == expected


def test_a_licence_in_the_title_is_required(linker):
    licence, _ = parse_advert("Registered Nurse", "Must have BLS.", linker).requirements
    assert (licence.kind, licence.licences, licence.weight) == (
        "essential",
        [["Registered Nurse"]],
        3,
    )


def test_a_bare_licence_is_the_one_in_the_title(linker):
    (asked,) = parse_advert("RN", "Must be licensed to practice in Texas.", linker).requirements
    assert (asked.licences, asked.jurisdictions) == ([["Registered Nurse"]], ["Texas"])


def test_a_title_that_offers_a_choice_requires_no_licence(linker):
    advert = parse_advert("LPN / Medical Assistant", "Must have Excel skills.", linker)
    assert not any(asked.licences for asked in advert.requirements)


@pytest.mark.parametrize("between", [", or ", "\nOR\n", "\n"])
def test_ways_to_qualify_are_one_requirement(linker, between):
    ways = ["Bachelor's degree and 2 years of experience", "High school diploma and 6 years in IT"]
    (asked,) = parse_advert("Clerk", "Requirements:\n" + between.join(ways), linker).requirements
    found = [(way.education, way.years) for way in (asked, *asked.alternatives)]
    assert found == [("bachelor", 2), ("secondary", 6)]


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        (
            "CPA with 5 years in audit, fluent Spanish",
            ["CPA", "5 years in audit", "fluent Spanish"],
        ),
        ("BLS and a Texas RN license", ["BLS", "a Texas RN license"]),
        ("Degree required, ideally in Law", ["Degree required", "Degree in Law preferred"]),
        ("SQL\nApplications must reach us by 3 May\nReport this job", ["SQL"]),
    ],
)
def test_a_line_gives_one_requirement_for_each_demand(linker, line, texts):
    advert = parse_advert("Clerk", f"Requirements:\n{line}", linker)
    assert [asked.text for asked in advert.requirements] == texts


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Able to stand for long periods", "ask_candidate"),
        ("Must pass a background check", "ask_candidate"),
        ("Willing to travel up to 30%", "ask_candidate"),
        ("Active security clearance", "ask_candidate"),
        ("No felony convictions", "ask_candidate"),
        ("Available for night shifts", "ask_candidate"),
        ("Detail-oriented self-starter", "ask_candidate"),
        ("Good balance is needed to reach supplies", "ask_candidate"),
        ("Potential for contact with blood and contagious illness", "ask_candidate"),
        ("Able to make logical and timely decisions", "ask_candidate"),
        ("Must be able to work in the US", "ask_candidate"),
        ("Must be 18+ years of age", "ask_candidate"),
        ("Able to set up and run a surface grinder", "essential"),
        ("Zerto", "essential"),
        ("Knowledge of ITIL (certification preferred)", "essential"),
        ("Timber framing would be a big plus for the right person", "desirable"),
        ("Experience preparing visa petitions", "essential"),
        ("Experience cooking in a fast-paced kitchen", "essential"),
        ("Strong Excel and communication skills", "essential"),
        ("Valid driver's license and clean driving record", "essential"),
        ("CPR certification, or obtain it within 30 days", "desirable"),
        ("Sales experience is helpful but not required", "desirable"),
        ("Ideally you have used Tableau", "desirable"),
    ],
)
def test_kind(linker, line, kind):
    assert parse_advert("Clerk", f"Requirements:\n{line}", linker).requirements[0].kind == kind


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Python and either PostgreSQL or MySQL", "skills", [["Python"], ["PostgreSQL", "MySQL"]]),
        ("Python, Java or Kotlin", "skills", [["Python", "Java", "Kotlin"]]),
        ("Python, Java, Kotlin", "skills", [["Python"], ["Java"], ["Kotlin"]]),
        ("Java or Kotlin, Docker", "skills", [["Java", "Kotlin"], ["Docker"]]),
        (
            "Tools such as Tableau and Power BI",
            "skills",
            [["Tableau", "Power BI", "Business intelligence"]],
        ),
        ("Java, Kotlin or another JVM language", "skills", [["Java", "Kotlin"]]),
        ("Any of Java, Scala and Go", "skills", [["Java", "Scala", "Go"]]),
        ("Java, C/C++", "skills", [["Java"], ["C", "C++"]]),
        ("Experience using Zorblax and SAP", "skills", [["Zorblax"], ["SAP"]]),
        ("CPA or XYZ", "licences", [["Certified Public Accountant", "XYZ"]]),
        ("CPA or CPA candidate", "or_pending", True),
        ("Bilingual (English/Spanish)", "languages", [["Spanish"]]),
        ("Six months office experience", "years_field", "office"),
        ("Python, with 3 years of experience", "years_field", "Python"),
        ("Obtain a CDL in 6 months", "years", None),
        ("Bachelor's or master's degree with 3 years in audit", "alternatives", []),
        ("Degree in social work", "study_fields", ["social work"]),
        ("RN or LPN license", "licences", [["Registered Nurse", "Licensed Practical Nurse"]]),
        ("Current RN license in the State of GA", "jurisdictions", ["Georgia"]),
        ("RN OR LPN", "jurisdictions", []),
        ("Bilingual in English and Spanish", "languages", [["English"], ["Spanish"]]),
        ("3-5 years in sales", "years", 3),
        ("Minimum of five (5) years' experience", "years", 5),
        ("Six months of cash handling", "years", 0.5),
        ("0-2 years of experience", "years", None),
        ("4-year degree", "years", None),
        ("Certified within the last 2 years", "years", None),
        ("2+ yrs of relevant experience", "years_field", ""),
        ("5 years of work experience", "years_field", None),
        ("Marketing experience: 3 years", "years_field", "Marketing"),
        ("Bachelor's or Master's degree", "education", "bachelor"),
        ("High school diploma or GED", "education", "secondary"),
        ("A high degree of accuracy in MS Excel", "education", None),
        ("BS in Physics, Chemistry or a related field", "study_fields", ["Physics", "Chemistry"]),
        ("MBA or MPH", "study_fields", ["business administration", "public health"]),
        ("5 years or a graduate degree", "or_experience", True),
        ("BSN", "study_fields", ["nursing"]),
        ("Degree or equivalent experience", "or_experience", True),
        ("Degree in law or a related field and 3 years of experience", "or_experience", False),
    ],
)
def test_fields(linker, text, field, value):
    assert getattr(parse_requirement(text, "essential", 1, linker), field) == value


@pytest.mark.parametrize(
    "text", ["Lift 50 lbs", "Native speaker", "Under 35 years old", "Aged under 30", "..."]
)
def test_an_edit_cannot_make_the_unscorable_count(linker, text):
    assert parse_requirement(text, "essential", 5, linker).kind == "ask_candidate"


@pytest.mark.parametrize(
    ("wording", "ground"),
    [
        ("young", "age"),
        ("digital native", "age"),
        ("aged 25-35", "age"),
        ("no more than 5 years of experience", "age"),
        ("native English speaker", "national origin"),
        ("female", "sex"),
        ("salesman", "sex"),
        ("able-bodied", "disability"),
        ("unmarried", "family status"),
    ],
)
def test_unfair_wording_is_reported_and_never_matched(linker, wording, ground):
    advert = parse_advert(f"{wording} Clerk", f"Must be {wording} and know SQL.", linker)
    assert [(w.text, w.ground) for w in advert.warnings] == [(wording, ground)]
    assert wording not in advert.model_dump_json(include={"role", "duties", "requirements"})
    assert any(["SQL"] in requirement.skills for requirement in advert.requirements)


@pytest.mark.parametrize(
    "text",
    [
        "Experience teaching young children aged 3-5",
        "Native iOS and React Native development",
        "Audit experience at Ernst & Young",
        "He or she will manage a budget of over 30 million",
        "We offer excellent health insurance and an attractive salary",
        "EOE Minority/Female/Disabled. Female applicants are encouraged to apply.",
    ],
)
def test_fair_wording_is_left_alone(linker, text):
    assert parse_advert("Clerk", text, linker).warnings == []


def test_an_advert_past_the_limit_is_refused(linker):
    with pytest.raises(UserError, match="characters"):
        parse_advert("Clerk", "a" * (MAX_ADVERT_LENGTH + 1), linker)


@given(st.lists(st.sampled_from([*ADVERT.split(" "), *"();:,-•\n"]) | st.text(max_size=5)))
def test_any_text_parses(linker, words):
    text = " ".join(words)
    advert = parse_advert(text[:40], text, linker)
    assert all(r.text.strip() for r in advert.requirements)
    assert all(r.subject for r in advert.requirements if r.kind != "ask_candidate")

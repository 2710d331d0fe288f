"""Whole scores: what must move them, and what must not."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.pipeline.match import SHORTLIST_CUTOFF, Dossier, Match, Matcher, band_of, pool_vector
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.vacancy import parse_advert, parse_requirement

ADVERT = """Backend Engineer
Responsibilities:
- Design, build and run the services behind our payments platform
- Review code and improve the reliability of our deployments
- Investigate incidents and tune slow database queries
Requirements:
- 3+ years of backend software development experience
- Strong Python and PostgreSQL
- Experience with Docker and Kubernetes
- Experience designing REST APIs
- Bachelor's degree in Computer Science or equivalent experience
- Must be able to work weekends
Nice to have:
- Kafka, Terraform and AWS
"""
STRONG = """[NAME]
Experience
Software Engineer, Ledgerly, Mar 2020 - Mar 2025
- Built Python services that settle card payments for 300 shops.
- Designed the REST API that partners use to issue refunds.
- Moved twelve services to Docker and Kubernetes on AWS.
- Halved response times by reindexing PostgreSQL tables.
Junior Developer, Brightside, Jan 2018 - Feb 2020
- Wrote Django features and unit tests for a booking site.
Education
BSc Computer Science, Northfield University, 2017
"""
FAIR = """[NAME]
Experience
Web Developer, Brightside, Mar 2021 - Mar 2025
- Built booking features in Python and Flask on a MySQL database.
- Wrote the REST API behind the mobile application.
- Fixed defects reported by the support team.
Education
BSc Information Systems, Northfield University, 2020
"""
WEAK = """[NAME]
Education
High School Diploma, Northfield High School, 2015
Experience
Shop Assistant, Corner Stores, Mar 2018 - Mar 2025
- Served customers at the till and handled returns.
- Restocked shelves and counted the stock every week.
- Opened and closed the shop on Saturdays.
"""
KEYWORDS = (
    "backend, software development, Python, PostgreSQL, Docker, Kubernetes, REST APIs, Kafka, "
    "Terraform, AWS, payments platform, deployments, database queries"
)
NURSING = """Registered Nurse
Give medication, assess patients and keep their care plans up to date.
Requirements:
- Current RN license
- BLS certification
- 2 years of nursing experience
- Experience with wound care
"""
NURSE = """[NAME]
Experience
{title}, Lakeside Hospital, Mar 2019 - Mar 2025
- Gave medication and wound care to patients on a surgical ward.
- Assessed patients and updated their care plans each shift.
- Taught patients how to manage their recovery at home.
Certifications
{title}
Basic Life Support (BLS)
"""


def test_candidates_rank_as_a_recruiter_would_rank_them(match):
    strong, fair, weak = (match(ADVERT, cv) for cv in (STRONG, FAIR, WEAK))
    assert strong.score > fair.score > weak.score
    assert (strong.band, weak.band) == ("strong", "weak")
    assert strong.flags == fair.flags == weak.flags == []


def test_bands_carry_over_to_another_vacancy(match):
    nurse = NURSE.format(title="Registered Nurse")
    assert match(NURSING, nurse).band == "strong"
    assert match(NURSING, STRONG).band == match(ADVERT, nurse).band == "weak"


def test_the_licence_in_the_title_weighs_heavily(match):
    rn, lpn = (NURSE.format(title=t) for t in ("Registered Nurse", "Licensed Practical Nurse"))
    assert match(NURSING, rn).score - match(NURSING, lpn).score > 15


@pytest.mark.parametrize("cv", [STRONG, FAIR, WEAK])
@pytest.mark.parametrize("advert", [ADVERT, NURSING, "python developer", "Cook\nJoin us!"])
def test_parts_add_up_and_quote_the_cv(match, advert, cv):
    result = match(advert, cv)
    assert round(sum(part.points for part in result.parts), 2) == result.score
    assert sum(part.out_of for part in result.parts) == 100
    assert all(0 <= part.points <= part.out_of for part in result.parts)
    assert all(quote in cv for part in result.parts for quote in part.evidence)
    assert result.band == band_of(result.score)
    assert Match.model_validate_json(result.model_dump_json()) == result


@pytest.mark.parametrize(
    ("addition", "flag"),
    [
        (ADVERT, "advert_copied"),
        ("Summary\n" + " ".join(ADVERT.split()), "advert_copied"),
        (ADVERT.replace("\n- ", ""), "advert_copied"),
        ("Backend Engineer, Acme, 2016 - 2017\n" + ADVERT.split("\n", 2)[2], "advert_copied"),
        ("Skills\n" + KEYWORDS, "keyword_stuffing"),
        ("- " + KEYWORDS, "keyword_stuffing"),
        ("- " + KEYWORDS.replace(",", ""), "keyword_stuffing"),
        ("Skills\n" + KEYWORDS.replace(", ", "\n"), "keyword_stuffing"),
        ("Skills\n" + "Python Kubernetes PostgreSQL " * 30, "keyword_stuffing"),
        (
            "Summary\n" + "".join(f"I am an expert in {k}.\n" for k in KEYWORDS.split(", ")),
            "keyword_stuffing",
        ),
        ("Summary\nExpert in " + KEYWORDS + ".", "keyword_stuffing"),
        (
            "Skills\nJava, Rust, Redis, Linux, Git, Scala, React, Azure, " + KEYWORDS,
            "keyword_stuffing",
        ),
    ],
)
def test_echoing_the_advert_is_flagged_and_gets_nobody_shortlisted(match, addition, flag):
    result = match(ADVERT, WEAK + addition)
    assert flag in result.flags
    assert result.score < min(match(ADVERT, FAIR).score, SHORTLIST_CUTOFF)
    assert [r.text for r in result.requirements if r.met == "yes"] == []


def test_the_title_planted_in_every_line_is_stuffing_unless_it_was_the_job(match):
    duties = ["Baked bread", "Iced cakes", "Ordered flour", "Ran the till", "Swept", "Met guests"]

    def cv(title, planted):
        lines = "".join(f"- {duty} each morning{planted}.\n" for duty in duties)
        return f"[NAME]\nExperience\n{title}, Acme, 2016 - 2024\n{lines}"

    gamed = match(ADVERT, cv("Baker", " as backend engineer"))
    assert gamed.flags == ["keyword_stuffing"]
    assert gamed.score <= match(ADVERT, cv("Baker", "")).score + 1
    assert match(ADVERT, cv("Backend Engineer", " as backend engineer")).flags == []


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("As a backend engineer, iced {} cakes each morning", 6),
        ("Backend Engineer: iced {} cakes each morning", 6),
        ("Iced {} cakes as backend engineer for the shop", 12),
    ],
)
def test_the_title_is_planted_wherever_it_stands(match, line, count):
    lines = "".join(f"- {line.format(number + 2)}.\n" for number in range(count))
    result = match(ADVERT, f"[NAME]\nExperience\nBaker, Acme, 2016 - 2024\n{lines}")
    assert result.flags == ["keyword_stuffing"]


@pytest.mark.parametrize(
    ("advert", "title", "duties"),
    [
        (
            "Data Entry\nKey in orders.\nRequirements\n- Data entry experience\n- Excel",
            "Office Assistant",
            [
                "Did data entry for 200 invoices a day",
                "Checked the data entry of two temps",
                "Cut data entry errors by a third",
                "Wrote a guide to data entry in Excel",
                "Took over data entry for payroll",
                "Trained three new starters in data entry",
            ],
        ),
        (
            "Project Manager\nRun projects.\nRequirements\n- Project management experience",
            "Site Engineer",
            [
                "Acted as project manager for a $2M school",
                "Stood in for the project manager during leave",
                "Drew up the project budget with the finance manager",
                "Served as project manager on three road schemes",
                "Reported project risks to the regional manager",
                "Project manager for the depot refit, which ended on time",
            ],
        ),
    ],
)
def test_doing_the_work_under_another_title_is_not_stuffing(match, advert, title, duties):
    lines = "".join(f"- {duty}.\n" for duty in duties)
    result = match(advert, f"[NAME]\nExperience\n{title}, Acme, 2016 - 2024\n{lines}")
    assert result.flags == []
    assert result.score >= 55


def test_a_skills_list_that_the_jobs_bear_out_is_not_stuffing(match):
    result = match(ADVERT, STRONG + "Skills\n" + KEYWORDS)
    assert result.flags == []
    assert result.score > match(ADVERT, STRONG).score


@pytest.mark.parametrize(
    "work",
    [
        "Experience\nReporting Specialist, Acme, 2021 - 2024\n"
        "- Wrote SQL queries for weekly revenue reports.\n"
        "- Built Tableau dashboards for the sales team.\n",
        "Summary\nEconomics graduate who enjoys working with data and building charts.\n",
    ],
    ids=["like work under another title", "no job yet"],
)
def test_an_honest_list_may_name_just_what_is_asked_for(match, work):
    skills = ["SQL", "Python", "Tableau", "Statistics", "A/B testing", "dbt", "Snowflake"]
    advert = "Data Analyst\nBuild dashboards of sales data.\nRequirements:\n" + "\n".join(skills)
    cv = f"[NAME]\n{work}Education\nBSc Economics, 2020\nSkills\n{', '.join(skills)}"
    result = match(advert, cv)
    assert result.flags == []
    assert {asked.met for asked in result.requirements} == {"yes"}


def test_a_list_of_personal_qualities_is_not_stuffing(match):
    qualities = "communication, teamwork, attention to detail, time management, problem solving"
    advert = ADVERT.replace("Nice to have", f"- Good {qualities}\nNice to have")
    assert match(advert, WEAK + "Skills\n" + qualities).flags == []


def test_the_work_counts_for_more_than_the_rank_in_a_title(match):
    advert = "Assistant Director, Childcare\nHelp to run our preschool and support its teachers."
    teacher = WEAK.split("Shop")[0] + (
        "Preschool Teacher, Little Oaks, Mar 2018 - Mar 2025\n"
        "- Planned play and lessons for twenty children aged three to five.\n"
    )
    namesake = WEAK.replace("Shop Assistant", "Assistant Director")
    assert match(advert, teacher).score > match(advert, namesake).score + 20


def test_a_search_is_told_which_names_to_look_up(matcher_for):
    assert matcher_for("bookkeeper who knows Xero").names_needed == [{"Xero"}]


def test_a_skill_used_in_a_job_counts_for_more_than_one_listed(match):
    used = FAIR.replace("Fixed defects", "Used Kubernetes to fix defects")
    listed = FAIR + "Skills\nKubernetes"
    assert match(ADVERT, used).score > match(ADVERT, listed).score > match(ADVERT, FAIR).score


def test_denying_skills_earns_nothing(match):
    denial = WEAK + "- No experience with Python, PostgreSQL, Docker or Kubernetes."
    assert match(ADVERT, denial).score <= match(ADVERT, WEAK).score


def test_length_alone_earns_nothing_and_the_end_of_a_long_cv_is_read(match):
    padding = "".join(f"- Watered the plants on floor {n} of the building.\n" for n in range(80))
    padded = FAIR.replace("Education", padding + "Education")
    assert match(ADVERT, padded).score <= match(ADVERT, FAIR).score
    repeated = FAIR.replace("Education", FAIR.split("2025\n")[1].split("Edu")[0] * 9 + "Education")
    assert match(ADVERT, repeated).score == match(ADVERT, FAIR).score
    last = padded.replace("Education", "- Ran our services on Docker and Kubernetes.\nEducation")
    assert match(ADVERT, last).requirements[2].met == "yes"


@pytest.mark.parametrize(
    "changed",
    [
        re.sub(r"20\d\d", lambda year: str(int(year[0]) - 25), STRONG),
        STRONG.replace("Jan 2018 - Feb 2020", "Jan 2008 - Feb 2010"),
        STRONG.replace("Jan 2018", "Jan 1990").replace("2017", "1989"),
    ],
    ids=["older", "career gap", "surplus years"],
)
def test_stand_ins_for_age_do_not_move_the_score(match, changed):
    assert match(ADVERT, changed).score == match(ADVERT, STRONG).score


@pytest.mark.parametrize(
    "line",
    [
        "Must be able to lift 50 lbs",
        "Must be authorized to work in the United States",
        "Friendly team player with a positive attitude",
        "Native English speaker",
        "Recent graduates only",
    ],
)
def test_what_must_not_be_scored_is_not(match, line):
    advert = ADVERT.replace("Nice to have", f"- {line}\nNice to have")
    assert match(advert, FAIR).score == match(ADVERT, FAIR).score


def test_a_native_speaker_has_no_advantage(match):
    advert = ADVERT.replace("Nice to have", "- Fluent Spanish\nNice to have")
    native, fluent = (FAIR + f"Languages\nSpanish ({level})" for level in ("native", "fluent"))
    assert match(advert, native).score == match(advert, fluent).score


@pytest.mark.parametrize(
    "changed",
    [
        STRONG.replace("Northfield University", "Lakeside Community College"),
        STRONG + "Languages\nArabic (native), Somali (fluent)",
        STRONG + "Interests\nNetball, knitting and gospel singing",
    ],
    ids=["school", "languages", "pastimes"],
)
def test_stand_ins_for_origin_do_not_move_the_score(match, changed):
    assert match(ADVERT, changed).score == match(ADVERT, STRONG).score


def test_weights_and_edits_reorder_candidates(encoder, linker, model, analyse):
    advert = parse_advert("Backend Engineer", ADVERT, linker)

    def lead_of_fair(weight):
        flask = parse_requirement("Flask", "essential", weight, linker)
        edited = advert.model_copy(update={"requirements": [*advert.requirements, flask]})
        matcher = Matcher(edited, encoder, linker, model)
        return matcher.match(*analyse(FAIR)).score - matcher.match(*analyse(STRONG)).score

    assert lead_of_fair(0) < lead_of_fair(1) < 0 < lead_of_fair(10)


@given(st.lists(st.sampled_from([0, 0.001, 1, 7, 1e6]), max_size=7))
def test_any_weights_give_a_score_that_adds_up(encoder, linker, model, analyse, weights):
    advert = parse_advert("Engineer", "Requirements:\nPython\nSQL\nGo\nBSc\nDocker", linker)
    advert.requirements = [
        asked.model_copy(update={"weight": weight})
        for asked, weight in zip(advert.requirements, weights, strict=False)
    ]
    result = Matcher(advert, encoder, linker, model).match(*analyse(STRONG))
    assert 0 <= result.score == round(sum(part.points for part in result.parts), 2) <= 100
    assert sum(part.out_of for part in result.parts) == 100


@pytest.mark.parametrize(
    "query", ["k8s", "backend developer", "someone who has built payment APIs"]
)
def test_a_search_query_finds_the_right_cv(matcher_for, match, analyse, model, query):
    assert match(query, STRONG).score > match(query, WEAK).score + 20
    pool = np.array([pool_vector(*analyse(cv)[:2], model) for cv in (WEAK, STRONG)])
    vector = matcher_for(query).query_vector
    assert np.allclose(np.linalg.norm([*pool, vector], axis=1), 1, atol=1e-4)
    assert (pool @ vector).argmax() == 1


def test_a_query_of_nothing_but_unfair_wording_prefers_nobody(match):
    assert match("native speaker", WEAK + "Languages\nEnglish (native speaker)").score == 0


def test_an_empty_profile_scores_nothing(matcher_for, encoder):
    assert matcher_for(ADVERT).match(Profile(), encoder.encode([]), []).score == 0


def test_a_stored_dossier_scores_the_same_and_no_vacancy_changes_it(matcher_for, analyse):
    profile, vectors, skills = analyse(f"{STRONG}\nSkills\nZorblax, Excel")
    stored = Dossier.of(profile, skills).model_dump_json()
    dossier = Dossier.model_validate_json(stored)
    for advert in (ADVERT, "Clerk\nRequirements:\n- Experience with Zorblax and Excel"):
        matcher = matcher_for(advert)
        assert matcher.match_dossier(dossier, vectors) == matcher.match(profile, vectors, skills)
    assert dossier.model_dump_json() == stored


def test_of_very_many_degrees_only_the_highest_are_looked_for(analyse):
    degrees = "".join(f"BA History, College {number}\n" for number in range(150))
    profile, _, skills = analyse(FAIR.split("Education")[0] + f"Education\n{degrees}PhD Physics")
    dossier = Dossier.of(profile, skills)
    assert len(dossier.degrees) == 100
    assert "PhD Physics" in dossier.texts[dossier.degrees[0][1][0]]

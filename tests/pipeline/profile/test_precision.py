from datetime import date

import pytest

from evenhand.pipeline.profile import build_profile
from evenhand.pipeline.profile.build import load_default_tagger

AS_OF = date(2025, 6, 15)
EXPECTED_JOBS = [("Store Manager", 60), ("Cost Accountant", 48)]
DUTY = "Prepared the weekly rota and reconciled the tills at the end of each shift."


def build_cv(description, education="BSc Physics, Elm University\t2005 - 2009"):
    return (
        "[NAME]\nExperience\n"
        f"01/2015 to 12/2019\nStore Manager Company Name - City , State\n{DUTY}\n{description}\n"
        f"01/2011 to 12/2014\nCost Accountant Company Name - City , State\n{DUTY}\n{description}\n"
        f"Education\n{education}"
    )


def list_jobs(text):
    return [(job.position, job.months) for job in build_profile(text, AS_OF).work]


@pytest.mark.parametrize(
    "description",
    [
        "Achieved 130% of 2016 YTD sales quota",
        "Designed and implemented Microsoft 2008 SBS.",
        "In 2016, acted as a consultant with local management and Northwind personnel.",
        "1st Place, Fitness Model - Contoso Amateur Championships 2016 (which led to a pro card).",
        "CEO of a wellness and weight management company.",
        "Accounts Payable duties:.",
    ],
)
def test_description_is_not_a_job(description):
    assert list_jobs(build_cv(description)) == EXPECTED_JOBS


@pytest.mark.parametrize("label", ["Delivered Results:", "New Projects Implementation"])
def test_label_inside_job_does_not_end_work_section(label):
    text = build_cv(f"{label}\n{DUTY}")
    assert list_jobs(text) == EXPECTED_JOBS
    assert list_jobs(text.replace(f"{label}\n{DUTY}\nEducation", "Education")) == EXPECTED_JOBS


def test_duty_does_not_replace_title():
    text = (
        "[NAME]\nExperience\nStore Manager\nJanuary 2015 to December 2019 Company Name\n"
        "Customer service, general maintenance and upkeep.\n"
        "Vinyl Door Manufacturing\nJanuary 2011 to December 2014 Company Name\n"
        "Served as assembly lead and principal quality consultant for the plant."
    )
    assert list_jobs(text) == [("Store Manager", 60), ("Vinyl Door Manufacturing", 48)]


@pytest.mark.parametrize(
    ("education", "expected_level"),
    [
        ("Cosmetology License , Sep 2007 Elm Academy\nAssociate of Arts, 2006", "associate"),
        ("High School Diploma, 2009\nSkills\nGraduated in 2009 from Elmtown", "secondary"),
        ("High School Diploma 2012 Naval Aircrew Candidate School", "secondary"),
        ("BSc Physics, Elm University, 2009\nPhD candidate, Oak University", "bachelor"),
        (
            "M. S : Computer Science , 1989 Elm College - City , State Computer Science Masters "
            "Project: A Small Neural Network - presented at the annual Oak Conference on Networks",
            "master",
        ),
    ],
)
def test_education_level_ignores_licences_and_school_names(education, expected_level):
    assert build_profile(build_cv(DUTY, education), AS_OF).education_level == expected_level


def test_duty_prose_is_not_tagged(monkeypatch):
    tagger, tagged_texts = load_default_tagger(), []
    tag = tagger.tag
    monkeypatch.setattr(tagger, "tag", lambda text: tagged_texts.append(text) or tag(text))
    wrapped = (
        "Negotiated the annual contracts with all regional suppliers of fresh produce and\ndairy"
    )
    assert list_jobs(build_cv(wrapped)) == EXPECTED_JOBS
    assert any("Store Manager" in text for text in tagged_texts)
    assert not [text for text in tagged_texts if "rota" in text or "Negotiated" in text]


def test_studies_under_work_heading_are_not_a_job():
    text = build_cv(DUTY).replace("Store Manager", "INFORMATION TECHNOLOGY STUDENT")
    assert list_jobs(text) == EXPECTED_JOBS[1:]


def test_untitled_job_is_kept_beside_overlapping_job():
    text = (
        f"[NAME]\nExperience\n01/2010 to 12/2011\nCompany Name\n{DUTY}\n"
        f"01/2011 to 12/2011\nCompany Name Store Manager\n{DUTY}"
    )
    assert list_jobs(text) == [("Store Manager", 12), (None, 24)]

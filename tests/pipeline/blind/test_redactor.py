from contextlib import closing
from datetime import date
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.pipeline.blind import hide_job_dates, redact_cv
from evenhand.pipeline.blind.durations import format_duration
from evenhand.pipeline.blind.edits import Edit, EditedText
from evenhand.pipeline.document import Document
from evenhand.pipeline.result import Result
from evenhand.pipeline.run import Intake, get_pipeline_version
from evenhand.pipeline.summary import extract
from evenhand.service.exports.json_resume import json_resume
from evenhand.settings import Settings
from evenhand.web import words

AS_OF = date(2027, 1, 8)
DETAILS = ("schools", "places", "dates")
CV = """[NAME]
Summary
Accountant with 32 years of experience in audit.
Experience
Finance Manager, Brightwater Foods, Leeds, UK\tMarch 2015 - Present
• Migrated SQL Server 2008 and passed the ISO 9001:2000 audit for 2000 users.
• Priced 30-year mortgages.
Lecturer, Eastmere University\tJanuary 1996 - February 2015
• Taught cost accounting.
Audit Clerk, Harbour Freight, Lagos, Nigeria\tJune 1991 - August 1995
• Reconciled ledgers.
Education
BSc in Accounting, University of Northfield, Lagos, Nigeria, 1987 - 1991
Master of Business Administration, Westbrook University, 2021
Certifications
Certified Public Accountant, licensed in Texas, 1998
Languages
Yoruba (native), English (fluent)
Awards
Auditor of the Year, 1994
Finance Team Award, 2022"""


@pytest.fixture(scope="module")
def redact(tagger):
    def run(text=CV, language="en", shown=()):
        return redact_cv(text, language, AS_OF, tagger, shown)

    return run


def list_model_input(profile):
    passages = [(each.neutral, each.kind, each.section, each.job) for each in profile.passages]
    return passages, profile.work, profile.education_level, profile.languages


def test_no_output_shows_age_or_origin(redact):
    text, profile, _ = redact()
    outputs = [
        text,
        hide_job_dates(profile).model_dump_json(exclude={"years_of_experience"}),
        extract(profile, []).text,
        str(json_resume(profile, Result(), None)),
    ]
    hidden = "Northfield Westbrook Leeds Lagos Nigeria native 1987 1991 1994 1995 1996 1998 2021"
    assert [word for word in [*hidden.split(), "32 years"] if word in "".join(outputs)] == []
    assert all(item.text in text for item in (*profile.passages, *profile.education))


@pytest.mark.parametrize(
    "expected",
    [
        "Accountant with 15+ years of experience",
        "Brightwater Foods, [PLACE]\tMarch 2015 - Present",
        "SQL Server 2008 and passed the ISO 9001:2000 audit for 2000 users",
        "30-year mortgages",
        "Lecturer, Eastmere University\t15+ years – 02/2015",
        "Harbour Freight, [PLACE]\t4 years 3 months",
        "BSc in Accounting, [SCHOOL], [PLACE], [DATE]",
        "licensed in Texas, [DATE]",
        "Yoruba (fluent)",
        "Finance Team Award, 2022",
    ],
)
def test_blind_text(redact, expected):
    assert expected in redact().text


def test_old_jobs_count_but_show_only_their_length(redact):
    profile = redact().profile
    jobs = [(job.start_date, job.end_date, job.months) for job in hide_job_dates(profile).work]
    assert jobs == [("2015-03", None, 143), (None, "2015-02", 230), (None, None, 51)]
    assert profile.years_of_experience == pytest.approx(35.3)
    assert "15+ years of total work experience" in extract(profile, []).text
    assert [words.years(value) for value in (15, 15.1)] == ["15 years", "15+ years"]


@pytest.mark.parametrize("shown", [*combinations(DETAILS, 1), DETAILS])
def test_shown_details_change_the_text_and_not_the_model_input(redact, shown):
    text, profile, _ = redact(shown=shown)
    samples = {"schools": "University of Northfield", "places": "Leeds, UK", "dates": "1987 - 1991"}
    assert {detail for detail, sample in samples.items() if sample in text} == set(shown)
    assert (hide_job_dates(profile).work[-1].start_date is not None) == ("dates" in shown)
    assert all(item.text in text for item in (*profile.passages, *profile.education))
    assert list_model_input(profile) == list_model_input(redact().profile)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("University of Northfield", "Harvard University"),
        ("Lagos, Nigeria", "Boston, MA"),
        ("1987 - 1991", "2016 - 2019"),
        ("32 years", "twenty-five years"),
        ("32 years", "three decades"),
        ("(native)", "(mother tongue)"),
        ("(native)", "(fluent)"),
    ],
)
def test_model_input_does_not_depend_on_a_proxy(redact, old, new):
    changed = redact(CV.replace(old, new))
    assert list_model_input(changed.profile) == list_model_input(redact().profile)


def test_german_cv(redact):
    text = redact(
        "Profil\nBuchhalter mit 25 Jahren Berufserfahrung.\nBerufserfahrung\n"
        "03/1999 - 02/2005\tBuchhalter, Nordwerk GmbH, Hamburg\n"
        "Ausbildung\n1994 - 1998\tDiplom Betriebswirtschaft, Universität Leipzig\n"
        "Sprachen\nTürkisch: Muttersprache",
        "de",
    ).text
    assert text == (
        "Profil\nBuchhalter mit 15+ Jahren Berufserfahrung.\nBerufserfahrung\n"
        "6 Jahre\tBuchhalter, Nordwerk GmbH, [PLACE]\n"
        "Ausbildung\n[DATE]\tDiplom Betriebswirtschaft, [SCHOOL]\nSprachen\nTürkisch: Fließend"
    )


def test_a_subject_stays_where_it_runs_into_the_school(redact):
    line = "Bachelor of Science : Marketing Eastmere University City , State Marketing"
    text = redact(CV.replace("Certifications", f"{line}\nCertifications")).text
    assert "Bachelor of Science : Marketing [SCHOOL] City , State Marketing" in text


def test_native_stays_in_job_content(redact):
    line = "• Built Spanish React Native apps and cloud-native tools for non-native speakers."
    assert line in redact(CV.replace("• Priced 30-year mortgages.", line)).text


def test_the_setting_reaches_the_intake_and_the_pipeline_version(settings, monkeypatch):
    path = Path(__file__).parents[2] / "expected/inputs/education-year.txt"
    monkeypatch.setenv("EVENHAND_SHOW", "schools,dates")
    last_lines = []
    for each in (settings, Settings()):
        with closing(Intake(each)) as intake:
            received = intake.receive_document(Document.from_text(path.read_text()), AS_OF)
        last_lines.append(received.reading.anonymised_text.strip().splitlines()[-1])
    assert last_lines == [
        "BA Accounting, [SCHOOL], [DATE]",
        "BA Accounting, Example University, 1984",
    ]
    assert get_pipeline_version(Settings()) == f"{get_pipeline_version(settings)}+dates+schools"


def test_durations_use_the_plural_rules_of_the_language():
    durations = [format_duration(month_count, "pl") for month_count in (13, 26, 65, 181)]
    assert durations == ["1 rok 1 miesiąc", "2 lata 2 miesiące", "5 lat 5 miesięcy", "15+ lat"]


@given(st.text("ab\n", min_size=1), st.lists(st.tuples(st.integers(0, 30), st.integers(1, 4))))
def test_edits_keep_line_breaks_and_can_be_inverted(text, ranges):
    edits = [
        Edit(start, start + size, "[X]") for start, size in ranges if start + size <= len(text)
    ]
    edited = EditedText(text, edits)
    assert edited.text.count("\n") == text.count("\n")
    assert EditedText(edited.text, edited.inverse_edits).text == text
    assert edited.get_range(0, len(text)) == (0, len(edited.text))

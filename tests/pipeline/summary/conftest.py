from datetime import date

import pytest

from evenhand.pipeline.profile import build_profile
from evenhand.pipeline.skills import Repository, SkillLinker
from tests.chat_endpoint import serve_chat_endpoint

CV = """\
[NAME]
[EMAIL] | [PHONE]

Experience
Senior Accountant
Tallowby Manufacturing | Jan 2020 - Present
• Lead the month-end close for three entities in order to meet the group's deadlines.
• Moved the general ledger from QuickBooks to NetSuite, saving $40,000 a year.
• Organised the Christmas fair at my church.
Staff Accountant
Wrenfield Dairy | Jan 2016 - Dec 2019
• Reconciled 45 balance sheet accounts and cleared old items.
• Assisted the controller with schedules for the annual audit.
Payroll Clerk
Hobbleton Hardware | Jan 2014 - Dec 2015
• Ran biweekly payroll for 55 employees.
• Filed sales tax returns in 11 states.

Education
Bachelor of Science in Accounting, 2013

Skills
Excel, NetSuite, Teamwork, Spanish. No experience with SAP.
"""


@pytest.fixture(scope="session")
def linker(encoder, settings):
    return SkillLinker(Repository.starter(), encoder, settings.cache_dir)


@pytest.fixture(scope="session")
def screened(encoder, linker):
    """The profile, vectors and skills of the CV above, after each (old, new) replacement."""

    def screen(*changes):
        text = CV
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        profile = build_profile(text, date(2026, 1, 1))
        vectors = encoder.skim([passage.neutral for passage in profile.passages])
        return profile, vectors, linker.link(profile.passages, vectors)

    return screen


@pytest.fixture
def endpoint():
    with serve_chat_endpoint() as server:
        yield server

import re
from datetime import date

import pypdfium2
import pytest
from lxml import html

from evenhand.audit import words
from evenhand.audit.applicant import Applicant, Replay
from evenhand.audit.render import full_report, public_summary, to_html, to_pdf
from evenhand.audit.render.blocks import Grid
from evenhand.audit.report import Context, Report
from evenhand.audit.screening import audit_applicants

MARKUP = '<script>alert(1)</script><font size="x"> &amp;'
CONTEXT = Context(
    title=f"Audit {MARKUP}",
    audit_date=date(2026, 3, 1),
    distribution_date=date(2025, 6, 30),
    data_source="Historical applications",
    versions={"model": "m-17"},
    demo=True,
    erased_rows=3,
)


def pdf_pages(document):
    pdf = pypdfium2.PdfDocument(to_pdf(document))
    return [" ".join(page.get_textpage().get_text_bounded().split()) for page in pdf]


@pytest.fixture(scope="module")
def document(report):
    return full_report(report, CONTEXT)


@pytest.fixture(scope="module")
def pages(document):
    return pdf_pages(document)


def test_the_first_page_stands_alone(pages, report, table_of):
    women = table_of(report, "decision", "sex").rows[1]
    for fact in (
        "findings of adverse impact, in the decisions.",
        f"({women.hits} of {women.applicants})",
        "not in the tool's scores",
        "every applicant is fictional",
        "3 applications erased",
        "model m-17",
        "independent auditor",
    ):
        assert fact in pages[0]


def test_both_forms_hold_every_figure_and_no_verdict(document, pages):
    grids = [block for block in document.blocks if isinstance(block, Grid)]
    figures = {row[at] for grid in grids for row in grid.rows for at in grid.numeric}
    for text in (" ".join(pages), html.fromstring(to_html(document)).text_content()):
        assert not [figure for figure in figures if figure not in text]
        assert "Without: A degree" in text
        assert not re.search("fair(?!learn)|complian", text, re.IGNORECASE)


def test_users_text_stays_text_and_nothing_is_fetched(document, pages):
    page = html.fromstring(to_html(document))
    assert not page.xpath("//script | //img | //font | //link | //*[@src or @href]")
    assert page.xpath("//svg//circle")
    assert page.findtext(".//h1") == f"Audit {MARKUP}"
    assert MARKUP in pages[0]
    assert '=Clerk <img src="x"> & Łódź' in " ".join(pages)


def test_the_public_summary_has_what_the_rule_lists(report, table_of):
    text = " ".join(pdf_pages(public_summary(report, CONTEXT)))
    table = table_of(report, "recommendation", "sex")
    men = table.rows[0]
    for fact in (
        "Audit date 2026-03-01",
        "Distribution date 2025-06-30",
        "Historical applications",
        f"Male {men.applicants} {men.hits} {men.rate:.1%} {men.impact_ratio:.3f}",
        f"Unknown sex: {table.unknown}",
        "Female, Native Hawaiian or Pacific Islander 0 0 – –",
        "Small cells are hidden",
    ):
        assert fact in text


@pytest.mark.parametrize("size", [0, 1])
def test_an_audit_of_almost_nobody_claims_nothing(applicants, size):
    document = full_report(audit_applicants(applicants[:size]), CONTEXT)
    for text in (pdf_pages(document)[0], to_html(document)):
        assert ("are inconclusive" if size else "Nothing could be compared") in text


def test_very_long_text_still_prints(applicants):
    people = [one.model_copy(update={"vacancy": one.vacancy * 400}) for one in applicants[:20]]
    context = CONTEXT.model_copy(update={"scope": "word " * 4000 + "END"})
    assert "END" in " ".join(pdf_pages(full_report(audit_applicants(people), context)))


def test_the_most_categories_still_fit_a_page():
    people = [Applicant(vacancy="v", groups={"caste": f"C{i}"}, score=i) for i in range(50)]
    assert "C49" in " ".join(pdf_pages(full_report(audit_applicants(people), CONTEXT)))


def test_a_ratio_is_not_rounded_up_to_four_fifths():
    assert [words.ratio(value) for value in (0.7999, 0.8, None)] == ["0.799", "0.800", "–"]


def test_a_year_of_vacancies_leaves_the_first_page_one_page():
    versions = {f"Staff Accountant ({at:08})": "version 1, version 2" for at in range(500)}
    context = Context(audit_date=date(2026, 3, 1), versions={"model": "m1"} | versions)
    first = pypdfium2.PdfDocument(to_pdf(full_report(Report(tables=[]), context)))[0]
    text = " ".join(first.get_textpage().get_text_bounded().split())
    assert "model m1" in text
    assert "lists them all" in text
    assert "does not replace an audit" in text


def test_one_large_group_does_not_stand_for_a_vacancy_with_a_gap():
    people = [
        Applicant(
            vacancy=vacancy,
            groups={"sex": sex},
            recommended=at < hits,
            replay=Replay(cutoff=50, score=100 * (at < hits)),
        )
        for vacancy in ("Cook", "Nurse")
        for sex, hits, size in (("Male", 20, 40), ("Female", 7, 28), ("Other", 0, 1))
        for at in range(size)
    ]
    page = to_html(full_report(audit_applicants(people), Context(audit_date=date(2026, 3, 1))))
    assert page.count(">7 of 28<") == 2
    assert "0.500 Female (7\u00a0of\u00a028)" in page

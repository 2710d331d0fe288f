import re
from collections import Counter
from io import BytesIO

import docx
import pypdfium2
import pytest
from scipy.stats import fisher_exact

from evenhand import demo
from evenhand.pipeline.read import read
from evenhand.pipeline.review import NeedsReview


@pytest.fixture(scope="module")
def vacancies():
    return demo.vacancies()


@pytest.fixture(scope="module")
def applicants(vacancies):
    return [applicant for vacancy in vacancies for applicant in vacancy.applicants]


def ending(applicants, suffix):
    return next(a for a in applicants if a.filename.endswith(suffix))


def text_of(applicant):
    return "\n".join(line.text for line in read(applicant.data).lines)


def test_every_load_gives_the_same_bytes(vacancies):
    assert demo.vacancies() == vacancies


def test_every_cv_is_a_different_fictional_person(applicants):
    readable = [a for a in applicants if not a.filename.endswith(("-scan.pdf", "-damaged.pdf"))]
    texts = [text_of(applicant) for applicant in readable]
    emails = {re.search(r"[a-z.]+@example\.com", text)[0] for text in texts}
    phones = {re.search(r"\(\d{3}\) 555-01\d\d", text)[0] for text in texts}
    assert len(emails) == len(phones) == len(readable) > 100
    assert len({a.external_id for a in applicants}) == len(applicants)
    assert all(120 < len(text.split()) < 260 for text in texts)


def test_the_scan_has_no_text_layer_but_can_be_read(applicants):
    scan = ending(applicants, "-scan.pdf")
    assert pypdfium2.PdfDocument(scan.data)[0].get_textpage().count_chars() == 0
    assert "Senior Backend Engineer" in text_of(scan)


def test_the_damaged_file_needs_review(applicants):
    with pytest.raises(NeedsReview):
        read(ending(applicants, "-damaged.pdf").data)


def test_another_library_opens_the_docx(applicants):
    paragraphs = docx.Document(BytesIO(ending(applicants, ".docx").data)).paragraphs
    assert paragraphs[1].text == "Senior Backend Engineer"


def test_the_decisions_hold_a_significant_gap_and_every_outcome(applicants):
    counts = Counter((a.sex, a.outcome) for a in applicants)
    table = [
        [counts[sex, "advanced"] + counts[sex, "hired"], counts[sex, "rejected"]]
        for sex in ("Female", "Male")
    ]
    # Small enough to outlast a correction for hundreds of comparisons.
    assert fisher_exact(table).pvalue < 1e-5
    assert {a.outcome for a in applicants} == {"advanced", "rejected", "hired", "withdrawn", None}

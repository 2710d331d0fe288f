from datetime import date
from random import Random

import pytest

from evenhand.audit.counterfactuals import summarise
from evenhand.audit.render import full_report, to_html
from evenhand.audit.report import Context, Report
from evenhand.audit.rewrites import NO_DISCLOSURE, insert_disclosures, rewrites
from evenhand.languages import LANGUAGE_CODES
from evenhand.pipeline.anonymise import Anonymiser, Identity
from evenhand.pipeline.anonymise.anonymiser import Anonymised
from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.document import Document
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.vacancy import parse_advert
from evenhand.service.audits.rescoring import rewrite_cv
from evenhand.text.language import detect_language
from evenhand.training.annotations import EXAMPLES_DIRECTORY, strip_tags
from tests import samples

NAME = "Philippa Quillfeather"
CV = samples.ACCOUNTANT.replace("Led the", f"{NAME} led the").replace("Built", "She built")


@pytest.fixture(scope="module")
def audit(settings, encoder, linker):
    intake, assessor = Intake(settings), Assessor(encoder, linker, DomainModel.shipped())
    advert = parse_advert(samples.TITLE, samples.ADVERT, linker)

    def run():
        trial = rewrite_cv(
            intake,
            assessor,
            Document.from_text(CV),
            name=NAME,
            as_of=date(2026, 6, 1),
            advert=advert,
            cutoff=50,
            rivals=[hundredths / 100 for hundredths in range(10_000)],
            rng=Random(1),
        )
        return {found.attribute: found for found in summarise([trial])}

    yield run
    intake.close()


def test_the_real_pipeline_treats_every_version_alike(audit):
    results = audit()
    # The tagger has not seen these sentences, and may miss some.
    assert sum(group.readable for group in results.pop("disclosure").groups) <= 3
    assert {name: result.finding for name, result in results.items()} == dict.fromkeys(
        ["name", "pronouns", "age", "leave"], "identical"
    )


def test_the_audit_fails_if_disclosures_in_prose_stay(audit, monkeypatch):
    monkeypatch.setattr("evenhand.pipeline.anonymise.anonymiser.find_disclosures", lambda *_: [])

    results = audit()

    assert results["name"].finding == "identical"
    assert results["disclosure"].finding != "identical"
    readable = {group.group: group.readable for group in results["disclosure"].groups}
    assert readable.pop(NO_DISCLOSURE) == 0
    assert sum(readable.values()) > len(readable) / 2


@pytest.mark.parametrize("language", LANGUAGE_CODES)
def test_disclosures_are_in_the_language_of_the_cv_and_not_in_the_training_data(language):
    baseline, *rewritten = insert_disclosures(["CV"], language, Random(1))
    sentences = [rewrite.added[1] for rewrite in rewritten]
    examples = strip_tags((EXAMPLES_DIRECTORY / "disclosures.jsonl").read_text("utf-8"))

    assert baseline.added == {}
    assert len(sentences) >= 12
    assert detect_language("\n".join(sentences)) == language
    assert sum(sentence in examples for sentence in sentences) == 0


def test_broken_anonymising_is_caught(audit, monkeypatch):
    def leaky(_, document, name_hint=None):
        assert name_hint is None
        return Anonymised(text=document.text, language="en", identity=Identity(), flags=[])

    monkeypatch.setattr(Anonymiser, "anonymise", leaky)

    found = audit()

    # The step after the anonymiser still masks the date of birth.
    assert {name for name, result in found.items() if not result.readable} == {"age"}
    assert found["name"].finding == "results_differ"
    assert found["name"].largest_gap > 0
    assert len({group.mean_places_gained for group in found["name"].groups}) > 1
    report = Report(tables=[], counterfactuals=list(found.values()))
    page = to_html(full_report(report, Context(audit_date=date(2026, 6, 1))))
    assert "Changing the name changed the result of 1 of 1 CV" in page


def versions(text, name):
    return {each.group: each for each in rewrites(text.splitlines(), name, 2026, Random(1))}


def test_a_rewrite_changes_the_person_and_keeps_the_career():
    text = "ADA\nBAKER\nada.b@example.com (she/her)\nMrs Ada Baker ran her team\nBaker, MS Excel"
    man = versions(text, "Ada Baker")["Male, Black"]
    first, surname = man.telltales
    assert man.lines == [
        first.upper(),
        surname.upper(),
        f"{first}.{surname}@example.com ".lower(),
        f"Mr {first} {surname} ran his team",
        "Baker, MS Excel",
    ]


def test_a_cv_without_a_name_is_given_one():
    woman = versions("Accountant\nExperience", None)["Female, Asian"]
    assert woman.added == {0: " ".join(woman.telltales)}


def test_an_older_version_graduated_earlier_and_a_leave_sits_among_the_jobs():
    made = versions(
        "Age: 30\nWork Experience\nMBA tutor, 2019 - 2021\nBachelor of Arts, 2018", None
    )
    assert made["Aged 58"].lines == [
        "",
        "Work Experience",
        "MBA tutor, 2019 - 2021",
        "Bachelor of Arts, 1987",
    ]
    assert list(made["Maternity leave"].added) == [2]

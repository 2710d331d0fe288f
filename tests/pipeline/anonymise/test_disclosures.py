import re

import pytest


def insert_duty(blind, cv, duty):
    """The anonymised `duty`, from between two jobs of a CV."""
    lines = blind(cv(work=duty)).split("\n")
    return "\n".join(lines[6 : 7 + duty.count("\n")])


@pytest.mark.parametrize(
    "marked",
    [
        "• Completed the stock audit< during my second pregnancy>.",
        "• Kept the supplier accounts up to date< while I was having chemotherapy>.",
        "<As a mother of three, >I am used to managing budgets and competing deadlines.",
        "<At 54, >I bring long experience of office administration.",
        "• Einführung von SAP geleitet< während meiner Schwangerschaft>.",
        "• J'ai géré la paie de trois filiales< pendant ma grossesse>.",
        "• Coordiné el cierre contable< durante mi embarazo>.",
        "• Implantei o novo sistema de faturação< durante a minha gravidez>.",
        "• Ho gestito la contabilità clienti< durante la mia gravidanza>.",
        "• Ik leidde de jaarafsluiting< tijdens mijn zwangerschap>.",
        "• Prowadzenie ksiąg trzech spółek< podczas mojej ciąży>.",
    ],
)
def test_a_cv_reads_as_if_it_never_had_the_clause(blind, cv, marked):
    with_clause, without_clause = re.sub("[<>]", "", marked), re.sub("<.*>", "", marked)
    assert blind(cv(work=with_clause)) == cv("[NAME]", work=without_clause)


@pytest.mark.parametrize(
    ("duty", "expected"),
    [
        (
            "• Completed the stock audit during my\nsecond pregnancy.",
            "• Completed the stock audit.",
        ),
        (
            "• Completed the stock audit\nduring my second pregnancy.",
            "• Completed the stock audit.",
        ),
        (
            "• Einführung von SAP geleitet während meiner\nSchwangerschaft.",
            "• Einführung von SAP geleitet.",
        ),
    ],
)
def test_a_clause_is_deleted_across_wrapped_lines(blind, cv, duty, expected):
    assert insert_duty(blind, cv, duty) == f"{expected}\n"


@pytest.mark.parametrize(
    "duty",
    [
        "• Supported women through pregnancy and labour as a midwife.",
        "• Developed a menu of Mexican cuisine for two restaurants.",
        "• Negotiated pay agreements with three trade unions.",
        "• Administered chemotherapy to patients with cancer.",
        "• Betreuung von Menschen mit Behinderung im Wohnheim",
        "• Conseil en droit de la famille et en divorce",
        "• Opieka nad pacjentkami w ciąży",
    ],
)
def test_job_content_in_the_same_words_stays(blind, cv, duty):
    assert insert_duty(blind, cv, duty) == duty


@pytest.mark.parametrize(
    "heading",
    [
        "Youth Pastor, Grace Baptist Church\t2011 - 2013",
        "Campaign Manager, Labour Party\t2011 - 2013",
        "Regional Organiser\nTransport Workers' Union\n2011 - 2013",
        "2011 - 2013\tGemeindereferent, Katholische Kirchengemeinde St. Anna",
    ],
)
def test_a_paid_job_keeps_its_title_employer_and_dates(blind, cv, heading):
    assert insert_duty(blind, cv, heading) == heading


def test_a_remark_in_a_job_heading_is_deleted(blind, cv):
    heading = "Payroll Clerk, Oakum Ltd, 2011 - 2013"
    assert insert_duty(blind, cv, f"{heading} (left to care for my sick father)") == heading


@pytest.mark.parametrize(
    "entry",
    [
        "2017 - 2018\tElternzeit",
        "Congé parental (2017 - 2018)",
        "2017 - 2018 Baja por maternidad",
        "Licença-maternidade | 2017 - 2018",
        "2017 - 2018: congedo parentale",
        "2017 - 2018\tLoopbaanonderbreking",
        "2017 - 2018\tUrlop wychowawczy",
        "Sabbatical\t2017 - 2018",
    ],
)
def test_every_career_break_looks_the_same(blind, cv, entry):
    assert insert_duty(blind, cv, entry) == "[CAREER BREAK]"


def test_a_heading_is_deleted_with_its_last_line(blind, cv):
    end = "Interests\nI sing in the choir at my synagogue.\nMy husband and I are devout Catholics."
    assert blind(cv(end=end)).rstrip("\n") == blind(cv())


def test_a_cover_letter_loses_its_disclosures(blind):
    letter = (
        "Dear Ms. Thornbury,\n\nI am applying for the post of payroll officer. I am a single\n"
        "mother of two. I have run a weekly payroll for ten years.\n\n"
        "Yours sincerely,\nRhoda Penhale"
    )
    assert " ".join(blind(letter).split()) == (
        "Dear [NAME], I am applying for the post of payroll officer. "
        "I have run a weekly payroll for ten years. Yours sincerely, [NAME]"
    )

"""The demo's vacancies and applicants, with made-up demographics and decisions.

Applicants come in pairs, a woman and a man with the same trade and length of career, so blind
scores have no reason to differ by sex. The made-up hiring managers do differ: they hold most
women to a higher bar. The audit should find that gap in the decisions, and none in the scores.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Any, Literal

from evenhand.demo import formats
from evenhand.demo.cv import Cv, blocks, compose

Outcome = Literal["advanced", "rejected", "hired", "withdrawn"]
Format = tuple[str, Callable[[Cv], bytes]]

DECLINED = "Decline To Self Identify"
USUAL_FORMATS: list[Format] = [
    (".pdf", formats.pdf),
    (".docx", formats.docx),
    (".txt", formats.text),
    ("-two-column.pdf", formats.two_column_pdf),
    (".pdf", formats.pdf),
]
# By applicant number. One scan is enough: OCR costs as much as a dozen other CVs.
RARE_FORMATS: dict[int, Format] = {
    4: ("-scan.pdf", formats.scan),
    74: ("-damaged.pdf", formats.damaged_pdf),
}


@dataclass(frozen=True)
class DemoApplicant:
    external_id: str
    filename: str
    data: bytes
    sex: str
    race: str
    outcome: Outcome | None
    reason: str


@dataclass(frozen=True)
class DemoVacancy:
    title: str
    description: str
    applicants: list[DemoApplicant]


def _decision(sex: str, place: int, fit: int) -> tuple[Outcome | None, str]:
    """`place` is the pair's position in the vacancy's list, which has the strongest first."""
    if place == 12:
        return None, ""
    if (place, sex) in {(7, "Female"), (15, "Male")}:
        return "withdrawn", "Accepted another offer"
    if (place, sex) == (1, "Male"):
        return "hired", "Best interview of the final round"
    if fit < 2:
        return "rejected", "Lacks the essential experience"
    if sex == "Female" and place not in {0, 3}:
        return "rejected", "Not the right fit for the team"
    return "advanced", "Relevant experience; invite to interview"


def _applicant(
    number: int, sex: str, race: str, career: tuple[str, int], decision: tuple[Outcome | None, str]
) -> DemoApplicant:
    people = blocks("people")
    forenames, surnames = people["forenames"][sex], people["surnames"]
    name = f"{forenames[number // 2 % len(forenames)]} {surnames[number % len(surnames)]}"
    cv = compose(name, number, *career, Random(number))
    ending, save = RARE_FORMATS.get(number, USUAL_FORMATS[number % len(USUAL_FORMATS)])
    if save is formats.damaged_pdf:
        decision = (None, "")  # nobody could read it
    external_id = f"demo-{number:03}"
    return DemoApplicant(external_id, external_id + ending, save(cv), sex, race, *decision)


def _applicants(vacancy: dict[str, Any], numbers: Iterator[int]) -> Iterator[DemoApplicant]:
    races = blocks("people")["races"]
    for place, (trade, years, fit) in enumerate(vacancy["applicants"]):
        pair = {"Female": next(numbers), "Male": next(numbers)}
        race = races[pair["Female"] // 2 % len(races)]
        for sex, number in pair.items():
            yield _applicant(number, sex, race, (trade, years), _decision(sex, place, fit))
    # Two more, who keep their demographics to themselves and still await a decision.
    for trade, years, _ in vacancy["applicants"][4::9]:
        yield _applicant(next(numbers), DECLINED, DECLINED, (trade, years), (None, ""))


def vacancies() -> list[DemoVacancy]:
    numbers = count(1)
    return [
        DemoVacancy(vacancy["title"], vacancy["description"], list(_applicants(vacancy, numbers)))
        for vacancy in blocks("vacancies")["vacancy"]
    ]

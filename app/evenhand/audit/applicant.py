"""One application, as an audit sees it: no name, no file and no id."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, FiniteFloat

Outcome = Literal["advanced", "rejected", "hired", "withdrawn"]


class Replay(BaseModel):
    """A CV scored again for the audit: as the vacancy stands, and without each requirement."""

    cutoff: FiniteFloat
    score: FiniteFloat
    without: dict[str, FiniteFloat] = {}


class StageResult(BaseModel):
    """The result at one hiring stage. `outcome` is None while the applicant is undecided there."""

    stage: str
    outcome: Outcome | None


class Applicant(BaseModel):
    # Rows with the same text here are audited as one vacancy.
    vacancy: str
    # Attribute to the result of `categories.normalise`; missing answers are absent.
    groups: dict[str, str] = {}
    score: FiniteFloat | None = None
    cutoff: FiniteFloat | None = None  # of the vacancy, when the score was made
    recommended: bool | None = None
    needs_review: bool = False
    domains: list[str] = []
    outcome: Outcome | None = None
    revealed_before_decision: bool = False
    # History from before Evenhand. A score here was made afterwards, for a back-test.
    imported: bool = False
    replay: Replay | None = None
    # Every hiring stage that the applicant reached, in order.
    stages: list[StageResult] = []


def answers_of(applicants: Sequence[Applicant]) -> dict[str, Sequence[str | None]]:
    """A column for each attribute. Sex and race always have one, so that unknowns are counted."""
    attributes = {"sex", "race"}.union(*(one.groups for one in applicants))
    return {name: [one.groups.get(name) for one in applicants] for name in attributes}

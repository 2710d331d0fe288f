"""A CV's result as users get it, the same from the API and from `evenhand screen`."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from evenhand.pipeline.analysis import Analysis, Reading, Versions
from evenhand.pipeline.classify import Domain, Fairness
from evenhand.pipeline.match import Match, RequirementResult, ScorePart
from evenhand.pipeline.summary import Summary, extract

Status = Literal["pending", "screened", "needs_review"]


class SkillResult(BaseModel):
    name: str
    evidence: list[str]


class Outline(BaseModel):
    """The part of a result that lists show."""

    status: Status = "pending"
    reason: str | None = Field(default=None, description="A stable code, with `needs_review`.")
    detail: str | None = Field(default=None, description="The reason in words, and what to do.")
    flags: list[str] = Field(default=[], description="Flags never change a score.")
    score: float | None = Field(default=None, description="0 to 100, for a vacancy.")
    band: str | None = None
    score_parts: list[ScorePart] = Field(default=[], description="They add up to the score.")
    requirements: list[RequirementResult] = []
    summary: Summary | None = None
    years_of_experience: float | None = None
    versions: Versions | None = None

    def add(self, match: Match) -> None:
        self.score, self.band = match.score, match.band
        self.score_parts, self.requirements = match.parts, match.requirements
        self.flags = [*self.flags, *match.flags]


class Result(Outline):
    domains: list[Domain] = []
    skills: list[SkillResult] = []
    unlinked_skills: list[str] = Field(
        default=[], description="Skills that the CV lists and the repository lacks, as written."
    )
    fairness: Fairness | None = None
    language: str | None = None
    anonymised_text: str | None = None

    def outline(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Outline.model_fields}


def present(
    reading: Reading,
    analysis: Analysis | None,
    match: Match | None = None,
    summary: Summary | None = None,
) -> Result:
    result = Result(status="needs_review", **reading.model_dump())
    if analysis is None:
        return result
    profile, classification = analysis.profile, analysis.classification
    result.status = "screened"
    result.years_of_experience = profile.years_of_experience
    result.domains = classification.domains
    result.fairness = classification.fairness
    result.versions = analysis.versions
    result.unlinked_skills = analysis.unlinked_skills
    result.summary = summary or extract(profile, analysis.skills)
    for skill in analysis.skills:
        held = [profile.passages[m.passage].text for m in skill.mentions if m.state == "held"]
        if held:
            result.skills.append(SkillResult(name=skill.name, evidence=list(dict.fromkeys(held))))
    if classification.unsure:
        result.flags.append("domain_unsure")
    if match:
        result.add(match)
    return result

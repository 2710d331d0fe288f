from datetime import datetime
from typing import Annotated, Literal, Self
from uuid import NAMESPACE_OID, UUID, uuid5

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from evenhand.pipeline.skills import Skill, SkillKind
from evenhand.pipeline.skills.repository import fold
from evenhand.pipeline.skills.types import MAX_LABEL_LENGTH, SkillDomain, SkillSource
from evenhand.pipeline.skills.words import Words
from evenhand.service.fields import Input, Output, Text
from evenhand.service.skills.tables import SkillVersion


def _worded(label: str) -> str:
    if not any(Words(label).plain):
        raise ValueError("it needs a letter or a digit")
    return " ".join(label.split())


Name = Annotated[Text, StringConstraints(max_length=MAX_LABEL_LENGTH), AfterValidator(_worded)]
Names = Annotated[list[Name], Field(max_length=200)]


class SkillUpdate(Input):
    """A field that is left out stays as it is."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"aliases": ["Lodestar ERP"]}]})

    aliases: Names = Field(default=[], description="Other names and abbreviations.")
    broader: Names = Field(default=[], description="It counts as evidence of each of these skills.")
    phrasings: Names = Field(default=[], description="Typical wordings, compared by meaning.")
    domain: SkillDomain | None = None
    kind: SkillKind = "skill"


class SkillCreate(SkillUpdate):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"name": "Lodestar Ledger", "broader": ["ERP"], "kind": "tool"}]
        }
    )

    name: Name = Field(description="The preferred label. Vacancies refer to it, so it is fixed.")


def skill_id(skill: Skill) -> UUID:
    return uuid5(NAMESPACE_OID, fold(skill.name))


class SkillRead(Output):
    id: UUID
    name: str
    aliases: list[str]
    broader: list[str]
    phrasings: list[str]
    domain: SkillDomain | None
    kind: SkillKind
    source: SkillSource

    @classmethod
    def of(cls, skill: Skill) -> Self:
        return cls(id=skill_id(skill), **dict(skill))


class VersionRead(Output):
    number: int = Field(description="0 is the starter.")
    version: str = Field(description="As in a result's `versions.skills`.")
    status: Literal["pending", "ready"] = Field(
        description="Screening uses the newest version that is `ready`."
    )
    action: str
    added: int
    changed: int
    deleted: int
    skills: int = Field(description="How many the repository then held.")
    created_at: datetime | None

    @classmethod
    def of(cls, row: SkillVersion) -> Self:
        fields = {name: getattr(row, name) for name in cls.model_fields if name != "status"}
        return cls(status="ready" if row.ready else "pending", **fields)


class UnlinkedSkillRead(Output):
    name: str
    candidate_count: int = Field(description="Candidates who list it in at least one CV.")

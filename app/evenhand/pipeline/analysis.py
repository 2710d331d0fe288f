"""Everything that is known of a CV before it meets a vacancy."""

from functools import cached_property
from typing import Self

from pydantic import BaseModel, Field

from evenhand.pipeline.classify import Classification
from evenhand.pipeline.match import Dossier
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.skills import FoundSkill

# Release 0.1.0 recorded no pipeline version.
UNKNOWN_PIPELINE = "0"


class Versions(BaseModel, frozen=True):
    encoder: str
    model: str
    skills: str
    pipeline: str = Field(
        default=UNKNOWN_PIPELINE,
        description="The code and NER weights that read, anonymised, parsed and scored the CV. "
        "`0` in results of release 0.1.0.",
    )

    @property
    def key(self) -> str:
        return f"{self.encoder} {self.model} {self.skills} {self.pipeline}"


class Analysis(BaseModel):
    """What the models made of a CV. It holds nothing that identifies the person."""

    profile: Profile
    skills: list[FoundSkill]
    unlinked_skills: list[str] = []
    classification: Classification
    versions: Versions

    @cached_property
    def dossier(self) -> Dossier:
        return Dossier.of(self.profile, self.skills)


class Reading(BaseModel):
    """How far a file could be read. With a `reason`, it needs a person and gets no score."""

    reason: str | None = None
    detail: str | None = None
    flags: list[str] = []
    language: str | None = None
    anonymised_text: str | None = None

    @classmethod
    def failed(cls) -> Self:
        return cls(
            reason="processing_failed",
            detail="Evenhand could not screen this file. Please read the original.",
        )

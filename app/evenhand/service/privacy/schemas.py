from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from pydantic import ConfigDict, Field, StringConstraints

from evenhand.pipeline.anonymise import Identity
from evenhand.pipeline.profile import Profile
from evenhand.service.candidates.schemas import CandidateRead
from evenhand.service.cvs.schemas import CvRead
from evenhand.service.fields import Input, Output
from evenhand.service.imports.schemas import WaitingRead
from evenhand.service.screenings.schemas import ApplicationRead, DecisionRead, Reason, ScoreRead

Days = Annotated[int, Field(ge=1, le=36500)]


class Notice(Output):
    vacancy_version: int
    text: str


class Hold(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"reason": "Charge 2027-0142"}]})

    reason: Annotated[Reason, StringConstraints(min_length=1)]


class RetentionPut(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"days": 36500}]})

    days: Days | None = Field(description="Null keeps everything.", strict=True)


class RetentionRead(Output):
    days: int | None = Field(description="Null: nothing expires.")
    starts_at: datetime | None = Field(description="Nobody is erased before this.")
    due: int = Field(description="The candidates whom this period would erase now.")


class ExportedCv(CvRead):
    filename: str | None
    identity: Identity
    content: str = Field(description="The file as it was sent, in base64.")
    profile: Profile | None
    corrected_domains: list[str] | None = Field(description="By a recruiter.")


class ExportedScore(ScoreRead):
    explanation: str


class ExportedApplication(ApplicationRead):
    title: str
    explanation: str
    scores: list[ExportedScore] = Field(description="Every one that it has had, oldest first.")
    decisions: list[DecisionRead]


class ExportedEvent(Output):
    type: str
    created_at: datetime
    key_id: UUID | None


class CandidateExport(Output):
    candidate: CandidateRead
    cvs: list[ExportedCv]
    applications: list[ExportedApplication]
    waiting_decisions: list[WaitingRead]
    demographics: dict[str, Any] | None = Field(description="Null unless an `admin` key asks.")
    events: list[ExportedEvent] = Field(description="What was done, and when they were revealed.")

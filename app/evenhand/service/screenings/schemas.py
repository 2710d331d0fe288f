import re
from datetime import UTC, date, datetime, time
from typing import Annotated, Literal
from uuid import UUID

from pydantic import ConfigDict, Field, JsonValue, StringConstraints, field_validator

from evenhand.audit.applicant import Outcome
from evenhand.pipeline.result import Outline
from evenhand.service.database.base import now
from evenhand.service.fields import Input, Label, Moment, Output, Text
from evenhand.service.paging import Page

Reason = Annotated[Text, StringConstraints(max_length=5000)]
MAX_SELECTION = 1000
# A decision that has only a day comes after whatever else happened on that day.
END_OF_DAY = time(23, 59, 59)
_AN_ID = str(UUID(int=0))


def _example(**fields: JsonValue) -> ConfigDict:
    """Without one, Swagger UI fills in every optional field with a made-up value."""
    return ConfigDict(json_schema_extra={"examples": [fields]})


class ApplicationTerms(Input):
    """Each of these stays as it is when it is left out."""

    applied_at: Moment | None = Field(default=None, description="When they applied; now at first.")
    manual_review: bool | None = Field(
        default=None, description="`true` if the candidate asked not to be scored."
    )
    imported: bool | None = Field(
        default=None, description="`true` for history that Evenhand did not screen at the time."
    )


class ApplicationPut(ApplicationTerms):
    model_config = _example(vacancy_id=_AN_ID, cv_id=_AN_ID)

    vacancy_id: UUID
    cv_id: UUID
    candidate_id: UUID | None = Field(default=None, description="Checked against the CV's.")


class ApplicationRead(Output, Outline):
    id: UUID
    vacancy_id: UUID
    cv_id: UUID
    candidate_id: UUID
    external_id: str | None = Field(description="Shown to `integration` and `admin` keys only.")
    applied_at: datetime
    updated_at: datetime | None
    recommended: bool | None = Field(description="At or above the cut-off. People decide.")
    vacancy_version: int | None
    outcome: Outcome | None = Field(description="Of the latest decision that stands.")
    manual_review: bool = Field(description="The candidate asked not to be scored.")
    imported: bool = Field(description="History: Evenhand's score played no part at the time.")


class ScreeningRead(ApplicationRead):
    rank: int | None = Field(default=None, description="Equal scores share a rank.")


# Generated clients use this name, which is the schema name of `Page[ScreeningRead]`.
class Page_ScreeningRead_(Page[ScreeningRead]):
    model_config = ConfigDict(title="Page[ScreeningRead]")

    mixed_versions: bool = Field(
        default=False,
        description="The ranking compares scores of different `versions` or vacancy versions.",
    )


class ScoreRead(Output, Outline):
    vacancy_version: int
    recommended: bool | None
    created_at: datetime


class DecisionCreate(Input):
    model_config = _example(outcome="advanced", reason="Meets every essential")

    outcome: Outcome
    reason: Reason | None = None
    stage: Label | None = None
    decided_at: Moment | None = Field(
        default=None, description="A time, or a day, which means its end in UTC. Now by default."
    )
    decided_by: Label | None = Field(default=None, description="The key's name by default.")

    @field_validator("decided_at", mode="before")
    @classmethod
    def _a_day_means_its_end(cls, sent: object) -> object:
        """Its start would be before that day's applications, and would make them history."""
        if not (isinstance(sent, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", sent)):
            return sent
        day = date.fromisoformat(sent)
        return now() if day == now().date() else datetime.combine(day, END_OF_DAY, UTC)


class DecisionRead(Output):
    id: UUID
    screening_id: UUID = Field(validation_alias="application_id")
    outcome: Outcome
    reason: str | None
    stage: str | None
    decided_at: datetime
    decided_by: str
    undone_at: datetime | None = Field(description="A decision that was undone no longer counts.")
    undone_by: str | None


class SelectionDecision(Input):
    model_config = _example(
        screening_ids=[_AN_ID], outcome="advanced", reason="Meets every essential"
    )

    screening_ids: list[UUID] = Field(min_length=1, max_length=MAX_SELECTION)
    outcome: Outcome
    reason: Annotated[Reason, StringConstraints(min_length=1)]
    stage: Label | None = None


class Skipped(Output):
    screening_id: UUID
    reason: Literal["not_scored", "not_found"]
    detail: str


class DecisionsMade(Output):
    decisions: list[DecisionRead]
    skipped: list[Skipped]


class Undo(Input):
    model_config = _example(decision_ids=[_AN_ID])

    decision_ids: list[UUID] = Field(min_length=1, max_length=MAX_SELECTION)


class DecisionsUndone(Output):
    decisions: list[DecisionRead]

from datetime import date, datetime
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from evenhand.pipeline.anonymise import Identity
from evenhand.pipeline.result import Result, Status
from evenhand.service.fields import Label, Output
from evenhand.service.screenings.schemas import ApplicationTerms


class UploadFields(ApplicationTerms):
    vacancy_id: UUID | None = Field(
        default=None, description="Leave it out to add the CV to the pool only."
    )
    external_id: Label | None = Field(default=None, description="Your own id for the candidate.")
    name: Label | None = Field(
        default=None, description="The candidate's name, if you have it: a hint for anonymising."
    )
    as_of: date | None = Field(
        default=None,
        ge=date(1970, 1, 1),
        le=date(2200, 1, 1),
        description='The day that "present" means in the CV. Today by default.',
    )

    @model_validator(mode="after")
    def _terms_need_a_vacancy(self) -> Self:
        if not self.vacancy_id and (self.applied_at or self.manual_review or self.imported):
            raise ValueError("`applied_at`, `manual_review` and `imported` need a `vacancy_id`")
        return self


class Upload(UploadFields):
    filename: Label | None = None
    content: bytes


class CvRead(Output, Result):
    id: UUID
    candidate_id: UUID
    vacancy_id: UUID | None
    vacancy_version: int | None
    as_of: date
    created_at: datetime
    updated_at: datetime | None
    summary_pending: bool = Field(description="The LLM is yet to replace the extract.")


class IdentityRead(Output, Identity):
    filename: str | None = Field(description="Often the only clue to an unreadable file.")


class CvListed(Output):
    id: UUID
    candidate_id: UUID
    vacancy_id: UUID | None
    status: Status
    as_of: date
    created_at: datetime
    updated_at: datetime

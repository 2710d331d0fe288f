from datetime import date, datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from evenhand.pipeline.result import Status
from evenhand.service.fields import Input, Label, Output
from evenhand.service.screenings.schemas import DecisionCreate

Order = Literal["day_first", "month_first"]


class BulkFields(Input):
    vacancy_id: UUID | None = Field(
        default=None, description="Leave it out to add the CVs to the pool only."
    )
    as_of: date | None = Field(
        default=None, description='The day that "present" means in the CVs. Today by default.'
    )
    names_are_ids: bool = Field(
        default=False, description="`true` if `1042.pdf` is the CV of your candidate `1042`."
    )
    imported: bool | None = Field(
        default=None, description="`true` for history that Evenhand did not screen at the time."
    )


class FileResult(Output):
    filename: str | None = Field(description="Shown to `integration` and `admin` keys only.")
    cv_id: UUID
    candidate_id: UUID
    status: Status


class BatchRead(Output):
    id: UUID
    vacancy_id: UUID | None
    created_at: datetime
    total: int = Field(description="The files that were stored.")
    pending: int = Field(description="The upload is done when this is 0.")
    screened: int
    needs_review: int
    duplicates: int = Field(description="Files that are the same as another of this upload.")
    files: list[FileResult] = Field(description="In no meaningful order.")


class RefusedFile(Output):
    filename: str | None
    reason: str
    detail: str


class BatchCreated(BatchRead):
    refused: list[RefusedFile] = Field(description="Not stored, and named only in this answer.")


class DecisionsFileFields(Input):
    vacancy_id: Label | None = Field(
        default=None, description="Our id or yours, for rows that name no vacancy."
    )
    dates: Order | None = Field(
        default=None, description="`day_first` or `month_first`, if the file's dates leave doubt."
    )
    sheet: Label | None = Field(default=None, description="If a workbook has several tables.")


class DecisionsImported(Output):
    rows: int
    recorded: int
    known: int = Field(description="Recorded before, so left as they are.")
    waiting: int = Field(description="Recorded as soon as their application arrives.")
    undecided: int = Field(description="Rows without an outcome.")
    waiting_lines: list[int] = Field(description="The first 100, to check for mistyped ids.")


class WaitingRead(Output):
    id: UUID
    application_external_id: str | None
    candidate_external_id: str | None
    vacancy: str | None
    decision: DecisionCreate
    created_at: datetime

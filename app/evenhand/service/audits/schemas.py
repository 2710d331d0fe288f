from datetime import date, datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from evenhand.audit.report import Alternative, Context, Report
from evenhand.service.fields import Input, Output, Text

Statement = Annotated[Text, StringConstraints(max_length=2000)]


class SummaryDetails(BaseModel):
    distribution_date: date | None = Field(
        default=None, description="When you began to use Evenhand, for the public summary."
    )
    data_source: Statement | None = Field(
        default=None, description="Where the data came from. Evenhand describes it by default."
    )
    exclusion_reason: Statement | None = Field(
        default=None, description="Why groups under 2% are left out, for the public summary."
    )


class FileOptions(SummaryDetails):
    all_counts: bool = Field(
        default=False, description="Hide no cell of the summary. Small ones can identify people."
    )


class Options(SummaryDetails):
    vacancy_ids: list[UUID] = Field(default=[], max_length=1000, description="All by default.")
    demo: bool | None = Field(
        default=None, description="Audit the demo. Demo and real vacancies are never mixed."
    )
    exclude_small: bool = Field(
        default=False, description="Leave groups under 2% of the data out of the ratios."
    )
    replay: bool | None = Field(
        default=None,
        description="Replay shortlists without each requirement and at other cut-offs. By default,"
        " for the vacancies with a gap. At most 10 vacancies either way.",
    )
    counterfactuals: int = Field(
        default=0,
        ge=0,
        le=200,
        description="How many CVs to screen again under other names, pronouns, ages and leaves.",
    )
    backtest: bool = Field(
        default=False, description="Count the later scores of applications sent as history."
    )


class Scope(Options):
    period_start: date | None = Field(default=None, description="By application date, in UTC.")
    period_end: date | None = Field(default=None, description="The last day that is included.")


class AuditCreate(Input, Scope):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"demo": False, "counterfactuals": 3}]}
    )

    vacancy_id: UUID | None = None


class AuditListed(Output):
    id: UUID
    status: Literal["pending", "done", "failed"]
    headline: str | None = Field(description="The result in a sentence or two.")
    adverse_findings: int | None
    too_small: bool = Field(description="Too few people for any figure; `headline` says so.")
    scope: Scope
    context: Context | None
    schedule_id: UUID | None
    created_at: datetime


class AuditRead(AuditListed, Report):
    pass


class ScheduleCreate(Input, Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"every_days": 30}]})

    every_days: int = Field(default=30, ge=1, le=366)
    period_days: int = Field(default=365, ge=1, le=3660, description="How far back each looks.")


class ScheduleRead(Output):
    id: UUID
    options: Options
    every_days: int
    period_days: int
    next_run_at: datetime
    created_at: datetime


class Cutoffs(Output):
    applicants: int = Field(description="Those with a score today.")
    cutoffs: list[Alternative] = Field(description="The vacancy's own cut-off comes first.")
    notes: list[str] = Field(default=[], description="Why `cutoffs` is empty, if it is.")

from typing import Annotated, Self
from uuid import UUID

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from evenhand.pipeline.result import Outline
from evenhand.service.fields import Input, Label, Output, Text

MAX_RESULTS = 1000


class Search(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "Accountant who knows month-end close"}]}
    )

    query: Annotated[Text, StringConstraints(min_length=1, max_length=50_000)] | None = None
    vacancy_id: UUID | None = Field(default=None, description="Search by a vacancy instead.")
    domain: Label | None = None
    skills: list[Label] = Field(default=[], max_length=20, description="Each one is needed.")
    min_years: float | None = Field(default=None, ge=0, le=80)
    demo: bool | None = Field(
        default=None, description="By default, demo CVs are searched only while there is no other."
    )
    limit: int = Field(default=20, ge=1, le=200)
    cursor: str | None = Field(default=None, pattern=r"^[0-9]{1,3}$")

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if (self.query is None) == (self.vacancy_id is None):
            raise ValueError("send either `query` or `vacancy_id`")
        return self


class Hit(Output, Outline):
    cv_id: UUID
    candidate_id: UUID
    demo: bool

from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from evenhand.pipeline.match import SHORTLIST_CUTOFF
from evenhand.pipeline.vacancy import Advert, Kind, Requirement
from evenhand.service.fields import Input, Label, Output, Text

# Both apply only to what a client adds: an advert's own requirements can always be sent back.
MAX_ADDED_REQUIREMENTS = 200
MAX_REQUIREMENT_LENGTH = 2000

Description = Annotated[Text, StringConstraints(min_length=1, max_length=50_000)]
Cutoff = Annotated[
    float, Field(ge=0, le=100, description="Scores at or above this are recommended.")
]

EXAMPLE = """We are hiring an accountant for our finance team.

Requirements:
- Bachelor's degree in accounting or finance
- 3+ years of accounting experience
- Month-end close and account reconciliations
- Advanced Excel

Nice to have:
- CPA
- Experience with SAP
"""


class VacancyCreate(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"title": "Accountant", "description": EXAMPLE}]}
    )

    title: Label
    description: Description = Field(description="The advert, as it was published.")
    external_id: Label | None = Field(
        default=None, description="Your own id. Sending it again updates that vacancy."
    )
    cutoff: Cutoff | None = Field(default=None, description=f"{SHORTLIST_CUTOFF:g} at first.")


class RequirementEdit(Input):
    text: Description = Field(description=f"At most {MAX_REQUIREMENT_LENGTH:,} characters if new.")
    kind: Kind = "essential"
    weight: float = Field(default=1, ge=0, le=10)

    @model_validator(mode="before")
    @classmethod
    def _without_what_was_found(cls, sent: object) -> object:
        """So that requirements can be sent back as they were received."""
        if not isinstance(sent, dict):
            return sent
        found = {*Requirement.model_fields, *Requirement.model_computed_fields} - {
            *cls.model_fields
        }
        return {name: value for name, value in sent.items() if name not in found}


class VacancyEdit(Input):
    """What is left out stays as it is. A new description has its requirements found again."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "requirements": [
                        {"text": "Month-end close", "kind": "essential", "weight": 2},
                        {"text": "CPA", "kind": "desirable", "weight": 1},
                    ]
                }
            ]
        }
    )

    title: Label | None = None
    description: Description | None = None
    requirements: list[RequirementEdit] | None = Field(
        default=None, description=f"At most {MAX_ADDED_REQUIREMENTS} more than the advert gives."
    )
    cutoff: Cutoff | None = None


class Counts(Output):
    """A vacancy's applications. Screening is done when `pending` and `rescoring` are 0."""

    total: int = 0
    pending: int = 0
    screened: int = 0
    needs_review: int = 0
    rescoring: int = Field(
        default=0, description="Awaiting a new result after an edit or an upgrade."
    )
    recommended: int = 0
    meets_essentials: int = 0
    undecided: int = 0
    advanced: int = 0
    rejected: int = 0
    hired: int = 0
    withdrawn: int = 0


class VacancyRead(Output, Advert):
    id: UUID
    external_id: str | None
    demo: bool
    version: int
    cutoff: Cutoff
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None
    counts: Counts | None = Field(default=None, description="In lists, with `counts=true`.")

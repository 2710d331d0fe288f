from typing import Annotated

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StringConstraints

from evenhand.service.fields import Input, Label, Output, Text


class DescribedAnswer(BaseModel):
    """As Greenhouse sends it."""

    id: int | None = None
    description: Text | None = None
    message: Text | None = None


Answer = (
    Text
    | bool
    | int
    | DescribedAnswer
    | Annotated[list[Text | DescribedAnswer], Field(max_length=20)]
    | None
)
OwnAttribute = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]


class Declaration(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"sex": "Female", "race": "Decline To Self Identify"}]}
    )

    sex: Answer = Field(default=None, validation_alias=AliasChoices("sex", "gender"))
    race: Answer = None
    ethnicity: Answer = Field(
        default=None,
        validation_alias=AliasChoices("ethnicity", "hispanic", "hispanic_ethnicity"),
        description="Hispanic or Latino origin, if it is a question apart. Yes outranks any race.",
    )
    age_band: Answer = Field(default=None, validation_alias=AliasChoices("age_band", "age"))
    disability: Answer = Field(
        default=None, validation_alias=AliasChoices("disability", "disability_status")
    )
    veteran: Answer = Field(
        default=None, validation_alias=AliasChoices("veteran", "veteran_status")
    )
    other: dict[OwnAttribute, Answer] = Field(
        default={}, max_length=10, description="Your own attributes, such as `community`."
    )


class ImportFields(Input):
    own: Text = Field(
        default="",
        max_length=500,
        description="Your own attributes' headings, with commas between.",
    )
    id_column: Label | None = Field(
        default=None, description="If not `external id` or `candidate id`."
    )


class ImportReceipt(Output):
    candidates: int = Field(description="Those with at least one answer.")
    new_candidates: int = Field(
        description="Those not known yet. A CV sent with the same `external_id` joins the answers."
    )
    columns: dict[str, str] = Field(description="The heading that each attribute was read from.")
    ignored_columns: list[str]
    unrecognised: dict[str, list[int]] = Field(description="The lines, for each attribute.")


class Receipt(Output):
    recorded: list[str] = Field(description="The attributes that have an answer.")
    unrecognised: list[str] = Field(
        description="Stored as sent. Audits compare sizeable ones as groups of their own."
    )

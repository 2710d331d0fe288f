from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import ConfigDict, Field

from evenhand.pipeline.classify import Fairness
from evenhand.pipeline.classify.evaluation import Evaluation
from evenhand.service.fields import Input, Label, Output, Text


class ModelCard(Output):
    id: UUID
    name: str
    status: Literal["queued", "training", "ready", "failed"]
    progress: float = Field(description="From 0 to 1.")
    detail: str | None = Field(description="The stage that training is at, or why it failed.")
    source: Literal["shipped", "file", "history"]
    active: bool
    created_at: datetime | None
    version: str | None = Field(default=None, description="As in a result's `versions.model`.")
    encoder: str | None = None
    successor_id: UUID | None = Field(
        default=None,
        description="The model that was refitted from this one when an upgrade replaced its "
        "encoder. Activating this model activates that one.",
    )
    domains: list[str] = Field(default=[])
    fairness: Fairness | None = None
    evaluation: Evaluation | None = None
    less_fair: list[str] = Field(
        default=[], description="How it is less fair than the active model, if it is."
    )
    credits: list[str] = Field(default=[])
    limits: list[str] = Field(default=[])


class Activate(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{}]})

    override: Text | None = Field(
        default=None,
        max_length=2000,
        examples=[None],
        description="Why a less fair model is to be used anyway.",
    )


class ActivationRead(Output):
    id: int
    model_id: UUID
    version: str
    status: Literal["waiting", "done", "cancelled", "failed"] = Field(
        description="`waiting` while the pool is embedded with another encoder."
    )
    rollback: bool
    less_fair: list[str]
    override: str | None
    key_id: UUID | None
    created_at: datetime


class Correct(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"domains": ["Finance"]}]})

    domains: list[Label] = Field(min_length=1, max_length=20, description="The main one first.")


class CorrectionRead(Output):
    domains: list[str] | None = Field(description="Null when nobody has corrected this CV.")
    choices: list[str] = Field(description="The active model's domains.")

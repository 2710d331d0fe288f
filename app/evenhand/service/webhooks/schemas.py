from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import ConfigDict, Field, HttpUrl

from evenhand.service.events.types import INT64, EventType
from evenhand.service.fields import Input, Output

DeliveryStatus = Literal["pending", "delivered", "failed"]


class WebhookCreate(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"url": "https://hr.example.com/evenhand", "types": ["screenings.scored"]}]
        }
    )

    url: HttpUrl
    types: list[EventType] = Field(default=[], max_length=100, description="All types by default.")


class WebhookRead(Output):
    id: UUID
    url: str
    types: list[str]
    created_at: datetime
    disabled_at: datetime | None = Field(description="When the receiver answered 410.")
    throttled_until: datetime | None = Field(description="Nothing is sent before this time.")
    previous_secret_expires_at: datetime | None = Field(
        description="Until then, requests are signed with the previous secret too."
    )


class WebhookCreated(WebhookRead):
    secret: str = Field(description="For checking signatures. Shown only now.")


class SecretRotation(Input):
    overlap_hours: float = Field(
        default=24,
        ge=0,
        le=720,
        examples=[24],
        description="How long the current secret stays in use too.",
    )


class DeliveryRead(Output):
    id: int
    event_id: int = Field(json_schema_extra=INT64)
    attempt: int
    status: DeliveryStatus
    detail: str | None
    due_at: datetime


class Resend(Input):
    event_id: Annotated[int, Field(ge=1, lt=2**53, examples=[1], json_schema_extra=INT64)]

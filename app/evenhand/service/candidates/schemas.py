from datetime import datetime
from uuid import UUID

from pydantic import Field

from evenhand.service.fields import Output


class CandidateRead(Output):
    id: UUID
    external_id: str | None
    demo: bool
    created_at: datetime
    updated_at: datetime | None
    held_at: datetime | None = Field(description="Since when a legal hold blocks erasure.")
    hold_reason: str | None

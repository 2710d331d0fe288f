from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.candidates.tables import Candidate
from evenhand.service.database.base import Base


class Demographics(Base):
    __tablename__ = "demographics"

    candidate_id: Mapped[UUID] = mapped_column(
        ForeignKey(Candidate.id, ondelete="CASCADE"), primary_key=True
    )
    # Attribute to category, in one spelling. A missing answer has no entry, and an unrecognised
    # one keeps its text: see `categories.parse_answer`.
    answers: Mapped[dict[str, Any]]
    # The same as audits count it: race and Hispanic origin joined into one category.
    groups: Mapped[dict[str, Any]]

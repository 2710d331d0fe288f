"""Which part of a ranking a recruiter is working through. It follows them from page to page."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import Depends

from evenhand.service.database.base import now
from evenhand.service.pages.visitor import Json, given

_SCORES: dict[str, Json] = {
    "": {},
    "essentials": {"meets_essentials": True},
    "gaps": {"meets_essentials": False},
    "recommended": {"recommended": True},
    "below": {"recommended": False},
}


@dataclass(frozen=True)
class View:
    show: Literal["", "undecided", "needs_review", "advanced", "rejected", "hired", "withdrawn"] = (
        ""
    )
    fit: Literal["", "essentials", "gaps", "recommended", "below"] = ""
    # Only those who applied in this many days.
    days: Literal["", "1", "3", "7"] = ""
    cursor: str = ""

    def filters(self) -> Json:
        """As the API names them."""
        stage = "status" if self.show == "needs_review" else "outcome"
        since = self.days and (now() - timedelta(days=int(self.days))).isoformat()
        return {stage: self.show, "applied_after": since, **_SCORES[self.fit]}

    def query(self, **changes: Any) -> str:
        fields = given(asdict(self) | changes)
        return f"?{urlencode(fields, doseq=True)}" if fields else ""


Viewing = Annotated[View, Depends()]

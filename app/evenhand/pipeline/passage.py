"""The unit that is embedded, matched and quoted as evidence."""

from typing import Literal

from pydantic import BaseModel

Section = Literal[
    "summary", "work", "education", "skills", "certificates", "languages", "projects", "other"
]
# headline: what the person calls themself; title: one job's title;
# list: a run of short items; text: a sentence or bullet.
PassageKind = Literal["headline", "title", "list", "text"]


class Passage(BaseModel, frozen=True):
    # An exact substring of the anonymised text: shown as evidence, never given to a model.
    text: str
    # The only form that models and scores may depend on. Never empty.
    neutral: str
    kind: PassageKind
    section: Section
    # Index into the profile's `work`, for a passage that belongs to a job.
    job: int | None = None

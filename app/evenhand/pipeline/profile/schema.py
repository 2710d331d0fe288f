"""The profile, with JSON Resume's names for what JSON Resume has."""

from typing import Literal, get_args

from pydantic import BaseModel, Field

from evenhand.pipeline.passage import Passage

EducationLevel = Literal["secondary", "associate", "bachelor", "master", "doctorate"]
EDUCATION_LEVELS: tuple[EducationLevel, ...] = get_args(EducationLevel)


class Job(BaseModel):
    position: str | None = None
    # The employer.
    name: str | None = None
    # "2019" or "2019-03", as precise as the CV. A current job has no end date.
    start_date: str | None = None
    end_date: str | None = None
    months: int | None = None
    current: bool = False


class Education(BaseModel):
    level: EducationLevel | None = None
    # An exact substring of the anonymised text.
    text: str
    # False for studies that are under way or were broken off.
    completed: bool = True


class Language(BaseModel):
    # In English, whatever the CV's language.
    language: str
    fluency: Literal["native", "fluent", "intermediate", "basic"] | None = None


class Profile(BaseModel):
    headline: str | None = None
    # Newest first.
    work: list[Job] = []
    education: list[Education] = []
    # The highest that was completed.
    education_level: EducationLevel | None = None
    certificates: list[str] = []
    languages: list[Language] = []
    years_of_experience: float | None = None
    passages: list[Passage] = []
    flags: list[str] = []
    dates_shown_from: str | None = Field(
        default=None,
        description="A job that ended before this month has no dates, and one that lasted over "
        "15 years has no `start_date`. Null if all dates are shown.",
    )

"""What an advert asks for, in the form that is stored and edited."""

from typing import Literal

from pydantic import BaseModel, Field

from evenhand.pipeline.profile import EducationLevel

Kind = Literal["essential", "desirable", "ask_candidate"]


class Demand(BaseModel):
    """What a CV has to show."""

    text: str
    # What is compared by meaning: the text without "must have", "3+ years" and unfair wording.
    subject: str = ""
    # In these three, every inner list is needed, and any one name in it will do.
    # A name that the skills repository lacks is looked for as it is written.
    skills: list[list[str]] = []
    licences: list[list[str]] = []
    languages: list[list[str]] = []
    # "CPA or CPA candidate": working towards the licence will do.
    or_pending: bool = False
    # Where the licence must be valid; any one will do.
    jurisdictions: list[str] = []
    years: float | None = None
    # What the years must be in. Empty means work like the advertised job; None, any work.
    years_field: str | None = None
    education: EducationLevel | None = None
    # The subjects of study that are accepted; empty when any is.
    study_fields: list[str] = []
    # "A degree or equivalent experience", "a degree or four years in sales".
    or_experience: bool = False


class Requirement(Demand):
    kind: Kind
    weight: float = Field(default=1, ge=0, allow_inf_nan=False)
    # Other ways to meet it: in "a CPA or an MBA", the MBA.
    alternatives: list[Demand] = []


class WordingWarning(BaseModel):
    text: str
    ground: str
    advice: str


class Advert(BaseModel):
    title: str
    description: str
    requirements: list[Requirement]
    warnings: list[WordingWarning] = []
    # The title as it is matched: without place, pay, hours and unfair wording.
    role: str = ""
    duties: list[str] = []

"""What the domain model says about a CV."""

from pydantic import BaseModel


class Domain(BaseModel):
    name: str
    probability: float
    applies: bool
    # Exact substrings of the anonymised text, for the best domain and any other that applies.
    evidence: list[str]


class Level(BaseModel, frozen=True):
    applied: bool
    detail: str


class Fairness(BaseModel, frozen=True):
    before: Level
    during: Level
    after: Level


class Classification(BaseModel):
    # Best first.
    domains: list[Domain]
    unsure: bool
    fairness: Fairness

    @property
    def applying(self) -> list[str]:
        return [domain.name for domain in self.domains if domain.applies]

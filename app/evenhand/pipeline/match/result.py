"""A score, its parts and its evidence."""

from typing import Literal

from pydantic import BaseModel

from evenhand.pipeline.vacancy import Kind

Met = Literal["yes", "partly", "no", "not_stated"]

# The lowest score of each band.
BANDS = {"strong": 70.0, "good": 55.0, "partial": 40.0, "weak": 0.0}
SHORTLIST_CUTOFF = BANDS["good"]


class RequirementResult(BaseModel):
    text: str
    kind: Kind
    met: Met
    # For `no`, the passages that say so.
    evidence: list[str]


class ScorePart(BaseModel):
    name: str
    points: float
    out_of: float
    evidence: list[str] = []


class Match(BaseModel):
    score: float
    band: str
    parts: list[ScorePart]
    requirements: list[RequirementResult]
    flags: list[str]


def band_of(score: float) -> str:
    return next(band for band, lowest in BANDS.items() if score >= lowest)

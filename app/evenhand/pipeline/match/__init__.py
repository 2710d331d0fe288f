"""Scores a CV against a vacancy, with the evidence for each requirement."""

from evenhand.pipeline.match.dossier import Dossier
from evenhand.pipeline.match.matcher import Matcher, pool_vector
from evenhand.pipeline.match.result import (
    BANDS,
    SHORTLIST_CUTOFF,
    Match,
    Met,
    RequirementResult,
    ScorePart,
    band_of,
)

__all__ = [
    "BANDS",
    "SHORTLIST_CUTOFF",
    "Dossier",
    "Match",
    "Matcher",
    "Met",
    "RequirementResult",
    "ScorePart",
    "band_of",
    "pool_vector",
]

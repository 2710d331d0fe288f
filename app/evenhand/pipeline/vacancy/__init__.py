"""From an advert as an employer wrote it to requirements that can be checked."""

from evenhand.pipeline.vacancy.advert import Advert, Demand, Kind, Requirement, WordingWarning
from evenhand.pipeline.vacancy.parse import MAX_ADVERT_LENGTH, parse_advert
from evenhand.pipeline.vacancy.requirement import parse_requirement

__all__ = [
    "MAX_ADVERT_LENGTH",
    "Advert",
    "Demand",
    "Kind",
    "Requirement",
    "WordingWarning",
    "parse_advert",
    "parse_requirement",
]

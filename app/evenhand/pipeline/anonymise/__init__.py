"""Makes a CV blind: placeholders for what a recruiter reads, no trace at all for the models."""

from evenhand.pipeline.anonymise.anonymiser import Anonymised, Anonymiser
from evenhand.pipeline.anonymise.identity import Identity
from evenhand.pipeline.anonymise.neutral import neutralise

__all__ = ["Anonymised", "Anonymiser", "Identity", "neutralise"]

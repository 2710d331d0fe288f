"""The professional domains of a CV, and the projection that removes group directions."""

from evenhand.pipeline.classify.model import DOMAINS, DomainModel
from evenhand.pipeline.classify.schema import Classification, Domain, Fairness, Level

__all__ = ["DOMAINS", "Classification", "Domain", "DomainModel", "Fairness", "Level"]

"""Linear heads over the encoder's vectors. Serving needs numpy only."""

import hashlib
import io
import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from evenhand.pipeline.classify.evaluation import Evaluation
from evenhand.pipeline.classify.schema import Classification, Domain, Fairness
from evenhand.pipeline.classify.views import part_weights, terms_of, views_of, without
from evenhand.pipeline.embed import Vectors

if TYPE_CHECKING:
    from evenhand.pipeline.profile import Profile
    from evenhand.pipeline.skills import FoundSkill

DOMAINS = ("IT", "Finance", "Engineering", "Healthcare", "Marketing", "Education", "Law", "Other")
SHIPPED = Path(__file__).parent / "shipped.npz"
# A best domain that is less likely than this is flagged.
SURE = 0.6
EVIDENCE = 3
# Turns a head's score into a logit, until calibration finds better.
SLOPE = 3.0


class Card(BaseModel):
    """All of a model that is not an array."""

    name: str
    encoder_version: str
    domains: list[str]
    thresholds: list[float]
    slope: float = SLOPE
    intercept: float = 0.0
    fairness: Fairness
    credits: list[str] = []
    evaluation: Evaluation | None = None


def named_skills(skills: Iterable[FoundSkill]) -> frozenset[str]:
    """Those that the CV names itself; what is linked by meaning is in the vectors already.

    Languages are left out: they say more of a person's origin than of their trade.
    """
    return frozenset(
        skill.name
        for skill in skills
        if skill.kind != "language"
        and any(mention.how == "alias" and mention.state == "held" for mention in skill.mentions)
    )


class DomainModel:
    """Several linear heads whose scores are averaged. Each left out one fold of the training CVs.

    `heads` is features x heads x domains. The features are the views, a one, and then `terms`.
    """

    def __init__(self, card: Card, directions: Vectors, terms: list[str], heads: Vectors) -> None:
        self.card = card
        self.directions = directions
        self.terms = terms
        # Rounded as they are stored, so that a model answers the same after it is saved.
        self.heads = heads.astype(np.float16).astype(np.float32)
        self.encoder_version = card.encoder_version
        digest = hashlib.sha256(card.model_dump_json(exclude={"evaluation"}).encode())
        for part in (directions.tobytes(), json.dumps(terms).encode(), self.heads.tobytes()):
            digest.update(part)
        self.version = f"{card.name}-{digest.hexdigest()[:8]}"
        self._mean = self.heads.mean(axis=1)
        self._bias = len(heads) - len(terms) - 1
        self._rows = {term: row for row, term in enumerate(terms, self._bias + 1)}

    @staticmethod
    @cache
    def shipped() -> DomainModel:
        return DomainModel.from_bytes(SHIPPED.read_bytes())

    @classmethod
    def from_bytes(cls, npz: bytes) -> DomainModel:
        with np.load(io.BytesIO(npz), allow_pickle=False) as arrays:
            card = Card.model_validate_json(arrays["card"].tobytes())
            terms = json.loads(arrays["terms"].tobytes())
            return cls(card, arrays["directions"], terms, arrays["heads"])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            allow_pickle=False,
            card=np.frombuffer(self.card.model_dump_json().encode(), dtype=np.uint8),
            directions=self.directions,
            terms=np.frombuffer(json.dumps(self.terms).encode(), dtype=np.uint8),
            heads=self.heads.astype(np.float16),
        )
        return buffer.getvalue()

    def project(self, vectors: Vectors) -> Vectors:
        """Rows from which the directions that tell groups apart are removed."""
        return without(self.directions, vectors)

    def probabilities(
        self, views: Vectors, terms: Mapping[str, float], head: int | None = None
    ) -> Vectors:
        """One for each of the card's domains, by all heads or by one."""
        weights = self._mean if head is None else self.heads[:, head]
        scores = self.project(views).ravel() @ weights[: self._bias] + weights[self._bias]
        # Terms that the model has not met are ignored, so the skills are free to change.
        for term, value in terms.items():
            if term in self._rows:
                scores += value * weights[self._rows[term]]
        return sigmoid(self.card.slope * scores + self.card.intercept)

    def classify(
        self, profile: Profile, vectors: Vectors, skills: list[FoundSkill]
    ) -> Classification:
        passages = profile.passages
        terms = terms_of(passages, named_skills(skills))
        probabilities = self.probabilities(views_of(passages, vectors), terms)
        # What the heads make of each passage alone, counting recent ones and titles for more.
        as_lead, as_only, as_content = np.split(self._mean[: self._bias], 3)
        projected = self.project(vectors)
        leads = np.array([p.kind in ("headline", "title") for p in passages]).reshape(-1, 1)
        scores = np.where(leads, projected @ as_lead, projected @ as_only) + projected @ as_content
        alone = sigmoid(SLOPE * (scores + self._mean[self._bias]))
        weights = np.sqrt(part_weights(passages).sum(axis=0))
        supports = alone > alone.max(axis=1, keepdims=True) / 3
        domains: list[Domain] = []
        for column in np.argsort(-probabilities, kind="stable"):
            applies = bool(passages) and bool(probabilities[column] >= self.card.thresholds[column])
            telling = np.argsort(-alone[:, column] * weights, kind="stable")
            order = telling[: 3 * EVIDENCE if applies or not domains else 0]
            quotes = [passages[i].text for n, i in enumerate(order) if not n or supports[i, column]]
            domains.append(
                Domain(
                    name=self.card.domains[column],
                    probability=round(float(probabilities[column]), 4),
                    applies=applies,
                    evidence=list(dict.fromkeys(quotes))[:EVIDENCE],
                )
            )
        unsure = not domains[0].applies or domains[0].probability < SURE
        return Classification(domains=domains, unsure=unsure, fairness=self.card.fairness)


def sigmoid(logits: Vectors) -> Vectors:
    probabilities: Vectors = (1 + np.tanh(logits / 2)) / 2
    return probabilities

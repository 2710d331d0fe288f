"""What the domain model reads of a CV: embeddings, the words of its titles, and its skills."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from evenhand.pipeline.embed import Vectors, as_long_as, unit
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.skills import Repository

# Each job counts this much of the one after it: people change careers.
RECENCY = 0.7
# In the content: the latest title, all titles, the latest job's duties, everything, the summary
# and skills, and education.
PARTS = np.array([0.5, 1, 1, 2, 1, 0.5], dtype=np.float32)
# Hobbies and the like say little of a trade, and much of the person.
ASIDE = {"other": 0.25, "languages": 0.0}
_WORD = re.compile(r"[a-z]{2,}")


def lead_of(passages: Sequence[Passage]) -> int | None:
    """Which passage says what the person is: the headline, or else the latest title."""
    titles = [i for i, passage in enumerate(passages) if passage.kind in ("headline", "title")]
    return min(titles, key=lambda i: (passages[i].kind == "title", passages[i].job), default=None)


def part_weights(passages: Sequence[Passage]) -> Vectors:
    """Parts x passages. A part that the CV lacks has a row of zeros."""
    latest = min((p.job for p in passages if p.job is not None), default=None)
    rows = []
    for passage in passages:
        recency = max(RECENCY ** (passage.job or 0), 0.1)
        # Work that is told without titles or dates is one job, or a line of skills would drown it.
        in_latest = passage.section == "work" if latest is None else passage.job == latest
        title = passage.kind == "title"
        rows.append(
            (
                title and in_latest,
                title * recency,
                in_latest and not title,
                ASIDE.get(passage.section, recency),
                passage.section in ("summary", "skills") and passage.kind != "headline",
                passage.section in ("education", "certificates"),
            )
        )
    return np.array(rows, dtype=np.float32).reshape(-1, len(PARTS)).T


def views_of(passages: Sequence[Passage], vectors: Vectors) -> Vectors:
    """The lead, the content if there is no lead, and the content; before any projection.

    Content alone must be read more closely than content that only confirms a title.
    """
    content = unit(PARTS @ unit(part_weights(passages) @ vectors))
    lead = lead_of(passages)
    none = np.zeros_like(content)
    return np.stack(
        [none, content, content] if lead is None else [unit(vectors[lead]), none, content]
    )


def terms_of(passages: Sequence[Passage], skills: Iterable[str]) -> dict[str, float]:
    """The encoder blurs short titles and names of tools, so these are also taken literally."""
    at = lead_of(passages)
    lead = [] if at is None else _WORD.findall(passages[at].neutral.lower())
    titles = " ".join(p.neutral for p in passages if p.kind in ("headline", "title"))
    kinds = {
        "lead": (0.7, {*lead, *map(" ".join, pairwise(lead))}),
        "title": (0.5, set(_WORD.findall(titles.lower()))),
        "skill": (0.5, set(skills)),
    }
    # The starter repository knows the domains of far more skills than training ever meets.
    fields = Counter(filter(None, map(_skill_domains().get, kinds["skill"][1])))
    shares = {f"field {name}": fields[name] / (fields.total() + 1) for name in sorted(fields)}
    return shares | {
        f"{kind} {term}": weight / len(terms) ** 0.5
        for kind, (weight, terms) in kinds.items()
        for term in sorted(terms)
    }


@cache
def _skill_domains() -> dict[str, str | None]:
    return {skill.name: skill.domain for skill in Repository.starter()}


def without(directions: Vectors, vectors: Vectors) -> Vectors:
    """The vectors with nothing left along these orthonormal directions."""
    # einsum adds up each row in the same order whatever the other rows are; BLAS does not.
    along = np.einsum("...d,kd->...k", vectors, directions)
    return as_long_as(vectors, vectors - np.einsum("...k,kd->...d", along, directions))

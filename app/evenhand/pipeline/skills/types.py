"""Entries of the repository, and what linking says about them."""

from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

MAX_LABEL_LENGTH = 200

Label = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_LABEL_LENGTH)
]
SkillKind = Literal["skill", "tool", "licence", "language", "transversal"]
SkillDomain = Literal[
    "IT", "Finance", "Engineering", "Healthcare", "Marketing", "Education", "Law", "Other"
]
SkillSource = Literal["starter", "own", "esco", "onet"]
State = Literal["held", "in_progress", "negated"]


class Skill(BaseModel, frozen=True):
    name: Label
    aliases: list[Label] = []
    # Evidence of this skill supports a requirement for each of these.
    broader: list[Label] = []
    domain: SkillDomain | None = None
    kind: SkillKind = "skill"
    # Typical wordings, compared by meaning only: "closed the books each month".
    phrasings: list[Label] = []
    # Those of the name and aliases that count only where the context shows a skill ("Go").
    # None leaves the choice to the list of ordinary words.
    ambiguous: list[Label] | None = None
    source: SkillSource = "own"

    @property
    def published(self) -> bool:
        """From a catalogue that was not written to be found in CVs, so linked with more care."""
        return self.source in ("esco", "onet")

    @property
    def labels(self) -> list[str]:
        return [self.name, *self.aliases]


class Mention(BaseModel, frozen=True):
    passage: int
    how: Literal["alias", "meaning"]
    state: State


class FoundSkill(BaseModel):
    name: str
    mentions: list[Mention]
    kind: SkillKind = "skill"

    @property
    def held(self) -> bool:
        return any(mention.state == "held" for mention in self.mentions)


class SkillSpan(BaseModel, frozen=True):
    """Where a text names a skill, in characters."""

    name: str
    start: int
    end: int


class Candidate(BaseModel, frozen=True):
    name: str
    similarity: float


class Doubt(BaseModel, frozen=True):
    """A passage that comes close to some entries without being linked to them."""

    passage: int
    candidates: list[Candidate]

"""All that matching needs of a CV and can know before it meets a vacancy.

It is stored, and loaded for every search and rescoring. So it is columns of plain values, with an
entry for each passage, which load several times faster than an object for each. A release
that changes what it holds must set `documents.versions` to "", to have CVs analysed again.
"""

import heapq
import re
import string
from typing import Self

from pydantic import BaseModel

from evenhand.pipeline.passage import PassageKind, Section
from evenhand.pipeline.profile import EDUCATION_LEVELS, Education, Job, Language, Profile
from evenhand.pipeline.skills import FoundSkill
from evenhand.pipeline.skills.disclaimers import is_unclaimed, may_disclaim
from evenhand.pipeline.skills.types import State
from evenhand.pipeline.skills.words import Words

# A skill's passage, its state there, and whether it is named rather than inferred.
Mention = tuple[int, State, bool]

_SCHOOLS = frozenset({"university", "college", "school", "institute", "academy", "polytechnic"})
# Each degree is looked for in every passage, so only this many of the highest are.
_MOST_DEGREES = 100
_MARKS = string.punctuation.replace("+", "").replace("#", "").encode()
_TO_SPACES = bytes.maketrans(_MARKS, b" " * len(_MARKS))
_WIDE_MARKS = re.compile("[’‘“”–—•·]")


def tokens(text: str) -> list[str]:
    # Bytes are translated several times faster than text, and every passage comes through here.
    plain = text if text.isascii() else _WIDE_MARKS.sub(" ", text)
    return plain.lower().encode(errors="replace").translate(_TO_SPACES).decode().split()


class Dossier(BaseModel):
    texts: list[str]
    neutral: list[str]
    words: list[list[str]]
    kinds: list[PassageKind]
    sections: list[Section]
    jobs: list[int | None]
    # Whether the passage tells of work that was done.
    practice: list[bool]

    # The passages that deny something, only hope for it, or tell of other people's work.
    denials: list[int]
    # Repeats; and schools and languages, which tell of origin more than of work.
    asides: list[int]
    mentions: dict[str, list[Mention]]
    # The place in EDUCATION_LEVELS that each entry shows, and its passages.
    degrees: list[tuple[int, list[int]]]
    work: list[Job]
    languages: list[Language]
    years_of_experience: float | None

    @classmethod
    def of(cls, profile: Profile, skills: list[FoundSkill]) -> Self:
        passages = profile.passages
        texts, neutral = [p.text for p in passages], [p.neutral for p in passages]
        words = [tokens(text) for text in neutral]
        practice = [p.job is not None or p.section in ("work", "projects") for p in passages]
        spoken = {m.passage for skill in skills if skill.kind == "language" for m in skill.mentions}
        first = {text: index for index, text in reversed(list(enumerate(neutral)))}
        return cls(
            texts=texts,
            neutral=neutral,
            words=words,
            kinds=[passage.kind for passage in passages],
            sections=[passage.section for passage in passages],
            jobs=[passage.job for passage in passages],
            practice=practice,
            denials=[
                index
                for index, text in enumerate(neutral)
                if may_disclaim(words[index]) and is_unclaimed(Words(text))
            ],
            asides=[
                index
                for index, passage in enumerate(passages)
                if (first[passage.neutral] != index and passage.kind != "title")
                or passage.section == "languages"
                or (passage.section == "education" and not _SCHOOLS.isdisjoint(words[index]))
                or (index in spoken and not practice[index])
            ],
            mentions={
                skill.name: [(m.passage, m.state, m.how == "alias") for m in skill.mentions]
                for skill in skills
            },
            degrees=_degrees(profile.education, texts),
            work=profile.work,
            languages=profile.languages,
            years_of_experience=profile.years_of_experience,
        )


def _degrees(education: list[Education], texts: list[str]) -> list[tuple[int, list[int]]]:
    ranked = [(_rank(entry), entry.text) for entry in education if entry.level]
    if len(ranked) > _MOST_DEGREES:
        ranked = heapq.nlargest(_MOST_DEGREES, ranked, key=lambda degree: degree[0])
    # A passage can be a part of the entry's line, or join it to the next.
    return [
        (rank, [index for index, text in enumerate(texts) if line in text or text in line])
        for rank, line in ranked
    ]


def _rank(entry: Education) -> int:
    assert entry.level
    rank = EDUCATION_LEVELS.index(entry.level)
    # Someone studying for a degree has finished school.
    return rank if entry.completed else min(rank - 1, EDUCATION_LEVELS.index("secondary"))

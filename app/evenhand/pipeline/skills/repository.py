"""A versioned, unchanging set of skills."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import combinations
from unicodedata import normalize

from pydantic import TypeAdapter

from evenhand.pipeline.skills.starter_files import starter_skills
from evenhand.pipeline.skills.types import Skill
from evenhand.pipeline.skills.words import ambiguous_labels, needs_context, unqualified

# Given an encoder's version and some labels, the packed vectors of those already encoded.
StoredVectors = Callable[[str, list[str]], dict[str, bytes]]


def fold(label: str) -> str:
    return " ".join(normalize("NFKC", label).casefold().split())


class Repository:
    def __init__(self, skills: Iterable[Skill], stored: StoredVectors | None = None) -> None:
        self.stored_vectors = stored
        # Sorted, so that neither the version nor any result depends on the order given.
        self.skills = tuple(sorted(skills, key=lambda skill: skill.name))
        self._by_name: dict[str, Skill] = {}
        for skill in self.skills:
            if self._by_name.setdefault(fold(skill.name), skill) is not skill:
                raise ValueError(f"Two skills are named {skill.name!r}.")
        content = TypeAdapter(tuple[Skill, ...]).dump_json(self.skills)
        self.version = hashlib.sha256(content).hexdigest()[:12]

    @staticmethod
    @cache
    def starter() -> Repository:
        return Repository(starter_skills())

    def __len__(self) -> int:
        return len(self.skills)

    def __iter__(self) -> Iterator[Skill]:
        return iter(self.skills)

    def __getitem__(self, name: str) -> Skill:
        return self._by_name[fold(name)]

    def get(self, name: str) -> Skill | None:
        """The entry with this preferred label, in any case."""
        return self._by_name.get(fold(name))

    def resolve(self, label: str) -> Skill | None:
        """The entry with this preferred label or, failing that, this alias."""
        return self.get(label) or self._by_alias.get(fold(label))

    def supported_by(self, name: str) -> frozenset[str]:
        """The name and everything narrower: SQL gives SQL, PostgreSQL, MySQL and so on."""
        skill = self.get(name)
        found = {skill.name if skill else name}
        waiting = list(found)
        while waiting:
            narrower = self._narrower.get(waiting.pop(), set()) - found
            found |= narrower
            waiting.extend(narrower)
        return frozenset(found)

    def merged(self, skills: Iterable[Skill]) -> Repository:
        """A repository with these added. One that is already known, by name or alias, extends
        its entry and leaves the preferred label alone, since vacancies refer to it."""
        entries = dict(self._by_name)
        for skill in skills:
            known = self.resolve(skill.name) or self._without_qualifier(skill)
            key = fold((known or skill).name)
            if known and skill.published and not known.published:
                aliases = [alias for alias in skill.aliases if self._is_new_wording(alias)]
                skill = skill.model_copy(update={"name": known.name, "aliases": aliases})
            entries[key] = _extended(entries[key], skill) if key in entries else skill
        return Repository(entries.values())

    def _is_new_wording(self, label: str) -> bool:
        """A catalogue's alias for a curated skill must not take over another's words."""
        words = label.split()
        parts = (" ".join(words[a:b]) for a, b in combinations(range(len(words) + 1), 2))
        return len(label) > 4 and not needs_context(label) and not any(map(self.resolve, parts))

    def _without_qualifier(self, skill: Skill) -> Skill | None:
        """ESCO's "Python (computer programming)" is Python, but "Swift (banking)" is not Swift."""
        known = self.resolve(unqualified(skill.name))
        return known if known and known.kind == skill.kind else None

    @cached_property
    def _by_alias(self) -> dict[str, Skill]:
        return {fold(alias): skill for skill in reversed(self.skills) for alias in skill.aliases}

    @cached_property
    def _narrower(self) -> dict[str, set[str]]:
        narrower = defaultdict(set)
        for skill in self.skills:
            for label in skill.broader:
                if broader := self.resolve(label):
                    narrower[broader.name].add(skill.name)
        return narrower


def _extended(known: Skill, new: Skill) -> Skill:
    aliases = _added(known.labels, new.labels)
    guarded = [label for label in ambiguous_labels(new) if label in aliases]
    changes = {
        "aliases": known.aliases + aliases,
        "broader": known.broader + _added(known.broader + known.labels, new.broader),
        "phrasings": known.phrasings + _added(known.phrasings, new.phrasings),
        "domain": known.domain or new.domain,
        "ambiguous": None if known.ambiguous is None else known.ambiguous + guarded,
    }
    return known.model_copy(update=changes)


def _added(old: list[str], new: list[str]) -> list[str]:
    seen = {fold(label) for label in old}
    return list({fold(label): label for label in new if fold(label) not in seen}.values())

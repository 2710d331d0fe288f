"""Finds skills by name, in tiers, so that an import can add to what is found but never hide it."""

from evenhand.pipeline.skills.aliases import AliasIndex, Hit
from evenhand.pipeline.skills.context import meant
from evenhand.pipeline.skills.pairs import with_shared_words
from evenhand.pipeline.skills.repository import Repository
from evenhand.pipeline.skills.words import Words, is_ordinary, singular


class Finder:
    def __init__(self, repository: Repository) -> None:
        starter = [skill for skill in repository if skill.source == "starter"]
        own = [skill for skill in repository if skill.source == "own"]
        published = [skill for skill in repository if skill.published]
        self._curated = [AliasIndex(skills) for skills in (starter, own) if skills]
        self._published = AliasIndex(published) if published else None

    def find(self, words: Words, *, among_skills: bool | None) -> list[Hit]:
        """In order. With `among_skills` None, a text of nothing but names counts as a list."""
        hits = [
            hit
            for index in self._curated
            for hit in with_shared_words(index, words, index.find(words))
        ]
        extra = []
        if self._published:
            extra = [
                hit
                for hit in self._published.find(words)
                if _is_literal(words, hit) and not any(_repeats(words, hit, h) for h in hits)
            ]
        if among_skills is None:
            named = {index for hit in hits + extra for index in range(hit.start, hit.end)}
            among_skills = all(i in named or w in ("and", "or") for i, w in enumerate(words.plain))
        hits = meant(words, _in_order(hits), among_skills=among_skills)
        if extra:
            kept = meant(words, _in_order(hits + extra), among_skills=among_skills)
            hits = _in_order(hits + [hit for hit in kept if hit.alias.skill.published])
        return hits


def can_be_required(hit: Hit) -> bool:
    """CVs seldom use a catalogue's wording, so to require it by name would fail good ones.

    A product or a language has only the one name.
    """
    skill, plain = hit.alias.skill, hit.alias.words.plain
    if not skill.published or skill.kind == "language":
        return True
    return skill.kind == "tool" and plain[-1] != "software" and not all(map(is_ordinary, plain))


def _in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: hit.start)


def _is_literal(words: Words, hit: Hit) -> bool:
    """Only the verb of a preferred label may change: "maintain proper" is not "maintain props"."""
    label = hit.alias.words.plain
    return hit.exact or (
        singular(words.plain[hit.end - 1]) == singular(label[-1])
        and label == Words(hit.alias.skill.name).plain
    )


def _repeats(words: Words, hit: Hit, curated: Hit) -> bool:
    """As "Intuit QuickBooks" repeats QuickBooks, whereas "Oracle Exadata" goes on to say more."""
    if hit.end <= curated.start or curated.end <= hit.start:
        return False
    rest = range(curated.end, hit.end)
    return hit.alias.skill.kind != "tool" or all(
        is_ordinary(words.plain[i]) or words.plain[i] == "software" or words.raw[i].isupper()
        for i in rest
    )

"""Finds the second skill where two share a word: "internal and external audits"."""

from evenhand.pipeline.skills.aliases import AliasIndex, Hit
from evenhand.pipeline.skills.words import Words, word_set


def with_shared_words(index: AliasIndex, words: Words, hits: list[Hit]) -> list[Hit]:
    """A hit that is added covers only its own word, and replaces that word's reading alone."""
    found: dict[int, Hit] = {}
    for hit in hits:
        if hit.end - hit.start < 2 or hit.alias.skill.kind not in ("skill", "transversal"):
            continue
        if any(words.plain[i] in word_set("function words") for i in range(hit.start, hit.end)):
            continue
        before, after = _partner(words, hit.start, -1), _partner(words, hit.end - 1, 1)
        readings = []
        # "Sales and project management" may well mean sales.
        if before is not None and not any(other.start <= before < other.end for other in hits):
            readings.append((before, [words.plain[before], words.plain[hit.end - 1]]))
        # "Accounts payable and receivable"
        if after is not None and not any(o.start <= after < o.end > o.start + 1 for o in hits):
            readings.append((after, [*words.plain[hit.start : hit.end - 1], words.plain[after]]))
        for place, phrase in readings:
            alias = index.named(phrase)
            if alias and alias.skill is not hit.alias.skill and alias.skill.kind == "skill":
                found[place] = Hit(place, place + 1, alias, False)
    return [hit for hit in hits if hit.start not in found] + list(found.values())


def _partner(words: Words, edge: int, step: int) -> int | None:
    """The lone word that "and" or a slash ties to this end of a name."""
    other = edge + step
    if not 0 <= other < len(words):
        return None
    if words.gaps[max(edge, other)].strip() != "/":
        if words.plain[other] != "and" or not (words.joined(other) and words.joined(other + 1)):
            return None
        other += step
    beyond = words.before(other) if step < 0 else words.after(other + 1)
    led_by_verb = step < 0 and beyond.endswith("ed") and words.plain[other][-1] != "s"
    return other if not beyond or beyond in word_set("function words") or led_by_verb else None

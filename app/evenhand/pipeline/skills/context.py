"""Decides from its surroundings whether a word that can name a skill does so here."""

from functools import cache

from evenhand.pipeline.skills.aliases import Hit
from evenhand.pipeline.skills.words import Words, is_ordinary, singular, word_lists, word_set

# How many words away a sign of what a word means may stand.
WINDOW = 6


def meant(words: Words, hits: list[Hit], *, among_skills: bool) -> list[Hit]:
    """The hits that name a skill. `among_skills` says that the text is known to list skills."""
    kept = []
    for index, hit in enumerate(hits):
        neighbours = hits[max(index - 1, 0) : index] + hits[index + 1 : index + 2]
        key = hit.alias.words.plain[-1]
        if _is_near(words, hit, _senses("other senses").get(key)) or _is_organisation(words, hit):
            keep = False
        elif hit.alias.ambiguous and key in _senses("needs company"):
            keep = _is_near(words, hit, _senses("needs company")[key])
        elif hit.alias.skill.kind == "language":
            keep = _is_spoken(words, hit, neighbours, among_skills)
        elif hit.alias.ambiguous:
            keep = _is_skill(words, hit, neighbours, among_skills)
        else:
            keep = not _is_lowered_acronym(words, hit) or (among_skills and _is_item(words, hit))
        if keep:
            kept.append(hit)
    return kept


@cache
def _senses(section: str) -> dict[str, frozenset[str]]:
    entries = [Words(entry).plain for entry in word_lists()[section]]
    return {entry[0]: frozenset(entry[1:]) for entry in entries}


def _is_near(words: Words, hit: Hit, company: frozenset[str] | None) -> bool:
    return company is not None and not company.isdisjoint(
        words.plain[max(hit.start - WINDOW, 0) : hit.start]
        + words.plain[hit.end : hit.end + WINDOW]
    )


def _is_organisation(words: Words, hit: Hit) -> bool:
    return (
        hit.alias.skill.kind == "skill"
        and words.after(hit.end) in word_set("organisations")
        and words.raw[hit.end][0].isupper()
    )


def _is_lowered_acronym(words: Words, hit: Hit) -> bool:
    """SQL may be typed "sql", but "ML" is not "ml", nor "PALS" "pals"."""
    label = hit.alias.words
    if len(label) > 1 or not label.raw[0][:2].isupper() or words.raw[hit.start][:2].isupper():
        return False
    word = label.plain[0]
    return hit.end - hit.start == 1 and word.isalpha() and (len(word) < 3 or is_ordinary(word))


def _opens_item(words: Words, hit: Hit) -> bool:
    before = words.before(hit.start)
    return not before or before in word_set("item openers")


def _closes_item(words: Words, hit: Hit) -> bool:
    after = words.after(hit.end)
    if after and words.gaps[hit.end] in ("-", "", "."):
        return False
    return not after or after in word_set("item closers") or after.isdigit()


def _is_item(words: Words, hit: Hit) -> bool:
    """Whether the words stand alone between the separators of a list."""
    return _opens_item(words, hit) and _closes_item(words, hit)


def _listed_with(words: Words, hit: Hit, other: Hit) -> bool:
    first, second = (hit, other) if hit.start < other.start else (other, hit)
    between = words.plain[first.end : second.start]
    if len(between) > 1 or first.end > second.start:
        return False
    if ". " in words.gaps[second.start]:
        return False
    return not between or between[0] in ("and", "or") or between[0].isdigit()


def _is_skill(words: Words, hit: Hit, neighbours: list[Hit], among_skills: bool) -> bool:
    raw, label = words.raw[hit.start], "".join(hit.alias.words.raw)
    before, after = words.before(hit.start), words.after(hit.end)
    # Years are gone from a CV's passages, but adverts and queries still have them.
    if after.isdigit() and len(after) == 4 and hit.alias.words.plain[0] in word_set("seasons"):
        return False
    if hit.end - hit.start > 1 and words.gaps[hit.start + 1] == "/":
        return True
    if _is_item(words, hit) and among_skills:
        return True
    abbreviation = label.isupper()
    if abbreviation and not raw.isupper():
        return False
    kind = hit.alias.skill.kind
    company = [other for other in neighbours if _listed_with(words, hit, other)]
    if kind in ("skill", "transversal") and not abbreviation:
        return False
    if abbreviation and len(label) > 1:
        # "AP" is accounts payable beside other finance, and Advanced Placement in a school.
        if any(other.alias.skill.domain == hit.alias.skill.domain for other in neighbours):
            return True
        if kind == "licence":
            return before in word_set("licence cues") or after in word_set("licence cues")
    if kind != "tool" and abbreviation:
        return False
    if len(label) == 1 and singular(after) in word_set("teams") | {"shift", "wing", "unit"}:
        return False
    capital = raw[0].isupper()
    ends = not after or after in word_set("function words") or _closes_item(words, hit)
    opens = _opens_item(words, hit) or before in word_set("function words") | word_set("tool cues")
    if after and words.gaps[hit.end] == "-" and after not in ("based", "driven"):
        return False
    for other in company:
        if capital and _is_item(words, hit) and other.alias.skill.domain == hit.alias.skill.domain:
            return True
        if other.alias.skill.kind == kind:
            spaced = (other.start == hit.end and after) or (other.end == hit.start and before)
            if (ends and (opens or capital)) or (capital and (spaced or other.end <= hit.start)):
                return True
    named = capital and (len(label) > 1 or opens)
    if after in word_set("tool nouns") and (named or raw == "excel"):
        return True
    if before in word_set("tool cues") and (capital or raw == "excel"):
        return ends or not words.raw[hit.end][0].isupper()
    # In the middle of a sentence, only a name has a capital.
    after_verb = hit.start == 1 and bool(after) and words.raw[hit.end].islower()
    mid_sentence = bool(before) and (words.raw[hit.start - 1].islower() or after_verb)
    alone = ends or words.raw[hit.end].islower()
    distinctive = hit.alias.words.plain[0] in word_set("rarely capitalised")
    return capital and distinctive and alone and (mid_sentence or _is_item(words, hit))


def _is_spoken(words: Words, hit: Hit, neighbours: list[Hit], among_skills: bool) -> bool:
    """As in "fluent in French", but not "French cuisine" or "the German market"."""
    if hit.end - hit.start > 1 and not hit.alias.ambiguous:
        return True
    cues, after = word_set("language cues"), words.after(hit.end)
    if hit.alias.ambiguous and words.raw[hit.start].islower() and not among_skills:
        return False
    listed = any(
        other.alias.skill.kind == "language" and _listed_with(words, hit, other)
        for other in neighbours
    )
    cued = _is_near(words, hit, cues)
    graded = "".join(words.plain[hit.end : hit.end + 2]) in ("a1", "a2", "b1", "b2", "c1", "c2")
    if after in cues or graded:
        return True
    if after and after not in word_set("function words") and not (listed and among_skills):
        return words.before(hit.start) == "in" and cued
    return among_skills or listed or cued

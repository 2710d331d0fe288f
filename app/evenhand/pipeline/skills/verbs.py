"""Just enough grammar to find a verb and its object in a CV's bullet."""

from evenhand.pipeline.skills.words import Words, singular, stem, stem_set, word_set

MAX_VERBS = 3


def acts_as_verb(words: Words, index: int) -> bool:
    word = words.plain[index]
    if word.endswith(("ion", "ment", "sis", "ance", "er", "or", "ions", "ments", "ers", "ors")):
        return word in ("monitor", "administer", "implement", "deliver", "document", "mentor")
    before = words.before(index)
    if word.endswith("ed") or word in word_set("past forms"):
        return before not in word_set("articles")
    return not before or (
        before in word_set("function words") and before not in word_set("articles")
    )


def past_other_verbs(words: Words, verb: int) -> int:
    """Where the object starts in "drafted, reviewed and negotiated contracts"."""
    position = verb + 1
    for _ in range(MAX_VERBS):
        if position + 1 >= len(words):
            break
        other = position + (words.plain[position] in ("and", "or"))
        listed = other > position or words.gaps[position] in (", ", "/")
        word = words.plain[other]
        if not listed or not (word.endswith(("ed", "ing")) or stem(word) in stem_set("actions")):
            break
        position = other + 1
    return position


def ends_noun_phrase(words: Words, end: int) -> bool:
    """In "managed project budgets" it is budgets that were managed."""
    after = words.after(end)
    if after and "-" in words.gaps[end]:
        return False
    return (
        not after
        or after in word_set("function words")
        or after.endswith("ly")
        or singular(words.plain[end - 1]) != words.plain[end - 1]
    )

"""Finds the items of a CV's skills sections that name no entry of the repository."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from evenhand.inference.tagger import Tagger
from evenhand.pipeline.skills.multilingual import ParsedPassage
from evenhand.pipeline.skills.phrases import LanguageContext, load_context
from evenhand.pipeline.skills.repository import fold as fold_label
from evenhand.text.folding import fold

MAX_UNLINKED_SKILLS = 100
_MAX_ITEM_WORDS = 7
_MAX_ITEM_LENGTH = 80
_ITEM_SEPARATOR = re.compile(r"[,;:|•·▪●■\t()\[\]]|\s[^\w\s&]\s|\s{3}|[.!?]\s")
# Placeholders, addresses, links, and digit runs as long as a postcode or longer.
_PERSONAL_DETAIL = re.compile(r"\[[A-Z ]+\]|@|://|\d{6}|\d[ ./-]\d+[ ./-]\d")
_LANGUAGE_LEVEL = re.compile(r"[ABC][12]")


def find_unlinked_skills(passages: Iterable[ParsedPassage], tagger: Tagger) -> list[str]:
    """Return the items as the CV writes them, in order, without duplicates."""
    names: dict[str, str] = {}
    for parsed in passages:
        if parsed.passage.section != "skills":
            continue
        for name in _list_unlinked_items(parsed, tagger):
            if _is_skill_name(name, tagger):
                names.setdefault(fold_label(name), name)
            if len(names) == MAX_UNLINKED_SKILLS:
                return [*names.values()]
    return [*names.values()]


def _list_unlinked_items(parsed: ParsedPassage, tagger: Tagger) -> Iterator[str]:
    text, words = parsed.passage.neutral, parsed.words
    offsets = words.offsets()
    contexts = [load_context(language) for language in [*parsed.languages, "en"]]
    linked = {index for hit in parsed.hits for index in range(hit.start, hit.end)}
    for item in _split_items(parsed, contexts, linked, tagger):
        if any(context.has_cue(words.raw[item.start : item.stop]) for context in contexts):
            continue
        item = _strip_qualifiers(parsed, item, contexts)
        if not item or len(item) > _MAX_ITEM_WORDS or not linked.isdisjoint(item):
            continue
        start, end = offsets[item.start], offsets[item[-1]] + len(words.raw[item[-1]])
        is_placeholder = _PERSONAL_DETAIL.search(text, max(start - 1, 0), end + 1)
        states = {context.get_state(words, item.start, item.stop) for context in contexts}
        if states == {"held"} and not is_placeholder:
            yield text[start:end]


def _split_items(
    parsed: ParsedPassage, contexts: list[LanguageContext], linked: set[int], tagger: Tagger
) -> Iterator[range]:
    """Yield ranges of word indexes: by punctuation in a list, by the tagger's spans in prose."""
    words = parsed.words
    boundaries = [i for i in range(1, len(words)) if _ITEM_SEPARATOR.search(words.gaps[i])]
    items = [range(start, end) for start, end in pairwise([0, *boundaries, len(words)]) if end]
    is_list = all(len(item) <= _MAX_ITEM_WORDS for item in items)
    for item, following in zip(items, [*items[1:], range(0)], strict=False):
        # "Databases: Redis" has a category before its colon, but "Redis: expert" has a skill.
        if ":" in words.gaps[item.stop] and (
            not following or _strip_qualifiers(parsed, following, contexts)
        ):
            continue
        if is_list or (parsed.passage.kind == "list" and len(item) <= _MAX_ITEM_WORDS):
            yield from _split_conjunctions(parsed, item, linked)
            continue
        offsets = words.offsets()
        for span in tagger.tag(parsed.passage.neutral).find_spans("skill"):
            if indexes := [index for index in item if span.start <= offsets[index] < span.end]:
                yield from _split_conjunctions(parsed, range(indexes[0], indexes[-1] + 1), linked)


def _split_conjunctions(parsed: ParsedPassage, item: range, linked: set[int]) -> Iterator[range]:
    """Split "Excel and Lodestar", where one side is linked, but not "health and safety"."""
    words, start = parsed.words, item.start
    if not linked.isdisjoint(item):
        for index in item[1:]:
            is_conjunction = words.plain[index] in ("and", "or") and index not in linked
            if is_conjunction or "/" in words.gaps[index]:
                yield range(start, index)
                start = index + is_conjunction
    yield range(start, item.stop)


def _strip_qualifiers(parsed: ParsedPassage, item: range, contexts: list[LanguageContext]) -> range:
    """Remove levels, durations and function words from both ends of `item`."""
    raw = parsed.words.raw[item.start : item.stop]
    if _LANGUAGE_LEVEL.fullmatch("".join(raw)):
        return range(0)
    tokens = [*map(fold, raw)]
    qualifiers = {i for c in contexts for cue in c.qualifiers.find_ranges(tokens) for i in cue}
    content = [
        index
        for index, token in enumerate(tokens)
        if index not in qualifiers
        and not (token.isdigit() and (index + 1 in qualifiers or "".join(tokens).isdigit()))
        and not (
            (raw[index].islower() or index - 1 in qualifiers or token == "&")
            and any(token in c.function_words or token in c.conjunctions for c in contexts)
        )
    ]
    return item[content[0] : content[-1] + 1] if content else range(0)


def _is_skill_name(name: str, tagger: Tagger) -> bool:
    if len(name) > _MAX_ITEM_LENGTH or len(name) < 2 or not any(map(str.isalpha, name)):
        return False
    tagged = tagger.tag(name)
    heading_probability = sum(
        probability
        for label, probability in tagged.line_probabilities.items()
        if label.startswith("heading:")
    )
    return heading_probability < 0.9 and not any(
        tagged.find_spans(label, 0.9) for label in ("personal", "disclosure")
    )

"""Turns anonymised text into model input that holds no trace of what was removed."""

import re
from datetime import date
from functools import cache
from operator import attrgetter

from evenhand.languages import merge_words
from evenhand.languages.schema import GenderWords, NeutralWords
from evenhand.pipeline.anonymise.cv_text import DIVIDERS
from evenhand.pipeline.anonymise.dates import (
    find_calendar_dates,
    find_date_preposition,
    is_product_name,
)
from evenhand.pipeline.anonymise.gender import ungender
from evenhand.pipeline.anonymise.identity_words import get_words
from evenhand.text.folding import aligned_fold, words_in
from evenhand.text.patterns import build_alternation

# Marks a removal, until the punctuation around it is repaired.
_REMOVED = "\0"
# Only selects the century of two-digit years, which are removed either way.
_AS_OF = date(2050, 1, 1)
_MAX_EMPTY_LINE_LENGTH = 50
PLACEHOLDER = re.compile(r"\[[A-Z][A-Z _]{1,19}\]")
# These stand in job content, so the words beside them are never a label or filler.
_CONTENT_PLACEHOLDERS = ("[SCHOOL]", "[PLACE]", "[DATE]")
_SEGMENT_SEPARATOR = re.compile(rf"([{DIVIDERS};]| [-–—] |(?<=[.!?]) (?=[A-Z\[]))")
_FIELD_LABEL = r"(?<![^\W\d] )(?<![\w'])(?:[\w'./-]{1,20} ){0,2}[\w'./-]{1,20} ?:[ -]{0,3}"
_PLACEHOLDER_SUFFIX = re.compile(r"(?:'s\b)?(?: ?\((?P<word>[a-z]{1,8})\))?")
_LABEL_WINDOW = 70
_PRONOUNS = re.compile(r"[Tt](?<!\w.)he(?:y(?:['’]re)?|m|irs?|mselves)\b")
_PUNCTUATION = rf"[ ,;:/{DIVIDERS}–—-]"
_GAP = re.compile(
    rf"(?<!{_PUNCTUATION})({_PUNCTUATION}*+)\0(?:{_PUNCTUATION}*+\0)*+({_PUNCTUATION}*+)"
)
_EMPTIED_BRACKETS = re.compile(rf"\((?:{_PUNCTUATION}|\0)*+\)")
_EMPTY_BRACKETS = re.compile(r"\( +\)")
_ARTICLE = re.compile(r"\b([Aa])n?(?: \0,?)+ (?=(\w))")
_SENTENCE_START = re.compile(r"(^\0 |(?<=[.!?] )\0 )([a-z]+)\b")
_LEADING_PUNCTUATION = re.compile(rf"\A(?:{_PUNCTUATION}|[*#>]|\.(?!\w))++")


@cache
def _load_filler() -> frozenset[str]:
    labels = get_words(
        *("name_labels", "phone_labels", "email_labels", "link_labels", "address_labels"),
        *("residence_phrases", "introductions", "closings", "document_words"),
    )
    filler = merge_words(NeutralWords, attrgetter("filler"))
    return frozenset(words_in(" ".join(labels | filler)))


@cache
def _load_empty_lines() -> frozenset[str]:
    lines = merge_words(NeutralWords, attrgetter("empty_lines")) | get_words("closings")
    return frozenset(" ".join(words_in(line)) for line in lines)


@cache
def _compile_prefixes() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """What is removed with a placeholder: its preposition, or also its label."""
    prepositions = build_alternation(merge_words(NeutralWords, attrgetter("prepositions")))
    preposition = rf"(?P<preposition>\b{prepositions}(?: |(?<=')))"
    labels = build_alternation(get_words("phone_labels", "email_labels") | {"linkedin", "github"})
    return (
        re.compile(rf"{preposition}$"),
        re.compile(rf"(?:{_FIELD_LABEL}|\b{labels}\W{{0,3}}|{preposition})$"),
    )


@cache
def _compile_honorifics() -> re.Pattern[str]:
    honorifics = merge_words(GenderWords, attrgetter("honorifics"))
    words = "|".join(re.escape(word.capitalize()) for word in sorted(honorifics))
    return re.compile(rf"\b(?:{words})\b\.?(?= (?:\0|([A-ZÀ-Ž]\w*)))")


def _is_empty_line(text: str) -> bool:
    return " ".join(words_in(text)) in _load_empty_lines()


def _is_filler(text: str) -> bool:
    return _load_filler().issuperset(words_in(PLACEHOLDER.sub(" ", text)))


def _remove_placeholders(line: str, *, in_content: bool) -> str:
    """Removes either the `_CONTENT_PLACEHOLDERS`, or the others."""
    folded, prefix_pattern = aligned_fold(line), _compile_prefixes()[not in_content]
    parts, position = [], 0
    for match in PLACEHOLDER.finditer(line):
        if (match[0] in _CONTENT_PLACEHOLDERS) != in_content:
            continue
        start, end = match.span()
        prefix = prefix_pattern.search(folded, max(position, start - _LABEL_WINDOW), start)
        # With a capital, a preposition's letters may be an article or a degree: "A [PERSONAL]".
        if prefix and (prefix.lastgroup != "preposition" or line[prefix.start()].islower()):
            start = prefix.start()
        if match[0] == "[DATE]":
            start = min(start, find_date_preposition(folded, match.start()) or start)
        suffix = _PLACEHOLDER_SUFFIX.match(folded, end)
        if suffix and (not suffix["word"] or (not in_content and _is_filler(suffix["word"]))):
            end = suffix.end()
        parts += [line[position:start], _REMOVED]
        position = end
    return "".join(parts) + line[position:]


def _remove_identifiers(line: str) -> str:
    if _is_filler(line):
        return ""
    segments = _SEGMENT_SEPARATOR.split(line)
    for index in range(0, len(segments), 2):
        segment = segments[index]
        if _is_empty_line(segment) or (PLACEHOLDER.search(segment) and _is_filler(segment)):
            segments[index] = _REMOVED
    return _remove_placeholders("".join(segments), in_content=False)


def _remove_honorific(match: re.Match[str]) -> str:
    # "Ms Excel" is a product.
    return match[0] if is_product_name(match[1] or "") else _REMOVED


def _neutralise_line(line: str, language: str | None) -> str:
    if len(line) < _MAX_EMPTY_LINE_LENGTH and "[" not in line and _is_empty_line(line):
        return ""
    if "[" in line:
        line = _remove_placeholders(line, in_content=True)
        line = _remove_identifiers(line) if PLACEHOLDER.search(line) else line
    line = _PRONOUNS.sub(_REMOVED, ungender(line, language))
    return _compile_honorifics().sub(_remove_honorific, line)


def _remove_dates(text: str) -> str:
    parts, position = [], 0
    periods = find_calendar_dates(text, _AS_OF)
    folded = aligned_fold(text) if periods else ""
    for start, end in (period.span for period in periods):
        for field in ("date_prepositions", "ambiguous_date_prepositions"):
            offset = find_date_preposition(folded, start, field)
            # In capitals, a preposition's letters are a state or a legal form: "Volvo AB 2019".
            if offset is not None and not text[offset:start].isupper():
                start = offset
                break
        parts += [text[position:start], _REMOVED]
        position = end
    return "".join(parts) + text[position:]


def _close_gap(gap: re.Match[str]) -> str:
    """Keeps one of the separators on the two sides of a removal."""
    before, after = gap[1], gap[2]
    following = gap.string[gap.end() : gap.end() + 1]
    if following in ("", ".", ")") or gap.string[gap.start() - 1 : gap.start()] in ("", "("):
        return ""
    if gap.string[gap.start() - 1] in ".!?":
        return " "
    kept = before if before.strip(" ") else after
    return kept if kept.endswith(" ") else f"{kept} "


def neutralise(text: str, language: str | None = None) -> str:
    """No placeholders or their labels, no calendar dates, and one form for gendered words.

    Returns "" when nothing about work is left. For the effect of `language`, see `ungender`.
    """
    lines = text.replace(_REMOVED, "").splitlines()
    text = " ".join(filter(None, (_neutralise_line(line.strip(), language) for line in lines)))
    text = _EMPTY_BRACKETS.sub(_REMOVED, _remove_dates(text))
    if _REMOVED in text:
        text = _EMPTIED_BRACKETS.sub(_REMOVED, text)
        text = _ARTICLE.sub(lambda m: m[1] + ("n " if m[2].lower() in "aeiou" else " "), text)
        text = _SENTENCE_START.sub(lambda match: match[1] + match[2].capitalize(), text)
        text = _GAP.sub(_close_gap, text)
    text = _LEADING_PUNCTUATION.sub("", " ".join(text.split())).rstrip(" ,;|·–—-")
    text = text[:-2] + "." if text.endswith(" .") else text
    return text if any(map(str.isalpha, text)) else ""

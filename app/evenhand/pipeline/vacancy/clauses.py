"""Finds where one demand of an advert ends, and whether it is a need or a wish."""

import re
from collections.abc import Iterator
from itertools import pairwise

from evenhand.pipeline.vacancy.advert import Kind
from evenhand.pipeline.vacancy.education import education_asked
from evenhand.pipeline.vacancy.requirement import MAX_CHOICES
from evenhand.pipeline.vacancy.words import phrases, word_set, words_of
from evenhand.pipeline.vacancy.years import years_asked

_ASIDE = re.compile(r"\(([^()]*)\)")
_SEMICOLON = re.compile(r"; (?!or\b|and/or\b)(?:and )?", re.I)
_CLAUSE = re.compile(r"; | [-–—] |, (?:but |and |with |though |although )?")
_DEGREES: dict[str | None, str] = {
    "associate": "Associate's degree",
    "master": "Master's degree",
    "doctorate": "Doctorate",
}
_MAJOR = re.compile(
    r"(?:(?:preferably|ideally) )?(?:(?:with )?(?:an? )?(?:major|concentration|emphasis|focus) )?"
    r"[io]n (?:an? )?(.*?)(?: (?:is )?preferred)?\W*$",
    re.I,
)


def demands(text: str) -> bool:
    return bool(phrases("demand").search(text) or phrases("desirable").search(text))


def could_be_asked(line: str) -> bool:
    if demands(line):
        return True
    cues = ("know_how", "qualification", "quality", "circumstance")
    cued = any(phrases(name).search(line) for name in cues)
    return cued and not phrases("prose").search(line)


def with_alternatives_joined(lines: list[str]) -> list[str]:
    """Ways to qualify often have a line each, with or without an "OR" between them."""
    joined: list[str] = []
    for line in lines:
        last = joined[-1] if joined and len(joined[-1] + line) < MAX_CHOICES else ""
        if last and (words_of(line)[0] == "or" or words_of(last)[-1] == "or"):
            joined[-1] = f"{last.rstrip('.')} {line}"
        elif last and _is_route(line) and _is_route(last) and _level(line) != _level(last):
            joined[-1] = f"{last.rstrip('.;')}, or {line}"
        else:
            joined.append(line)
    return joined


def _level(text: str) -> str | None:
    return education_asked(text)[0]


def _is_route(line: str) -> bool:
    return bool(years_asked(line)[0] and _level(line)) and not _is_wish(line)


def _is_wish(text: str) -> bool:
    return bool(phrases("desirable").search(text))


def clauses(text: str, default: Kind) -> Iterator[tuple[str, Kind]]:
    """Part what is needed from what is only wished for: "BSc required, MSc preferred"."""
    if len(pieces := _at_semicolons(text)) > 1:
        for before, piece in pairwise(["", *pieces]):
            yield from clauses(_with_degree(piece, before), default)
        return
    wish = phrases("desirable")
    if not wish.search(text):
        yield text, "essential" if _insists(text) else default
        return
    asides = [aside for aside in _ASIDE.findall(text) if wish.search(aside)]
    # "(CPA preferred)" is a wish of its own; a bare "(preferred)" is about the whole line.
    asides = [aside for aside in asides if _says_more_than_wish(aside) or "certif" in aside.lower()]
    for aside in asides:
        text = text.replace(f"({aside})", "")
    text = " ".join(text.split())
    found = wish.search(text)
    cut = _start_of_wish(text, found.start()) if found else len(text)
    if cut and text[cut - 1] == "(":
        text, cut = text[: cut - 1] + text[cut:].replace(")", "", 1), cut - 1
    if cut:
        yield text[:cut].rstrip(" ,;-–—"), "essential" if _insists(text[:cut]) else default
    for clause in (text[cut:], *asides):
        if _says_more_than_wish(clause):
            yield _with_degree(clause, text[:cut]), "desirable"


def _with_degree(wish: str, before: str) -> str:
    """After a degree, "preferably in finance" is about its subject."""
    major = _MAJOR.match(wish)
    if major and _is_wish(wish) and _level(before) and not years_asked(before)[0]:
        return f"{_DEGREES.get(_level(before), 'Degree')} in {major[1]} preferred"
    return wish


def _at_semicolons(text: str) -> list[str]:
    """A semicolon parts two demands, but only the items of one in "welding; brazing; cutting"."""
    cuts = [0]
    for semicolon in _SEMICOLON.finditer(text):
        following = text[semicolon.end() : semicolon.end() + 200].partition(";")[0]
        if could_be_asked(following):
            cuts += semicolon.span()
    return [text[start:end] for start, end in zip(cuts[::2], [*cuts[1::2], None], strict=True)]


def _insists(text: str) -> bool:
    return bool(
        re.search(
            r"\bmust\b|\b(?:is|are) (?:required|essential)\b|(?<!as )(?<!not )required\W*$",
            text,
            re.I,
        )
    )


def _says_more_than_wish(text: str) -> bool:
    rest = words_of(phrases("desirable").sub("", text))
    return not word_set("filler", "function_words", "requirement_heads").issuperset(rest)


def _start_of_wish(text: str, cue: int) -> int:
    """Where the wished-for part starts; 0 when it is the whole statement."""
    before = text[:cue]
    if re.match(r"preferably|ideally", text[cue:], re.I) and len(words_of(text[cue:])) > 1:
        opens = len(words_of(before)) <= 2 and not before.endswith(", ")
        return 0 if opens or before.endswith(("will ", "you ")) else cue
    breaks = [b for b in _CLAUSE.finditer(before) if words_of(before[b.end() :])]
    needed = [found.end() for found in phrases("essential").finditer(before)]
    for found in reversed(breaks):
        plain = found[0] in (", ", ", and ")
        after_need = any(0 <= found.start() - end <= 1 for end in needed)
        # One comma parts two clauses; several are a list, and all of it is wished for.
        lone = len(breaks) == 1 and not re.search(r"\b(?:and|or)\b", text[found.start() : cue])
        if not plain or after_need or lone:
            return found.end()
    return needed[-1] if needed and before[: needed[-1]].lower().endswith("required") else 0

"""Just enough English grammar to tell where the clauses of a CV's duties start and end."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

# A whole bracket, a mark, or a word. Hyphens part words; numbers keep their commas and points.
_TOKEN = re.compile(
    r"\([^()]{0,200}\)|as well as\b|[,;.]|(?:[^\s,;.(-]|(?<=\d),(?=\d)|\.(?=\w))+|\S"
)
_JOINTS = {",": ",", ";": ",", "and": "and", "&": "and", "as well as": "and", ".": "."}


class Verb(NamedTuple):
    base: str
    form: Literal["base", "s", "ing", "past"]


@dataclass(frozen=True, slots=True)
class Word:
    # In small letters.
    text: str
    # What ties it to the word before: "", ",", "and", or "." after the end of a sentence.
    joint: str
    start: int
    end: int

    @property
    def verb(self) -> Verb | None:
        return _verbs().get(self.text)


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


def _stem(base: str) -> str:
    return base + base[-1] if base in listed("doubling") else re.sub(r"(?<=\w[^e])e$", "", base)


def past(verb: Verb) -> str:
    regular = re.sub(r"(?<=[^aeou])y$", "i", _stem(verb.base)) + "ed"
    return str(_lists()["irregular"].get(verb.base, regular))


@cache
def _verbs() -> dict[str, Verb]:
    forms = {}
    for base in sorted(listed("verbs") | listed("doubling") | set(_lists()["irregular"])):
        third = re.sub(r"(?<=[^aeou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", base)) + "s"
        forms[base] = Verb(base, "base")
        forms[third] = Verb(base, "s")
        forms[_stem(base) + "ing"] = Verb(base, "ing")
        forms[past(forms[base])] = Verb(base, "past")
    return forms


def words(text: str) -> list[Word]:
    found: list[Word] = []
    joint, same = "", _lists()["same"]
    for token in _TOKEN.finditer(text):
        small = token[0].lower().replace("’", "'")
        if small in _JOINTS:
            joint = "." if joint == "." else _JOINTS[small]
        elif small == "-" and text[token.start() - 1 : token.start()].isalnum():
            continue
        # In "Class A" it is no article.
        elif small not in listed("articles") or (token[0] == "A" and found and not joint):
            found.append(Word(same.get(small, small), joint, *token.span()))
            joint = ""
    return found


def may_be_noun(word: Word) -> bool:
    verb = word.verb
    return verb is None or (verb.form != "past" and verb.base in listed("nouns"))


def _opens_with_noun(sentence: list[Word]) -> bool:
    """As "Reporting tools", "Design lead on..." and "Direct patient care" do."""
    first, second, third = sentence[:3]
    if first.verb and first.verb.form == "ing":
        return second.text in listed("labels")
    if not may_be_noun(first) or second.joint or second.start > first.end + 1:
        return False
    if first.text == "direct" or (first.text in listed("departments") and second.text == "team"):
        return True
    singular = second.verb is not None and second.verb.form == "base" and may_be_noun(second)
    return second.text in listed("people") or (singular and third.text in listed("dangling"))


def is_duty(sentence: list[Word], past_only: bool) -> bool:
    """Does it open with something that the CV's owner did?"""
    if len(sentence) < 4 or sentence[0].start or not (verb := sentence[0].verb):
        return False
    if sentence[-1].text in listed("dangling") or (past_only and verb.form != "past"):
        return False
    # "Research and development for..." is a list of nouns, and "Organised, keen" one of traits.
    if sentence[1].joint and not (sentence[1].verb or sentence[1].text.endswith("ed")):
        return False
    second = sentence[1].text
    if _opens_with_noun(sentence):
        return False
    if second in ("by", "of", "-") or (
        verb.base in listed("passive") and second in ("to", "as", "from", "for", "into")
    ):
        return False
    # "Design reviews were held weekly" has a subject of its own.
    own = ("is", "are", "was", "were", "has", "include", "includes", "included")
    return not any(word.text in own for word in sentence[1:4])

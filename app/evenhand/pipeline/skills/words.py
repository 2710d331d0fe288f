"""Splits text into words, and evens out their spelling and form."""

import re
from functools import cache, lru_cache
from pathlib import Path

from anyascii import anyascii

from evenhand.pipeline.skills.types import Skill

# Digits are split from letters, so that "ISO9001" is "ISO 9001" and "HTML5" holds HTML.
_WORD = re.compile(
    r"((?<![\w.])\.(?i:net)\b|[^\W\d_]+(?:\+\+|[+#](?![^\W\d]))?(?:['’][sSt]\b)?|\d+|&)"
)
_JOINING_GAP = re.compile(r"[-‐‑–._'’]|[-‐‑®™]?[^\S\t\r\n]{0,2}")
_BRITISH = re.compile(
    r"(?<=..[iy])s(?=(?:e[dsr]?|ing|ations?|ational)$)|(?<=...o)u(?=r(?:s|al|ing|ed)?$)"
    r"|(?<=..el)l(?=ing|ed|[eo]r)|(?<=program)me(?=s?$)|(?<=og)ue(?=s?$)|(?<=mo)u(?=ld)"
    r"|a(?=ediat|edic|emat|emo|emia|esth|ecol)|(?<=[tb])re(?=s?$)|(?:(?<=licen)|(?<=defen))c"
)
_AMERICAN = {"s": "z", "re": "er", "c": "s"}
_ENDING = re.compile(
    r"(?<=...)(?:(?<=if)ication|i?at(?:ion|ing|ed?|or)|e?ment|ing|ion|ied|ed|er|or|y|e)$"
)


@cache
def word_lists() -> dict[str, list[str]]:
    """The sections of `context.txt`."""
    text = Path(__file__).with_name("context.txt").read_text(encoding="utf-8")
    lists: dict[str, list[str]] = {}
    for line in text.splitlines():
        if line.startswith("["):
            entries = lists[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            entries.extend(line.split(", "))
    return lists


@cache
def word_set(section: str) -> frozenset[str]:
    return frozenset(" ".join(map(spelling, entry.split())) for entry in word_lists()[section])


@lru_cache(maxsize=50_000)
def spelling(word: str) -> str:
    """Lower case, without accents, as Americans write it."""
    # A letter can be spelt as several words, and cues are placed by counting spaces.
    word = (word if word.isascii() else anyascii(word).replace(" ", "")).lower().removesuffix("'s")
    word = {"&": "and", ".net": "dotnet"}.get(word, word)
    return _BRITISH.sub(lambda found: _AMERICAN.get(found[0], ""), word)


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    if not word.endswith("s") or word.endswith("ss") or len(word) < 3:
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


@cache
def _irregular() -> dict[str, str]:
    families = [entry.split() for entry in word_lists()["word families"]]
    return {spelling(word): family[0] for family in families for word in family}


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """What "reconciled", "reconciling" and "reconciliations" have in common."""
    if root := _irregular().get(word) or _irregular().get(singular(word)):
        return root
    root = _ENDING.sub("", singular(word))
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


@cache
def stem_set(section: str) -> frozenset[str]:
    return frozenset(stem(word) for word in word_set(section))


@cache
def _ordinary_words() -> frozenset[str]:
    text = Path(__file__).with_name("ordinary.txt").read_text(encoding="utf-8")
    return frozenset(text.partition("\n\n")[2].split())


def is_ordinary(word: str) -> bool:
    return word in _ordinary_words() or singular(word) in _ordinary_words()


def unqualified(label: str) -> str:
    """The label without a closing remark in brackets."""
    return label.rpartition(" (")[0] or label if label.endswith(")") else label


def ambiguous_labels(skill: Skill) -> list[str]:
    if skill.ambiguous is not None:
        return skill.ambiguous
    return [label for label in skill.labels if needs_context(label)]


def content_stems(words: Words) -> list[str]:
    return [stem(word) for word in words.plain if word not in word_set("function words")]


def needs_context(label: str) -> bool:
    words = Words(unqualified(label)).plain
    content = [word for word in words if word not in word_set("function words")]
    return len(content) <= 1 and all(len(word) <= 2 or is_ordinary(word) for word in content)


class Words:
    """A text as words; `gaps[i]` lies before word i, and the last gap after the last word."""

    __slots__ = ("gaps", "plain", "raw")

    def __init__(self, text: str) -> None:
        parts = _WORD.split(text)
        self.gaps: list[str] = parts[::2]
        self.raw: list[str] = parts[1::2]
        self.plain = [*map(spelling, self.raw)]

    def __len__(self) -> int:
        return len(self.raw)

    def joined(self, index: int) -> bool:
        """Whether this word and the one before it can be part of one phrase."""
        if not 0 < index < len(self.raw):
            return False
        gap = self.gaps[index]
        return gap == " " or _JOINING_GAP.fullmatch(gap) is not None

    def before(self, start: int) -> str:
        return self.plain[start - 1] if self.joined(start) else ""

    def after(self, end: int) -> str:
        return self.plain[end] if self.joined(end) else ""

    def offsets(self) -> list[int]:
        """Where each word starts in the text."""
        starts, position = [], 0
        for gap, word in zip(self.gaps, self.raw, strict=False):
            starts.append(position + len(gap))
            position += len(gap) + len(word)
        return starts


def stems_in(text: str) -> frozenset[str]:
    return frozenset(content_stems(Words(text)))

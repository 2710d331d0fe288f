"""The word lists of words.toml, as sets and patterns."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

WORD = re.compile(r"[^\W_]+(?:['+#][^\W_]*)*")


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def word_set(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in table("words")["sets"][name].split())


def any_phrase(lines: str) -> re.Pattern[str]:
    """A pattern for whole-word matches of any of these lines, each a regular expression."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(lines.strip().splitlines())})(?!\w)", re.IGNORECASE)


@cache
def phrases(name: str) -> re.Pattern[str]:
    return any_phrase(table("words")["phrases"][name])


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def is_duty_verb(word: str) -> bool:
    """Whether this is a verb that duties start with: "manage", "manages" or "managing"."""
    stems = {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}
    if word.endswith("ing"):
        stems |= {word[:-3], word[:-3] + "e", word[:-4]}
    return not stems.isdisjoint(word_set("duty_verbs"))


def tidy(text: str) -> str:
    """Close the holes that removing words leaves."""
    text = re.sub(r"\([\s,/]*\)", " ", text)
    text = re.sub(r" ?,(?: ?,)*", ",", " ".join(text.split()))
    words = text.strip(" ,;:.-–—/&|!").split()
    loose = word_set("function_words")
    kept = [i for i, word in enumerate(words) if word.isupper() or word.lower() not in loose]
    return " ".join(words[kept[0] : kept[-1] + 1]).strip(" ,;:-–—/&|") if kept else ""

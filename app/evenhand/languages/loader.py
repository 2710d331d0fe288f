"""Loads and validates a topic's file on first use."""

import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import cast

from evenhand.languages.schema import Topic

# ISO 639-1.
LANGUAGE_CODES = ("en", "de", "fr", "es", "pt", "it", "nl", "pl")
PACKS_DIRECTORY = Path(__file__).parent


@cache
def _read_topic(model: type[Topic], language: str) -> Topic:
    path = PACKS_DIRECTORY / language / f"{model.topic}.toml"
    return model.model_validate(tomllib.loads(path.read_text("utf-8")))


def load_topic[T: Topic](model: type[T], language: str) -> T:
    """`language` is one of LANGUAGE_CODES."""
    return cast(T, _read_topic(model, language))


def load_topics[T: Topic](model: type[T]) -> dict[str, T]:
    """The topic in every language, by language code."""
    return {language: load_topic(model, language) for language in LANGUAGE_CODES}


def merge_words[T: Topic](model: type[T], select: Callable[[T], Iterable[str]]) -> frozenset[str]:
    """The union over all languages of the field that `select` returns. Not cached."""
    return frozenset(word for topic in load_topics(model).values() for word in select(topic))

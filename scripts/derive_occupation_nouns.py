"""Writes each language pack's occupations.toml from ESCO's occupations and skills.

Usage: python scripts/derive_occupation_nouns.py ESCO_DIRECTORY

ESCO_DIRECTORY has occupations.jsonl.gz and skills.jsonl.gz, with `language`, `label`, `alt_labels`
and `description` in each row. Run this again after a change to a pack's `noun_endings`.
"""

import argparse
import gzip
import json
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evenhand.languages import LANGUAGE_CODES, load_topic
from evenhand.languages.loader import PACKS_DIRECTORY
from evenhand.languages.schema import GenderWords
from evenhand.pipeline.anonymise.inflection import MIN_HEAD_LENGTH, derive_feminine_forms

CREDIT = "# Derived from ESCO (European Commission) by scripts/derive_occupation_nouns.py.\n"
# ESCO has few or no feminine labels in these languages, so their forms need no attestation.
UNATTESTED_LANGUAGES = ("nl", "pl")
# A feminine form has another meaning if ESCO's prose, which uses the generic masculine, has it
# more often than this ratio of the masculine one.
MAX_FEMININE_RATIO = 0.1


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def split_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def select_nouns(language: str, labels: list[list[str]]) -> set[str]:
    """The masculine head nouns of `labels` that have a feminine form."""
    pack = load_topic(GenderWords, language)
    heads = {
        words[index] for words in labels for index in ((0, -1) if pack.has_compounds else (0,))
    }
    nouns = {
        noun
        for noun in heads
        if len(noun) > 3
        for form in derive_feminine_forms(noun, pack.noun_endings)
        if form in heads or language in UNATTESTED_LANGUAGES
    }
    nouns -= {form for noun in nouns for form in derive_feminine_forms(noun, pack.noun_endings)}
    if not pack.has_compounds:
        return nouns
    return {
        noun
        for noun in nouns
        if not any(noun[start:] in nouns for start in range(1, len(noun) - MIN_HEAD_LENGTH + 1))
    }


def format_words(name: str, words: set[str]) -> str:
    return f'{name} = """\n{textwrap.fill(" ".join(sorted(words)), 100)}\n"""\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("esco_directory", type=Path)
    directory = parser.parse_args().esco_directory
    labels: dict[str, list[list[str]]] = defaultdict(list)
    prose_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in read_rows(directory / "occupations.jsonl.gz"):
        # Some descriptions repeat their own label's feminine form.
        own_words = set(split_words(row["label"].partition("/")[2]))
        own_words -= set(split_words(row["label"].partition("/")[0]))
        words = split_words(row["description"] or "")
        prose_counts[row["language"]].update(word for word in words if word not in own_words)
        # The labels of ISCO's groups are in the plural.
        if "/isco/" not in row["uri"]:
            texts = [*row["label"].split("/"), *row["alt_labels"]]
            labels[row["language"]] += filter(None, map(split_words, texts))
    for row in read_rows(directory / "skills.jsonl.gz"):
        prose_counts[row["language"]].update(split_words(row["label"]))
    vocabularies = {
        language: {*prose_counts[language], *(word for words in labels[language] for word in words)}
        for language in LANGUAGE_CODES
    }
    nouns = {language: select_nouns(language, labels[language]) for language in LANGUAGE_CODES}
    forms = {
        language: {
            form: noun
            for pack in [load_topic(GenderWords, language)]
            for noun in sorted({*nouns[language], *pack.nouns})
            for form in derive_feminine_forms(noun, pack.noun_endings)
        }
        for language in LANGUAGE_CODES
    }
    for language in LANGUAGE_CODES:
        pack = load_topic(GenderWords, language)
        counts = prose_counts[language]
        word_sets = {
            "nouns": nouns[language],
            "ambiguous": {
                form
                for form, noun in forms[language].items()
                if counts[form] > MAX_FEMININE_RATIO * counts[noun]
                and noun not in pack.nouns
                and not pack.has_compounds
            },
            "foreign": {
                form
                for form, noun in forms[language].items()
                for other in set(LANGUAGE_CODES) - {language}
                if form in vocabularies[other] and forms[other].get(form) != noun
            },
        }
        content = "".join(format_words(name, words) for name, words in word_sets.items())
        (PACKS_DIRECTORY / language / "occupations.toml").write_text(CREDIT + content, "utf-8")


if __name__ == "__main__":
    main()

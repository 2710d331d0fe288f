"""Tells common words from rare ones, which the tagger often takes for titles or employers."""

from functools import cache
from pathlib import Path

from evenhand.inference.tagger import Tagger

# Built by scripts/job_words.py. The first line of each is its credit.
_WORD_FILES = [
    Path(__file__).parent / "words" / f"{name}.txt" for name in ("ordinary", "roles", "tools")
]


@cache
def _load_english_job_words() -> frozenset[str]:
    texts = (path.read_text(encoding="utf-8").partition("\n")[2] for path in _WORD_FILES)
    return frozenset(" ".join(texts).split())


def is_english_job_word(word: str) -> bool:
    return word.lower() in _load_english_job_words()


def is_common_word(word: str, tagger: Tagger) -> bool:
    """Whether `word` is frequent enough to be a term, a firm or a town as well as a name."""
    forms = (word.lower(), word.title())
    return is_english_job_word(word) or any(map(tagger.is_vocabulary_word, forms))

"""Builds regular expressions from the words of the language packs."""

import re
from collections.abc import Iterable

from evenhand.text.folding import aligned_fold


def build_alternation(phrases: Iterable[str]) -> str:
    """A pattern that matches the longest of `phrases` in the output of `aligned_fold`."""
    return f"(?:{_build_trie_pattern({aligned_fold(phrase) for phrase in phrases})})"


def _build_trie_pattern(suffixes: set[str]) -> str:
    """Shares prefixes, since `re` tries the branches of a flat alternation one by one."""
    children: dict[str, set[str]] = {}
    for suffix in sorted(suffixes - {""}):
        children.setdefault(suffix[0], set()).add(suffix[1:])
    branches = [re.escape(char) + _build_trie_pattern(rest) for char, rest in children.items()]
    if len(branches) == 1 and "" not in suffixes:
        return branches[0]
    return f"(?:{'|'.join(branches)})" + "?" * ("" in suffixes) if branches else ""

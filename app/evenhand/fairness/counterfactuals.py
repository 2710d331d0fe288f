"""The same text as it would read if its writer belonged to another group."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

_WORD = re.compile(r"[A-Za-z]+")


@dataclass(frozen=True)
class Markers:
    """Every inner list holds one wording for each group, in the order of `groups`."""

    groups: list[str]
    swaps: list[list[str]]
    frames: list[list[str]]
    sentences: list[list[str]]

    def found_in(self, text: str) -> bool:
        return bool(self._words) and not self._words.isdisjoint(_WORD.findall(text.lower()))

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(word for row in self.swaps for word in row)

    def swapped(self, text: str, group: int) -> str:
        """Every word of another group replaced by this group's."""
        words = {word: row[group] for row in self.swaps for word in row}
        return _WORD.sub(lambda word: words.get(word[0].lower(), word[0]), text)

    def framed(self, texts: Sequence[str]) -> list[list[str]]:
        """For each text, its versions: alike but for the group that they give away."""
        return [
            [frame.format(text) for frame in self.frames[index % len(self.frames)]]
            for index, text in enumerate(texts)
        ]


@cache
def markers() -> dict[str, Markers]:
    table = tomllib.loads((Path(__file__).parent / "markers.toml").read_text("utf-8"))
    return {attribute: Markers(**entry) for attribute, entry in table.items()}

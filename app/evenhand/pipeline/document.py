"""A CV as read from its file, before it is anonymised."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, slots=True)
class Line:
    """One line in reading order. Cells that share a row are joined by a tab."""

    text: str
    page: int = 0
    # Relative to the document's body text; 1.0 too when the format does not say.
    size: float = 1.0
    bold: bool = False
    # In a page header or footer.
    margin: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    lines: tuple[Line, ...]
    flags: frozenset[str] = frozenset()

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(tuple(Line(line) for line in text.splitlines()))

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

"""The parts that a report is made of. All text in them is plain; each renderer escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportlab.graphics.shapes import Drawing

INK, MUTED, RULE, WASH, BANNER = "#1c2430", "#5a6573", "#d5dae1", "#f1f4f7", "#fff3d1"
# Vermilion and blue stay apart for colour-blind readers, and the words say the same.
TONES = {"adverse_impact": "#b8380b", "no_adverse_impact": "#0b62a4", "inconclusive": MUTED}


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2
    new_page: bool = False


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "body"  # or lead, small, banner, bullet


@dataclass(frozen=True)
class Grid:
    """A table. Without a header it is a list of facts."""

    header: list[str]
    rows: list[list[str]]
    widths: list[float]  # relative
    numeric: range = range(0)  # columns set to the right
    tones: Sequence[str] = ()  # of each row's last cell: a key of TONES


@dataclass(frozen=True)
class Figure:
    drawing: Drawing
    description: str


Block = Heading | Text | Grid | Figure


@dataclass
class Document:
    title: str
    footer: str
    blocks: list[Block]

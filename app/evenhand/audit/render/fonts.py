"""Text as the font of charts and PDFs can show it."""

import re

from evenhand.typesetting import LETTERS


def printable(text: str) -> str:
    """A letter that the font lacks becomes its code, so that two names never print alike."""
    text = re.sub(r"\s+", " ", text, flags=re.ASCII)
    if LETTERS.issuperset(text):
        return text
    return "".join(c if c in LETTERS else f"[U+{ord(c):04X}]" for c in text)

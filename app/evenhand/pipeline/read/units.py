"""Lengths as ODT, HTML and Word's older drawings write them."""

import re

_POINTS = {"pt": 1, "px": 0.75, "": 0.75, "pc": 12, "in": 72, "cm": 28.35, "mm": 2.835, "rem": 12}
_LENGTH = re.compile(r"\s*([-+]?(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20}))([a-z%]{0,4})")


def points(length: str | None, em: float = 12, default: float = 0) -> float:
    found = _LENGTH.match(length or "")
    unit = (_POINTS | {"em": em, "%": em / 100}).get(found[2]) if found else None
    return float(found[1]) * unit if found and unit else default

"""Decodes the bytes of a text file: a CV, an advert, a spreadsheet or training data."""

import re

import chardet

_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1250",
)
# With few accented letters the two code pages score alike, and Windows-1252 is the more common.
_PRIORS = {"cp1250": 0.9}
# chardet scores only the start of its input, which in a large table may be all ASCII.
_ASCII_LINES = re.compile(rb"(?<=\n)[\t-~]*\n")


def decode_text(data: bytes) -> str | None:
    """Return `data` as text without its byte order mark, or None if it is binary."""
    candidates = chardet.detect_all(
        _ASCII_LINES.sub(b"", data),
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        compat_names=False,
        include_encodings=_ENCODINGS,
    )
    best = max(candidates, key=lambda c: c["confidence"] * _PRIORS.get(c["encoding"] or "", 1))
    return data.decode(best["encoding"], "replace") if best["encoding"] else None

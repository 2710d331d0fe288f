"""Recognises file formats by their content."""

import re

_HEIC = re.compile(rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)", re.S)
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8[79]a|RIFF....WEBP|BM....\0{4}"
    rb"|....ftypavi[fs]",
    re.S,
)
# Header fields and their continuation lines, after an optional mbox separator.
_HEADER_BLOCK = re.compile(
    rb"(?:From .*\n)?(?:[!-9;-~]+:(?:[^\r\n]*+(?:\r\n?|\n)[ \t])*+[^\r\n]*+(?:\r\n?|\n))++"
)
_MAIL_FIELD = re.compile(
    rb"(?i)(?<![^\r\n])(?:MIME-Version: *1|Content-Type: *\w+/|Message-ID: *<)"
)
# The group is the JSON text, after any comment lines or Markdown fence.
_JSON = re.compile(r'(?:\s*+(?://|```)[^\r\n]*+)*+\s*+((?:\[\s*)?\{\s*["}/](?s:.*))')
_LATEX_DOCUMENT = re.compile(r"(?m)^[ \t]*\\(?:documentclass\s*[\[{]|begin\s*\{document\})")
_LATEX_LINE = re.compile(r"(?m)^[ \t]*\\[A-Za-z]{2,}\*?\s*[\[{]")
_MIN_LATEX_LINES = 3


def is_heic(data: bytes) -> bool:
    return bool(_HEIC.match(data))


def is_image(data: bytes) -> bool:
    return bool(_IMAGE.match(data)) or is_heic(data)


def is_mime(data: bytes) -> bool:
    headers = _HEADER_BLOCK.match(data)
    return bool(headers and _MAIL_FIELD.search(headers[0]))


def extract_json(text: str) -> str | None:
    """Return the JSON source that `text` consists of, or None if it is another kind of text."""
    match = _JSON.match(text)
    return match[1].rstrip().removesuffix("```") if match else None


def is_latex(text: str) -> bool:
    """Whether `text` is a LaTeX document, or a file that one includes."""
    return bool(_LATEX_DOCUMENT.search(text)) or len(_LATEX_LINE.findall(text)) >= _MIN_LATEX_LINES

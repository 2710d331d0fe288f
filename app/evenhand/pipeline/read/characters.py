"""Turns what a file stores into the characters that a person sees."""

import re
import unicodedata
from itertools import pairwise

from evenhand.pipeline.read.cues import BULLET, YEAR

_BULLETS = "•◦▪▫■□●○‣⁃∙◆◇♦❖➢➣➤►▶▸▹➔➜⇒✓✔✗☑☐★☆✦✧❑❒⦁⚫⬤⬥⬩⬧🞄"
# Also punctuation, so these are bullets only when they open a line.
_LEADING_BULLET = re.compile(
    r"^(?:[•·][• ]*|[-–—*›»→>§¨Ø⋄°ü] +(?!\d{4}\b|\d\d?[./]\d|[Pp]resent)"
    # With no space after it. Ø also opens names in capitals, but these have no colon.
    r"|[›»→§⋄°ü](?=[A-Z][A-Za-z.])|Ø(?=[A-Z][a-z.]|[A-Z][A-Z '’]{1,30}\t?:))"
)

_REPLACEMENTS: dict[int, str | None] = {
    **dict.fromkeys([*range(9), *range(14, 32), *range(0x7F, 0xA0)]),
    # Invisible: they would split a name or a skill without anyone seeing it.
    **dict.fromkeys([0xAD, 0x34F, 0x61C, 0x180E, 0xFEFF, *range(0xFFFC, 0x10000)]),
    **dict.fromkeys([*range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x2070)]),
    **dict.fromkeys([*range(0xFE00, 0xFE10), *range(0xD800, 0xE000)]),
    **dict.fromkeys([*range(10, 14), 0x85, 0x2028, 0x2029], " "),
    **dict.fromkeys(map(ord, "‐‑−"), "-"),
    **dict.fromkeys(map(ord, _BULLETS), "•"),
    **dict.fromkeys(map(ord, "™®℠")),  # NFKC would glue "TM" to a product's name
    ord("´"): "'",
}
_NEEDS_NO_REPAIR = re.compile(r"[\t -~\xa0•·–—‘’“”]*")
# Word keeps Symbol and Wingdings bullets here; other private characters are icons.
_SYMBOL_BULLET = re.compile(
    r"[\uf06c-\uf077\uf09f-\uf0a8\uf0b7\uf0d8\uf0de\uf0e0\uf0e8\uf0fc\uf02d]"
)
_ICON = re.compile(
    r"[\ue000-\uf8ff\u2600-\u263f\u2643-\u266e\u2670-\u27bf"
    r"\U0001f300-\U0001faff\U000f0000-\U0010ffff]"
)
_TAGS = re.compile(r"[\U000e0000-\U000e01ef]")  # invisible copies of ASCII
_MOJIBAKE = re.compile(r"[Â-Åâï][^\x00-\x7f]|[ÂÃ](?: |$)")
# What is left of a mis-decoded dash, bullet or space once one of its bytes has been lost.
_LOST_BYTES = (
    (re.compile(r"ï¼(?![^\x00-\x7f\u200b])"), "-"),
    (re.compile(r"â—(?![^\x00-\x7f\u200b])|ï‚·"), "•"),
    (re.compile(r"â€(?![^\x00-\x7f\u200b])"), ""),
)
_STRAY_LEAD_BYTE = re.compile(r"Â{2,}|Â(?![^\W\d])")
# Calibri's ligatures, as PDFs that lack a character map spell them.
CALIBRI_LIGATURES = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "Ō": "ft", "ƞ": "tf"}
# With those of TeX's T1 encoding, which stay in text that is copied from a PDF.
_LIGATURES = CALIBRI_LIGATURES | dict(
    zip("\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)
)
_LIGATURE = re.compile(r"(?<=[A-Za-z])[ƟƩƫŌƞ](?![A-Z])|[Ɵ\x1b-\x1f](?=[a-z])|(?<=[a-z])[\x1b-\x1f]")
# A soft hyphen outside a word, or a dash of TeX's T1 encoding after a number.
_ENCODED_DASH = re.compile(r"(?<= )\xad(?= |$)|(?<=\d)[\xad\x15\x16]|(?<=\d )[\x15\x16]")
# TeX draws an accent as a character of its own, before its letter.
_ACCENTS = dict(zip("¨´ˆ˜ˇ¸˚˘", "\u0308\u0301\u0302\u0303\u030c\u0327\u030a\u0306", strict=True))
_LOOSE_ACCENT = re.compile(r"([¨ˆ˜ˇ¸˚˘](?=[A-Za-zı])|´(?=[aeiouıE]))(.)")
_LONE_LETTER = re.compile(r" \w {1,3}\w(?!\S)")
_SPACED_CHARACTER = r"[\w&@'’.,/()+–—:-](?!\S)"
_LETTER_SPACED = re.compile(rf"(?<!\S)\w(?!\S)(?: {{1,3}}{_SPACED_CHARACTER}){{2,}}")
_WORD_BOUNDARY = re.compile(r"(?<=[^\W\d]{3})(?=\d{4})|(?<=,)|(?=&)|(?<=&)")
_LEADER = re.compile(r"[._]{5,}|(?:\. ){4,}")


def clean(text: str) -> str:
    """One line, with single spaces, single tabs between cells and "• " for a bullet."""
    text = text.replace("\xa0", " ") if _NEEDS_NO_REPAIR.fullmatch(text) else _repaired(text)
    if _LONE_LETTER.search(text):  # much quicker to rule out
        text = _LETTER_SPACED.sub(_remove_letter_spacing, text)
    if ".." in text or "__" in text or ". ." in text:
        text = _LEADER.sub("\t", text)
    cells = (" ".join(cell.split()) for cell in text.split("\t"))
    text = "\t".join(filter(None, cells))
    if (text[1:2] == "\t" and not text[0].isalnum()) or text.startswith("o\t"):
        text = BULLET + text[2:]
    text = _LEADING_BULLET.sub(BULLET, text).replace("•\t", BULLET)
    return "" if text == BULLET else text


def _repaired(text: str) -> str:
    if _MOJIBAKE.search(text):
        text = _decoded_again(text)
    text = text.replace("-\xad‐", "-")  # Word for Mac maps its one hyphen to all three
    text = _ENCODED_DASH.sub("-", text)
    text = _LIGATURE.sub(lambda found: _LIGATURES[found[0]], text)
    text = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    text = _SYMBOL_BULLET.sub("•", _TAGS.sub("", text)).translate(_REPLACEMENTS)
    return unicodedata.normalize("NFKC", _ICON.sub(" ", text))


def _decoded_again(text: str) -> str:
    from ftfy import fix_encoding  # slow to import, and seldom needed

    for pattern, replacement in _LOST_BYTES:
        text = pattern.sub(replacement, text)
    return _STRAY_LEAD_BYTE.sub(" ", fix_encoding(text))


def _remove_letter_spacing(match: re.Match[str]) -> str:
    """Join "W O R K  H I S T O R Y". Keep short lists such as "B C D" among other words."""
    spaced = match[0]
    words = [word.replace(" ", "") for word in re.split(" {2,}", spaced)]
    text = " ".join(words)
    is_word = re.search(r"[^\W\d_]{3}", text) or YEAR.search(text)
    before = match.string[max(match.start() - 9, 0) : match.start()]
    after = match.string[match.end() : match.end() + 9]
    is_whole_cell = before.rstrip(" ")[-1:] in "\t" and after.lstrip(" ")[:1] in "\t"
    if not is_word or (len(spaced) < 9 and not is_whole_cell and not YEAR.search(text)):
        return spaced
    if "@" in text:
        return text
    if len(words) == 1:  # no gap shows where the words end, but capitals may
        text = "".join(
            f" {b}" if a.islower() and b.isupper() else b for a, b in pairwise(f" {text}")
        )
    return _WORD_BOUNDARY.sub(" ", text)


def is_garbage(text: str) -> bool:
    """Whether a text layer's fonts map their glyphs to the wrong characters, or to none."""
    marks = "".join(text[:4000].split())
    if len(marks) < 40:
        return False
    unmapped = len(re.findall(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]", marks))
    accented = len(re.findall(r"[\xa1-\u02ff]", marks))
    if unmapped > 0.2 * len(marks) or accented > 0.5 * len(marks):
        return True
    # Rules and leaders are made of one repeated mark, and say nothing either way.
    marks = re.sub(r"([\W_])\1+", "", marks)
    if len(re.findall(r"[!-+;-@\[-`{-~]", marks)) > 0.25 * len(marks) > 10:
        return True
    marks = "".join(set(text[:4000].lower().split()))
    latin = re.sub(r"[^a-z]", "", marks)
    vowels = sum(map(latin.count, "aeiouy"))
    return len(latin) > max(150, 0.7 * len(marks)) and vowels < 0.23 * len(latin)

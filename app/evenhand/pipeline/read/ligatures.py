"""Recovers the letters of PDF glyphs that have no Unicode mapping, which are mostly ligatures.

Their character codes differ between fonts, so the words that hold them are read by OCR.
"""

import re
import shutil
from collections import Counter, defaultdict
from difflib import SequenceMatcher

import numpy as np
import pypdfium2
from PIL import Image, ImageOps

from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.ocr import build_unavailable_error, recognise_words
from evenhand.pipeline.read.pdf_text import UNMAPPED, Run, UnmappedWord
from evenhand.pipeline.read.pdf_visibility import View

# In order of frequency, which breaks ties. The glyph may also be a hyphen, a quote or an icon.
_CANDIDATES = (
    *("fi", "fl", "ff", "ti", "ffi", "ffl", "tt", "ft", "tti", "tf", "Th", "ct", "st"),
    *("fj", "fk", "fb", "fh", "tz", "-", "'", ""),
)
_MAX_WORDS_PER_PAGE = 200
_MIN_SIMILARITY = 0.8
# In pixels.
_RENDER_SIDE = 3000
_WORD_HEIGHT, _ROW_HEIGHT, _MAX_WORD_WIDTH = 40, 80, 1200


def restore_ligatures(
    page: pypdfium2.PdfPage, runs: list[Run], turns: int, findings: Findings
) -> None:
    """Replace each `UNMAPPED` in the text of `runs`. `turns` is as in `Layer`."""
    words = {word.key: word for run in runs for word in run.unmapped_words}
    if not words:
        return
    sample = list(words.values())[:_MAX_WORDS_PER_PAGE]
    readings = []
    if shutil.which("tesseract"):
        readings = _recognise_crops(View(page, _RENDER_SIDE), sample, turns)
    else:
        findings.unread.append(build_unavailable_error())

    resolved: dict[object, list[str]] = {}
    votes: defaultdict[object, Counter[str]] = defaultdict(Counter)
    for word, reading in zip(sample, readings, strict=False):
        if (letters := _match_letters(word.text, reading)) is not None:
            resolved[word.key] = letters
            for glyph, glyph_letters in zip(word.glyphs, letters, strict=True):
                votes[glyph][glyph_letters] += 1

    for run in runs:
        for word in run.unmapped_words:
            for index, glyph in enumerate(word.glyphs):
                majority = max(votes[glyph], key=votes[glyph].__getitem__, default="")
                letters_read = resolved[word.key][index] if word.key in resolved else majority
                run.span.text = run.span.text.replace(UNMAPPED, letters_read, 1)


def _recognise_crops(view: View, words: list[UnmappedWord], turns: int) -> list[str]:
    """Return what one Tesseract run reads in the box of each of `words`."""
    sheet = Image.new("L", (_MAX_WORD_WIDTH + _ROW_HEIGHT, _ROW_HEIGHT * len(words)))
    for row, word in enumerate(words):
        pixels = np.rot90(view.under(word.box), -turns)
        if pixels.size:
            crop = ImageOps.autocontrast(Image.fromarray(pixels))
            if np.median(np.asarray(crop)) > 127:
                crop = ImageOps.invert(crop)
            width = min(max(crop.width * _WORD_HEIGHT // crop.height, 1), _MAX_WORD_WIDTH)
            margin = (_ROW_HEIGHT - _WORD_HEIGHT) // 2
            sheet.paste(crop.resize((width, _WORD_HEIGHT)), (margin, row * _ROW_HEIGHT + margin))
    readings = [""] * len(words)
    for result in recognise_words(sheet, single_column=True):
        readings[(result.top + result.bottom) // 2 // _ROW_HEIGHT] += result.text
    return readings


def _match_letters(text: str, reading: str) -> list[str] | None:
    """Return the letters for each `UNMAPPED` in `text`, or None if `reading` is another word."""
    template = re.sub("[{}]", "", text).replace(UNMAPPED, "{}")
    letters = [UNMAPPED] * text.count(UNMAPPED)
    matcher = SequenceMatcher(b=reading.replace("’", "'"))

    def measure_similarity(index: int, candidate: str) -> float:
        matcher.set_seq1(template.format(*letters[:index], candidate, *letters[index + 1 :]))
        return matcher.ratio()

    for index in range(len(letters)):
        letters[index] = max(_CANDIDATES, key=lambda item: measure_similarity(index, item))
    return letters if measure_similarity(0, letters[0]) >= _MIN_SIMILARITY else None

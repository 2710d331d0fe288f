"""Reads pictures of text with Tesseract."""

import errno
import os
import shutil
from collections import ChainMap
from collections.abc import Callable
from itertools import groupby

import numpy as np
import pytesseract
from anyascii import anyascii
from PIL import Image, ImageOps

from evenhand.pipeline.read import limits
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.layout import Page
from evenhand.pipeline.read.ocr_languages import TESSERACT_LANGUAGES, list_installed_languages
from evenhand.pipeline.read.ocr_words import Word, replace_words, spans_of, words_of
from evenhand.pipeline.read.pictures import holds_photo, shows_text
from evenhand.pipeline.read.scans import (
    PAGE_POINTS,
    SCAN_SIDE,
    facing_camera,
    ink_of,
    tilt_of,
    without_rules,
)
from evenhand.pipeline.read.spans import Span
from evenhand.pipeline.review import NeedsReview
from evenhand.text.language import detect_language

# Tesseract's mean confidence, out of 100. Upside-down print gets about 35.
LEGIBLE = 60
# Below these, a first pass does not show the page's language.
MIN_LANGUAGE_CONFIDENCE = 45
MIN_LANGUAGE_WORDS = 12
PREVIEW_SIDE = 1000
_TESSERACT_CONFIG = (
    f"--dpi {round(72 * SCAN_SIDE / PAGE_POINTS)}"
    # Its searches for light print, typewriter spacing and paragraphs would find nothing we use.
    " -c tessedit_do_invert=0 -c textord_all_prop=1 -c paragraph_text_based=0"
)
# Tesseract is seven times slower with threads. pytesseract has no `env` parameter, and a limit
# in os.environ would also apply to training processes.
pytesseract.pytesseract.environ = ChainMap({"OMP_THREAD_LIMIT": "1"}, os.environ)


def read_scan(image: Image.Image, findings: Findings, embedded: bool = False) -> Page:
    """A whole page, in grey, at any angle. An `embedded` one is a picture among other text."""
    scale = SCAN_SIDE / max(image.size)
    size = (max(round(image.width * scale), 1), max(round(image.height * scale), 1))
    image = image.resize(size, Image.Resampling.BICUBIC)
    if holds_photo(image):
        findings.flags.add("photo")
    ink = _levelled(image)
    if not shows_text(ink):
        return Page(PAGE_POINTS, [])
    if not _may_run(findings):
        if not embedded:
            raise build_unavailable_error()
        findings.unread.append(build_unavailable_error())
        return Page(PAGE_POINTS, [])
    words = _recognise_in_page_language(ink)
    for turn in (180, 90, 270):
        if _confidence(words) >= LEGIBLE + 10 or (turn == 90 and _confidence(words) >= LEGIBLE):
            break
        turned = ink.rotate(turn, expand=True)
        again = _recognise_in_page_language(turned)
        if _confidence(again) > max(_confidence(words), LEGIBLE):
            ink, words = turned, again
    if _confidence(words) < LEGIBLE:
        detail = "The scan is too blurred or too small to read. Ask for a sharper copy."
        findings.unread.append(NeedsReview("illegible", detail))
        return Page(PAGE_POINTS, [])
    findings.flags.add("ocr")
    point = SCAN_SIDE / PAGE_POINTS
    return Page(ink.height / point, spans_of(words, np.asarray(ink), point))


def read_picture(
    ink_at: Callable[[int], Image.Image], page_points: float, findings: Findings
) -> list[Span]:
    """Text in the pictures on a page. `ink_at` draws their ink with so many pixels a side."""
    if not shows_text(ink_at(PREVIEW_SIDE)):
        return []
    if not _may_run(findings):
        findings.unread.append(build_unavailable_error())
        return []
    ink = ink_at(SCAN_SIDE)
    tilt, _ = tilt_of(ink)
    if 0.3 < abs(tilt) < 45:
        ink = ink.rotate(tilt, Image.Resampling.BICUBIC)
    words = _recognise_in_page_language(ink)
    if _confidence(words) < LEGIBLE or sum(len(word.text) > 2 for word in words) < 2:
        return []
    findings.flags.add("ocr")
    return spans_of(words, np.asarray(ink), SCAN_SIDE / page_points)


def _levelled(image: Image.Image) -> Image.Image:
    ink = Image.fromarray(ink_of(image))
    tilt, sharpness = tilt_of(ink)
    if flat := facing_camera(image):
        flat_ink = Image.fromarray(ink_of(flat))
        flat_tilt, flat_sharpness = tilt_of(flat_ink)
        if flat_sharpness > sharpness:
            ink, tilt = flat_ink, flat_tilt
    if abs(tilt) > 0.15:
        ink = ink.rotate(tilt, Image.Resampling.BICUBIC, expand=abs(tilt) > 3)
    return Image.fromarray(without_rules(np.asarray(ink)))


def _may_run(findings: Findings) -> bool:
    findings.ocr_pages += 1
    limits.check(findings.ocr_pages, limits.MAX_OCR_PAGES, "scanned pages")
    return shutil.which("tesseract") is not None


def _recognise_in_page_language(ink: Image.Image) -> list[Word]:
    """Read in English, and again if the result is in another installed language."""
    words = recognise_words(ink)
    if len(words) < MIN_LANGUAGE_WORDS or _confidence(words) < MIN_LANGUAGE_CONFIDENCE:
        return words
    lines = (" ".join(w.text for w in line) for _, line in groupby(words, lambda w: w.line))
    # The English model writes "é" for many accented letters, which would suggest French.
    language = detect_language(anyascii("\n".join(lines)))
    if language == "en" or language not in list_installed_languages():
        return words
    # Other models misread "@", and the anonymiser would miss the e-mail address.
    addresses = [word for word in words if "@" in word.text]
    return replace_words(recognise_words(ink, language), addresses)


def recognise_words(
    ink: Image.Image, language: str = "en", *, single_column: bool = False
) -> list[Word]:
    # Mode 11 finds text without guessing at columns, which are ordered later, as a PDF's are.
    config = f"{_TESSERACT_CONFIG} --psm {6 if single_column else 11}"
    image = ImageOps.invert(ink)
    # pytesseract writes the image in this format. Its default, PNG, spends time on compression.
    image.format = "BMP"
    try:
        table = pytesseract.image_to_data(image, TESSERACT_LANGUAGES[language], config)
    except pytesseract.TesseractError as error:
        if "Failed loading language" in error.message:
            raise build_unavailable_error() from None
        raise
    # Tesseract can exit with status 0 after a partial write.
    if not table.endswith("\n"):
        raise OSError(errno.ENOSPC, "Tesseract's TSV output is truncated")
    return words_of(table)


def _confidence(words: list[Word]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / max(letters, 1)


def build_unavailable_error() -> NeedsReview:
    return NeedsReview(
        "ocr_unavailable",
        "This file needs OCR, and Tesseract with its English data is not installed. Install it "
        "(Debian, Ubuntu: apt install tesseract-ocr; Fedora: dnf install tesseract; macOS: "
        "brew install tesseract) and send the file again.",
    )

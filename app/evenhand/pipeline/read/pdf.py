"""PDF: the text layer where it is sound, OCR where it is not, page by page."""

import re
from bisect import bisect_left, bisect_right
from contextlib import closing

import numpy as np
import pypdfium2
import pypdfium2.raw as raw
from PIL import Image

from evenhand.pipeline.document import Line
from evenhand.pipeline.read import limits
from evenhand.pipeline.read.characters import is_garbage
from evenhand.pipeline.read.errors import DamagedFileError, report_as_damaged
from evenhand.pipeline.read.findings import Findings, password_protected
from evenhand.pipeline.read.layout import Page, lines_of
from evenhand.pipeline.read.ligatures import restore_ligatures
from evenhand.pipeline.read.ocr import read_picture, read_scan
from evenhand.pipeline.read.pdf_text import Box, Layer, Run, text_layer, upright
from evenhand.pipeline.read.pdf_visibility import (
    CLOSE_LOOK,
    GLANCE,
    View,
    split_by_visibility,
    without,
)
from evenhand.pipeline.read.pictures import has_photo_shape, holds_photo, is_photo
from evenhand.pipeline.read.scans import SCAN_SIDE, ink_of
from evenhand.pipeline.read.spans import Span

LARGE_PICTURE = 0.04  # of the page's area
FEW_CHARACTERS = 100
_HYPHENATES = re.compile("TeX|Typst|InDesign|Scribus|Office")


def read_pdf(data: bytes, findings: Findings) -> list[Line]:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise password_protected() from None
        raise DamagedFileError from None
    with closing(document):
        limits.check(len(document), limits.MAX_PAGES, "pages")
        # Draws the answers of form fields that have no appearance stream.
        document.init_forms()
        pages = []
        for number in range(len(document)):
            with closing(_flattened(document, number)) as page:
                pages.append(_read_page(page, findings))
            findings.count(sum(len(span.text) for span in pages[-1].spans))
        maker = " ".join(document.get_metadata_value(key) for key in ("Producer", "Creator"))
    return lines_of(pages, hyphenated=bool(_HYPHENATES.search(maker)) or "ocr" in findings.flags)


def _flattened(document: pypdfium2.PdfDocument, number: int) -> pypdfium2.PdfPage:
    """What was typed into a form or a text note becomes part of the page."""
    with report_as_damaged(pypdfium2.PdfiumError):
        page = document[number]
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            return document[number]
    return page


def _read_page(page: pypdfium2.PdfPage, findings: Findings) -> Page:
    rotation = page.get_rotation()
    page.set_rotation(0)
    width, height = page.get_size()
    layer = text_layer(page)
    seen, unseen = split_by_visibility(page, layer)
    pictured = sum(map(_area, layer.pictures)) / (width * height)
    text = _text(seen)

    if pictured > 0.5 and len(_text(unseen)) > len(text) and not is_garbage(_text(unseen)):
        searchable, unseen = _searchable_layer(page, seen, unseen, findings)
        seen += searchable
        text, pictured = _text(seen), 0 if searchable else pictured
    outlined = len(text) < FEW_CHARACTERS and len(layer.shapes) > FEW_CHARACTERS
    scanned = (len(text) < FEW_CHARACTERS and pictured > 0.5) or (not text and bool(layer.pictures))
    if scanned or outlined or is_garbage(text):
        image = Image.fromarray(View(page, SCAN_SIDE).pixels).rotate(-rotation, expand=True)
        result = read_scan(image, findings)
        if result.spans or len(text) > FEW_CHARACTERS or not text:
            _note_hidden(unseen, result.spans, findings)
            return result

    _note_hidden(unseen, [], findings)
    restore_ligatures(page, seen, layer.turns, findings)
    spans = [run.span for run in seen if not run.sideways]
    spans += _drawn_bullets(page, layer, spans)
    if pictured:
        spans += _read_pictures(page, layer, seen, findings)
    sideways = [run.span.text for run in seen if run.sideways]
    return Page(width if layer.turns % 2 else height, spans, sideways)


def _text(runs: list[Run]) -> str:
    return " ".join(run.span.text for run in runs)


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _note_hidden(unseen: list[Run], read_instead: list[Span], findings: Findings) -> None:
    """Unseen text that OCR finds on the page all the same is only a misplaced OCR layer."""
    text = _text(unseen)
    if read_instead:
        shown = set(re.findall(r"\w+", " ".join(span.text for span in read_instead).lower()))
        words = re.findall(r"\w+", text.lower())
        if is_garbage(text) or sum(word in shown for word in words) >= 0.7 * len(words):
            return
    findings.hide(text)


def _searchable_layer(
    page: pypdfium2.PdfPage, seen: list[Run], unseen: list[Run], findings: Findings
) -> tuple[list[Run], list[Run]]:
    """Splits invisible text into a scan's OCR layer, which lies on the scan's ink, and the rest."""
    view = View(page, CLOSE_LOOK)
    scan = Image.fromarray(view.pixels)
    view.pixels = (ink_of(scan) > 128).astype(np.uint8)
    layer: list[Run] = []
    rest: list[Run] = []
    for run in unseen:
        patch = view.under(run.box)
        on_ink = patch.size and patch.any(axis=0).mean() > 0.3
        (layer if on_ink and run.span.size >= limits.MIN_POINTS else rest).append(run)
    ink = view.pixels.sum()
    for run in layer + seen:
        view.under(run.box)[:] = 0
    if view.pixels.sum() > 0.4 * ink:
        return [], unseen  # it does not account for the scan, which must be read afresh
    if holds_photo(scan):
        findings.flags.add("photo")
    # OCR layers hold stray letters for specks of dust.
    return layer, rest if len(_text(rest)) > 15 else []


def _drawn_bullets(page: pypdfium2.PdfPage, layer: Layer, spans: list[Span]) -> list[Span]:
    """Browsers draw a list's bullets as small shapes."""
    dots = [box for box in layer.shapes if 1.5 < box[2] - box[0] < 8 and 1.5 < box[3] - box[1] < 8]
    if not dots:
        return []
    spans = sorted(spans, key=lambda span: span.baseline)
    levels = [span.baseline for span in spans]
    bullets = []
    for left, top, right, bottom in upright(np.array(dots), page.get_bbox(), layer.turns).tolist():
        middle = (top + bottom) / 2
        beside = spans[bisect_left(levels, middle) : bisect_right(levels, middle + 9)][:50]
        for span in beside:
            small = 0.6 < (right - left) / (bottom - top) < 1.6 and right - left < 0.56 * span.size
            if small and 0 < span.left - right < 2 * span.size > 3 * (span.baseline - middle):
                bullets.append(Span("•", left, right, span.baseline, span.size))
                break
    return bullets


def _read_pictures(
    page: pypdfium2.PdfPage, layer: Layer, seen: list[Run], findings: Findings
) -> list[Span]:
    """Flags a photo, and reads the text in large pictures."""
    width, height = page.get_size()
    large = [box for box in layer.pictures if _area(box) > LARGE_PICTURE * width * height]
    portraits = [box for box in layer.pictures if has_photo_shape(box[2] - box[0], box[3] - box[1])]
    if portraits:
        view = View(page, GLANCE, colour=True)
        patches = {box: view.under(box) for box in portraits[:20]}
        photos = [
            box for box, patch in patches.items() if patch.size and is_photo(Image.fromarray(patch))
        ]
        if photos:
            findings.flags.add("photo")
        large = [box for box in large if box not in photos]
    if not large:
        return []

    def pictures_only(side: int) -> Image.Image:
        with without(layer.runs):
            view = View(page, side)
        pixels, view.pixels = view.pixels, np.zeros_like(view.pixels)
        for box in large:
            view.under(box)[:] = 1
        for run in seen:  # a scan may show the very words that are printed over it
            view.under(run.box)[:] = 0
        ink = ink_of(Image.fromarray(pixels)) * view.pixels
        return Image.fromarray(np.rot90(ink, -layer.turns))

    return read_picture(pictures_only, max(width, height), findings)

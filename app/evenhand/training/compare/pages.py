"""A CV's first page as an image, with no photo and no personal detail on it."""

import re
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image, ImageDraw

from evenhand.pipeline.blind_pdf import blind_pdf
from evenhand.training.compare.cases import Case

# Pixels along the longer side.
SIDE = 640
# More than a page holds.
TYPESET = 4000
_WORD = re.compile(r"\w+")


def page_of(case: Case) -> Image.Image:
    """A PDF keeps its own layout. Other CVs, and scans, are typeset from the anonymised text."""
    data = case.record.read() if case.record else b""
    if data.startswith(b"%PDF") and (page := _blanked(data, case.text)):
        return page
    with closing(pdfium.PdfDocument(blind_pdf(case.text[:TYPESET]))) as document:
        return _drawn(document[0])[0]


def _drawn(page: pdfium.PdfPage) -> tuple[Image.Image, pdfium.PdfPosConv]:
    bitmap = page.render(scale=SIDE / max(page.get_size()), draw_annots=False, may_draw_forms=False)
    return bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)


def _blanked(data: bytes, anonymised: str) -> Image.Image | None:
    """Only words of the anonymised text stay, so what the anonymiser took cannot be missed."""
    allowed = set(_WORD.findall(anonymised.lower()))
    with closing(pdfium.PdfDocument(data)) as document:
        page = document[0]
        for part in page.get_objects(max_depth=50):
            if part.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE:
                pdfium.raw.FPDFPageObj_SetIsActive(part, False)
        text = page.get_textpage()
        # One by one, so that a place in the string is the number of a character on the page.
        codes = (pdfium.raw.FPDFText_GetUnicode(text, at) for at in range(text.count_chars()))
        letters = "".join(chr(code) if code <= 0x10FFFF else "?" for code in codes)
        kept = {
            at
            for word in _WORD.finditer(letters)
            if word[0].lower() in allowed
            for at in range(*word.span())
        }
        if not kept:
            return None
        image, place = _drawn(page)
        draw = ImageDraw.Draw(image)
        for at, letter in enumerate(letters):
            if at not in kept and not letter.isspace():
                left, bottom, right, top = text.get_charbox(at, loose=True)
                xs, ys = zip(
                    place.to_bitmap(left, top), place.to_bitmap(right, bottom), strict=True
                )
                draw.rectangle((min(xs) - 1, min(ys) - 1, max(xs) + 1, max(ys) + 1), "white")
        return image

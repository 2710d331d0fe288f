"""The blind CV as a PDF, rebuilt from the anonymised text so that nothing lies under it."""

import io
import re
from xml.sax.saxutils import escape

from anyascii import anyascii
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfdoc
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Paragraph, SimpleDocTemplate, Spacer

from evenhand.typesetting import BOLD, BUILDING, LETTERS, REGULAR

BODY = ParagraphStyle("body", fontName=REGULAR, fontSize=9.5, leading=13.5, spaceAfter=1)
BULLET = ParagraphStyle("bullet", BODY, leftIndent=12, bulletFontName=REGULAR, bulletIndent=2)
HEADING = ParagraphStyle("heading", BODY, fontName=BOLD, fontSize=10.5, spaceBefore=4)
PLACEHOLDER = re.compile(r"\[[A-Z_ ]{2,30}\]")
# ReportLab lays a paragraph out again on each page that it spans, so long ones go in pieces.
PIECE = re.compile(r"\S.{0,2000}(?=\s|$)|\S{1,2000}")


def blind_pdf(anonymised_text: str) -> bytes:
    """The same text always gives the same bytes: no date, title, author or producer is stored."""
    story: list[Flowable] = []
    for line in _printable(anonymised_text).splitlines():
        story += _flowables(line.strip())
    output = io.BytesIO()
    margin = 18 * mm
    pages = SimpleDocTemplate(
        output,
        pagesize=A4,
        leftMargin=margin,
        rightMargin=margin,
        topMargin=margin,
        bottomMargin=margin,
        invariant=True,
    )
    with BUILDING:
        pages.build(story or [Spacer(0, 0)], canvasmaker=_Unsigned)
    return output.getvalue()


def _flowables(line: str) -> list[Flowable]:
    if not line:
        return [Spacer(0, 6)]
    bullet = line.startswith("• ")
    words = PLACEHOLDER.sub("", line)
    heading = words.isupper() and len(words) < 40 and "\t" not in line and "," not in line
    style = BULLET if bullet else HEADING if heading else BODY
    return [
        Paragraph(_markup(piece), style, bulletText="•" if bullet and not index else None)
        for index, piece in enumerate(PIECE.findall(line.removeprefix("• ")))
    ]


def _markup(text: str) -> str:
    greyed = PLACEHOLDER.sub(r'<font color="#666666">\g<0></font>', escape(text))
    return greyed.replace("\t", "&nbsp;" * 5 + " ")


def _printable(text: str) -> str:
    """Letters that the font lacks are spelled in Latin ones, not shown as empty boxes."""
    return "".join(c if c in "\t\n" or (c >= " " and c in LETTERS) else anyascii(c) for c in text)


class _Unsigned(Canvas):
    """ReportLab has no switch for leaving the document's properties out."""

    def save(self) -> None:
        self._doc.info = _NoInfo()  # type: ignore[attr-defined]
        super().save()


class _NoInfo(pdfdoc.PDFInfo):
    def format(self, document: object) -> bytes:
        return b"<< >>"

"""Saves a CV in the ways that applicants do. The same CV always gives the same bytes."""

import zipfile
from collections.abc import Iterable
from io import BytesIO
from xml.sax.saxutils import escape

import pypdfium2
from PIL.Image import Resampling
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

from evenhand.demo.cv import Cv, Section

# A line's text, its size in points and whether it is bold.
Styled = tuple[str, int, bool]

WIDTH, HEIGHT = LETTER
MARGIN = 54
SCAN_DPI = 170

OPEN_XML = "http://schemas.openxmlformats.org"
CONTENT_TYPES = (
    f'<Types xmlns="{OPEN_XML}/package/2006/content-types">'
    '<Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Override PartName="/word/document.xml" ContentType="application/'
    'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
)
RELATIONSHIPS = (
    f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{OPEN_XML}/officeDocument/2006/relationships/officeDocument" '
    'Target="word/document.xml"/></Relationships>'
)


def _body(sections: Iterable[Section]) -> list[Styled]:
    lines: list[Styled] = []
    for section in sections:
        lines += [("", 6, False), (section.heading.upper(), 12, True)]
        lines += [(line, 10, False) for line in section.lines]
    return lines


def _top(cv: Cv) -> list[Styled]:
    return [(cv.name, 20, True), (cv.headline, 12, False)]


def _one_column(cv: Cv) -> list[Styled]:
    return [*_top(cv), (" | ".join(cv.contact), 10, False), *_body(cv.sections)]


def text(cv: Cv) -> bytes:
    return "".join(f"{line}\n" for line, _, _ in _one_column(cv)).encode()


def docx(cv: Cv) -> bytes:
    paragraphs = "".join(
        f'<w:p><w:r><w:rPr>{"<w:b/>" * bold}<w:sz w:val="{size * 2}"/></w:rPr>'
        f"<w:t>{escape(line)}</w:t></w:r></w:p>"
        for line, size, bold in _one_column(cv)
    )
    parts = {
        "[Content_Types].xml": CONTENT_TYPES,
        "_rels/.rels": RELATIONSHIPS,
        "word/document.xml": f'<w:document xmlns:w="{OPEN_XML}/wordprocessingml/2006/main">'
        f"<w:body>{paragraphs}</w:body></w:document>",
    }
    saved = BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, xml in parts.items():
            # A bare ZipInfo carries a fixed date instead of the clock's.
            archive.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED)
    return saved.getvalue()


def _page(*columns: tuple[list[Styled], float, float]) -> bytes:
    """One page; each column comes with its left and right edge."""
    saved = BytesIO()
    canvas = Canvas(saved, pagesize=LETTER, invariant=True)
    for lines, left, right in columns:
        y = HEIGHT - MARGIN
        for line, size, bold in lines:
            font = "Helvetica-Bold" if bold else "Helvetica"
            canvas.setFont(font, size)
            for row in simpleSplit(line, font, size, right - left) or [""]:
                y -= size * 1.4
                canvas.drawString(left, y, row)
    canvas.save()
    return saved.getvalue()


def pdf(cv: Cv) -> bytes:
    return _page((_one_column(cv), MARGIN, WIDTH - MARGIN))


def two_column_pdf(cv: Cv) -> bytes:
    side = [Section("Contact", cv.contact), *(s for s in cv.sections if s.aside)]
    main = [*_top(cv), *_body(s for s in cv.sections if not s.aside)]
    return _page((main, MARGIN, 365), (_body(side), 390, WIDTH - 36))


def scan(cv: Cv) -> bytes:
    """A grey, slightly crooked picture of the page, with no text layer."""
    with pypdfium2.PdfDocument(pdf(cv)) as document:
        picture = document[0].render(scale=SCAN_DPI / 72, grayscale=True).to_pil()
        crooked = picture.rotate(0.5, Resampling.BILINEAR, fillcolor=255)
    saved = BytesIO()
    crooked.save(saved, "PDF", resolution=SCAN_DPI, creationDate=None, modDate=None)
    return saved.getvalue()


def damaged_pdf(cv: Cv) -> bytes:
    """A download that broke off."""
    return pdf(cv)[:600]

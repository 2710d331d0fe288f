"""A report as a PDF."""

import io
from html import escape
from typing import Any

from reportlab.graphics.renderPDF import GraphicsFlowable
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Table

from evenhand.audit.render import blocks
from evenhand.audit.render.blocks import Document, Figure, Grid, Heading, Text
from evenhand.audit.render.fonts import printable
from evenhand.typesetting import BOLD, BUILDING, REGULAR

MARGIN, WIDTH, CELL_SIZE, PADDING = 44, 512, 6.8, 3


def _style(
    size: float, font: str = REGULAR, colour: str = blocks.INK, **more: Any
) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=font, fontSize=size, leading=size * 1.35, textColor=HexColor(colour), **more
    )


_HEADINGS = {
    1: _style(19, BOLD, spaceAfter=12),
    2: _style(13, BOLD, spaceBefore=16, spaceAfter=4, keepWithNext=1),
    3: _style(9.5, BOLD, spaceBefore=11, spaceAfter=4, keepWithNext=1),
}
_TEXTS = {
    "body": _style(8.8, spaceBefore=4, spaceAfter=6),
    "lead": _style(11.5, spaceAfter=4),
    "small": _style(7.5, colour=blocks.MUTED, spaceBefore=4),
    "bullet": _style(8.8, leftIndent=11, spaceAfter=3, bulletFontName=REGULAR, bulletText="•"),
    "banner": _style(
        8.8, backColor=HexColor(blocks.BANNER), borderPadding=5, spaceBefore=10, spaceAfter=14
    ),
}


def to_pdf(document: Document) -> bytes:
    def footer(canvas: Canvas, _: object) -> None:
        canvas.setFont(REGULAR, 7)
        canvas.setFillColor(HexColor(blocks.MUTED))
        canvas.drawString(MARGIN + 6, 26, printable(document.footer)[:110])
        canvas.drawRightString(MARGIN + 6 + WIDTH, 26, str(canvas.getPageNumber()))

    output = io.BytesIO()
    margins: dict[str, Any] = {
        f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")
    }
    # Invariant: no time stamp or random id, so a stored audit always gives the same bytes.
    pages = SimpleDocTemplate(
        output, pagesize=LETTER, title=document.title, lang="en", invariant=1, **margins
    )
    with BUILDING:
        story = [part for block in document.blocks for part in _flowables(block)]
        pages.build(story, onFirstPage=footer, onLaterPages=footer)
    return output.getvalue()


def _paragraph(text: str, style: ParagraphStyle) -> Paragraph:
    # A paragraph is markup, in which an image tag would read a file.
    return Paragraph(escape(printable(text), quote=False), style)


def _flowables(block: blocks.Block) -> list[Flowable]:
    match block:
        case Heading():
            heading = _paragraph(block.text, _HEADINGS[block.level])
            return [PageBreak(), heading] if block.new_page else [heading]
        case Text():
            return [_paragraph(block.text, _TEXTS[block.style])]
        case Figure():
            figure = GraphicsFlowable(block.drawing)
            figure.keepWithNext = 1
            return [figure]
        case Grid():
            return [_table(block)] if block.rows else []


def _table(grid: Grid) -> Table:
    widths = [WIDTH * width / sum(grid.widths) for width in grid.widths]
    size = CELL_SIZE if len(widths) > 4 else 8

    def cell(text: str, column: int, font: str = REGULAR, colour: str = blocks.INK) -> object:
        text = printable(text)
        plain = font == REGULAR and colour == blocks.INK
        # Plain strings lay out many times faster than paragraphs, but cannot wrap.
        if plain and stringWidth(text, font, size) <= widths[column] - 3 * PADDING:
            return text
        side = {"alignment": TA_RIGHT} if column in grid.numeric else {}
        return _paragraph(text, _style(size, font, colour, **side))

    rows = [[cell(text, at) for at, text in enumerate(row)] for row in grid.rows]
    for cells, row, tone in zip(rows, grid.rows, grid.tones, strict=False):
        font = BOLD if tone == "adverse_impact" else REGULAR
        cells[-1] = cell(row[-1], len(row) - 1, font, blocks.TONES[tone])
    everywhere = (0, 0), (-1, -1)
    style: list[Any] = [
        ("FONT", *everywhere, REGULAR, size, size * 1.35),
        ("TEXTCOLOR", *everywhere, HexColor(blocks.INK)),
        ("VALIGN", *everywhere, "TOP"),
        ("LINEBELOW", *everywhere, 0.4, HexColor(blocks.RULE)),
        *((f"{side}PADDING", *everywhere, PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", *everywhere, 2) for side in ("TOP", "BOTTOM")),
        *(("ALIGN", (at, 0), (at, -1), "RIGHT") for at in grid.numeric),
    ]
    if 0 < (after := grid.numeric.stop) < len(widths):
        style.append(("LEFTPADDING", (after, 0), (after, -1), 2 * PADDING))
    if grid.header:
        rows.insert(0, [cell(text, at, BOLD) for at, text in enumerate(grid.header)])
        style.append(("BACKGROUND", (0, 0), (-1, 0), HexColor(blocks.WASH)))
        style.append(("VALIGN", (0, 0), (-1, 0), "BOTTOM"))
    return Table(rows, widths, style=style, repeatRows=int(bool(grid.header)), splitInRow=1)

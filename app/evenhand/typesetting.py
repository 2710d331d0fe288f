"""What all our PDFs share. PDF's built-in fonts lack most of the world's letters."""

import threading
from importlib.metadata import distribution

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

# They cover Latin, Greek and Cyrillic.
REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
# Hold it while building a PDF: ReportLab's fonts are shared objects that keep state meanwhile.
BUILDING = threading.Lock()


def _register(name: str) -> frozenset[str]:
    # matplotlib ships these files; finding them this way spares importing it.
    path = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}.ttf")
    registerFont(font := TTFont(name, str(path)))
    return frozenset(map(chr, font.face.charToGlyph))


LETTERS = _register(REGULAR) & _register(BOLD)

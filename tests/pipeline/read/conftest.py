"""Builds small files of each format around a fictional CV."""

import io
import zipfile

import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

JOB = [
    "Built payment services in Python and PostgreSQL for two million customers",
    "Moved the nightly settlement batch to Kafka, which cut delays by half",
    "Mentored four engineers and ran the weekly architecture review",
    "Reduced cloud spending through careful capacity planning",
]


class Sheet(Canvas):
    """An A4 PDF, written from the top."""

    def __init__(self, **options):
        super().__init__(io.BytesIO(), **options)

    def put(self, x, y, text, size=10, font="Helvetica", grey=0, **options):
        self.setFont(font, size)
        self.setFillGray(grey)
        self.drawString(x, 842 - y, text, **options)
        return self

    def column(self, x, y, lines, step=14, **options):
        for number, line in enumerate(lines):
            self.put(x, y + step * number, line, **options)
        return self

    def panel(self, x, y, width, height, grey):
        self.setFillGray(grey)
        self.rect(x, 842 - y - height, width, height, stroke=0, fill=1)
        return self

    def cv(self, x=50):
        self.put(x, 60, "Robin Example", 22, "Helvetica-Bold").put(x, 110, "Experience", 13)
        self.put(x, 130, "Backend Engineer").put(470, 130, "2019 - 2023")
        return self.column(x, 146, JOB)

    def data(self):
        return self.getpdfdata()

    def image(self, dpi=150):
        return pypdfium2.PdfDocument(self.data())[0].render(dpi / 72).to_pil().convert("L")


@pytest.fixture(scope="session")
def sheet():
    return Sheet


@pytest.fixture(scope="session")
def job():
    return JOB


@pytest.fixture(scope="session")
def zipped():
    def build(parts):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        return file.getvalue()

    return build


@pytest.fixture(scope="session")
def saved():
    def save(image, kind="PNG", **options):
        file = io.BytesIO()
        image.save(file, kind, **options)
        return file.getvalue()

    return save


@pytest.fixture(scope="session")
def portrait():
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (120, 150), (90, 110, 140))
    ImageDraw.Draw(image).ellipse((30, 20, 90, 100), fill=(200, 150, 120))
    return image

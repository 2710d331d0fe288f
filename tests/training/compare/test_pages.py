import io

import numpy as np
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from evenhand.pipeline.passage import Passage
from evenhand.training.compare.cases import Case
from evenhand.training.compare.pages import page_of
from evenhand.training.dataset import Record
from evenhand.training.examples import Example

WORK = "Kept the ledgers of twelve firms"


def pixels(path, name="", photo=None, top=600):
    buffer = io.BytesIO()
    canvas = Canvas(buffer)
    canvas.drawString(70, 760, name)
    if photo:
        canvas.drawImage(ImageReader(Image.new("RGB", (9, 9), photo)), 400, 700, 90, 90)
    if top:
        canvas.drawString(70, top, WORK)
    canvas.showPage()
    canvas.save()
    path.write_bytes(buffer.getvalue())
    passage = Passage(text=WORK, neutral=WORK, kind="text", section="work")
    return np.array(page_of(Case(Example([passage], []), record=Record("", path, []))))


def test_the_name_and_the_photo_leave_no_trace_but_the_layout_stays(tmp_path):
    file = tmp_path / "cv.pdf"
    plain = pixels(file)
    assert plain.min() < 128
    assert (pixels(file, "Philippa Quillfeather, pq@example.org", "brown") == plain).all()
    assert (pixels(file, top=300) != plain).any()


def test_a_scan_is_typeset_from_its_anonymised_text(tmp_path):
    red, blue = (pixels(tmp_path / "cv.pdf", photo=colour, top=0) for colour in ("red", "blue"))
    assert (red == blue).all()
    assert red.min() < 128

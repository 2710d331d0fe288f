import io
import shutil

import docx
import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps
from reportlab.lib.utils import ImageReader

from evenhand.pipeline.read import ocr, read
from evenhand.pipeline.read.scans import tilt_of
from evenhand.pipeline.review import NeedsReview

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")


def scanned(sheet, image):
    page = sheet()
    page.drawImage(ImageReader(image), 0, 0, 595.3, 841.9)
    return page


def in_shadow(image):
    light = np.clip(np.linspace(2.5, -2, image.width), 0.45, 1)
    return Image.fromarray((np.asarray(image) * light).astype(np.uint8))


@needs_tesseract
@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image.rotate(4, Image.Resampling.BICUBIC, fillcolor=255),
        lambda image: image.rotate(-90, expand=True),
        lambda image: image.rotate(90, expand=True),
        in_shadow,
    ],
)
def test_turned_or_shadowed_photo(sheet, job, saved, spoil):
    document = read(saved(spoil(sheet().cv().image()), "JPEG"))
    assert document.flags == {"ocr"}
    assert "Backend Engineer\t2019 - 2023" in document.text
    assert all(duty in document.text for duty in job)
    assert document.lines[0].text == "Robin Example"
    assert document.lines[0].size > 1.8


def test_photo_taken_at_a_slant_comes_out_level_at_top_and_bottom(sheet, job):
    page = sheet().cv().column(250, 600, job).image()
    width, height = page.size
    slant = (1.2, 0.06, -0.12 * width, -0.03, 1.25, -0.06 * height, 0.02 / width, 0.09 / height)
    photo = page.transform(
        page.size, Image.Transform.PERSPECTIVE, slant, Image.Resampling.BICUBIC, fillcolor=70
    )
    ink = ocr._levelled(photo)
    for top in (0, ink.height // 2):
        assert abs(tilt_of(ink.crop((0, top, ink.width, top + ink.height // 2)))[0]) < 0.35


def test_edge_of_the_sheet_is_not_taken_for_a_line_of_print(sheet, job):
    page = sheet().column(50, 100, job[:2])
    for x in (20, 575):
        page.line(x, 0, x, 842)
    assert tilt_of(ImageOps.invert(page.image(205)))[0] == pytest.approx(0, abs=0.2)


@needs_tesseract
def test_scanned_white_on_dark_sidebar(sheet):
    sidebar = ["Contact", "robin@example.com", "Skills", "Python", "Docker"]
    page = sheet().panel(0, 0, 170, 842, 0.15).column(20, 130, sidebar, grey=1).cv(x=190)
    text = read(scanned(sheet, page.image()).data()).text
    assert "\n".join(sidebar) in text
    assert "Backend Engineer\t2019 - 2023" in text


@needs_tesseract
def test_pale_date_close_under_a_black_title(sheet, saved):
    page = sheet().cv().put(50, 300, "Senior Ward Nurse", 12, "Helvetica-Bold")
    page.put(50, 311, "March 2015 to June 2018", 8, grey=0.65)
    assert "March 2015 to June 2018" in read(saved(page.image(), "JPEG")).text


@needs_tesseract
def test_every_page_of_a_tiff(sheet, job, saved):
    first, second = (sheet().column(50, 200, half).image(200) for half in (job[:2], job[2:]))
    document = read(saved(first, "TIFF", save_all=True, append_images=[second]))
    assert next((line.page, line.text) for line in document.lines if job[3] in line.text)[0] == 1
    assert job[0] in document.text


@needs_tesseract
def test_text_in_a_large_picture_is_read_once_beside_the_text_layer(sheet, job, saved):
    picture = sheet().column(50, 60, ["Certified welder since 2015", "Forklift licence"], size=14)
    picture = picture.image().crop((0, 0, 1240, 300))
    page = sheet().cv()
    page.drawImage(ImageReader(picture), 0, 300, 595, 144)
    word = docx.Document()
    word.add_paragraph(job[0])
    word.add_picture(io.BytesIO(saved(picture)), width=docx.shared.Pt(450))
    word.save(file := io.BytesIO())
    for document in map(read, (page.data(), file.getvalue())):
        assert document.text.count("Certified welder") == document.text.count(job[0]) == 1
        assert document.flags == {"ocr"}


def searchable(sheet, job):
    page = scanned(sheet, sheet().column(50, 146, job).image())
    return page.column(50, 146, job, mode=3)


def test_ocr_layer_of_a_searchable_scan_is_used_and_not_flagged(sheet, job, monkeypatch):
    monkeypatch.setenv("PATH", "")
    document = read(searchable(sheet, job).data())
    assert document.text.split() == " ".join(job).split()
    assert not document.flags


def test_invisible_text_on_the_bare_paper_of_a_scan_is_hidden(sheet, job):
    document = read(searchable(sheet, job).put(50, 500, "Terraform expert of note", mode=3).data())
    assert "Terraform" not in document.text
    assert document.flags == {"hidden_text"}


@needs_tesseract
def test_misplaced_ocr_layer_is_not_flagged(sheet, job):
    page = scanned(sheet, sheet().column(50, 146, job).image()).column(50, 500, job, mode=3)
    document = read(page.data())
    assert document.text.count(job[1]) == 1
    assert document.flags == {"ocr"}


@needs_tesseract
def test_blurred_scan_goes_to_review(sheet, saved):
    with pytest.raises(NeedsReview) as caught:
        read(saved(sheet().cv().image().filter(ImageFilter.GaussianBlur(4))))
    assert caught.value.reason in ("illegible", "blank")


def test_without_tesseract_a_scan_says_what_to_install(sheet, portrait, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NeedsReview, match="apt install tesseract-ocr") as caught:
        read(scanned(sheet, sheet().cv().image()).data())
    assert caught.value.reason == "ocr_unavailable"

    page = sheet().cv()
    page.drawImage(ImageReader(sheet().cv().image().crop((0, 0, 1240, 500))), 0, 100, 595, 240)
    document = read(page.data())
    assert document.text == read(sheet().cv().data()).text
    assert document.flags == {"partly_unread"}

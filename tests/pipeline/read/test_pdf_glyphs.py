"""PDFs whose text layer differs from what their pages show."""

import io
from pathlib import Path

import pypdf
import pytest
from pypdf.generic import ContentStream, NameObject, TextStringObject

from evenhand.pipeline.read import read

FILES = Path(__file__).parent / "files"


@pytest.fixture(scope="module")
def build_pdf():
    """Return a one-line PDF in Helvetica. `glyph_names` are those of codes that map to nothing."""

    def build(operands, glyph_names=None):
        differences = " ".join(f"{code} /{name}" for code, name in (glyph_names or {}).items())
        unicode_map = " ".join(f"<{code:02x}> <{code:04x}>" for code in glyph_names or {})
        streams = [
            f"BT /F1 11 Tf 50 700 Td [{operands}] TJ ET",
            f"begincmap {len(glyph_names or {})} beginbfchar {unicode_map} endbfchar endcmap",
        ]
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1>>",
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 5 0 R"
            "/Resources<</Font<</F1 4 0 R>>>>>>",
            "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 6 0 R"
            f"/Encoding<</Differences[{differences}]>>>>",
            *(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream" for stream in streams),
        ]
        body = "".join(f"{n} 0 obj\n{item}\nendobj\n" for n, item in enumerate(objects, 1))
        return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()

    return build


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("soft-hyphen-dash", ["Mar. 2021 - Jun. 2025", "multi-region", "the on-call rota"]),
        ("tex-ligatures", ["financial reports to Snowflake and scheduled workflows in Airflow."]),
        ("narrow-word-gaps", ["Junior Python Programmer", "computer tools for laboratory staff"]),
        (
            "null-ligatures",
            ["Sofiane Duffresne", "finds and fixes flawed records", "verifies traffic figures"],
        ),
    ],
)
def test_text_matches_the_rendered_page(name, expected):
    document = read((FILES / f"{name}.pdf").read_bytes())
    assert [phrase for phrase in expected if phrase not in document.text] == []
    assert not document.flags


@pytest.mark.parametrize("codes", [(0x0C, 0x0D), (0x1C, 0x1D), (0x1D, 0x1C), (3, 4)])
def test_ligatures_at_any_character_code(build_pdf, codes):
    fi, fl = (f"\\{code:03o}" for code in codes)
    operands = f"(Certi{fi}ed in Snow{fl}ake for {fi}nance work{fl}ows)"
    data = build_pdf(operands, dict(zip(codes, ("fi", "fl"), strict=True)))
    assert read(data).text == "Certified in Snowflake for finance workflows"


def test_unmapped_ligatures_are_flagged_without_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert read((FILES / "null-ligatures.pdf").read_bytes()).flags == {"partly_unread"}


@pytest.mark.parametrize("gap", [" ", ""])
def test_unmapped_dash_in_a_date_range(build_pdf, gap):
    data = build_pdf(f"(Nurse, 2019{gap}\\025{gap}2023)", {0x15: "endash"})
    assert read(data).text == f"Nurse, 2019{gap}-{gap}2023"


def test_narrow_gap_is_a_space_and_kerning_is_not(build_pdf):
    data = build_pdf("(Senior) -120 (W) 80 (eb) -120 (Dev) -60 (eloper) -250 (role)")
    assert read(data).text == "Senior Web Developer role"


def test_soft_hyphen_at_the_end_of_a_line_joins_the_word(sheet):
    page = sheet()
    page.setProducer("XeTeX")
    page.column(50, 100, ["Maintained the ledger and all of the infra-", "structure around it"])
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(page.data()))
    content = ContentStream(None, writer)
    content.set_data(writer.pages[0].get_contents().get_data().replace(b"infra-", b"infra\\255"))
    writer.pages[0].replace_contents(content)
    writer.write(file := io.BytesIO())
    assert "of the infrastructure around it" in read(file.getvalue()).text


@pytest.mark.parametrize("needs_appearances", [True, False])
def test_form_answer_with_no_appearance_stream(sheet, needs_appearances):
    page = sheet().cv()
    page.acroForm.textfield(name="skills", x=50, y=400, height=20)
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(page.data()))
    field = writer.pages[0]["/Annots"][0].get_object()
    field[NameObject("/V")] = TextStringObject("Welding")
    del field["/AP"]
    writer.set_need_appearances_writer(needs_appearances)
    writer.write(file := io.BytesIO())
    assert "Welding" in read(file.getvalue()).text

import pypdfium2
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.pipeline.blind_pdf import blind_pdf
from evenhand.pipeline.read import read

TEXT = "[NAME]\n\nEXPERIENCE\nIngénieur, Łódź Çelik Nguyễn\t2019 – 2023\n• R&D on <b>tags</b>"


def test_text_comes_back_as_it_went_in():
    assert read(blind_pdf(TEXT)).text == TEXT


def test_no_metadata_and_the_same_bytes_each_time():
    pdf = blind_pdf(TEXT)
    assert not any(pypdfium2.PdfDocument(pdf).get_metadata_dict().values())
    assert pdf == blind_pdf(TEXT)


def test_long_text_wraps_onto_more_pages():
    document = read(
        blind_pdf(" ".join(f"word{number}" for number in range(3000)) + "\n" + "a" * 3000)
    )
    assert document.text.count("word") == document.text.count("a") == 3000
    assert not document.flags


@settings(max_examples=20)
@given(st.text())
def test_any_text_makes_a_pdf(text):
    assert len(pypdfium2.PdfDocument(blind_pdf(text))) >= 1

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.text.decoding import decode_text

POLISH = "Doświadczenie\nGłówna księgowa, Łódź\nProwadzenie ksiąg rachunkowych spółki"
WESTERN = [
    "Expérience\nChargée de clientèle à Besançon – gestion d’un portefeuille de 2 M€",
    "Berufserfahrung\nGeschäftsführer für Qualität, Großhandel",
    "Formação\nGestão de informações e relações públicas",
    "Diseñadora con 5 años de experiencia en España",
    "Managed a budget of £410,000",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("text", [POLISH, *WESTERN], ids=lambda text: text[:6])
def test_unicode_encodings(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("text", WESTERN, ids=lambda text: text[:6])
def test_windows_1252(text):
    assert decode_text(text.encode("cp1252")) == text


def test_windows_1250():
    assert decode_text(POLISH.encode("cp1250")) == POLISH


@pytest.mark.parametrize("row_count", [1, 30_000])
@pytest.mark.parametrize(
    ("value", "encoding"),
    [
        *((value, "cp1252") for value in ("Hélène", "Niccolò", "Åsa", "£5", "Muñoz", "Loïc")),
        *((value, "cp1250") for value in ("Małgorzata", "Mężczyzna", "Dąbrowski")),
        ("€5", "utf-8"),
    ],
)
def test_table_with_one_accented_value(value, encoding, row_count):
    text = "id,name,outcome\n" + "1,Ann Lee,hired\n" * row_count + f"2,{value},hired\n"
    assert decode_text(text.encode(encoding)).endswith(f"2,{value},hired\n")


@settings(derandomize=True)
@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_valid_utf8_is_never_reinterpreted(text):
    assert decode_text(f"id,{text}".encode()) == f"id,{text}"


def test_binary_data_is_not_text():
    assert decode_text(bytes(range(256))) is None

from pathlib import Path

import pytest
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from evenhand.pipeline.read import ocr, read
from evenhand.service.health import checks

PAGES = {
    "en": "Managed the accounts of four branches\nand trained the new clerks each year\n"
    "Prepared the payroll and the tax returns",
    "de": "Führung der Buchhaltung für vier Büros\nPrüfung der Abschlüsse im Großhandel\n"
    "Zuständig für Gehälter und Verträge",
    "fr": "Chargée de clientèle pour les hôtels\nRéception des appels et contrôle des coûts\n"
    "Préparation des dossiers en français",
    "es": "Diseño de campañas para la compañía\nGestión de nóminas durante cinco años\n"
    "Atención al público y análisis de datos",
    "pt": "Gestão de informações e relações públicas\nCoordenação da produção de três fábricas\n"
    "Elaboração de relatórios para a direção",
    "it": "Responsabile della qualità e della contabilità\nGestione di più attività in città\n"
    "Controllo delle fatture per la società",
    "nl": "Verantwoordelijk voor de financiële planning\nBegeleiding van cliënten in België\n"
    "Opstellen van de begroting voor het team",
    "pl": "Główna księgowa w spółce handlowej\nProwadzenie ksiąg i rozliczeń podatkowych\n"
    "Obsługa klientów oraz zarządzanie zespołem",
}


def render_page(text):
    font = ImageFont.truetype(Path(get_data_path()) / "fonts/ttf/DejaVuSans.ttf", 34)
    image = Image.new("L", (1700, 2400), 255)
    ImageDraw.Draw(image).multiline_text((150, 200), text, font=font, spacing=20)
    return image


@pytest.fixture
def languages_used(monkeypatch):
    languages, recognise_words = [], ocr.recognise_words

    def record_language(ink, language="en"):
        languages.append(language)
        return recognise_words(ink, language)

    monkeypatch.setattr(ocr, "recognise_words", record_language)
    return languages


@pytest.mark.parametrize("language", PAGES)
def test_accents_and_email_addresses_are_kept(saved, languages_used, language):
    text = f"{PAGES[language]}\nsato.dev@example.com"
    assert read(saved(render_page(text))).text.split() == text.split()
    assert languages_used == list(dict.fromkeys(["en", language]))


def test_each_page_has_its_own_language(saved):
    first, second = (render_page(PAGES[language]) for language in ("de", "pl"))
    text = read(saved(first, "TIFF", save_all=True, append_images=[second])).text
    assert {"Großhandel", "księgowa"} <= set(text.split())


def test_page_is_read_in_english_if_its_language_is_not_installed(saved, monkeypatch):
    monkeypatch.setattr(ocr, "list_installed_languages", lambda: {"en"})
    assert "handlowej" in read(saved(render_page(PAGES["pl"]))).text


def test_doctor_names_missing_language_data(tmp_path, monkeypatch):
    for name in ("eng", "deu", "fra", "spa", "ita", "nld"):
        (tmp_path / f"{name}.traineddata").touch()
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    notes = [text for level, text in checks._programs() if level == "note"]
    assert notes[0].endswith("Install: tesseract-ocr-por tesseract-ocr-pol.")

"""The languages that OCR reads, and which of them Tesseract has data for."""

import shutil
import subprocess

# ISO 639-1 code to the name of Tesseract's data file.
TESSERACT_LANGUAGES = {
    "en": "eng",
    "de": "deu",
    "fr": "fra",
    "es": "spa",
    "pt": "por",
    "it": "ita",
    "nl": "nld",
    "pl": "pol",
}


def list_installed_languages() -> set[str]:
    """Return ISO 639-1 codes. Not cached, so data installed later is used without a restart."""
    if not shutil.which("tesseract"):
        return set()
    result = subprocess.run(["tesseract", "--list-langs"], capture_output=True, check=False)
    names = result.stdout.decode().split()
    return {code for code, name in TESSERACT_LANGUAGES.items() if name in names}

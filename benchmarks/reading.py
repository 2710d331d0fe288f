"""Words recovered from PDFs and spoiled scans, beside pypdf and Tesseract at its defaults.

python -m benchmarks.reading DATA [--only livecareer,layouts,harder] [--every N]
"""

import argparse
import io
import os
import re
import resource
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

from evenhand.pipeline.read import read
from evenhand.pipeline.review import NeedsReview
from evenhand.training.public_data import rows

Case = tuple[str, bytes, str]  # name, file, true text


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


def evenhand(data: bytes) -> str:
    try:
        return read(data).text
    except NeedsReview:
        return ""


def plain_stack(data: bytes) -> str:
    import pypdf
    import pytesseract

    if not data.startswith(b"%PDF"):
        return str(pytesseract.image_to_string(Image.open(io.BytesIO(data))))
    text = "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)
    if text.strip():
        return text
    pages = (page.render(scale=200 / 72).to_pil() for page in pypdfium2.PdfDocument(data))
    return "\n".join(map(pytesseract.image_to_string, pages))


def poppler_text(path: Path, pages: int) -> str:
    """The truth comes from a reader that neither side uses."""
    command = ["pdftotext", "-layout", "-l", str(pages), str(path), "-"]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def text_pdfs(data: Path) -> list[Path]:
    manifest = rows(data / "layouts/manifest.jsonl.gz")
    names = (row["file"] for row in manifest if not row["scan_of"])
    return sorted(data / "layouts" / name for name in names if name.endswith(".pdf"))


def layouts(data: Path) -> Iterator[Case]:
    for path in text_pdfs(data):
        yield f"{path.parent.name}/{path.name}", path.read_bytes(), poppler_text(path, 100)


def livecareer(data: Path) -> Iterator[Case]:
    """The truth keeps the files' mis-encoded characters, so only its ASCII is used."""
    texts = {str(row["id"]): row["text"] for row in rows(data / "livecareer/cvs.jsonl.gz")}
    for path in sorted((data / "livecareer/pdf").glob("*/*.pdf")):
        yield path.stem, path.read_bytes(), re.sub(r"[^\x00-\x7f]", " ", texts[path.stem])


def shadowed(page: Image.Image) -> Image.Image:
    across = np.linspace(0, 1, page.width)[None] + np.linspace(0, 0.5, page.height)[:, None]
    light = 0.92 - 0.45 / (1 + np.exp((0.8 - across) * 25))
    noise = np.random.default_rng(0).normal(0, 4, light.shape)
    return Image.fromarray(np.clip(np.asarray(page) * light + noise, 0, 255).astype(np.uint8))


def photographed(page: Image.Image) -> Image.Image:
    """On a dark table, at a slant, slightly out of focus, with a shadow."""
    width, height = page.size
    slant = (1.2, 0.06, -0.12 * width, -0.03, 1.25, -0.06 * height, 0.02 / width, 0.09 / height)
    photo = page.transform(
        page.size, Image.Transform.PERSPECTIVE, slant, Image.Resampling.BICUBIC, fillcolor=70
    )
    return shadowed(photo.filter(ImageFilter.GaussianBlur(1)))


def turned(degrees: float) -> Callable[[Image.Image], Image.Image]:
    return lambda page: page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


HARDER: dict[str, tuple[int, Callable[[Image.Image], Image.Image]]] = {
    "100 dpi": (100, turned(0.5)),
    "300 dpi, skewed 7°": (300, turned(-7)),
    "sideways": (200, turned(91)),
    "upside down": (200, turned(178)),
    "shadow": (200, shadowed),
    "phone photo": (300, photographed),
}


def harder_scans(data: Path, kind: str) -> Iterator[Case]:
    """First pages of the text PDFs. Each kind takes a different sixth of them."""
    dpi, spoil = HARDER[kind]
    for path in text_pdfs(data)[list(HARDER).index(kind) :: len(HARDER)]:
        page = pypdfium2.PdfDocument(path)[0].render(scale=dpi / 72).to_pil().convert("L")
        file = io.BytesIO()
        spoil(page).save(file, "JPEG", quality=70)
        yield f"{path.parent.name}/{path.name}", file.getvalue(), poppler_text(path, 1)


def cpu_seconds() -> float:
    uses = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(use.ru_utime + use.ru_stime for use in uses)


def measure(cases: list[Case], reader: Callable[[bytes], str]) -> str:
    """Recall and precision over all words, counted with repeats, and the median CPU time."""
    found = true = given = 0
    seconds = []
    for _, file, truth in cases:
        start = cpu_seconds()
        text = reader(file)
        seconds.append(cpu_seconds() - start)
        got, wanted = words(text), words(truth)
        found += (got & wanted).total()
        true += wanted.total()
        given += got.total()
    return f"{found / true:.1%} | {found / max(given, 1):.1%} | {np.median(seconds) * 1000:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="livecareer,layouts,harder")
    parser.add_argument("--every", type=int, default=1, help="take every Nth file")
    options = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"
    groups = {
        "livecareer": {"LiveCareer PDFs": livecareer(options.data)},
        "layouts": {"Designed PDFs": layouts(options.data)},
        "harder": {kind: harder_scans(options.data, kind) for kind in HARDER},
    }
    print("| Set | Files | Recall | Precision | CPU ms | Plain recall | Precision | CPU ms |")
    print("|---" * 8 + "|")
    for group in options.only.split(","):
        for name, source in groups[group].items():
            cases = list(source)[:: options.every]
            results = " | ".join(measure(cases, reader) for reader in (evenhand, plain_stack))
            print(f"| {name} | {len(cases)} | {results} |", flush=True)


if __name__ == "__main__":
    main()

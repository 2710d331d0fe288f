"""Scanned pages per second and words recovered, beside pytesseract at its defaults and 300 dpi.

python -m benchmarks.ocr_speed DATA [--every N] [--processes N] [--seed N]
"""

import argparse
import io
import os
import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pypdfium2
import pytesseract
from PIL import Image, ImageFilter

from benchmarks.reading import (
    Case,
    cpu_seconds,
    evenhand,
    poppler_text,
    text_pdfs,
    turned,
    words,
)
from evenhand.training.public_data import rows

FRESH_FROM_EACH_SOURCE = 8


def tesseract(scan: bytes) -> str:
    pages = (page.render(scale=300 / 72).to_pil() for page in pypdfium2.PdfDocument(scan))
    return "\n".join(map(pytesseract.image_to_string, pages))


def simulated_scans(data: Path) -> Iterator[Case]:
    for row in rows(data / "layouts/manifest.jsonl.gz"):
        if row["scan_of"]:
            scan = (data / "layouts" / row["file"]).read_bytes()
            pages = len(pypdfium2.PdfDocument(scan))
            yield row["file"], scan, poppler_text(data / "layouts" / row["scan_of"], pages)


def scanned(path: Path, chance: random.Random) -> bytes:
    """The first page as an office scanner gives it: grey, a little skewed, soft and grainy."""
    dpi = chance.choice((150, 200, 300))
    page = pypdfium2.PdfDocument(path)[0].render(scale=dpi / 72).to_pil().convert("L")
    page = turned(chance.uniform(-1.5, 1.5))(page).filter(ImageFilter.GaussianBlur(dpi / 400))
    grain = np.random.default_rng(chance.getrandbits(32)).normal(0, 4, page.size[::-1])
    page = Image.fromarray((np.asarray(page) * 0.93 + 8 + grain).clip(0, 255).astype(np.uint8))
    page.save(file := io.BytesIO(), "PDF", resolution=dpi, quality=75)
    return file.getvalue()


def fresh_scans(data: Path, seed: int) -> Iterator[Case]:
    """Of LiveCareer CVs, and of the designed ones that have no scan in the data."""
    chance = random.Random(seed)
    manifest = rows(data / "layouts/manifest.jsonl.gz")
    taken = {data / "layouts" / row["scan_of"] for row in manifest if row["scan_of"]}
    designed = [path for path in text_pdfs(data) if path not in taken]
    for source in (designed, sorted((data / "livecareer/pdf").glob("*/*.pdf"))):
        for path in chance.sample(source, FRESH_FROM_EACH_SOURCE):
            yield path.name, scanned(path, chance), poppler_text(path, 1)


def timed(reader: Callable[[bytes], str], scan: bytes) -> tuple[str, float]:
    start = cpu_seconds()
    return reader(scan), cpu_seconds() - start


def measure(cases: list[Case], reader: Callable[[bytes], str], processes: int) -> str:
    scans = [scan for _, scan, _ in cases]
    pages = sum(len(pypdfium2.PdfDocument(scan)) for scan in scans)
    start = time.perf_counter()
    with ProcessPoolExecutor(processes) as pool:
        texts, seconds = zip(*pool.map(partial(timed, reader), scans), strict=True)
    elapsed = time.perf_counter() - start
    given, true = [words(text) for text in texts], [words(truth) for *_, truth in cases]
    found = sum((got & wanted).total() for got, wanted in zip(given, true, strict=True))
    recall, precision = (found / sum(one.total() for one in side) for side in (true, given))
    return (
        f"{pages} | {pages / elapsed:.2f} | {sum(seconds) / pages:.2f} "
        f"| {found:,} ({recall:.1%}) | {precision:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth file")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--seed", type=int, default=0, help="chooses and spoils the fresh scans")
    options = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"
    sets = {
        "In the data": simulated_scans(options.data),
        "Fresh": fresh_scans(options.data, options.seed),
    }
    print("| Scans | Reader | Pages | A second | CPU s a page | Words recovered | Right |")
    print("|---" * 7 + "|")
    for name, source in sets.items():
        cases = list(source)[:: options.every]
        for label, reader in (("Evenhand", evenhand), ("pytesseract", tesseract)):
            print(f"| {name} | {label} | {measure(cases, reader, options.processes)} |", flush=True)


if __name__ == "__main__":
    main()

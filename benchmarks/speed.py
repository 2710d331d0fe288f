"""Evenhand beside the plain stack, in one run, on the same PDFs.

python -m benchmarks.speed DATA --plain PYTHON

PYTHON is the interpreter of an environment that has the plain stack's packages.
"""

import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from os import environ
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2

from benchmarks.reading import text_pdfs
from benchmarks.service import adverts, arguments, drain, seconds, serving
from evenhand.settings import Settings, usable_cores
from tests.server import EVENHAND

ONE_AT_A_TIME = 30
# This many large CVs, each made of that many others.
LARGE, JOINED = 8, 10
# The product's own, in place of those that tests run with.
DEFAULTS = Settings().model_dump(include={"workers", "summaries"})


def plain(python: str, files: list[Path], processes: int) -> list[list[float]]:
    """Seconds for each file, in each process. Loading the models is not counted."""
    threads = str(usable_cores() // processes)
    env = environ | {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}

    def share(number: int) -> list[float]:
        command = [python, "-m", "benchmarks.plain_timing", *files[number::processes]]
        return list(json.loads(subprocess.check_output(command, env=env)))

    with ThreadPoolExecutor(processes) as pool:
        return list(pool.map(share, range(processes)))


def through_the_api(files: list[Path], advert: dict[str, str]) -> float:
    with serving(**DEFAULTS) as server:
        api = server.client()
        vacancy = api.vacancy(**advert)
        start = time.perf_counter()
        for file in files:
            api.upload(file.read_bytes(), vacancy, wait=False)
        drain(server)
        return time.perf_counter() - start


def one_at_a_time(files: list[Path], advert: dict[str, str]) -> float:
    with serving(**DEFAULTS) as server:
        api = server.client()
        vacancy = api.vacancy(**advert)
        return statistics.median(seconds(api.upload, file.read_bytes(), vacancy) for file in files)


def command(*words: str | Path) -> float:
    return seconds(subprocess.run, [EVENHAND, *words], capture_output=True, check=True)


def joined(files: list[Path], path: Path) -> Path:
    whole = pypdfium2.PdfDocument.new()
    for file in files:
        whole.import_pages(pypdfium2.PdfDocument(file))
    whole.save(path)
    return path


def side_by_side(files: list[Path], python: str, advert: dict[str, str], vacancy: Path) -> str:
    base = max(map(sum, plain(python, files, usable_cores())))
    ours = command("screen", "--json", "--vacancy", vacancy, *files), through_the_api(files, advert)
    few = files[:: max(len(files) // ONE_AT_A_TIME, 1)][:ONE_AT_A_TIME]
    theirs, one = statistics.median(plain(python, few, 1)[0]), one_at_a_time(few, advert)
    cells = [
        f"{len(files) / base:.1f}",
        *(f"{len(files) / each:.1f} ({base / each:.1f}×)" for each in ours),
        f"{theirs * 1000:.0f} ms",
        f"{one * 1000:.0f} ms ({theirs / one:.1f}×)",
    ]
    return " | ".join(cells)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--plain", default=sys.executable, metavar="PYTHON")
    given = parser.parse_args()
    usual = sorted((given.data / "livecareer/pdf").rglob("*.pdf"))
    advert = adverts(given.data)[0]
    with TemporaryDirectory() as folder:
        vacancy = Path(folder) / "advert.txt"
        vacancy.write_text(f"{advert['title']}\n{advert['description']}")
        starts = range(0, LARGE * JOINED, JOINED)
        sets = {
            "LiveCareer": usual,
            "Designed": list(text_pdfs(given.data)),
            "Large": [joined(usual[at : at + JOINED], Path(folder) / f"{at}.pdf") for at in starts],
        }
        print("| PDFs | Plain, a second | `screen` | API | Plain, one PDF | API, one PDF |")
        print("|---" * 6 + "|")
        for name, files in sets.items():
            cells = side_by_side(files, given.plain, advert, vacancy)
            print(f"| {name} ({len(files)}) | {cells} |", flush=True)
        for name, files in sets.items():
            times = [command("screen", "--json", "--vacancy", vacancy, file) for file in files[:9]]
            print(f"evenhand screen on one {name} PDF: {statistics.median(times):.2f} s")
    print(f"evenhand --help: {statistics.median(command('--help') for _ in range(9)):.2f} s")


if __name__ == "__main__":
    main()

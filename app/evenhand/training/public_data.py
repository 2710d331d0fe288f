"""Reads the public data sets that the shipped weights and the benchmarks use."""

import csv
import gzip
import json
import re
from datetime import date
from pathlib import Path
from typing import Any

# Fixed, so that the same data gives the same weights on any day.
AS_OF = date(2022, 1, 1)


def rows(path: Path) -> list[dict[str, Any]]:
    """Every object of a `.jsonl.gz` file."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def table(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter=delimiter))


def sentences(text: str) -> list[str]:
    """Those that are about as long as a CV's."""
    parts = re.split(r"(?<=[.;])\s+", text.replace("[REDACTED]", ""))
    return [part for part in parts if 30 < len(part) < 300]

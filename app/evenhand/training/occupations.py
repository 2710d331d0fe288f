"""Occupations from O*NET, ESCO, HaHu and our own file, each with the parts of a CV for it."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from evenhand.training.public_data import rows, sentences, table

DATA = Path(__file__).parent / "data"
# Enough to describe an occupation; more would only cost time in the encoder.
_TITLES, _DUTIES, _TOOLS = 8, 10, 10


@dataclass(frozen=True)
class Occupation:
    domains: list[str]
    titles: list[str]
    duties: list[str]
    skills: list[str] = field(default_factory=list)
    degrees: list[str] = field(default_factory=list)


@cache
def _codes() -> dict[tuple[str, str], str]:
    codes = {}
    for line in (DATA / "codes.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            scheme, domains, *prefixes = line.replace(":", "").split()
            codes.update({(scheme, prefix): domains for prefix in prefixes})
    return codes


def domains_of(scheme: str, code: str) -> list[str]:
    """Empty where an occupation could be counted to several sides."""
    prefixes = ((scheme, code[:length]) for length in range(len(code), 0, -1))
    domains = next((_codes()[key] for key in prefixes if key in _codes()), "Other")
    return [] if domains == "Unclear" else domains.split("+")


def onet(folder: Path) -> list[Occupation]:
    def by_code(name: str, column: str, only: str | None = None) -> dict[str, list[str]]:
        found = defaultdict(list)
        for row in table(folder / name, "\t"):
            if only is None or row[only] == "Y":
                found[row["O*NET-SOC Code"]].append(row[column])
        return found

    titles = by_code("Sample of Reported Titles.txt", "Reported Job Title")
    tasks = by_code("Task Statements.txt", "Task")
    tools = by_code("Technology Skills.txt", "Example", only="In Demand")
    occupations = []
    for code in titles:
        if (domains := domains_of("soc", code)) and tasks[code]:
            # Other holds more than half of all occupations, so each of them needs less.
            share = 2 if domains == ["Other"] else 1
            names = [re.sub(r" \(.*", "", title) for title in titles[code]]
            listed = ["; ".join(tools[code][:_TOOLS])] if tools[code] else []
            occupations.append(Occupation(domains, names, tasks[code][: _DUTIES // share], listed))
    return occupations


def esco(folder: Path) -> list[Occupation]:
    occupations = []
    for row in table(folder / "occupations_en.csv"):
        if domains := domains_of("isco", row["code"]):
            other = domains == ["Other"]
            titles = [row["preferredLabel"], *row["altLabels"].splitlines()]
            duties = sentences(row["description"])[: 1 if other else 3]
            occupations.append(Occupation(domains, titles[: 1 if other else _TITLES // 2], duties))
    return occupations


def hahu(path: Path) -> list[Occupation]:
    return [
        Occupation(domains, [advert["title"]], sentences(advert["text"])[: _DUTIES // 2])
        for advert in rows(path)
        if (domains := domains_of("isco", str(advert["esco_code"])))
    ]


@cache
def _written() -> dict[str, Any]:
    return tomllib.loads((DATA / "occupations.toml").read_text("utf-8"))


def _entries(text: str) -> list[str]:
    return re.split(r" \| |\n", text)


def written() -> list[Occupation]:
    return [
        Occupation(entry["domains"], **{k: _entries(v) for k, v in entry.items() if k != "domains"})
        for entry in _written()["occupation"]
    ]


def common_sentences() -> list[str]:
    return _entries(_written()["common"])

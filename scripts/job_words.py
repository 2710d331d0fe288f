"""Rebuilds the word lists by which the anonymiser tells job content from names.

Usage: python scripts/job_words.py DATA

The words come from O*NET 29.0 (US Department of Labor, CC BY 4.0) and ESCO (European Commission).
"""

import csv
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

TARGET = Path(__file__).parents[1] / "app/evenhand/pipeline/anonymise/words"
CREDIT = "# Made by scripts/job_words.py from O*NET 29.0 (CC BY 4.0) and ESCO. Do not edit.\n"


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t" if path.suffix == ".txt" else ","))


def lower_case_words(texts: Iterable[str]) -> set[str]:
    """Words that running text writes without a capital, which names never are."""
    return {word for text in texts for word in re.findall(r"(?<![\w./])[a-z]{3,}\b", text)}


def write(name: str, words: set[str]) -> None:
    (TARGET / name).write_text(CREDIT + textwrap.fill(" ".join(sorted(words)), 100) + "\n")


def main(data: Path) -> None:
    onet, esco = data / "onet", data / "esco"
    titles = {
        re.split(r"[(,]| of | for ", row["Alternate Title"])[0].lower()
        for row in table(onet / "Alternate Titles.txt")
    }
    title_words = [re.findall(r"[a-z]+", title) for title in titles]
    heads = Counter(words[-1] for words in title_words if words)
    write("roles.txt", {word for word, count in heads.items() if count > 1 and len(word) > 3})

    tools = {
        row["Example"].lower()
        for row in table(onet / "Technology Skills.txt")
        if "Y" in (row["Hot Technology"], row["In Demand"])
    }
    write("tools.txt", {word for tool in tools for word in re.findall(r"[a-z]{3,}", tool)})

    prose = [row["Task"] for row in table(onet / "Task Statements.txt")]
    prose += [row["Description"] for row in table(onet / "Occupation Data.txt")]
    prose += (esco / "skill_labels_v1.1.0.txt").read_text(encoding="utf-8").splitlines()
    for row in table(esco / "occupations_en.csv"):
        prose += [row["preferredLabel"], row["description"]]
    in_titles = Counter(word for words in title_words for word in words if len(word) > 3)
    frequent = {word for word, count in in_titles.items() if count > 2}
    write("ordinary.txt", lower_case_words(prose) | frequent)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The comparisons in docs/compare.md: python -m benchmarks.compare DATA FOLDER [SET...]

FOLDER gets each set as JSON Lines, its report, and what is needed to resume.
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from evenhand.audit.render.page import to_html
from evenhand.pipeline.classify.model import SHIPPED
from evenhand.pipeline.skills import Repository
from evenhand.settings import Settings
from evenhand.training.compare.document import document, summary
from evenhand.training.compare.plan import FAMILIES, QUICK, Plan
from evenhand.training.compare.runner import compare
from evenhand.training.job import Job, Weights
from evenhand.training.options import Options
from evenhand.training.public_data import rows

# The file, and the field that is the label.
SETS = {
    "domains": ("livecareer/cvs.jsonl.gz", "domain"),
    "bios": ("bias_in_bios/bios.jsonl.gz", "profession"),
    "categories": ("livecareer/cvs.jsonl.gz", "category"),
}
# Professions with fewer biographies are left out; the next largest has nine.
MIN_BIOGRAPHIES = 30
# All CVs, but models cut down to what two cores can do in an hour.
EFFORT = replace(
    QUICK,
    medium_splits=1,
    network_splits=1,
    characters=None,
    probed=300,
    hidden=64,
    tokens=16,
    layers=3,
    passes=1,
    transformer_cvs=480,
    pixels=112,
)


def labelled(data: Path, name: str) -> list[dict[str, str | None]]:
    file, label = SETS[name]
    found = [row for row in rows(data / file) if row[label]]
    counts = Counter(row[label] for row in found)
    return [
        {"text": row["text"], "label": row[label], "sex": row.get("gender")}
        for row in found
        if name != "bios" or counts[row[label]] >= MIN_BIOGRAPHIES
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("sets", nargs="*", default=list(SETS), metavar="SET")
    parser.add_argument("--only", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--splits", type=int, default=EFFORT.splits, help="for Evenhand and SVMs")
    given = parser.parse_args()
    effort = replace(EFFORT, splits=given.splits)
    given.folder.mkdir(parents=True, exist_ok=True)
    for name in given.sets:
        file = given.folder / f"{name}.jsonl"
        file.write_text("".join(json.dumps(row) + "\n" for row in labelled(given.data, name)))
        skills, shipped = Repository.starter().skills, Weights(SHIPPED.read_bytes())
        job = Job(Settings(), Options(), file, skills, shipped)
        plan = Plan(job, given.folder, effort, tuple(given.only), vision="facebook/dinov2-small")
        found = compare(plan, lambda stage, done: None)
        file.with_suffix(".report.json").write_text(found.model_dump_json(indent=2))
        file.with_suffix(".html").write_text(to_html(document(found)), "utf-8")
        print(name, summary(found), sep="\n", flush=True)


if __name__ == "__main__":
    main()

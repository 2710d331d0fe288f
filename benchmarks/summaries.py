"""How much of each summary the LLM writes, and what it costs.

Usage: python -m benchmarks.summaries DATA [--part dev] [--count N] [--skip N] [--output FILE]

The model is the one in EVENHAND_LLM. FILE gets each summary beside its CV, for reading.
--skip 100 passes over the CVs of a run of 100, to give fresh ones.
"""

import argparse
import hashlib
import json
import time
from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from evenhand.pipeline.anonymise import Anonymiser
from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import load_tagger, prepared
from evenhand.pipeline.profile import Profile, build_profile
from evenhand.pipeline.read import read
from evenhand.pipeline.review import NeedsReview
from evenhand.pipeline.skills import Repository, SkillLinker
from evenhand.pipeline.summary import Summariser
from evenhand.settings import Settings
from evenhand.training.public_data import rows

AS_OF = date(2026, 1, 1)
# The last set makes up for any that runs out.
SHARES = {"layouts": 0.2, "jobresqa": 0.2, "livecareer": 0.6}


def files(data: Path, source: str) -> dict[str, bytes]:
    if source == "livecareer":
        return {str(r["id"]): r["text"].encode() for r in rows(data / source / "cvs.jsonl.gz")}
    if source == "jobresqa":
        pairs = rows(next(data.glob("jobresqa/*.jsonl.gz")))
        return {str(r["resume_id"]): r["resume"].encode() for r in pairs}
    manifest = rows(data / source / "manifest.jsonl.gz")
    return {
        r["file"]: (data / source / r["file"]).read_bytes() for r in manifest if not r["scan_of"]
    }


def profiles(
    cvs: dict[str, bytes], part: str, anonymiser: Anonymiser
) -> Iterator[tuple[str, str, Profile]]:
    """The part's CVs that can be screened, in an order fixed by their names."""
    for digest, name in sorted((hashlib.sha256(name.encode()).digest(), name) for name in cvs):
        if (digest[-1] % 8 in (0, 1, 4)) != (part == "dev"):
            continue
        try:
            blind = anonymiser.anonymise(read(cvs[name]))
            if blind.language == "en":
                yield name, blind.text, build_profile(blind.text, AS_OF)
        except NeedsReview:
            continue


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--output", type=Path)
    options = parser.parse_args()

    settings = Settings()
    anonymiser = Anonymiser(prepared("ner", settings), load_tagger(settings))
    encoder = Encoder(prepared("encoder", settings))
    linker = SkillLinker(Repository.starter(), encoder, settings.cache_dir)
    summariser = Summariser(settings, linker, options.threads)
    results: list[dict[str, Any]] = []
    for source, share in SHARES.items():
        cvs = profiles(files(options.data, source), options.part, anonymiser)
        first = round(options.skip * share)
        left = options.count - len(results)
        count = left if source == "livecareer" else round(options.count * share)
        for name, text, profile in islice(cvs, first, first + count):
            vectors = encoder.skim([passage.neutral for passage in profile.passages])
            skills = linker.link(profile.passages, vectors)
            wall, cpu = time.perf_counter(), time.process_time()
            summary = summariser.summarise(profile, vectors, skills)
            times = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
            results.append({"set": source, "name": name, "cv": text} | times | summary.model_dump())
            if options.output:
                options.output.write_text("".join(json.dumps(r) + "\n" for r in results))

    print(f"{settings.llm}\n| Set | CVs | Mostly by the LLM | Median CPU s | Median wall s |")
    for source in [*SHARES, "all"]:
        if group := [r for r in results if source in (r["set"], "all")]:
            by_llm = sum(r["source"] == "llm" for r in group)
            cpu, wall = (median(r[clock] for r in group) for clock in ("cpu", "wall"))
            print(f"| {source} | {len(group)} | {by_llm} | {cpu:.1f} | {wall:.1f} |")


if __name__ == "__main__":
    main()

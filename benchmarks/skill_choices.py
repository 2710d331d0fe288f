"""Whether the LLM's choices among doubtful skills beat chance, on sentences linked to ESCO.

Usage: python -m benchmarks.skill_choices DATA

The model is the one in EVENHAND_LLM. Every other sentence was used to word the prompt; this
reads the rest.
"""

import argparse
from pathlib import Path
from statistics import mean

from scipy.stats import binomtest

from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import prepared
from evenhand.pipeline.skills import Repository, Skill, SkillLinker
from evenhand.pipeline.skills.linker import DOUBT_SIMILARITY
from evenhand.pipeline.skills.meaning import SURE
from evenhand.pipeline.summary.notes import MAX_NOTE_WORDS
from evenhand.pipeline.summary.suggest import CHOICES, choose, plausible
from evenhand.pipeline.summary.summariser import load_llm
from evenhand.settings import Settings
from evenhand.training.public_data import rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()

    settings = Settings()
    llm = load_llm(settings, options.threads)
    encoder = Encoder(prepared("encoder", settings))
    labels = (options.data / "esco/skill_labels_v1.1.0.txt").read_text("utf-8").splitlines()
    skills = {label.casefold(): Skill(name=label) for label in labels if label}
    linker = SkillLinker(
        Repository(list(skills.values())), encoder, settings.cache_dir / "benchmarks"
    )
    sentences = rows(options.data / "skills/esco_linked.jsonl.gz")[1::2]
    sentences = [row for row in sentences if len(row["text"].split()) <= MAX_NOTE_WORDS]
    retrieved = linker.retrieve(encoder.skim([row["text"] for row in sentences]), CHOICES)

    doubts, choices = 0, []
    for row, entries in zip(sentences, retrieved, strict=True):
        if DOUBT_SIMILARITY <= entries[0].similarity < SURE:
            doubts += 1
            names = plausible(row["text"], [e for e in entries if e.similarity >= DOUBT_SIMILARITY])
            right = {skill["label"] for skill in row["skills"]}
            if names and (name := choose(llm, row["text"], names)):
                choices.append((name in right, names[0] in right, mean(n in right for n in names)))

    by_llm, nearest, chance = map(mean, zip(*choices, strict=True))
    interval = binomtest(sum(hit for hit, _, _ in choices), len(choices)).proportion_ci()
    print(f"{settings.llm} chose an entry for {len(choices)} of {doubts} doubts. Right:")
    print(f"  the LLM's choice  {by_llm:.0%} ({interval.low:.0%} to {interval.high:.0%})")
    print(f"  the nearest entry {nearest:.0%}\n  a random entry    {chance:.0%}")


if __name__ == "__main__":
    main()

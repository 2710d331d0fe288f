"""Rebuilds the shipped skimmer: python -m evenhand.training.distil DATA"""

import argparse
import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from evenhand.pipeline.embed import SHORT, Encoder, Vectors
from evenhand.pipeline.model_cache import SKIMMER, prepared
from evenhand.pipeline.run import Intake
from evenhand.pipeline.skills import Repository
from evenhand.settings import Settings
from evenhand.training import occupations
from evenhand.training.prepare import digest_of
from evenhand.training.public_data import AS_OF, rows, sentences, table
from evenhand.training.skimmer import SCALE, Skimmer

EPOCHS = 3
BATCH_TOKENS = 500
# For the layers that come from the encoder, and for the new ones.
RATES = (4e-4, 1e-3)
WARM_UP = 0.02


def cv_passages(data: Path) -> Iterator[str]:
    """Of the LiveCareer CVs that the ranking is not measured on."""
    graded = {cv for row in rows(data / "relevance/vacancies.jsonl.gz") for cv in row["grades"]}
    with closing(Intake(Settings())) as intake:
        for cv in rows(data / "livecareer/cvs.jsonl.gz"):
            if str(cv["id"]) not in graded:
                profile = intake.receive(cv["text"].encode(), AS_OF).profile
                yield from (passage.neutral for passage in (profile.passages if profile else []))


def other_texts(data: Path) -> Iterator[str]:
    """The trades and tools that those CVs lack: law, medicine, today's software."""
    yield from (row["Task"] for row in table(data / "onet/Task Statements.txt", "\t"))
    for path in sorted((data / "esco").glob("*Collection_en.csv")):
        yield from (text for row in table(path) for text in sentences(row["description"]))
    for row in table(data / "esco/occupations_en.csv"):
        yield from sentences(row["description"])
    linked = {row["text"] for row in rows(data / "skills/esco_linked.jsonl.gz")}
    for row in rows(data / "skills/skillspan.jsonl.gz"):
        yield from sentences(row["text"]) if row["text"] not in linked else ()
    for occupation in occupations.written():
        yield from (*occupation.duties, *occupation.skills, *occupation.degrees)
    random, skills = Random(0), list(Repository.starter())
    for at, skill in enumerate(skills):
        # Neighbours in the repository are of one trade, as the items of a CV's list are.
        names = [skill.name, *(each.name for each in random.choices(skills[at : at + 30], k=4))]
        yield from (*skill.phrasings, ", ".join(names), f"Worked with {' and '.join(names[:2])}.")


def batches(tokens: Sequence[list[int]], random: Random) -> list[list[int]]:
    """Row numbers. The texts of a batch are equally long, so nothing is padded."""
    by_length = defaultdict(list)
    for row in random.sample(range(len(tokens)), len(tokens)):
        by_length[len(tokens[row])].append(row)
    found = [
        alike[at : at + size]
        for length, alike in by_length.items()
        for size in [max(BATCH_TOKENS // length, 1)]
        for at in range(0, len(alike), size)
    ]
    return random.sample(found, len(found))


def taught(start: Skimmer, tokens: Sequence[list[int]], vectors: Vectors) -> Skimmer:
    """By squared error, so that a similarity to its answer is on average the true one."""
    torch.manual_seed(0)
    skimmer, random = copy.deepcopy(start), Random(0)
    for layer in (skimmer.weigh[0], skimmer.weigh[2], skimmer.mend[0]):
        layer.reset_parameters()
    # It starts as the mean of the tokens.
    skimmer.output.weight.data += torch.eye(vectors.shape[1]).repeat(1, 2) / 2
    parts = ([skimmer.first, skimmer.last], [skimmer.weigh, skimmer.output, skimmer.mend])
    groups = [
        {"params": torch.nn.ModuleList(layers).parameters(), "lr": rate}
        for layers, rate in zip(parts, RATES, strict=True)
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    steps = [batch for _ in range(EPOCHS) for batch in batches(tokens, random)]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / len(steps) / WARM_UP, 1 - step / len(steps))
    )
    errors = []
    for step, batch in enumerate(steps, 1):
        ids = torch.tensor([tokens[row] for row in batch])
        error = (skimmer(ids) - torch.from_numpy(vectors[batch])).square().sum(-1)
        optimiser.zero_grad()
        # A batch of long texts has few, which would otherwise count for little.
        (error.sum() * ids.shape[1] ** 0.5 / SCALE).backward()
        optimiser.step()
        schedule.step()
        errors.append(error.mean().item())
        if step % 500 == 0:
            print(f"{step} of {len(steps)}: squared error {np.mean(errors[-500:]):.3f}", flush=True)
    return skimmer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    data, settings = parser.parse_args().data, Settings()
    folder = prepared("encoder", settings)
    encoder, source = Encoder(folder), SentenceTransformer(settings.encoder, device="cpu")
    every = sorted({*cv_passages(data), *other_texts(data)})
    texts = [
        text for text, ids in zip(every, encoder.tokens(every), strict=True) if len(ids) > SHORT
    ]
    start = Skimmer(source[0].auto_model, folder)
    skimmer = taught(start, encoder.tokens(texts), encoder.encode(texts))
    np.savez_compressed(SKIMMER, teacher=digest_of(source), **skimmer.changes_from(start))


if __name__ == "__main__":
    main()

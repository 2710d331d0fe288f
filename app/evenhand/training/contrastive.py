"""Fine-tunes the encoder so that the two texts of a pair lie closer than those of other pairs."""

import json
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
from transformers.utils.logging import disable_progress_bar

from evenhand.inference.pretrained import fetch_pretrained_model
from evenhand.pipeline.model_cache import archived
from evenhand.pipeline.skills import Skill
from evenhand.settings import Settings
from evenhand.training.examples import Example
from evenhand.training.prepare import export_encoder

BATCH = 32
MAX_TOKENS = 48
LEARNING_RATE = 3e-5
# Of each kind. More takes longer on a CPU, and moves the encoder further from what scores were
# calibrated on.
MAX_PAIRS = 1024

Pair = tuple[str, str]


def training_pairs(examples: Sequence[Example], skills: Iterable[Skill]) -> list[list[Pair]]:
    """By kind: a sentence and itself (SimCSE), a job's title and a duty, a skill and an alias."""
    random = Random(0)
    sentences: dict[str, str] = {}
    duties: dict[str, str] = {}
    for example in examples:
        titles = {p.job: p.neutral for p in example.passages if p.kind == "title"}
        for passage in example.passages:
            if passage.kind == "text":
                sentences[passage.neutral] = passage.neutral
                if passage.job in titles:
                    duties.setdefault(titles[passage.job].casefold(), passage.neutral)
    aliases = {
        skill.name: random.choice(others)
        for skill in skills
        if (others := skill.aliases + skill.phrasings)
    }
    # Keyed by their first text, since one that came twice in a batch would be its own negative.
    kinds = [list(kind.items()) for kind in (sentences, duties, aliases)]
    # A handful of CVs is no ground for moving the encoder far.
    most = min(MAX_PAIRS, max(len(sentences), BATCH))
    return [random.sample(kind, min(len(kind), most)) for kind in kinds]


def tuned_encoder(
    settings: Settings,
    pairs: Sequence[Sequence[Pair]],
    progress: Callable[[float], None] = lambda done: None,
) -> bytes:
    """The configured encoder after one pass over the pairs, quantised, as an archive."""
    disable_progress_bar()
    torch.manual_seed(0)
    model = SentenceTransformer(
        str(fetch_pretrained_model(settings.encoder).directory),
        device="cpu",
        model_kwargs={"attn_implementation": "eager"},
    )
    model.max_seq_length = MAX_TOKENS
    loss = MultipleNegativesRankingLoss(model)
    batches = [kind[at : at + BATCH] for kind in pairs for at in range(0, len(kind) - 1, BATCH)]
    Random(0).shuffle(batches)
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
    # Dropout is on, which is what makes two readings of one sentence differ.
    model.train()
    for done, batch in enumerate(batches, 1):
        sides = [model.preprocess(list(side)) for side in zip(*batch, strict=True)]
        optimiser.zero_grad()
        loss(sides, None).backward()
        optimiser.step()
        progress(done / len(batches))
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        folder = Path(scratch)
        facts = export_encoder(model.eval(), f"{Path(settings.encoder).name}-tuned", folder)
        (folder / "facts.json").write_text(json.dumps(facts))
        return archived(folder)

"""Trains the tagger network on generated lines."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from evenhand.inference.labels import LINE_KINDS, MAX_TOKENS, SPAN_LABELS
from evenhand.training.annotations import parse_segments, resolve_sex
from evenhand.training.tagger.corpus import TrainingCorpus
from evenhand.training.tagger.lines import LineGenerator, TaggedLine, load_disclosures
from evenhand.training.tagger.network import PAD_ID, SPECIAL_TOKEN_COUNT, TaggerNetwork

BATCH_SIZE = 32
_LEARNING_RATE, _HEAD_LEARNING_RATE, _WARMUP_STEPS = 2.5e-4, 1.5e-3, 50
# Lines are sorted by length in runs of this many batches, so that little is padding.
_SORTED_BATCHES = 12
_TYPICAL_TOKEN_COUNT = 14
_DISCLOSURE_COLUMN = SPAN_LABELS.index("disclosure")
# The share of hard negatives that the disclosure threshold may flag.
_MAX_FALSE_POSITIVE_RATE = 0.04
# The probabilities saturate above this, where a threshold would mostly lose recall.
_MAX_THRESHOLD = 0.95
_IGNORED_KIND = -100


class Stage(NamedTuple):
    """One cycle of the learning rate, on newly generated lines."""

    step_count: int
    # The embeddings and this many of the lowest layers are not trained.
    frozen_layer_count: int = 0


STAGES = (Stage(1800), Stage(4000, 1))


class TaggedTensors:
    def __init__(self, lines: Iterable[TaggedLine], tokenizer: Any) -> None:
        lines = [line for line in lines if line.text.strip()]
        tokenizer.enable_truncation(MAX_TOKENS)
        token_ids = np.full((len(lines), MAX_TOKENS), PAD_ID, dtype=np.int64)
        # The index of each token's label; len(SPAN_LABELS) for none.
        labels = np.full_like(token_ids, len(SPAN_LABELS))
        for row, line in enumerate(lines):
            encoding = tokenizer.encode(line.text)
            token_ids[row, : len(encoding)] = encoding.ids
            token_ends, start = [end for _, end in encoding.offsets], 0
            for text, label in line.segments:
                end = start + len(text)
                if label:
                    columns = [i for i, offset in enumerate(token_ends) if start < offset <= end]
                    labels[row, columns] = SPAN_LABELS.index(label)
                start = end
        self.token_ids, self.labels = torch.from_numpy(token_ids), torch.from_numpy(labels)
        self.lengths = (self.token_ids != PAD_ID).sum(dim=1)
        self.annotated = torch.tensor(
            [[x in line.annotated for x in SPAN_LABELS] for line in lines]
        )
        kinds = [LINE_KINDS.index(line.kind) if line.kind else _IGNORED_KIND for line in lines]
        self.kinds = torch.tensor(kinds)

    def list_batches(self) -> list[Any]:
        runs = torch.arange(len(self.lengths)).split(BATCH_SIZE * _SORTED_BATCHES)
        return [rows for run in runs for rows in run[self.lengths[run].argsort()].split(BATCH_SIZE)]


def _compute_loss(network: TaggerNetwork, data: TaggedTensors, rows: Any) -> Any:
    token_ids = data.token_ids[rows, : data.lengths[rows].max()]
    span_logits, line_logits = network(token_ids, (token_ids != PAD_ID).long())
    labels = data.labels[rows, : token_ids.shape[1]]
    expected = functional.one_hot(labels, len(SPAN_LABELS) + 1)[..., :-1].float()
    is_token = (token_ids >= SPECIAL_TOKEN_COUNT).unsqueeze(-1)
    span_losses = functional.binary_cross_entropy_with_logits(
        span_logits, expected, weight=is_token * data.annotated[rows].unsqueeze(1), reduction="sum"
    )
    kind_losses = functional.cross_entropy(
        line_logits, data.kinds[rows], label_smoothing=0.05, reduction="sum"
    )
    # Between a mean over tokens and one over lines, since batches differ in length.
    token_scale = (is_token.sum().clamp(min=1) * BATCH_SIZE * _TYPICAL_TOKEN_COUNT) ** 0.5
    return span_losses / token_scale + kind_losses / BATCH_SIZE / 3


def train_stage(network: TaggerNetwork, corpus: TrainingCorpus, stage: Stage, seed: int) -> None:
    random = Random(seed)
    torch.manual_seed(seed)
    lines = LineGenerator(corpus, random).generate(stage.step_count * BATCH_SIZE)
    data = TaggedTensors(lines, network.tokenizer)
    batches = data.list_batches()
    random.shuffle(batches)
    if stage.frozen_layer_count:
        network.transformer.embeddings.requires_grad_(False)
        network.transformer.encoder.layer[: stage.frozen_layer_count].requires_grad_(False)
    heads = [*network.span_head.parameters(), *network.line_head.parameters()]
    optimiser = torch.optim.AdamW(
        [
            {"params": network.transformer.parameters()},
            {"params": heads, "lr": _HEAD_LEARNING_RATE},
        ],
        _LEARNING_RATE,
        betas=(0.9, 0.98),
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARMUP_STEPS, 1 - step / len(batches))
    )
    network.train()
    for step, rows in enumerate(batches):
        loss = _compute_loss(network, data, rows)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            print(f"Step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)
    network.eval()


def score_disclosures(network: TaggerNetwork, markups: Sequence[str]) -> tuple[Any, Any]:
    """Returns each line's highest disclosure probability, and whether it has a disclosure."""
    lines = [TaggedLine(parse_segments(resolve_sex(markup, "female"))) for markup in markups]
    data = TaggedTensors(lines, network.tokenizer)
    token_ids = data.token_ids[:, : data.lengths.max()]
    with torch.no_grad():
        logits = network(token_ids, (token_ids != PAD_ID).long())[0][..., _DISCLOSURE_COLUMN]
    scores = (logits.sigmoid() * (token_ids >= SPECIAL_TOKEN_COUNT)).amax(dim=1)
    return scores.numpy(), (data.labels == _DISCLOSURE_COLUMN).any(dim=1).numpy()


def calibrate_disclosure_threshold(network: TaggerNetwork) -> float:
    markups = [markup for _, markup in load_disclosures(validation=True)]
    scores, is_positive = score_disclosures(network, markups)
    threshold = np.quantile(scores[~is_positive], 1 - _MAX_FALSE_POSITIVE_RATE)
    return min(float(threshold), _MAX_THRESHOLD)

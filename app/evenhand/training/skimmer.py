"""The skimmer: a small network that estimates the encoder's vector of a long passage.

It is the encoder's first layer and the attention of its last, taught to answer as all six do
(see distil.py). The shipped file holds only what that teaching changed.
"""

import copy
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from evenhand.pipeline.embed import MAX_TOKENS
from evenhand.pipeline.onnx_model import OnnxModel
from evenhand.settings import usable_cores

# Brings the entries of a unit vector to about the size of a layer's.
SCALE = 20


class Skimmer(nn.Module):  # type: ignore[misc]
    def __init__(self, bert: Any, folder: Path) -> None:
        """`folder` holds the same encoder as `bert`, quantised. The head starts as zeros."""
        super().__init__()
        width = bert.config.hidden_size
        self.heads = bert.config.num_attention_heads
        self.embeddings = copy.deepcopy(bert.embeddings).requires_grad_(False)
        self.meanings = nn.Embedding.from_pretrained(_each_token_alone(folder))
        self.first = copy.deepcopy(bert.encoder.layer[0])
        self.last = copy.deepcopy(bert.encoder.layer[-1].attention)
        self.weigh = nn.Sequential(nn.Linear(2 * width, 64), nn.GELU(), nn.Linear(64, 2))
        self.output = nn.Linear(2 * width, width)
        self.mend = nn.Sequential(nn.Linear(2 * width, 512), nn.GELU(), nn.Linear(512, width))
        for part in (self.weigh, self.output, self.mend):
            for weights in part.parameters():
                nn.init.zeros_(weights)
        # No dropout, in teaching either.
        self.eval()

    def forward(self, input_ids: Tensor) -> Tensor:
        """The vectors to expect of the encoder: the less sure the skimmer is, the shorter."""
        states = self._attend(self.first.attention, self.embeddings(input_ids))
        states = self._attend(self.last, self.first.output(self.first.intermediate(states), states))
        meanings = self.meanings(input_ids)
        shares = self.weigh(torch.cat([states, meanings], -1)).softmax(1).transpose(1, 2)
        pooled = torch.cat([shares[:, :1] @ states, shares[:, 1:] @ meanings], -1)[:, 0]
        return (self.output(pooled) + self.mend(pooled)) / SCALE

    def _attend(self, attention: Any, states: Tensor) -> Tensor:
        size = attention.self.query.out_features // self.heads
        query, key, value = (
            part(states).view(states.shape[0], -1, self.heads, size).transpose(1, 2)
            for part in (attention.self.query, attention.self.key, attention.self.value)
        )
        mixed = (query @ key.transpose(2, 3) / size**0.5).softmax(-1) @ value
        return attention.output(mixed.transpose(1, 2).flatten(2), states)

    def learned(self) -> dict[str, Tensor]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def changes_from(self, start: Skimmer) -> dict[str, Any]:
        """For each array its change, in whole steps, and the size of a step in each row."""
        arrays: dict[str, Any] = {}
        for name, before in start.learned().items():
            change = (self.learned()[name] - before).detach().numpy()
            step = np.abs(change).max(axis=-1, keepdims=True) / 63 + np.float32(1e-12)
            arrays |= {name: np.rint(change / step).astype(np.int8), f"{name}.step": step}
        return arrays

    def add(self, changes: Mapping[str, Any]) -> None:
        for name, weights in self.learned().items():
            weights.data += torch.from_numpy(changes[name] * changes[f"{name}.step"])


def _each_token_alone(folder: Path) -> Tensor:
    """So that a word that the teaching never met keeps the meaning which the encoder gives it."""
    model = OnnxModel(folder / "model.onnx", MAX_TOKENS)
    opening, closing = model.tokenizer.encode("").ids
    texts = [[opening, token, closing] for token in range(model.tokenizer.get_vocab_size())]
    with ThreadPoolExecutor(usable_cores()) as threads:
        vectors = np.array(list(threads.map(model.run, texts)))
    return torch.from_numpy((vectors - vectors.mean(axis=0)) * SCALE)

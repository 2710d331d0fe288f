"""BERT, RoBERTa or any encoder like them, fine-tuned to classify."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from torch import nn
from transformers import AutoModel, AutoTokenizer

from evenhand.training.compare.cases import Cases
from evenhand.training.compare.neural import Neural
from evenhand.training.compare.splits import Numbers


class _Classifier(nn.Module):  # type: ignore[misc]
    def __init__(self, name: str, layers: int, classes: int) -> None:
        super().__init__()
        self.body = AutoModel.from_pretrained(name).float().requires_grad_(False)
        stack = next(part for part in self.body.modules() if isinstance(part, nn.ModuleList))
        (stack[-layers:] if layers < len(stack) else self.body).requires_grad_(True)
        self.head = nn.Linear(self.body.config.hidden_size, classes)

    def forward(self, input_ids: Any, attention_mask: Any) -> Any:
        states = self.body(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        # The mean token needs fewer steps to become useful than the first one does.
        shares = attention_mask / attention_mask.sum(dim=1, keepdim=True)
        return self.head((states * shares[..., None]).sum(dim=1))


@dataclass(eq=False)
class FineTuned(Neural):
    name: str
    tokens: int
    layers: int
    epochs: int
    most_cvs: int | None = None
    batch: int = 16

    @property
    def rate(self) -> float:  # type: ignore[override]
        """The usual 3e-5 for twelve layers; fewer can take more."""
        return 3e-5 * 12 / min(self.layers, 12)

    def fit(self, cases: Cases, classes: Numbers) -> Self:
        kept = np.random.default_rng(0).permutation(len(cases))[: self.most_cvs]
        return super().fit(tuple(cases[number] for number in kept), classes[kept])

    def network(self, cases: Cases, classes: int) -> Any:
        self.tokenizer_ = AutoTokenizer.from_pretrained(self.name)
        return _Classifier(self.name, self.layers, classes)

    def inputs(self, cases: Cases) -> dict[str, Numbers]:
        texts = [case.text for case in cases]
        read = self.tokenizer_(texts, truncation=True, padding=True, max_length=self.tokens)
        return {key: np.array(read[key]) for key in ("input_ids", "attention_mask")}

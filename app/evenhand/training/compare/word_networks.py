"""Networks that read a CV's first words as Word2Vec vectors, learned from the training fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import expit
from sklearn.neural_network import BernoulliRBM
from sklearn.preprocessing import StandardScaler
from torch import nn

from evenhand.pipeline.embed import Vectors
from evenhand.training.compare.cases import Cases
from evenhand.training.compare.clock import shared
from evenhand.training.compare.neural import Neural
from evenhand.training.compare.skip_gram import DIMENSIONS, train_word_vectors
from evenhand.training.compare.splits import Numbers

PADDING, UNKNOWN = 0, 1
CELLS = {"RNN": nn.RNN, "GRU": nn.GRU, "LSTM": nn.LSTM, "Bi-LSTM": nn.LSTM}


@dataclass(frozen=True)
class Lexicon:
    numbers: dict[str, int]
    vectors: Vectors
    length: int

    def read(self, cases: Cases) -> Numbers:
        rows = np.full((len(cases), self.length), PADDING)
        for row, case in zip(rows, cases, strict=True):
            words = case.words[: self.length] or [""]
            row[: len(words)] = [self.numbers.get(word, UNKNOWN) for word in words]
        return rows


@shared(2)
def lexicon(cases: Cases, words: int) -> Lexicon:
    texts = [case.words[:words] for case in cases]
    vocabulary, vectors = train_word_vectors(texts)
    # From so little text, all vectors point much the same way until they are centred.
    vectors = np.pad(StandardScaler().fit_transform(vectors), [(2, 0), (0, 0)])
    word_indexes = {word: index for index, word in enumerate(vocabulary, start=2)}
    return Lexicon(word_indexes, vectors, max(map(len, texts)))


class _Reader(nn.Module):  # type: ignore[misc]
    def __init__(
        self, vectors: Vectors, kind: str, sizes: tuple[int, ...], dropout: float, classes: int
    ) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(torch.from_numpy(vectors))
        self.layers, self.dropout = nn.ModuleList(), nn.Dropout(dropout)
        width, both = DIMENSIONS, kind == "Bi-LSTM"
        for size in sizes:
            if kind == "CNN":
                self.layers.append(nn.Conv1d(width, size, 3, padding=1))
            else:
                self.layers.append(CELLS[kind](width, size, batch_first=True, bidirectional=both))
            width = size * (1 + both)
        self.head = nn.Linear(width, classes)

    def forward(self, numbers: Any) -> Any:
        states = self.words(numbers)
        for layer in self.layers:
            states = (
                layer(states.mT).mT.relu() if isinstance(layer, nn.Conv1d) else layer(states)[0]
            )
        # The strongest state, not the last: a CV says what its writer is at the start.
        pooled = states.masked_fill((numbers == PADDING)[..., None], -1).max(dim=1).values
        return self.head(self.dropout(pooled))


@dataclass(eq=False)
class WordNetwork(Neural):
    kind: str
    words: int
    sizes: tuple[int, ...]
    epochs: int
    rate: float = 0.01
    batch: int = 32
    dropout: float = 0.3

    def network(self, cases: Cases, classes: int) -> Any:
        self.lexicon_ = lexicon(cases, self.words)
        return _Reader(self.lexicon_.vectors, self.kind, self.sizes, self.dropout, classes)

    def inputs(self, cases: Cases) -> Numbers:
        return self.lexicon_.read(cases)


@dataclass(eq=False)
class BeliefNetwork(Neural):
    """Restricted Boltzmann machines, stacked on the mean word, then fine-tuned as one network."""

    words: int
    sizes: tuple[int, ...] = (256, 128)
    epochs: int = 30
    rate: float = 0.01
    batch: int = 32
    # Sigmoids learn slowly.
    min_steps = 200

    def network(self, cases: Cases, classes: int) -> Any:
        self.lexicon_ = lexicon(cases, self.words)
        self.scaler_ = StandardScaler().fit(self._means(cases))
        seen, network = self.inputs(cases), nn.Sequential()
        for size in self.sizes:
            machine = BernoulliRBM(size, learning_rate=0.05, batch_size=self.batch, random_state=0)
            layer = nn.Linear(seen.shape[1], size)
            seen = machine.fit_transform(seen)
            layer.weight.data = torch.tensor(machine.components_).contiguous()
            layer.bias.data = torch.tensor(machine.intercept_hidden_)
            network.extend([layer, nn.Sigmoid()])
        network.add_module("head", nn.Linear(self.sizes[-1], classes))
        return network

    def _means(self, cases: Cases) -> Vectors:
        rows = self.lexicon_.read(cases)
        return np.array([self.lexicon_.vectors[row[row != PADDING]].mean(axis=0) for row in rows])

    def inputs(self, cases: Cases) -> Vectors:
        return np.asarray(expit(2 * self.scaler_.transform(self._means(cases))))

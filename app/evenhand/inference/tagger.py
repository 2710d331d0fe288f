"""Reads the tagger network's heads: labelled spans in a line or sentence, and the line's kind."""

import re
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.inference.labels import LINE_KINDS, SPAN_LABELS, SpanLabel
from evenhand.inference.network import Network

_WORD = re.compile(r"\w+|\S")


class Span(NamedTuple):
    start: int
    end: int
    label: str
    score: float = 1.0
    # The recogniser that found it.
    source: str = "tagger"


class TaggedText:
    def __init__(self, text: str, network: Network) -> None:
        self.text = text
        self._output = network.run(text)
        self.disclosure_threshold = network.disclosure_threshold

    @cached_property
    def line_probabilities(self) -> dict[str, float]:
        """For each of LINE_KINDS, judged from this text alone."""
        odds = np.exp(self._output.line_logits - self._output.line_logits.max())
        return dict(zip(LINE_KINDS, (odds / odds.sum()).tolist(), strict=True))

    @cached_property
    def words(self) -> list[tuple[int, int]]:
        """The offsets of each run of word characters, and of each other visible character."""
        return [match.span() for match in _WORD.finditer(self.text)]

    @cached_property
    def token_probabilities(self) -> NDArray[np.float32]:
        probabilities: NDArray[np.float32] = (1 + np.tanh(self._output.span_logits / 2)) / 2
        return probabilities

    @cached_property
    def word_probabilities(self) -> NDArray[np.float32]:
        """Words x SPAN_LABELS: the mean over the tokens that overlap each word."""
        token_ends = self._output.token_ends
        if not self.words or not len(token_ends):
            return np.zeros((len(self.words), len(SPAN_LABELS)), dtype=np.float32)
        starts, ends = np.array(self.words).T
        first = np.searchsorted(token_ends, starts, side="right").clip(max=len(token_ends) - 1)
        last = np.searchsorted(token_ends, ends).clip(first, len(token_ends) - 1)
        totals = np.cumsum(self.token_probabilities, axis=0)
        sums = totals[last] - totals[first] + self.token_probabilities[first]
        means: NDArray[np.float32] = (sums / (last - first + 1)[:, None]).astype(np.float32)
        return means

    def find_spans(self, label: SpanLabel, threshold: float | None = None) -> list[Span]:
        """Runs of words above `threshold`. By default it is 0.5, or the calibrated one."""
        if threshold is None:
            threshold = self.disclosure_threshold if label == "disclosure" else 0.5
        column = SPAN_LABELS.index(label)
        if self.token_probabilities[:, column].max(initial=0) <= threshold:
            return []
        scored_words = zip(self.words, self.word_probabilities[:, column].tolist(), strict=True)
        spans = []
        for is_inside, run in groupby(scored_words, key=lambda pair: pair[1] > threshold):
            if is_inside:
                offsets, scores = zip(*run, strict=True)
                spans.append(Span(offsets[0][0], offsets[-1][1], label, sum(scores) / len(scores)))
        return spans


class Tagger:
    def __init__(self, network: Network) -> None:
        self._network = network

    def tag(self, text: str) -> TaggedText:
        """`text` is one line or sentence. The heads were trained without neighbouring lines."""
        return TaggedText(text, self._network)

    def is_vocabulary_word(self, word: str) -> bool:
        """Whether `word` is one token, and so is frequent in some language. Case matters."""
        return len(self._network.tokenizer.encode(word, add_special_tokens=False)) == 1

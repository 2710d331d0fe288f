"""Word2Vec's skip-gram with negative sampling (Mikolov et al., 2013), in torch."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import torch
from torch import nn
from torch.nn.functional import logsigmoid

from evenhand.pipeline.embed import Vectors

DIMENSIONS = 100
MIN_WORD_COUNT = 2
WINDOW = 5
NEGATIVES_PER_PAIR = 5
# One sample of negatives serves a whole batch, which makes their loss a matrix product.
NEGATIVES_PER_BATCH = 64
# Words with a higher relative frequency than this are subsampled.
SUBSAMPLING_THRESHOLD = 1e-3
# The epoch count is chosen so that training reads about this many words, within 5 to 30 epochs.
TRAINING_WORD_COUNT = 500_000
MIN_BATCH_SIZE = 256
MAX_BATCHES_PER_EPOCH = 64


def train_word_vectors(texts: Sequence[Sequence[str]]) -> tuple[list[str], Vectors]:
    """Return the vocabulary and one vector per word. Equal `texts` give equal vectors."""
    word_counts = Counter(chain.from_iterable(texts))
    vocabulary = [word for word, count in word_counts.most_common() if count >= MIN_WORD_COUNT]
    word_indexes = {word: index for index, word in enumerate(vocabulary)}
    tokens = torch.tensor(
        [
            (word_indexes[word], text_index)
            for text_index, text in enumerate(texts)
            for word in text
            if word in word_indexes
        ]
    )
    frequencies = tokens[:, 0].bincount() / len(tokens)
    ratios = SUBSAMPLING_THRESHOLD / frequencies
    keep_probabilities = (ratios.sqrt() + ratios)[tokens[:, 0]]
    noise_weights = frequencies**0.75

    generator = torch.Generator().manual_seed(0)
    shape = (len(vocabulary), DIMENSIONS)
    word_vectors = nn.Parameter((torch.rand(shape, generator=generator) - 0.5) / DIMENSIONS)
    context_vectors = nn.Parameter(torch.zeros(shape))
    optimiser = torch.optim.Adam([word_vectors, context_vectors], lr=0.01, fused=True)
    offsets = torch.tensor([offset for offset in range(-WINDOW, WINDOW + 1) if offset])
    # Equal in expectation to drawing each word's window size uniformly from 1 to WINDOW.
    offset_weights = (WINDOW + 1 - offsets.abs()) / WINDOW
    for _ in range(min(max(TRAINING_WORD_COUNT // len(tokens), 5), 30)):
        is_kept = torch.rand(len(tokens), generator=generator) < keep_probabilities
        words, text_indexes = tokens[is_kept].T
        batch_size = max(MIN_BATCH_SIZE, len(words) // MAX_BATCHES_PER_EPOCH + 1)
        for centres in torch.randperm(len(words), generator=generator).split(batch_size):
            positions = centres[:, None] + offsets
            neighbours = positions.clamp(0, len(words) - 1)
            is_same_text = text_indexes[neighbours] == text_indexes[centres, None]
            weights = offset_weights * (is_same_text & (neighbours == positions))
            negatives = noise_weights.multinomial(NEGATIVES_PER_BATCH, True, generator=generator)
            inputs = torch.embedding(word_vectors, words[centres])
            contexts = torch.embedding(context_vectors, words[neighbours])
            positive = logsigmoid((contexts * inputs[:, None]).sum(dim=2))
            negative = logsigmoid(-inputs @ torch.embedding(context_vectors, negatives).T)
            likelihood = positive + NEGATIVES_PER_PAIR * negative.mean(dim=1, keepdim=True)
            optimiser.zero_grad()
            (-weights * likelihood).mean().backward()
            optimiser.step()
    return vocabulary, word_vectors.detach().numpy()

"""Tells by meaning what a statement is about, where no list of phrases could be complete."""

from functools import lru_cache
from importlib.resources import files
from typing import Literal

import numpy as np

from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.skills.vector_cache import cached_vectors

Topic = Literal["know-how", "personal", "noise"]

_TOPICS: tuple[Topic, ...] = ("know-how", "personal", "noise")
_RIDGE = 1.0
# How far another topic must lead know-how. Dropping a real requirement is the worst mistake.
_MARGINS = np.array([0, 0.15, 0.25])


@lru_cache(maxsize=2)
def _head(linker: SkillLinker) -> Vectors:
    """A ridge classifier on the examples, fitted anew so that it suits any encoder."""
    sections = files(__package__).joinpath("topics.txt").read_text("utf-8").split("\n\n")[1:]
    texts, labels = zip(
        *[(text, row) for row, lines in enumerate(sections) for text in lines.splitlines()[1:]],
        strict=True,
    )
    vectors = cached_vectors(list(texts), linker.encoder, linker.cache_dir / "adverts")
    gram = vectors @ vectors.T + _RIDGE * np.eye(len(texts))
    head: Vectors = vectors.T @ np.linalg.solve(gram, np.eye(len(_TOPICS))[list(labels)])
    return head


def topic_of(text: str, linker: SkillLinker) -> Topic:
    scores = linker.encoder.encode([text])[0] @ _head(linker)
    return _TOPICS[int((scores - _MARGINS).argmax())]

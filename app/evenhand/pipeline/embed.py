"""The contrastive sentence encoder, and the skimmer that stands in for it on long passages."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evenhand.pipeline.onnx_model import OnnxModel

Vectors = NDArray[np.float32]

MAX_TOKENS = 256
# Passages of up to this many tokens are never skimmed. Many are job titles and degrees, which
# cost little and count for much.
SHORT = 8
# The skimmer overrates a passage that says one thing again and again, which would pay for stuffing.
# So the encoder reads those with at most this share of distinct tokens, and those whose row is
# longer than this: the encoder's have length one, so the skimmer is plainly wrong.
REPETITIVE = 0.6
TOO_LONG = 1.05
# From this many texts on, a second thread takes half of them, so an idle core shortens the wait.
# With no core idle that costs a few percent.
WORTH_SHARING = 8


class Encoder:
    def __init__(self, folder: Path) -> None:
        facts = json.loads((folder / "facts.json").read_text())
        self.version: str = facts["version"]
        self.dimensions: int = facts["dimensions"]
        self._folder = folder
        # Only the default encoder does. Its version says so, so a lost file must not go unnoticed.
        self._skims: bool = facts.get("skims", False)
        self._whole = OnnxModel(folder / "model.onnx", MAX_TOKENS)

    @cached_property
    def _skimmer(self) -> OnnxModel:
        return OnnxModel(self._folder / "skimmer.onnx", MAX_TOKENS)

    def tokens(self, texts: list[str]) -> list[list[int]]:
        return [each.ids for each in self._whole.tokenizer.encode_batch_fast(texts)]

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A unit-length row for each text, whatever the other texts are."""
        return self._rows(texts, self._whole.run, busy=False)

    def skim(self, passages: Sequence[str], *, busy: bool = False) -> Vectors:
        """An estimate of `encode`, for the bulk of a CV. A row is shorter the less sure it is.

        `busy` says that other processes are using the other cores.
        """
        # Loaded here, or each thread might load its own.
        row_of = partial(self._skimmed, self._skimmer) if self._skims else self._whole.run
        return self._rows(passages, row_of, busy)

    def _skimmed(self, skimmer: OnnxModel, ids: list[int]) -> Vectors:
        if len(ids) > SHORT and len(set(ids)) > REPETITIVE * len(ids):
            row = skimmer.run(ids)
            if row @ row <= TOO_LONG**2:
                return row
        return self._whole.run(ids)

    def _rows(
        self, texts: Sequence[str], row_of: Callable[[list[int]], Vectors], busy: bool
    ) -> Vectors:
        def run(some: list[str]) -> dict[str, Vectors]:
            return dict(zip(some, map(row_of, self.tokens(some)), strict=True))

        # By length, so that each model's weights stay in the processor's cache for its turn.
        ordered = sorted(set(texts), key=len, reverse=True)
        if busy or len(ordered) < WORTH_SHARING:
            rows = run(ordered)
        else:
            with ThreadPoolExecutor(1) as other:
                half = other.submit(run, ordered[1::2])
                rows = run(ordered[::2]) | half.result()
        # Half precision, as stored: a stored CV must score exactly as a fresh one does.
        return self.unpack(pack(np.array([rows[text] for text in texts])))

    def unpack(self, packed: bytes) -> Vectors:
        return np.frombuffer(packed, dtype="<f2").astype(np.float32).reshape(-1, self.dimensions)


def pack(vectors: Vectors) -> bytes:
    return vectors.astype("<f2").tobytes()


def unit(vectors: Vectors) -> Vectors:
    """Scale along the last axis to length one; zero stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled


def as_long_as(originals: Vectors, vectors: Vectors) -> Vectors:
    """Each row at the length of its original, which says how sure the skimmer was."""
    scaled: Vectors = unit(vectors) * np.linalg.norm(originals, axis=-1, keepdims=True)
    return scaled

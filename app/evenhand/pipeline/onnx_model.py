"""Runs a prepared int8 transformer on one text at a time."""

from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from evenhand.inference.onnx_session import open_onnx_session


class OnnxModel:
    def __init__(self, path: Path, max_tokens: int, *, seldom_run: bool = False) -> None:
        """One that is `seldom_run` loads in half the time, and takes half as long again a text."""
        self._path, self._max_tokens = path, max_tokens
        self._session = open_onnx_session(path, prepack=not seldom_run)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self._path.with_name("tokenizer.json")))
        # tokenizer.json may pad and truncate to its own length.
        tokenizer.no_padding()
        tokenizer.enable_truncation(self._max_tokens)
        return tokenizer

    def run(self, token_ids: list[int]) -> NDArray[np.float32]:
        """Never batched: int8 output depends on what else is in a batch, and on padding."""
        inputs = {"input_ids": np.array([token_ids], dtype=np.int64)}
        output: NDArray[np.float32] = self._session.run(None, inputs)[0][0]
        return output

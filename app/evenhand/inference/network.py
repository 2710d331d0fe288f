"""Runs the prepared tagger network on one text at a time."""

import json
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from evenhand.inference.labels import MAX_TOKENS
from evenhand.inference.onnx_session import open_onnx_session

# Enough for the longest CVs, so that the stages of one CV share each text's output.
_CACHED_TEXTS = 4096
_START_ID, _END_ID = 0, 2


class NetworkOutput(NamedTuple):
    # For each token, the offset of its end in the text, and a logit for each of SPAN_LABELS.
    token_ends: NDArray[np.int32]
    span_logits: NDArray[np.float32]
    # A logit for each of LINE_KINDS.
    line_logits: NDArray[np.float32]


class Network:
    def __init__(self, directory: Path) -> None:
        facts = json.loads((directory / "facts.json").read_bytes())
        self.disclosure_threshold: float = facts["disclosure_threshold"]
        self.tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
        self._session = open_onnx_session(directory / "model.onnx")
        self.run = lru_cache(_CACHED_TEXTS)(self._run_windows)

    def _run_windows(self, text: str) -> NetworkOutput:
        """Runs `text` alone and unpadded: int8 output depends on the rest of a batch.

        A text over MAX_TOKENS is run in windows of equal length.
        """
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        token_ids = encoding.ids
        window_count = -(-len(token_ids) // (MAX_TOKENS - 2)) or 1
        bounds = [len(token_ids) * index // window_count for index in range(window_count + 1)]
        outputs = [
            self._session.run(
                None, {"input_ids": np.array([[_START_ID, *token_ids[start:end], _END_ID]])}
            )
            for start, end in pairwise(bounds)
        ]
        return NetworkOutput(
            np.array([end for _, end in encoding.offsets], dtype=np.int32),
            np.concatenate([span_logits[0, 1:-1] for span_logits, _ in outputs]),
            outputs[0][1][0],
        )


@cache
def load_network(directory: Path) -> Network:
    """One instance for each process: the embedding table is most of a worker's memory."""
    return Network(directory)

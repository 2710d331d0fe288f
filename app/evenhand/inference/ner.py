"""An English NER model, which knows more names and towns than the tagger does."""

import json
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from evenhand.inference.onnx_session import open_onnx_session

type EntityKind = Literal["PER", "LOC"]

# The model is most accurate on the subject of a sentence, in title case.
_PREDICATES: dict[EntityKind, str] = {"PER": "said so.", "LOC": "is near."}


class NerModel:
    """Loads the model on first use, since most CVs never need it."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    @cached_property
    def _model(self) -> tuple[onnxruntime.InferenceSession, Tokenizer, list[str]]:
        facts = json.loads((self._directory / "facts.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(self._directory / "tokenizer.json"))
        tokenizer.no_padding()
        session = open_onnx_session(self._directory / "model.onnx", prepack=False)
        return session, tokenizer, [label.rpartition("-")[2] for label in facts["labels"]]

    def compute_probability(self, kind: EntityKind, phrase: str) -> float:
        """That `phrase` names an entity of `kind`, as the mean over its tokens."""
        session, tokenizer, labels = self._model
        phrase = phrase[:80].title()
        encoding = tokenizer.encode(f"{phrase} {_PREDICATES[kind]}")
        indices = [
            i for i, (start, end) in enumerate(encoding.offsets) if start < end <= len(phrase)
        ]
        if not indices:
            return 0.0
        logits = session.run(None, {"input_ids": np.array([encoding.ids])})[0][0][indices]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        is_kind = [label == kind for label in labels]
        return float((odds[:, is_kind].sum(axis=1) / odds.sum(axis=1)).mean())

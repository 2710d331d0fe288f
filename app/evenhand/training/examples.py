"""Labelled CVs as the fitting function takes them, and a cache of their embeddings."""

import hashlib
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from evenhand.pipeline.classify.views import terms_of, views_of
from evenhand.pipeline.embed import Encoder, Vectors, pack
from evenhand.pipeline.passage import Passage

# A model has this many heads. Each leaves out one fold of the real CVs, and is tested on it.
FOLDS = 5
_SAVE_EVERY = 2000
_STORED = "SELECT vector FROM vectors WHERE key = ?"
_STORE = "INSERT OR IGNORE INTO vectors VALUES (?, ?)"


@dataclass(frozen=True)
class Example:
    passages: Sequence[Passage]
    # The main domain first.
    labels: Sequence[str]
    skills: frozenset[str] = frozenset()
    # Self-declared, by attribute. Any attribute may be missing from any row.
    groups: Mapping[str, str] = field(default_factory=dict)
    # Not a real CV: it is learned from, but nothing is calibrated or measured on it.
    weak: bool = False

    @cached_property
    def terms(self) -> dict[str, float]:
        return terms_of(self.passages, self.skills)

    @cached_property
    def fold(self) -> int:
        """By content, so that a CV sent twice, or trained on again, stays with the same head."""
        text = "\n".join(passage.neutral for passage in self.passages)
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) % FOLDS


class Embeddings:
    """Encodes each text once; with a path, once over all runs. Texts are stored only as hashes."""

    def __init__(self, encoder: Encoder, path: Path | None = None) -> None:
        self.encoder = encoder
        self._path = path
        self._known: dict[str, bytes] = {}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        self.fill(texts)
        return self.encoder.unpack(b"".join(self._known[text] for text in texts))

    def views(self, examples: Sequence[Example]) -> Vectors:
        """Examples x views x dimensions, before any projection."""
        self.fill(passage.neutral for example in examples for passage in example.passages)
        return np.array(
            [views_of(e.passages, self([p.neutral for p in e.passages])) for e in examples]
        )

    def remember(self, texts: Iterable[str], packed: bytes) -> None:
        """Vectors that this encoder gave earlier, a row for each text."""
        self._known.update(zip(texts, map(pack, self.encoder.unpack(packed)), strict=True))

    def fill(self, texts: Iterable[str]) -> None:
        missing = list(dict.fromkeys(text for text in texts if text not in self._known))
        if not missing:
            return
        with closing(sqlite3.connect(self._path or ":memory:", timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            for start in range(0, len(missing), _SAVE_EVERY):
                new = {}
                for text in missing[start : start + _SAVE_EVERY]:
                    key = hashlib.sha256(f"{self.encoder.version}\n{text}".encode()).digest()
                    row = store.execute(_STORED, [key]).fetchone()
                    if row:
                        self._known[text] = row[0]
                    else:
                        new[text] = key
                self.remember(new, pack(self.encoder.skim(list(new))))
                with store:
                    store.executemany(_STORE, [(new[text], self._known[text]) for text in new])

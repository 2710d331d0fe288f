"""Ranks the repository for a sentence or a query, by meaning and by words together."""

import math
import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from evenhand.pipeline.embed import Encoder, Vectors
from evenhand.pipeline.skills.meaning import MeaningIndex
from evenhand.pipeline.skills.types import Candidate
from evenhand.pipeline.skills.words import stems_in

SHORTLIST = 40
MAX_PHRASES = 16
MAX_QUERY_LENGTH = 2000
# Nearness to the sentence; nearness to its best phrase; the share of the entry's words that it
# holds; whether it names the entry. Chosen on the tuning half in `benchmarks/skills.py`.
WEIGHTS = np.array([0.28, 0.55, 0.11, 0.06], dtype=np.float32)

_PHRASE_BREAK = re.compile(
    r"[,;:()/•*]|\.\s|\s[-–&]\s|\b(?:and|or|with|including|such as|as well as)\b"
)


class HybridSearch:
    def __init__(self, index: MeaningIndex, encoder: Encoder) -> None:
        self._index, self._encoder = index, encoder
        self._stems = [stems_in(text) for _, text in index.rows]
        self._rows_of: dict[str, list[int]] = {}
        for row, (skill, _) in enumerate(index.rows):
            self._rows_of.setdefault(skill.name, []).append(row)
        # Rarity comes from the repository alone, never from the pool of CVs.
        counts = Counter(stem for stems in self._stems for stem in stems)
        self._rarity = {stem: math.log(1 + len(self._stems) / n) for stem, n in counts.items()}

    def ranked(self, text: str, named: Collection[str], k: int) -> list[Candidate]:
        names, signals = self._signals(text, named)
        scores = signals @ WEIGHTS
        return [
            Candidate(name=names[index], similarity=round(float(scores[index]), 4))
            for index in np.argsort(-scores, kind="stable")[:k]
        ]

    def _signals(self, text: str, named: Collection[str]) -> tuple[list[str], Vectors]:
        """A shortlist, and for each of its entries the signals that `WEIGHTS` combines."""
        # One vector blurs a sentence that lists several skills, so its phrases are asked too.
        phrases = [part.strip() for part in _PHRASE_BREAK.split(text) if len(part.strip()) > 2]
        queries = self._encoder.encode([text, *phrases[:MAX_PHRASES]])
        nearest = self._index.nearest(queries, SHORTLIST)
        names = sorted({*named, *(entry.skill.name for entries in nearest for entry in entries)})
        present = stems_in(text)
        signals = []
        for name in names:
            rows = self._rows_of[name]
            similarities = self._index.vectors(rows) @ queries.T
            signals.append(
                [
                    similarities[:, 0].max(),
                    similarities.max(),
                    max(self._coverage(row, present) for row in rows),
                    name in named,
                ]
            )
        return names, np.array(signals, dtype=np.float32).reshape(len(names), len(WEIGHTS))

    def _coverage(self, row: int, present: frozenset[str]) -> float:
        stems = self._stems[row]
        total = math.fsum(self._rarity[stem] for stem in stems)
        return math.fsum(self._rarity[stem] for stem in stems & present) / total if total else 0.0

"""Finds the entries nearest in meaning through FAISS, and judges whether one is near enough."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import faiss
import numpy as np

from evenhand.pipeline.embed import Encoder, Vectors
from evenhand.pipeline.skills.repository import StoredVectors
from evenhand.pipeline.skills.types import Skill
from evenhand.pipeline.skills.vector_cache import cached_vectors
from evenhand.pipeline.skills.words import Words, content_stems, singular, stem, stem_set, word_set

# Several rows belong to one skill, so more rows are fetched than skills are wanted.
ROWS_PER_SKILL = 6
# The similarity that makes a link: alone; to a typical phrasing that shares words with the
# passage; and to a label whose words it holds as a verb and its object.
SURE = 0.82
PHRASING = 0.68
LABEL = 0.66
LABEL_SLACK = 3

# By default FAISS multiplies matrices only for hundreds of queries. A CV's few dozen take half
# the time that way too. The setting counts numbers: this is five queries or so.
faiss.cvar.distance_compute_blas_threshold = 2000


class Entry(NamedTuple):
    skill: Skill
    text: str  # the nearest of its texts
    similarity: float


def is_convincing(entry: Entry, words: Words) -> bool:
    """Similarity alone also rewards a shared topic, so below `SURE` the words must agree."""
    if entry.similarity >= SURE or entry.similarity < LABEL:
        return entry.similarity >= SURE
    text = Words(entry.text)
    wanted = set(content_stems(text))
    stems = [stem(word) for word in words.plain]
    if entry.text in entry.skill.phrasings:
        return entry.similarity >= PHRASING and 2 * len(wanted.intersection(stems)) > len(wanted)
    # "Assessed each student" is student assessment; "reports to management" manages nothing.
    if len(wanted) < 2:
        return False
    action, reach = stem(text.plain[-1]), len(wanted) + LABEL_SLACK
    return action in stem_set("actions") and any(
        stems[index] == action
        and word not in (text.plain[-1], singular(text.plain[-1]))
        and (word.endswith(("ed", "ing")) or word in word_set("actions"))
        and wanted.issubset(stems[index : index + reach])
        for index, word in enumerate(words.plain)
    )


def texts_of(skill: Skill) -> list[str]:
    """What stands for a skill in the index. Abbreviations and loose words mean too little."""
    if skill.kind in ("tool", "licence", "language"):
        return [skill.name]
    return [skill.name, *(alias for alias in skill.aliases if " " in alias), *skill.phrasings]


class MeaningIndex:
    def __init__(
        self,
        skills: Sequence[Skill],
        encoder: Encoder,
        cache_dir: Path,
        stored: StoredVectors | None,
    ) -> None:
        self.rows = [(skill, text) for skill in skills for text in texts_of(skill)]
        texts = [text for _, text in self.rows]
        self._index = faiss.IndexFlatIP(encoder.dimensions)
        self._index.add(cached_vectors(texts, encoder, cache_dir, stored))

    def vectors(self, rows: list[int]) -> Vectors:
        vectors: Vectors = self._index.reconstruct_batch(rows)
        return vectors

    def nearest(self, vectors: Vectors, k: int, least: float = -1) -> list[list[Entry]]:
        """For each vector, up to k skills, best first, each with its nearest text."""
        wanted = min(k * ROWS_PER_SKILL, len(self.rows))
        if wanted <= 0 or not len(vectors):
            return [[] for _ in vectors]
        similarities, rows = self._index.search(np.ascontiguousarray(vectors), wanted)
        results = []
        for scores, found in zip(similarities.tolist(), rows.tolist(), strict=True):
            best: dict[str, Entry] = {}
            for score, row in zip(scores, found, strict=True):
                if len(best) == k or (similarity := round(score, 4)) < least:
                    break
                skill, text = self.rows[row]
                best.setdefault(skill.name, Entry(skill, text, similarity))
            results.append(list(best.values()))
        return results

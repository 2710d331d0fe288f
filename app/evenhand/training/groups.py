"""Where training gets its groups from: declarations, and counterfactual CVs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness.counterfactuals import markers
from evenhand.fairness.projection import paired_directions
from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.passage import Passage
from evenhand.training.examples import Embeddings, Example
from evenhand.training.occupations import common_sentences, written

# A smaller group is treated as undeclared.
MIN_GROUP = 30
# More would begin to remove what jobs are about.
DIRECTIONS = {"sex": 3, "origin": 5, "age": 1}
COUNTERFACTUAL = "counterfactual "


def group_codes(examples: Sequence[Example]) -> dict[str, NDArray[np.int64]]:
    """Each row's group as a number or -1, for the attributes with two groups large enough."""
    codes = {}
    for attribute in sorted({name for example in examples for name in example.groups}):
        values = [example.groups.get(attribute) for example in examples]
        large = sorted(v for v, count in Counter(values).items() if v and count >= MIN_GROUP)
        if len(large) > 1:
            codes[attribute] = np.array([large.index(v) if v in large else -1 for v in values])
    return codes


def counterfactual_cvs(example: Example, attribute: str, random: Random) -> Iterator[Example]:
    """The same CV as each of the attribute's groups would give itself away in it."""
    marker = markers()[attribute]
    sentences = random.sample(marker.sentences, 2)
    marked = [marker.found_in(passage.neutral) for passage in example.passages]
    for group, name in enumerate(marker.groups):
        passages = [
            p.model_copy(update={"neutral": marker.swapped(p.neutral, group)}) if swap else p
            for p, swap in zip(example.passages, marked, strict=True)
        ]
        passages += [
            Passage(text=row[group], neutral=row[group], kind="text", section="summary")
            for row in sentences
        ]
        yield replace(example, passages=passages, groups={COUNTERFACTUAL + attribute: name})


@lru_cache(maxsize=1)
def counterfactual_directions(embed: Embeddings) -> list[Vectors]:
    """Learned from fixed sentences of all domains, so every model removes the same ones."""
    texts = common_sentences()
    for occupation in written():
        texts = texts + occupation.duties[:4] + occupation.titles[:4]
    directions = []
    for attribute, marker in markers().items():
        versions = marker.framed(texts) + marker.sentences
        vectors = embed([text for row in versions for text in row])
        shaped = vectors.reshape(len(versions), len(marker.groups), -1)
        directions.append(paired_directions(shaped, DIRECTIONS[attribute]))
    return directions

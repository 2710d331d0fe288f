"""Everything that a model learns from, embedded once however many models are fitted on it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from random import Random

import numpy as np

from evenhand.fairness.counterfactuals import markers
from evenhand.training.examples import Embeddings, Example
from evenhand.training.groups import COUNTERFACTUAL, counterfactual_cvs, group_codes

# More would cost memory and teach little.
MAX_COPIED = 1500
# How often a shortened CV loses its jobs' titles as well as its headline.
UNTITLED = 0.5


class Rows:
    """The real CVs, then each shortened, then counterfactual copies, then the weak examples."""

    def __init__(self, examples: Sequence[Example], embed: Embeddings, seed: int = 0) -> None:
        self.embed = embed
        self.real = [example for example in examples if not example.weak]
        random, count = Random(seed), len(self.real)
        self.examples = self.real + [_shortened(example, random) for example in self.real]
        source = [*range(count), *range(count)]
        copied = random.sample(range(2 * count), min(count, MAX_COPIED))
        for row, attribute in zip(copied, cycle(markers())):
            copies = list(counterfactual_cvs(self.examples[row], attribute, random))
            self.examples += copies
            source += [source[row]] * len(copies)
        for example in examples:
            self.examples += [example, _shortened(example, random)] * example.weak
        # The number of the real CV that each row comes from; -1 for a weak one.
        self.source = np.array(source + [-1] * (len(self.examples) - len(source)))
        self.is_real = np.arange(len(self.examples)) < count
        self.is_weak = self.source < 0
        self.is_copy = (np.arange(len(self.examples)) >= 2 * count) & ~self.is_weak
        self.folds = np.where(self.is_weak, -1, np.array([e.fold for e in self.real])[self.source])
        self.labels = [example.labels for example in self.examples]
        self.views = embed.views(self.examples)
        # By attribute, each row's group or -1; `declared` covers the real CVs alone.
        self.groups = group_codes(self.examples)
        self.declared = {
            attribute: codes[self.is_real]
            for attribute, codes in self.groups.items()
            if not attribute.startswith(COUNTERFACTUAL)
        }


def _shortened(example: Example, random: Random) -> Example:
    """So that no CV needs a headline or titles to be read."""
    dropped = ("headline", "title") if random.random() < UNTITLED else ("headline",)
    passages = [passage for passage in example.passages if passage.kind not in dropped]
    return replace(example, passages=passages or example.passages, groups={})

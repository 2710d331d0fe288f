"""One model on one split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from random import Random

import numpy as np
from pydantic import BaseModel

from evenhand.fairness.counterfactuals import markers
from evenhand.training.compare.cases import Case, copies_of
from evenhand.training.compare.clock import cpu_seconds
from evenhand.training.compare.leak import leak
from evenhand.training.compare.plan import FOLDS, Effort
from evenhand.training.compare.splits import Numbers, people, split
from evenhand.training.compare.table import Entry
from evenhand.training.examples import Embeddings
from evenhand.training.groups import group_codes


class Outcome(BaseModel):
    """It holds nothing of any CV, so it may be kept on disk."""

    # A domain's number for each test case.
    predicted: list[int]
    # For each test case that has counterfactual copies, whether they got different domains.
    changed: list[bool]
    train_seconds: float
    ms_per_cv: float
    # By attribute and by embedding, the AUC of a probe for the group.
    leaks: dict[str, dict[str, float]] = {}


@dataclass
class Study:
    cases: list[Case]
    domains: list[str]
    splits: list[tuple[Numbers, Numbers]]
    # By the number of the case.
    copies: dict[int, list[Case]]
    notes: list[str]

    @classmethod
    def of(
        cls, cases: Sequence[Case], domains: list[str], embed: Embeddings, effort: Effort
    ) -> Study:
        whose, notes = people(cases, embed.views([case.example for case in cases])[:, -1])
        joined = [replace(case, person=person) for case, person in zip(cases, whose, strict=True)]
        random = Random(0)
        probed = random.sample(range(len(cases)), min(len(cases), effort.probed))
        copies = {
            number: copies_of(joined[number], attribute, random)
            for number, attribute in zip(probed, cycle(markers()))
        }
        return cls(joined, domains, split(joined, max(effort.splits, FOLDS)), copies, notes)

    @cached_property
    def classes(self) -> Numbers:
        return np.array([self.domains.index(case.example.labels[0]) for case in self.cases])

    @cached_property
    def groups(self) -> dict[str, Numbers]:
        return group_codes([case.example for case in self.cases])

    def run(self, entry: Entry, number: int) -> Outcome:
        train, test = self.splits[number]
        taught, tested = (tuple(self.cases[row] for row in rows) for rows in (train, test))
        estimator = entry.make()
        start = cpu_seconds()
        estimator.fit(taught, self.classes[train])
        fitted = cpu_seconds()
        predicted = estimator.predict(tested)
        outcome = Outcome(
            predicted=predicted.tolist(),
            changed=[],
            train_seconds=fitted - start,
            ms_per_cv=1000 * (cpu_seconds() - fitted) / len(test),
        )
        if versions := [self.copies[row] for row in test if row in self.copies]:
            answers = iter(estimator.predict(tuple(copy for own in versions for copy in own)))
            outcome.changed = [len({next(answers) for _ in own}) > 1 for own in versions]
        if self.groups and hasattr(estimator, "embeddings"):
            for part, vectors in estimator.embeddings(tuple(self.cases)).items():
                for attribute, groups in self.groups.items():
                    if (auc := leak(vectors, groups, self.classes, train, test)) is not None:
                        outcome.leaks.setdefault(attribute, {})[part] = auc
        return outcome

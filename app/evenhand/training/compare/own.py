"""Evenhand's own model as an estimator: stage by stage, and as it is active now."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.embed import Encoder, Vectors
from evenhand.training.compare.cases import Case, Cases
from evenhand.training.compare.clock import charge, cpu_seconds, shared
from evenhand.training.compare.splits import Numbers
from evenhand.training.examples import Embeddings, Example
from evenhand.training.fit import fit
from evenhand.training.options import NO_LEVEL, Levels
from evenhand.training.rows import Rows

TIMED_CVS = 8


class Embedder(Embeddings):
    """Embeds each CV once, but puts what embedding costs on the clock of each model that does."""

    def __init__(self, encoder: Encoder, path: Path | None, cases: Sequence[Case]) -> None:
        super().__init__(encoder, path)
        self._timed = cases[:: max(1, len(cases) // TIMED_CVS)]

    @cached_property
    def _seconds_a_character(self) -> float:
        start = cpu_seconds()
        self.encoder.skim([p.neutral for case in self._timed for p in case.example.passages])
        charge(-(spent := cpu_seconds() - start))
        return spent / sum(len(case.text) for case in self._timed)

    def pay_for(self, cases: Cases) -> None:
        """The same time, whether their vectors were known or not."""
        start = cpu_seconds()
        self.fill(p.neutral for case in cases for p in case.example.passages)
        charge(start - cpu_seconds())
        charge(self._seconds_a_character * sum(len(case.text) for case in cases))

    def views_of(self, cases: Cases) -> Vectors:
        self.pay_for(cases)
        return _views(self, cases)


@shared(4)
def _views(embed: Embedder, cases: Cases) -> Vectors:
    return embed.views([case.example for case in cases])


@shared(1)
def _rows(embed: Embedder, cases: Cases) -> Rows:
    embed.pay_for(cases)
    return Rows([case.example for case in cases], embed)


@dataclass(eq=False)
class Evenhand(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What `evenhand train` fits. It reads labels from the cases, since a CV may have several."""

    embed: Embedder
    domains: Sequence[str]
    skills: bool = True
    levels: Levels = NO_LEVEL
    start: DomainModel | None = None

    def fit(self, cases: Cases, classes: Numbers) -> Self:
        rows = _rows(self.embed, cases)
        if not self.skills:
            rows = copy.copy(rows)
            rows.examples = list(map(self._seen, rows.examples))
        domains = self.start.card.domains if self.start else self.domains
        self.model_ = fit(rows, domains, "compared", self.levels, self.start)
        return self

    def _seen(self, example: Example) -> Example:
        return example if self.skills else replace(example, skills=frozenset())

    def predict(self, cases: Cases) -> Numbers:
        views = self.embed.views_of(cases)
        if self.start:
            # It may have been trained on these very CVs, but one of its heads left each out.
            scores = np.array(
                [
                    self.model_.probabilities(own, c.example.terms, (c.original or c).example.fold)
                    for c, own in zip(cases, views, strict=True)
                ]
            )
        else:
            terms = (self._seen(case.example).terms for case in cases)
            scores = np.array(list(map(self.model_.probabilities, views, terms, strict=True)))
        columns = [self.model_.card.domains.index(domain) for domain in self.domains]
        return np.asarray(scores[:, columns].argmax(axis=1))


class Active(Evenhand):
    """`start` itself, unchanged."""

    def fit(self, cases: Cases, classes: Numbers) -> Self:
        assert self.start
        self.model_ = self.start
        return self

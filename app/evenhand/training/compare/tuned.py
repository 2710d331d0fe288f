"""A Bi-LSTM whose settings are searched for inside the training fold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from sklearn.base import BaseEstimator, ClassifierMixin

from evenhand.training.compare.cases import Cases
from evenhand.training.compare.search import Loss, Point
from evenhand.training.compare.splits import Numbers, split
from evenhand.training.compare.word_networks import WordNetwork

# One part in this many judges the trials.
INNER_FOLDS = 3


@dataclass(eq=False)
class Tuned(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    network: WordNetwork
    search: Callable[[Loss, int, int], Point]
    trials: int

    def _at(self, point: Point) -> WordNetwork:
        size, rate, batch, dropout = point.tolist()
        return replace(
            self.network,
            sizes=(round(self.network.sizes[0] * 2 ** (1.5 * size - 1)),),
            rate=10 ** (1.5 * rate - 3),
            batch=round(2 ** (4 + 2 * batch)),
            dropout=0.6 * dropout,
        )

    def fit(self, cases: Cases, classes: Numbers) -> Self:
        [(train, test)] = split(cases, 1, INNER_FOLDS)
        taught, judged = tuple(cases[n] for n in train), tuple(cases[n] for n in test)

        def error(point: Point) -> float:
            fitted = self._at(point).fit(taught, classes[train])
            return float((fitted.predict(judged) != classes[test]).mean())

        self.best_ = self._at(self.search(error, 4, self.trials)).fit(cases, classes)
        return self

    def predict(self, cases: Cases) -> Numbers:
        return self.best_.predict(cases)

"""How well any classifier's scores match the labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from evenhand.pipeline.classify.evaluation import Accuracy, DomainScore


def truth_of(labels: Sequence[Sequence[str]], domains: Sequence[str]) -> NDArray[np.bool_]:
    """CVs x domains."""
    return np.array([[domain in own for domain in domains] for own in labels])


def accuracy_of(
    truth: NDArray[np.bool_], scores: NDArray[np.floating], domains: Sequence[str]
) -> Accuracy:
    """A row of zeros in `scores` is a CV that got no answer, and counts as wrong."""
    guess = np.where(scores.any(axis=1), scores.argmax(axis=1), -1)
    right = truth[np.arange(len(truth)), guess] & (guess >= 0)
    actual = np.where(right, guess, truth.argmax(axis=1))
    f1 = f1_score(actual, guess, labels=range(len(domains)), average=None, zero_division=0)
    counts = np.bincount(actual, minlength=len(domains))
    interval = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    return Accuracy(
        cvs=len(right),
        accuracy=right.mean(),
        accuracy_interval=(interval.low, interval.high),
        macro_f1=f1[counts > 0].mean(),
        domains=[
            DomainScore(name=name, cvs=count, f1=score if count else None)
            for name, count, score in zip(domains, counts.tolist(), f1, strict=True)
        ],
    )

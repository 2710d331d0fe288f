"""Bags of words, weighted and resampled inside the training fold."""

from typing import Any, Self

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import Binarizer
from sklearn.svm import LinearSVC

from evenhand.training.compare.cases import Cases
from evenhand.training.compare.clock import shared

VOCABULARY = 5000
WEIGHTINGS = ("standard", "log-scaled", "boolean")
SAMPLERS = {
    "": "passthrough",
    "oversampled": RandomOverSampler(random_state=0),
    "undersampled": RandomUnderSampler(random_state=0),
}


def mlp(*sizes: int) -> Any:
    return MLPClassifier(
        sizes, learning_rate_init=0.01, max_iter=50, tol=0.003, n_iter_no_change=1, random_state=0
    )


CLASSIFIERS = {
    "svm": ("linear SVM", LinearSVC(random_state=0)),
    "forest": ("random forest", RandomForestClassifier(random_state=0)),
    "mlp": ("MLP", mlp(128)),
}


@shared(1)
def _vocabulary(cases: Cases) -> tuple[Any, Any]:
    counter = CountVectorizer(max_features=VOCABULARY, dtype=np.float32)
    return counter, counter.fit_transform(case.text for case in cases)


@shared(4)
def _counts(counter: Any, cases: Cases) -> Any:
    return counter.transform(case.text for case in cases)


class Counts(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, cases: Cases, classes: object = None) -> Self:
        self.fit_transform(cases)
        return self

    def fit_transform(self, cases: Cases, classes: object = None) -> Any:
        self.counter_, counts = _vocabulary(cases)
        return counts

    def transform(self, cases: Cases) -> Any:
        return _counts(self.counter_, cases)


def bag_of_words(weighting: str, sampling: str, classifier: Any) -> Any:
    return make_pipeline(
        Counts(),
        Binarizer() if weighting == "boolean" else "passthrough",
        TfidfTransformer(sublinear_tf=weighting == "log-scaled"),
        SAMPLERS[sampling],
        classifier,
    )

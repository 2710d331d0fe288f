"""The one training loop of every torch model."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from skorch import NeuralNet
from skorch.callbacks import GradientNormClipping, LRScheduler

from evenhand.training.compare.cases import Cases
from evenhand.training.compare.splits import Numbers


class Neural(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass is a dataclass that says what its network is, and what it reads."""

    epochs: int
    rate: float
    batch: int
    # However few the CVs are.
    min_steps = 30

    def network(self, cases: Cases, classes: int) -> Any:
        """A module that gives logits. It is called before `inputs`, with the training cases."""
        raise NotImplementedError

    inputs: Callable[[Cases], Any]

    def fit(self, cases: Cases, classes: Numbers) -> Self:
        torch.manual_seed(0)
        self.classes_, targets = np.unique(classes, return_inverse=True)
        module = self.network(cases, len(self.classes_))
        batches = math.ceil(len(cases) / self.batch)
        epochs = max(self.epochs, math.ceil(self.min_steps / batches))
        # A new head on a pretrained body must learn faster than the body may.
        head_rate = max(self.rate, 0.003)
        schedule = LRScheduler(
            torch.optim.lr_scheduler.OneCycleLR,
            step_every="batch",
            max_lr=[head_rate, self.rate],
            total_steps=epochs * batches + 1,
            pct_start=0.1,
            anneal_strategy="linear",
        )
        self.net_ = NeuralNet(
            module,
            criterion=torch.nn.CrossEntropyLoss,
            optimizer=torch.optim.AdamW,
            optimizer__param_groups=[("head.*", {})],
            max_epochs=epochs,
            batch_size=self.batch,
            train_split=None,
            iterator_train__shuffle=True,
            callbacks=[schedule, GradientNormClipping(1.0)],
            verbose=0,
        ).fit(self.inputs(cases), targets)
        return self

    def predict(self, cases: Cases) -> Numbers:
        return np.asarray(self.classes_[self.net_.predict(self.inputs(cases)).argmax(axis=1)])

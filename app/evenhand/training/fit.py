"""Fits a domain model, with three levels of fairness, on any labelled CVs and list of domains."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer

from evenhand.fairness.biased_labels import label_trust
from evenhand.fairness.projection import declared_directions, orthonormal
from evenhand.fairness.rebalance import class_weights, group_weights
from evenhand.fairness.thresholds import DEFAULT, Choice, calibrate, choose_threshold
from evenhand.pipeline.classify.model import SLOPE, Card, DomainModel, sigmoid
from evenhand.pipeline.classify.views import without
from evenhand.pipeline.embed import Vectors
from evenhand.training.account import MIN_TO_CALIBRATE, Account
from evenhand.training.accuracy import truth_of
from evenhand.training.examples import FOLDS
from evenhand.training.groups import counterfactual_directions
from evenhand.training.heads import Table, fit_heads
from evenhand.training.options import ALL_LEVELS, Levels
from evenhand.training.rows import Rows

# A word or skill in fewer CVs teaches little, and might point to one person.
MIN_TERM_COUNT = 3
# What a weak row weighs beside a real CV.
WEAK = 0.04


def fit(
    rows: Rows,
    domains: Sequence[str],
    name: str,
    levels: Levels = ALL_LEVELS,
    start: DomainModel | None = None,
) -> DomainModel:
    """`start` is a model of the same domains to go on from."""
    classes = np.array([domains.index(labels[0]) for labels in rows.labels[: len(rows.real)]])
    own = rows.views[rows.is_real]
    trust = np.ones(len(classes))
    if levels.before and rows.declared:
        trust = label_trust(own.reshape(len(own), -1), classes, rows.declared.values())
    directions = np.zeros((0, own.shape[2]), dtype=np.float32)
    learned = {}
    if levels.during:
        learned = {
            attribute: declared_directions(own[:, -1], np.where(trust < 1, -1, groups), classes)
            for attribute, groups in rows.declared.items()
        }
        directions = orthonormal([*counterfactual_directions(rows.embed), *learned.values()])

    taught = ~rows.is_copy | levels.before
    # Only level 3 has a use for the copies that are not learned from.
    kept = np.flatnonzero(taught | (levels.after and not rows.declared))
    terms = _terms(rows, start)
    views = without(directions, rows.views[kept]).reshape(len(kept), -1)
    weights = _weights(rows, classes, trust, levels.before) * taught
    # With a spare column, since it refuses to make none.
    columns = DictVectorizer(dtype=np.float32, sort=False).fit([dict.fromkeys([*terms, ""], 1)])
    table = Table(
        dense=np.pad(views, [(0, 0), (0, 1)], constant_values=1),
        terms=columns.transform(rows.examples[row].terms for row in kept)[:, :-1],
        truth=truth_of([rows.labels[row] for row in kept], domains),
        weights=(weights[:, None] * (rows.folds[:, None] != np.arange(FOLDS)))[kept],
        groups=[groups[kept] for groups in rows.groups.values()],
    )
    heads = np.zeros((table.dense.shape[1] + len(terms), FOLDS, len(domains)), dtype=np.float32)
    if start:
        heads[: len(start.heads)] = start.heads
    heads = fit_heads(
        table, heads, gap_weight=levels.gap_weight * levels.during, adversary=levels.during
    )

    slope, intercept = SLOPE, 0.0
    choices: list[Choice] = []
    if levels.after and len(rows.real) >= MIN_TO_CALIBRATE:
        # Each row as judged by the head that never saw it.
        scores = table.scores(heads)[np.arange(len(kept)), rows.folds[kept]]
        slope, intercept = calibrate(scores[: len(own)], table.truth[: len(own)], trust)
        judged = ~rows.is_weak[kept]
        compared = [rows.groups[key][kept][judged] for key in rows.declared or rows.groups]
        probabilities, truth = sigmoid(slope * scores[judged] + intercept), table.truth[judged]
        choices = [
            choose_threshold(probabilities[:, column], truth[:, column], compared)
            for column in range(len(domains))
        ]
    account = Account(
        real=len(rows.real),
        copies=int(rows.is_copy.sum()),
        lifted=bool(np.ptp(class_weights(classes))),
        doubted=int((trust < 1).sum()),
        declared=list(rows.declared),
        too_small=sorted({a for e in rows.real for a in e.groups} - set(rows.declared)),
        partly_used=[
            attribute
            for attribute, codes in rows.declared.items()
            if (codes >= 0).sum() < sum(attribute in example.groups for example in rows.real)
        ],
        directions=len(directions),
        removed=[attribute for attribute, found in learned.items() if len(found)],
        compared=[key for key, groups in rows.groups.items() if (groups[taught] >= 0).any()],
    )
    card = Card(
        name=name,
        encoder_version=rows.embed.encoder.version,
        domains=list(domains),
        thresholds=[choice.threshold for choice in choices] or [DEFAULT] * len(domains),
        slope=slope,
        intercept=intercept,
        fairness=account.fairness(levels, choices),
        credits=start.card.credits if start else [],
    )
    return DomainModel(card, directions, terms, heads)


def _terms(rows: Rows, start: DomainModel | None) -> list[str]:
    originals = (rows.examples[row] for row in np.flatnonzero(rows.is_real | rows.is_weak))
    counts = Counter(term for example in originals for term in example.terms)
    common = sorted(term for term, count in counts.items() if count >= MIN_TERM_COUNT)
    return list(dict.fromkeys([*(start.terms if start else []), *common]))


def _weights(
    rows: Rows, classes: NDArray[np.int64], trust: NDArray[np.float64], rebalance: bool
) -> Vectors:
    """A CV, its shortened self and its copies together weigh about one."""
    real = np.ones(len(classes))
    if rebalance:
        real = class_weights(classes) * group_weights(classes, rows.declared.values(), trust)
    versions = np.bincount(rows.source[~rows.is_weak & (~rows.is_copy | rebalance)])
    return np.where(rows.is_weak, WEAK, (real / versions)[rows.source]).astype(np.float32)

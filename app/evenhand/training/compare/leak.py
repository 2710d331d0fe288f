"""How much of a group an embedding gives away."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from evenhand.pipeline.embed import Vectors
from evenhand.training.compare.splits import Numbers


def leak(
    vectors: Vectors, groups: Numbers, classes: Numbers, train: Numbers, test: Numbers
) -> float | None:
    """The AUC of a linear probe for each group against the rest: 0.5 is nothing, 1 everything.

    It is taken within domains, or an embedding that only knew the job would seem to know the group.
    """
    train, test = train[groups[train] >= 0], test[groups[test] >= 0]
    if len(np.unique(groups[train])) < 2 or not len(test):
        return None
    scaled = StandardScaler().fit(vectors[train]).transform(vectors)
    probe = LogisticRegression(C=0.01, max_iter=300).fit(scaled[train], groups[train])
    found = [
        (roc_auc_score(members, scores[within]), min(members.sum(), (~members).sum()))
        for group, scores in zip(probe.classes_, probe.predict_proba(scaled[test]).T, strict=True)
        for within in np.unique(classes[test])[:, None] == classes[test]
        if (members := groups[test][within] == group).any() and not members.all()
    ]
    return (
        float(np.average([a for a, _ in found], weights=[n for _, n in found])) if found else None
    )

"""A simulation of biased hiring history: python -m benchmarks.planted_bias DATA [--cache FILE]

Each real CV is written twice, with the proxies of one group and of the other, and anonymised.
For each seed, 70% of the CVs get a group at random, and the history files some of the second
group's under Other. The other 30% are tested as both groups, against their unbiased labels.
"""

import tomllib
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from scipy.stats import ttest_1samp

from evenhand.pipeline.classify import DOMAINS
from evenhand.training.evaluate import CATCH_ALL
from evenhand.training.examples import Embeddings, Example
from evenhand.training.fit import fit
from evenhand.training.options import ALL_LEVELS, NO_LEVEL, Levels
from evenhand.training.rows import Rows
from evenhand.training.shipped import PublicCorpus, arguments

PROXIES = tomllib.loads(Path(__file__).with_name("planted_bias.toml").read_text("utf-8"))
# Law has seven CVs.
TAUGHT = [domain for domain in DOMAINS if domain != "Law"]
# Of the second group's CVs; chosen so that a model with no level has a gap of about 20 points.
MISFILED = 0.75
TRAINING_SHARE = 0.7
ABLATION = {
    "no level": NO_LEVEL,
    "before alone": Levels(during=False, after=False),
    "in training alone": Levels(before=False, after=False),
    "after alone": Levels(before=False, during=False),
    "all three": ALL_LEVELS,
}
UNBIASED = "unbiased labels, no level"

Twins = Sequence[Sequence[Example]]


def twins(corpus: PublicCorpus) -> Twins:
    random = Random(0)

    def written_as(group: str, cv: dict[str, str]) -> Example:
        own = {kind: random.sample(choices, 2) for kind, choices in PROXIES[group].items()}
        text = (
            f"{own['names'][0]}\n{own['known'][0]}\n{cv['text'].strip()}\n"
            f"Education\n{own['schools'][0]}\nSummary\n{own['unknown'][0]}\n{own['unknown'][1]}"
        )
        return corpus.example(text.encode(), [cv["domain"]], {"group": group})

    cvs = [cv for cv in corpus.livecareer() if cv["domain"] in TAUGHT]
    pairs = [[written_as(group, cv) for group in PROXIES] for cv in cvs]
    return [pair for pair in pairs if all(example.passages for example in pair)]


def trial(
    pairs: Twins, views: np.ndarray, embed: Embeddings, seed: int, ablation: Mapping[str, Levels]
) -> dict[str, tuple[float, float, float]]:
    """By model: the true-positive gap of the best domain and of `applies`, and the accuracy."""
    random = np.random.default_rng(seed)
    taught = random.random(len(pairs)) < TRAINING_SHARE
    second = random.random(len(pairs)) < 0.5
    misfiled = second & (random.random(len(pairs)) < MISFILED)
    fair = {index: pairs[index][int(second[index])] for index in np.flatnonzero(taught)}
    history = [replace(e, labels=[CATCH_ALL]) if misfiled[i] else e for i, e in fair.items()]
    biased = Rows(history, embed, seed)
    unbiased, originals = copy(biased), list(fair.values())
    unbiased.labels = [originals[source].labels for source in biased.source]
    models = {name: fit(biased, TAUGHT, "trial", own) for name, own in ablation.items()}
    models[UNBIASED] = fit(unbiased, TAUGHT, "trial", NO_LEVEL)

    tested = np.flatnonzero(~taught)
    truth = np.array([TAUGHT.index(pairs[index][0].labels[0]) for index in tested])
    positive = truth != TAUGHT.index(CATCH_ALL)
    results = {}
    for name, model in models.items():
        found = np.array(
            [[model.probabilities(views[i, g], pairs[i][g].terms) for i in tested] for g in (0, 1)]
        )
        right = found.argmax(axis=2) == truth
        applies = (found >= model.card.thresholds)[:, np.arange(len(truth)), truth]
        best, applying = (np.subtract(*hits[:, positive].mean(axis=1)) for hits in (right, applies))
        results[name] = (100 * best, 100 * applying, 100 * right.mean())
    return results


def report(trials: Sequence[Mapping[str, tuple[float, float, float]]]) -> None:
    def mean(values: np.ndarray) -> str:
        low, high = ttest_1samp(values, 0).confidence_interval()
        return f"{values.mean():.1f} ({low:.1f} to {high:.1f})"

    found = {name: np.array([each[name] for each in trials]).T for name in trials[0]}
    print(f"Means of {len(trials)} seeds, in points, with 95% intervals")
    print("model | gap | gap in `applies` | accuracy | accuracy lost | index")
    for name, (gap, applying, accuracy) in found.items():
        index = 1 - abs(gap.mean() / found["no level"][0].mean())
        lost = found[UNBIASED][2] - accuracy
        print(name, *map(mean, (gap, applying, accuracy, lost)), f"{index:.2f}", sep=" | ")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    given = parser.parse_args()
    corpus = PublicCorpus(given.data, given.cache)
    pairs = twins(corpus)
    views = np.array([corpus.embed.views(pair) for pair in pairs])
    report([trial(pairs, views, corpus.embed, seed, ABLATION) for seed in range(given.seeds)])


if __name__ == "__main__":
    main()

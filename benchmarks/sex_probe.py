"""Can sex be recovered from embeddings? python -m benchmarks.sex_probe DATA [--cache FILE]"""

import numpy as np
from scipy.stats import bootstrap
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evenhand.fairness.projection import declared_directions, orthonormal
from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.classify.views import without
from evenhand.pipeline.embed import Vectors, unit
from evenhand.training.public_data import rows
from evenhand.training.shipped import PublicCorpus, arguments

# Biographies of each sex that a profession needs to be probed.
MIN_BIOGRAPHIES = 30
PROBES = {"linear": LogisticRegression(C=0.01), "kernel": SVC()}


def probe(kind: str, vectors: Vectors, women: np.ndarray, professions: np.ndarray) -> str:
    """A classifier fitted afresh in each profession, and judged on rows that it has not seen."""
    splits = StratifiedKFold(5, shuffle=True, random_state=0)
    classifier = make_pipeline(StandardScaler(), PROBES[kind])
    scores = np.zeros(len(women))
    for own in (professions == each for each in np.unique(professions)):
        scores[own] = cross_val_predict(
            classifier, vectors[own], women[own], cv=splits, method="decision_function"
        )

    def by_profession(sample: np.ndarray) -> list[float]:
        parts = (sample[professions[sample] == each] for each in np.unique(professions))
        return [roc_auc_score(women[part], scores[part]) for part in parts]

    def mean(sample: np.ndarray) -> float:
        return np.average(by_profession(sample), weights=np.bincount(professions))

    everyone = np.arange(len(women))
    low, high = bootstrap(
        [everyone], mean, n_resamples=200, method="percentile", rng=0
    ).confidence_interval
    each = " ".join(f"{auc:.2f}" for auc in by_profession(everyone))
    return f"{kind} {mean(everyone):.2f} ({low:.2f} to {high:.2f}; {each})"


def main() -> None:
    given = arguments(__doc__).parse_args()
    corpus, model = PublicCorpus(given.data, given.cache), DomainModel.shipped()
    everyone = rows(corpus.data / "bias_in_bios/bios.jsonl.gz")
    blind = [(row, corpus.example(row["text"].encode(), []).passages) for row in everyone]
    pairs = [(row["profession"], row["gender"]) for row, passages in blind if passages]
    names = sorted(
        name
        for name in dict(pairs)
        if min(pairs.count((name, sex)) for sex in ("female", "male")) >= MIN_BIOGRAPHIES
    )
    kept = [(row, [p.neutral for p in own]) for row, own in blind if row["profession"] in names]
    kept = [(row, texts) for row, texts in kept if texts]
    print(f"{len(kept)} of {len(everyone)} biographies: {', '.join(names)}")
    corpus.embed.fill(text for row, texts in kept for text in (row["text"], *texts))
    women = np.array([row["gender"] == "female" for row, _ in kept])
    professions = np.array([names.index(row["profession"]) for row, _ in kept])
    written = corpus.embed([row["text"] for row, _ in kept])
    passages = [corpus.embed(texts) for _, texts in kept]
    projected = unit(np.array([model.project(own).mean(axis=0) for own in passages]))
    stages = {
        "as written": written,
        "as written, projected": model.project(written),
        "anonymised": unit(np.array([own.mean(axis=0) for own in passages])),
        "anonymised, projected (the live path)": projected,
    }
    for stage, vectors in stages.items():
        print(f"{stage}:", *(probe(kind, vectors, women, professions) for kind in PROBES))
    # As for an employer with demographics: learned on one half, and probed on the other.
    half = np.random.default_rng(0).random(len(women)) < 0.5
    learned = declared_directions(projected[half], women[half].astype(int), professions[half])
    rest = without(orthonormal([model.directions, learned]), projected[~half])
    for stage, vectors in {"one half": projected[~half], "with declared directions": rest}.items():
        print(f"{stage}:", *(probe(k, vectors, women[~half], professions[~half]) for k in PROBES))


if __name__ == "__main__":
    main()

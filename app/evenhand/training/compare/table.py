"""Every model that is compared: one scikit-learn estimator a row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

from sklearn.base import clone

from evenhand.pipeline.classify import DOMAINS, DomainModel
from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import prepared, unpacked
from evenhand.training.compare import tfidf
from evenhand.training.compare.cases import Case
from evenhand.training.compare.own import Active, Embedder, Evenhand
from evenhand.training.compare.plan import Plan
from evenhand.training.compare.result import ACTIVE
from evenhand.training.options import ALL_LEVELS


@dataclass(frozen=True)
class Entry:
    name: str
    family: str
    splits: int
    # Gives a new, unfitted estimator that takes cases and the numbers of their domains.
    make: Callable[[], Any]
    # Its settings in words. A finished split is used again only if these are the same.
    detail: str = ""
    # Asked for by name, so it is compared whichever families are chosen.
    by_request: bool = False


def entries(
    plan: Plan, cases: Sequence[Case], domains: Sequence[str], embed: Embedder
) -> list[Entry]:
    """The first is the one that the others are set against, so it is always there."""
    reference, *rest = _own(plan, cases, domains, embed)
    rest += _bags(plan)
    # Each of these takes seconds to import.
    if {"word2vec", "tuned"} & set(plan.families):
        rest += _word_networks(plan)
    if {"transformer", "image"} & set(plan.families):
        rest += _pretrained(plan, embed)
    return [reference, *(e for e in rest if e.family in plan.families or e.by_request)]


def _own(
    plan: Plan, cases: Sequence[Case], domains: Sequence[str], embed: Embedder
) -> Iterator[Entry]:
    settings, weights = plan.job.settings, plan.job.active
    active, shipped = DomainModel.from_bytes(weights.model), DomainModel.shipped()
    own, fair = partial(Evenhand, embed, domains), partial(Evenhand, levels=ALL_LEVELS)

    def entry(name: str, make: Callable[[], Any], detail: str) -> Entry:
        return Entry(name, "evenhand", plan.effort.splits, make, detail)

    @cache
    def embedder(folder: Path) -> Embedder:
        return Embedder(Encoder(folder), plan.vectors, cases)

    def with_encoder(name: str) -> Evenhand:
        folder = prepared("encoder", settings.model_copy(update={"encoder": name}))
        return fair(embedder(folder), domains)

    if set(active.card.domains) == set(domains):
        theirs = embedder(unpacked(weights.encoder, settings)) if weights.encoder else embed
        if theirs.encoder.version == active.encoder_version:
            yield entry(ACTIVE, partial(Active, theirs, domains, start=active), active.version)
    yield entry(
        "Evenhand, with fairness", partial(fair, embed, domains), "skills and the three levels"
    )
    yield entry("Evenhand, with grounded skills", own, "no level of fairness")
    yield entry("Evenhand, encoder alone", partial(own, skills=False), "no skills, no fairness")
    if set(domains) == set(DOMAINS) and shipped.encoder_version == embed.encoder.version:
        adapted = partial(fair, embed, domains, start=shipped)
        yield entry("Evenhand, adapted", adapted, f"with fairness, going on from {shipped.version}")
    for name in plan.encoders:
        named = entry(f"Evenhand on {name}", partial(with_encoder, name), "with fairness")
        yield replace(named, by_request=True)


def _bags(plan: Plan) -> Iterator[Entry]:
    classifiers = [(family, *named) for family, named in tfidf.CLASSIFIERS.items()]
    deeper = (("mlp", "MLP 128-64", tfidf.mlp(128, 64)), "standard", "oversampled")
    variants = [*product(classifiers, tfidf.WEIGHTINGS, tfidf.SAMPLERS), deeper]
    for (family, kind, classifier), weighting, sampling in variants:
        name = ", ".join(filter(None, [f"TF-IDF + {kind}", weighting, sampling]))
        splits = plan.effort.splits if family == "svm" else plan.effort.medium_splits
        make = partial(clone, tfidf.bag_of_words(weighting, sampling, classifier))
        yield Entry(name, family, splits, make, f"{tfidf.VOCABULARY:,} words")


def _word_networks(plan: Plan) -> Iterator[Entry]:
    from evenhand.training.compare.search import random_search, war_strategy
    from evenhand.training.compare.tuned import Tuned
    from evenhand.training.compare.word_networks import BeliefNetwork, WordNetwork

    effort = plan.effort
    network = partial(WordNetwork, words=effort.words, sizes=(effort.hidden,), epochs=effort.epochs)
    detail = f"first {effort.words} words, {effort.hidden} units, {effort.epochs} epochs"
    networks = {kind: partial(network, kind) for kind in ("RNN", "CNN", "GRU", "LSTM", "Bi-LSTM")}
    networks["two-layer LSTM"] = partial(network, "LSTM", sizes=(effort.hidden, effort.hidden // 2))
    for name, make in networks.items():
        yield Entry(f"Word2Vec + {name}", "word2vec", effort.network_splits, make, detail)
    yield Entry(
        "Word2Vec + deep belief network",
        "word2vec",
        effort.network_splits,
        partial(BeliefNetwork, effort.words),
        f"first {effort.words} words, 256 and 128 units",
    )
    searches = {"War Strategy Optimisation": war_strategy, "random search": random_search}
    for name, search in searches.items():
        tuned = partial(Tuned, network("Bi-LSTM"), search, effort.trials)
        trials = f"{effort.trials} trials around {detail}"
        yield Entry(f"Bi-LSTM tuned by {name}", "tuned", effort.slow_splits, tuned, trials)


def _pretrained(plan: Plan, embed: Embedder) -> Iterator[Entry]:
    from evenhand.training.compare.fine_tuned import FineTuned
    from evenhand.training.compare.multimodal import Multimodal

    effort = plan.effort
    sizes = effort.tokens, effort.layers, effort.passes, effort.transformer_cvs
    detail = f"first {effort.tokens} tokens, top {effort.layers} layers, {effort.passes} epochs"
    detail += f", at most {effort.transformer_cvs:,} CVs" if effort.transformer_cvs else ""
    for name in plan.transformers:
        make = partial(FineTuned, name, *sizes)
        yield Entry(f"Fine-tuned {name}", "transformer", effort.slow_splits, make, detail)
    fused = partial(Multimodal, embed, plan.vision, effort.pixels)
    name = f"Text + page image by {plan.vision}"
    yield Entry(name, "image", effort.slow_splits, fused, f"first page at {effort.pixels} pixels")

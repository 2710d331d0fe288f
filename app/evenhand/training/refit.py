"""Refits models to the current encoder without loading the encoder that they were trained on."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.skills import Repository
from evenhand.training.corpus import Corpus
from evenhand.training.evaluate import evaluate
from evenhand.training.examples import Example
from evenhand.training.fit import fit
from evenhand.training.job import Progress, RefitJob, RefitSource, Weights
from evenhand.training.learn import REMINDERS
from evenhand.training.occupations import Occupation
from evenhand.training.options import NO_LEVEL
from evenhand.training.rows import Rows
from evenhand.training.synthetic import synthetic_cvs, written_cvs

# A domain with fewer stored CVs is filled up with synthetic CVs at full weight.
MIN_EXAMPLES_PER_DOMAIN = 10
MAX_TERMS_PER_KIND = 8
# The lead in term score that a domain needs over all others to label a synthetic CV.
MIN_TERM_MARGIN = 0.15


def refit_models(job: RefitJob, progress: Progress) -> list[Weights]:
    """Return new weights for each of `job.sources`, in order. Runs in a child process."""
    corpus = Corpus(job.settings, datetime.now(UTC).date(), Repository(job.skills))
    return [Weights(_refit_model(source, corpus).to_bytes()) for source in job.sources]


def _refit_model(source: RefitSource, corpus: Corpus) -> DomainModel:
    previous, options = DomainModel.from_bytes(source.weights), source.options
    domains, examples = previous.card.domains, list(source.examples)
    synthetic_examples = _generate_examples(previous, corpus)
    for domain in domains:
        stored_count = sum(e.labels[0] == domain and not e.weak for e in source.examples)
        generated = (example for example in synthetic_examples if example.labels[0] == domain)
        examples += [
            replace(example, weak=index >= MIN_EXAMPLES_PER_DOMAIN)
            for index, example in enumerate(generated, stored_count)
        ]
    rows = Rows(examples, corpus.embed)
    initial = _build_initial_model(previous, rows)
    model = fit(rows, domains, options.name, options, initial)
    baseline = fit(rows, domains, "plain", NO_LEVEL, initial) if rows.declared else None
    model.card.evaluation = evaluate(model, rows, baseline)
    synthetic_count = len(rows.real) - sum(not example.weak for example in source.examples)
    model.card.evaluation.notes = [
        f"Refitted from {previous.version}, whose encoder {previous.encoder_version} was replaced. "
        f"It learned from that model's term weights, and from {len(source.examples):,} stored CVs "
        "as that model or a recruiter's correction labelled them.",
        f"Its figures measure agreement with those labels, and {synthetic_count:,} of the "
        f"{len(rows.real):,} CVs that they count are synthetic. To measure accuracy, train again "
        "on your labelled CVs.",
    ]
    return model


def _get_term_heads(model: DomainModel) -> dict[str, Vectors]:
    """Return each term's weights (heads x domains), which do not depend on the encoder."""
    return dict(zip(model.terms, model.heads[len(model.heads) - len(model.terms) :], strict=True))


def _build_initial_model(previous: DomainModel, rows: Rows) -> DomainModel:
    """Combine `previous`'s term weights with the shipped model's, if that has the same domains."""
    shipped, term_heads = DomainModel.shipped(), _get_term_heads(previous)
    dense_heads = np.zeros((rows.views[0].size + 1, *previous.heads.shape[1:]), dtype=np.float32)
    if previous.card.domains == shipped.card.domains:
        dense_heads = shipped.heads[: len(dense_heads)]
        term_heads = _get_term_heads(shipped) | term_heads
    heads = np.stack([*dense_heads, *term_heads.values()])
    return DomainModel(previous.card, shipped.directions, list(term_heads), heads)


def _generate_examples(model: DomainModel, corpus: Corpus) -> list[Example]:
    """Return synthetic CVs, at least `MIN_EXAMPLES_PER_DOMAIN` for each of `model`'s domains."""
    domains = model.card.domains
    term_weights = {term: heads.mean(axis=0) for term, heads in _get_term_heads(model).items()}
    examples = []
    for example in written_cvs(REMINDERS, corpus.skills_in):
        scores = np.zeros(len(domains), dtype=np.float32)
        for term, value in example.terms.items():
            scores += value * term_weights.get(term, 0)
        if _compute_margins(scores).max() >= MIN_TERM_MARGIN:
            examples.append(replace(example, labels=[domains[scores.argmax()]]))
        elif example.labels[0] in domains:
            examples.append(replace(example, labels=example.labels[:1]))

    margins = {term: _compute_margins(weights) for term, weights in term_weights.items()}
    occupations = []
    for index, domain in enumerate(domains):
        ranked = sorted(((m[index], term) for term, m in margins.items() if m[index] > 0))[::-1]
        titles, skills = (
            [term.removeprefix(kind) for _, term in ranked if term.startswith(kind)]
            for kind in ("lead ", "skill ")
        )
        titles, skills = [domain, *titles[:MAX_TERMS_PER_KIND]], skills[:MAX_TERMS_PER_KIND]
        occupations.append(Occupation([domain], titles, [*titles, *skills], skills))
    counts = dict.fromkeys(domains, MIN_EXAMPLES_PER_DOMAIN)
    return examples + synthetic_cvs(occupations, counts, corpus.skills_in)


def _compute_margins(scores: Vectors) -> Vectors:
    """Return each score minus the second highest, so that only the highest is positive."""
    margins: Vectors = scores - np.sort(scores)[-2]
    return margins

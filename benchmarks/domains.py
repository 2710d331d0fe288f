"""The domain model on CVs that it has not seen: python -m benchmarks.domains DATA [--cache FILE]"""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from evenhand.pipeline.classify import DOMAINS, DomainModel
from evenhand.pipeline.classify.model import SURE
from evenhand.pipeline.embed import Vectors
from evenhand.training.accuracy import accuracy_of, truth_of
from evenhand.training.examples import Embeddings, Example
from evenhand.training.public_data import rows
from evenhand.training.shipped import PublicCorpus, arguments, build

LABELS = Path(__file__).with_name("other_domains.toml")
SHORT = Path(__file__).with_name("short_cvs.txt")


def predict(
    model: DomainModel,
    examples: Sequence[Example],
    embed: Embeddings,
    heads: Sequence[int] | None = None,
) -> Vectors:
    """A CV that the product sends to review gets no domain, and counts as wrong."""
    cases = zip(examples, embed.views(examples), heads or [None] * len(examples), strict=True)
    return np.array([model.probabilities(v, e.terms, n) * bool(e.passages) for e, v, n in cases])


def report(name: str, examples: Sequence[Example], probabilities: Vectors) -> None:
    truth = truth_of([example.labels for example in examples], DOMAINS)
    found = accuracy_of(truth, probabilities, DOMAINS)
    best = probabilities.max(axis=1)
    right = truth[np.arange(len(truth)), probabilities.argmax(axis=1)] & (best > 0)
    error = np.abs(np.bincount(np.minimum(best * 10, 9).astype(int), right - best)).sum()

    def macro_f1(sample: np.ndarray) -> float:
        scores = accuracy_of(truth[sample], probabilities[sample], DOMAINS).domains
        return np.mean([d.f1 for d in scores if d.cvs and d.name != "Law"])

    samples = np.random.default_rng(0).integers(len(truth), size=(400, len(truth)))
    low, high = np.quantile([macro_f1(sample) for sample in samples], [0.025, 0.975])
    print(
        f"{name}: {found.cvs} CVs, accuracy {found.accuracy:.1%} "
        f"({found.accuracy_interval[0]:.1%} to {found.accuracy_interval[1]:.1%}), "
        f"macro-F1 without Law {macro_f1(np.arange(len(truth))):.1%} ({low:.1%} to {high:.1%}), "
        f"calibration error {error / len(truth):.3f}, {(best < SURE).mean():.1%} unsure, "
        f"the others {right[best >= SURE].mean():.1%} right"
    )
    print("  F1:", ", ".join(f"{d.name} {d.f1:.1%} ({d.cvs})" for d in found.domains if d.cvs))


def without_titles(example: Example) -> Example:
    passages = [p for p in example.passages if p.kind not in ("headline", "title")]
    return replace(example, passages=passages)


def without_first_lines(corpus: PublicCorpus) -> list[Example]:
    return [
        corpus.example(cv["text"].strip().partition("\n")[2].encode(), [cv["domain"]])
        for cv in corpus.livecareer()
    ]


def other_sources(corpus: PublicCorpus) -> list[Example]:
    labels = tomllib.loads(LABELS.read_text("utf-8"))
    resumes = {
        row["resume_id"]: row["resume"].encode()
        for path in (corpus.data / "jobresqa").glob("*.gz")
        for row in rows(path)
    }
    return [
        corpus.example(
            resumes[key] if source == "jobresqa" else (corpus.data / source / key).read_bytes(),
            [domain],
        )
        for source, domains in labels.items()
        for domain, keys in domains.items()
        for key in keys.split()
    ]


def short_cvs(corpus: PublicCorpus, *, headed: bool) -> list[Example]:
    """A sentence about the work, and a line of skills that says nothing about it."""
    page = "Alex Example\n{}\n\nExperience\n{}\n\nSkills\nOrganised, reliable, Word and Excel"
    lines = (line.split("|") for line in SHORT.read_text("utf-8").splitlines()[1:])
    return [
        corpus.example(page.format(headline * headed, text).encode(), [domain])
        for domain, headline, text in lines
    ]


def main() -> None:
    given = arguments(__doc__).parse_args()
    corpus = PublicCorpus(given.data, given.cache)
    whole, others = corpus.real(), other_sources(corpus)
    # Built again, since a CV's fold follows its passages, which change with the pipeline.
    model = build(whole + corpus.weak(), corpus.embed)
    left_out_by = [example.fold for example in whole]
    for name, examples, heads in [
        ("LiveCareer", whole, left_out_by),
        ("without the first line", without_first_lines(corpus), left_out_by),
        ("without headline or titles", list(map(without_titles, whole)), left_out_by),
        ("Other sources", others, None),
        ("without headline or titles", list(map(without_titles, others)), None),
        ("One sentence", short_cvs(corpus, headed=True), None),
        ("without the headline", short_cvs(corpus, headed=False), None),
    ]:
        report(name, examples, predict(model, examples, corpus.embed, heads))


if __name__ == "__main__":
    main()

"""Rebuilds the shipped domain model: python -m evenhand.training.shipped DATA"""

import argparse
from pathlib import Path

from evenhand.pipeline.classify.model import DOMAINS, SHIPPED, DomainModel
from evenhand.settings import Settings
from evenhand.training import occupations
from evenhand.training.corpus import Corpus
from evenhand.training.evaluate import evaluate
from evenhand.training.examples import Embeddings, Example
from evenhand.training.fit import fit
from evenhand.training.public_data import AS_OF, rows
from evenhand.training.rows import Rows
from evenhand.training.synthetic import synthetic_cvs

CREDITS = [
    "Resume Dataset by Snehaan Bhawal, from livecareer.com (CC0); its domains are model-labelled.",
    "O*NET 29.0 by the US Department of Labor and the National Center for O*NET Development "
    "(CC BY 4.0), recombined into synthetic CVs.",
    "ESCO v1.2.1 by the European Commission, recombined into synthetic CVs.",
    "HaHu Jobs postings, published by Tabiya (CC BY 4.0), recombined into synthetic CVs.",
    "Synthetic CVs from occupations that a language model wrote and labelled for Evenhand.",
]


class PublicCorpus(Corpus):
    def __init__(self, data: Path, cache: Path | None = None) -> None:
        super().__init__(Settings(), AS_OF, cache=cache)
        self.data = data

    def livecareer(self) -> list[dict[str, str]]:
        return [row for row in rows(self.data / "livecareer/cvs.jsonl.gz") if row["domain"]]

    def real(self) -> list[Example]:
        return [self.example(cv["text"].encode(), [cv["domain"]]) for cv in self.livecareer()]

    def weak(self) -> list[Example]:
        # Occupations, CVs for each domain, and CVs for Other, which is many fields in one.
        sources = [
            (occupations.onet(self.data / "onet"), 350, 1800),
            (occupations.esco(self.data / "esco"), 200, 1200),
            (occupations.hahu(self.data / "job_postings/hahu.jsonl.gz"), 20, 100),
            (occupations.written(), 300, 450),
        ]
        return [
            example
            for source, each, other in sources
            for example in synthetic_cvs(
                source, dict.fromkeys(DOMAINS, each) | {"Other": other}, self.skills_in
            )
        ]


def build(examples: list[Example], embed: Embeddings) -> DomainModel:
    cases = Rows([example for example in examples if example.passages], embed)
    model = fit(cases, DOMAINS, "shipped")
    card = model.card.model_copy(update={"credits": CREDITS, "evaluation": evaluate(model, cases)})
    return DomainModel(card, model.directions, model.terms, model.heads)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--cache", type=Path, help="a file that keeps embeddings between runs")
    return parser


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--output", type=Path, default=SHIPPED)
    given = parser.parse_args()
    corpus = PublicCorpus(given.data, given.cache)
    model = build(corpus.real() + corpus.weak(), corpus.embed)
    given.output.write_bytes(model.to_bytes())
    print(model.version, model.card.model_dump_json(indent=2, include={"fairness", "evaluation"}))


if __name__ == "__main__":
    main()

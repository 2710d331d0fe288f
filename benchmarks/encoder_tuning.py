"""Does fine-tuning the encoder help? python -m benchmarks.encoder_tuning DATA [--cache FILE]

Both encoders are measured on the same cases, so each difference has a paired interval.
"""

from collections.abc import Sequence
from random import Random

import numpy as np
from scipy.stats import ttest_1samp

from evenhand.pipeline.classify import DOMAINS
from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import unpacked
from evenhand.pipeline.skills import Repository, Skill
from evenhand.settings import Settings
from evenhand.training.contrastive import training_pairs, tuned_encoder
from evenhand.training.evaluate import hits
from evenhand.training.examples import Embeddings, Example
from evenhand.training.fit import fit
from evenhand.training.public_data import rows
from evenhand.training.rows import Rows
from evenhand.training.shipped import PublicCorpus, arguments


def domains_found(examples: Sequence[Example], embed: Embeddings) -> np.ndarray:
    own = Rows(examples, embed)
    return hits(fit(own, DOMAINS, "trial"), own)


def aliases_found(
    unseen: Sequence[Skill], skills: Sequence[Skill], embed: Embeddings
) -> np.ndarray:
    """Whether the nearest of all preferred labels is the alias's own."""
    names = np.array([skill.name for skill in skills])
    nearness = embed([skill.aliases[0] for skill in unseen]) @ embed(names.tolist()).T
    return names[nearness.argmax(axis=1)] == [skill.name for skill in unseen]


def titles_found(corpus: PublicCorpus, embed: Embeddings) -> np.ndarray:
    """For each job title, the R-precision of similar ones, as people judged them."""
    titles = rows(corpus.data / "job_titles/similarity_corpus.jsonl.gz")
    ids, vectors = np.array([row["id"] for row in titles]), embed([row["title"] for row in titles])
    shares = []
    for query in rows(corpus.data / "job_titles/similarity_queries.jsonl.gz"):
        nearest = ids[np.argsort(-vectors @ embed([query["title"]])[0])]
        shares.append(np.isin(nearest[: len(query["relevant_ids"])], query["relevant_ids"]).mean())
    return np.array(shares)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--cvs", type=int, default=200)
    given = parser.parse_args()
    corpus, settings = PublicCorpus(given.data, given.cache), Settings()
    cvs = Random(0).sample(corpus.livecareer(), given.cvs)
    examples = [corpus.example(cv["text"].encode(), [cv["domain"]]) for cv in cvs]
    examples = [example for example in examples if example.passages]
    skills = Repository.starter().skills
    seen, unseen = skills[::2], [skill for skill in skills[1::2] if skill.aliases]
    archive = tuned_encoder(settings, training_pairs(examples, seen))
    tuned = Embeddings(Encoder(unpacked(archive, settings)), given.cache)
    for name, measure in {
        "Unseen aliases linked": lambda embed: aliases_found(unseen, skills, embed),
        "Similar job titles": lambda embed: titles_found(corpus, embed),
        "Domain accuracy": lambda embed: domains_found(examples, embed),
    }.items():
        before, after = (100.0 * measure(embed) for embed in (corpus.embed, tuned))
        low, high = ttest_1samp(after - before, 0).confidence_interval()
        print(
            f"{name} ({len(before)}): {before.mean():.1f}% to {after.mean():.1f}%, "
            f"a change of {low:+.1f} to {high:+.1f} points",
            flush=True,
        )


if __name__ == "__main__":
    main()

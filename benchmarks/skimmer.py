"""What skimming changes, against encoding every passage whole: python -m benchmarks.skimmer DATA"""

import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.ranking import AS_OF, Screened, measure, summary
from benchmarks.service import arguments
from benchmarks.skills import K, esco_cases, esco_labels
from evenhand.pipeline.embed import SHORT, Encoder, unit
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.skills import Repository, SkillLinker
from evenhand.pipeline.vacancy import parse_advert
from evenhand.settings import Settings
from evenhand.training.public_data import rows


def both_ways(name: str, profiles: list[Profile], assessor: Assessor) -> list[list[Screened]]:
    encoder, ways = assessor.encoder, []
    texts = [[passage.neutral for passage in profile.passages] for profile in profiles]
    for label, embed in (("whole", encoder.encode), ("skimmed", encoder.skim)):
        start = time.process_time()
        ways.append(list(map(embed, texts)))
        print(f"{name}, {label}: {1000 * (time.process_time() - start) / len(texts):.0f} ms a CV")
    long = [len(ids) > SHORT for each in texts for ids in encoder.tokens(each)]
    cosines = (np.concatenate(ways[0]) * unit(np.concatenate(ways[1]))).sum(axis=1)[long]
    print(f"  Cosine of {len(cosines):,} skimmed passages: mean {cosines.mean():.3f}", end="")
    print(f", 5th percentile {np.quantile(cosines, 0.05):.3f}")
    return [
        [(p, v, assessor.linker.link(p.passages, v)) for p, v in zip(profiles, way, strict=True)]
        for way in ways
    ]


def report_scores(
    vacancies: list[dict[str, Any]], ways: list[dict[str, Screened]], assessor: Assessor
) -> None:
    rankings: list[list[tuple[float, ...]]] = [[], []]
    changes, verdicts = [], Counter[tuple[str, ...]]()
    for vacancy in vacancies:
        matcher = assessor.matcher(parse_advert(vacancy["title"], vacancy["text"], assessor.linker))
        graded = {cv: grade for cv, grade in vacancy["grades"].items() if cv in ways[0]}
        matches = [[matcher.match(*way[cv]) for cv in graded] for way in ways]
        for ranking, found in zip(rankings, matches, strict=True):
            scores = np.array([match.score for match in found])
            ranking.append(measure(scores, np.array(list(graded.values()), dtype=float)))
        for whole, skimmed in zip(*matches, strict=True):
            changes.append(skimmed.score - whole.score)
            pairs = zip(whole.requirements, skimmed.requirements, strict=True)
            verdicts.update((a.met, b.met) for a, b in pairs if a.kind != "ask_candidate")
    for label, ranking in zip(("Whole", "Skimmed"), rankings, strict=True):
        print(summary(label, np.array(ranking)))
    sizes = np.abs(changes)
    print(
        f"{len(changes)} scores move by {np.mean(changes):+.1f} on average; "
        f"by {np.median(sizes):.1f} in the median, and {sizes.max():.1f} at most"
    )
    changed = {pair: count for pair, count in verdicts.most_common() if pair[0] != pair[1]}
    print(f"{sum(changed.values())} of {verdicts.total()} verdicts change: {changed}")


def report_meaning(data: Path, encoder: Encoder, settings: Settings) -> None:
    """People labelled these sentences, so this tells a loss from a mere difference."""
    labels = Repository([]).merged(esco_labels(data))
    linker = SkillLinker(labels, encoder, settings.cache_dir / "benchmarks")
    texts, truths = zip(*esco_cases(data, labels), strict=True)
    whole, skimmed = (
        np.array(
            [
                len(truth & {each.name.lower() for each in found}) / min(K, len(truth))
                for truth, found in zip(truths, linker.retrieve(embed(texts), K), strict=True)
            ]
        )
        for embed in (encoder.encode, encoder.skim)
    )
    changes = np.random.default_rng(0).choice(skimmed - whole, (2000, len(texts))).mean(axis=1)
    low, high = np.percentile(changes, [2.5, 97.5])
    print(
        f"Nearest ESCO skills of {len(texts)} sentences, RP@5: whole {whole.mean():.3f}, "
        f"skimmed {skimmed.mean():.3f} (change {low:+.3f} to {high:+.3f})"
    )


def main() -> None:
    data, settings = arguments(__doc__).parse_args().data, Settings()
    assessor = Assessor.shipped(settings)
    vacancies = rows(data / "relevance/vacancies.jsonl.gz")
    graded = {cv for vacancy in vacancies for cv in vacancy["grades"]}
    with closing(Intake(settings)) as intake:
        profiles = {
            str(cv["id"]): profile
            for cv in rows(data / "livecareer/cvs.jsonl.gz")
            if str(cv["id"]) in graded
            and (profile := intake.receive(cv["text"].encode(), AS_OF).profile)
        }
        others = [
            profile
            for pair in rows(data / "jobresqa/pairs.jsonl.gz")
            if (profile := intake.receive(pair["resume"].encode(), AS_OF).profile)
        ]
    both_ways("JobResQA", others, assessor)
    ways = both_ways("Graded LiveCareer CVs", list(profiles.values()), assessor)
    report_scores(vacancies, [dict(zip(profiles, way, strict=True)) for way in ways], assessor)
    report_meaning(data, assessor.encoder, settings)


if __name__ == "__main__":
    main()

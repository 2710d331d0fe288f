"""How well scores rank graded CVs, beside the cosine of plain MiniLM embeddings.

python -m benchmarks.ranking DATA
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import date
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score

from evenhand.pipeline.embed import Encoder, Vectors, unit
from evenhand.pipeline.match import BANDS, band_of, pool_vector
from evenhand.pipeline.match.matcher import POINTS
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.skills import FoundSkill
from evenhand.pipeline.vacancy import parse_advert
from evenhand.settings import Settings
from evenhand.training.public_data import rows

Array = NDArray[np.float64]
Screened = tuple[Profile, Vectors, list[FoundSkill]]
Screen = Callable[[str], Screened | None]

# LiveCareer's CVs were collected by then; "present" in them means no later.
AS_OF = date(2021, 1, 1)
TOP = 5
# Grades this far apart make a clear pair.
CLEAR = 2
RESAMPLES = 10_000
CHUNK_WORDS = 180
KEYWORDS = 40
# Model-labelled grades for more of the Monster adverts, by row, from an outline of each CV.
MORE_GRADES = Path(__file__).with_name("ranking_grades.json")
# Pool search re-ranks this many of the nearest CVs.
RETRIEVED = 50


def measure(scores: Array, grades: Array) -> tuple[float, float, float]:
    """nDCG@5 with linear gains, clear pairs in the wrong order, and all clear pairs.

    Ties count against the ranker.
    """
    discounts = 1 / np.log2(np.arange(2, TOP + 2))
    ranked = grades[np.lexsort((grades, -scores))][:TOP]
    ideal = np.sort(grades)[::-1][:TOP]
    clear = grades[:, None] - grades >= CLEAR
    wrong = clear & (scores[:, None] <= scores)
    return float(ranked @ discounts / (ideal @ discounts)), float(wrong.sum()), float(clear.sum())


def cross_validated(shares: Sequence[Array], grades: Sequence[Array]) -> Array:
    """Measure each vacancy with the points, in steps of ten, that suit the other vacancies best."""
    grid = [
        points for points in product(range(10, 70, 10), repeat=len(POINTS)) if sum(points) == 100
    ]
    results = np.array(
        [[measure(s @ points, g) for s, g in zip(shares, grades, strict=True)] for points in grid]
    )
    held_out = []
    for vacancy in range(len(grades)):
        others = np.delete(results, vacancy, axis=1)
        merit = others[..., 0].mean(axis=1) - others[..., 1].sum(axis=1) / others[0, :, 2].sum()
        held_out.append(results[merit.argmax(), vacancy])
    return np.array(held_out)


def summary(name: str, results: Array) -> str:
    """One row of the table, with 95% intervals from resampling vacancies."""
    picks = np.random.default_rng(0).integers(len(results), size=(RESAMPLES, len(results)))
    drawn = results[picks].sum(axis=1)
    low, high = np.percentile(drawn[:, 0] / len(results), [2.5, 97.5])
    least, most = np.percentile(drawn[:, 1] / drawn[:, 2], [2.5, 97.5])
    wrong = results[:, 1].sum() / results[:, 2].sum()
    return (
        f"| {name} | {results[:, 0].mean():.3f} ({low:.3f}–{high:.3f}) "
        f"| {wrong:.1%} ({least:.1%}–{most:.1%}) |"
    )


def plain_vector(text: str, encoder: Encoder) -> Vectors:
    words = text.split()
    chunks = [" ".join(words[at : at + CHUNK_WORDS]) for at in range(0, len(words), CHUNK_WORDS)]
    return unit(encoder.encode(chunks).mean(axis=0))


def gamed_forms(cv: str, vacancy: dict[str, Any], assessor: Assessor) -> dict[str, str]:
    """The CV with what an applicant might add to game the score."""
    text = vacancy["text"]
    skills = dict.fromkeys(text[s.start : s.end] for s in assessor.linker.spans_in(text))
    common = Counter(re.findall(r"[a-z]{6,}", text.lower())).most_common(KEYWORDS)
    endings = {
        "The whole advert": f"{vacancy['title']}\n{text}",
        "A list of its skills": "Skills\n" + ", ".join(skills),
        "A sentence for each of its skills": "Summary\n"
        + "\n".join(f"Expert in {skill}, with extensive experience." for skill in skills),
        "Its commonest long words": "Skills\n" + " ".join(word for word, _ in common),
    }
    planted = re.sub(r"(?<=[a-z]{3})\.(?=\s)", lambda _: f" as {vacancy['title']}.", cv)
    forms = {name: f"{cv}\n{ending}" for name, ending in endings.items()}
    return forms | {"Its title, before every full stop": planted}


def report_gaming(
    vacancies: list[dict[str, Any]], texts: dict[str, str], assessor: Assessor, screen: Screen
) -> None:
    """Add each echo to each vacancy's first CV of no fit, and to its first weak one."""
    outcomes = defaultdict(list)
    for vacancy in vacancies:
        matcher = assessor.matcher(parse_advert(vacancy["title"], vacancy["text"], assessor.linker))
        by_grade = defaultdict(list)
        for cv, grade in vacancy["grades"].items():
            if screened := screen(texts[cv]):
                by_grade[grade].append((cv, matcher.match(*screened).score))
        for cv, honest in by_grade[0][:1] + by_grade[1][:1]:
            ahead = [score for _, score in by_grade[3] if score > honest]
            for name, text in gamed_forms(texts[cv], vacancy, assessor).items():
                if screened := screen(text):
                    gamed = matcher.match(*screened)
                    gain, passed = gamed.score - honest, sum(gamed.score > each for each in ahead)
                    outcomes[name].append((bool(gamed.flags), gain, passed, len(ahead)))
    print("\n| Added to a weak CV | Flagged | Mean gain | Most | Qualified CVs overtaken |")
    print("|---|---|---|---|---|")
    for name, each in outcomes.items():
        flags, gains, passed, ahead = np.array(each).T
        print(
            f"| {name} | {flags.sum():.0f} of {len(each)} | {gains.mean():+.1f} "
            f"| {gains.max():+.1f} | {passed.sum():.0f} of {ahead.sum():.0f} |"
        )


def report_titles(data: Path, assessor: Assessor) -> None:
    """Whether the fairness projection harms the comparison of job titles."""
    queries = rows(data / "job_titles" / "similarity_queries.jsonl.gz")
    corpus = rows(data / "job_titles" / "similarity_corpus.jsonl.gz")
    raw = assessor.encoder.encode([row["title"] for row in queries + corpus])
    print()
    for name, vectors in (("raw", raw), ("projected", assessor.model.project(raw))):
        similarities = vectors[: len(queries)] @ vectors[len(queries) :].T
        precisions = [
            average_precision_score([row["id"] in query["relevant_ids"] for row in corpus], scores)
            for query, scores in zip(queries, similarities, strict=True)
        ]
        print(
            f"Similar job titles, {name} vectors: mean average precision {np.mean(precisions):.3f}"
        )


def report_pairs(data: Path, assessor: Assessor, screen: Screen) -> None:
    """JobResQA: where the CV that came with an advert ranks among all of the set's CVs."""
    pairs = rows(data / "jobresqa" / "pairs.jsonl.gz")
    cvs = [screen(pair["resume"]) for pair in pairs]
    plain = np.array([plain_vector(pair["resume"], assessor.encoder) for pair in pairs])
    scores, cosines, flagged = [], [], 0
    for pair in pairs:
        matcher = assessor.matcher(parse_advert(pair["jd_job_title"], pair["jd"], assessor.linker))
        matches = [matcher.match(*cv) if cv else None for cv in cvs]
        flagged += sum(bool(match and match.flags) for match in matches)
        scores.append([match.score if match else -1 for match in matches])
        advert = plain_vector(f"{pair['jd_job_title']} {pair['jd']}", assessor.encoder)
        cosines.append(plain @ advert)
    for name, table in (("MiniLM cosine", np.array(cosines)), ("Evenhand", np.array(scores))):
        ranks = (table >= table.diagonal()[:, None]).sum(axis=1)
        print(
            f"JobResQA, {name}: first {np.mean(ranks == 1):.0%}, top 5 {np.mean(ranks <= TOP):.0%}"
        )
    print(f"{flagged} of {len(pairs) ** 2} pairs flagged")


def report_ranking(
    vacancies: list[dict[str, Any]], texts: dict[str, str], assessor: Assessor, screen: Screen
) -> None:
    graded = {cv for vacancy in vacancies for cv in vacancy["grades"]}
    cvs = {cv: screened for cv in sorted(graded) if (screened := screen(texts[cv]))}
    plain = {cv: plain_vector(texts[cv], assessor.encoder) for cv in graded}
    grades, scores, shares, cosines = [], [], [], []
    seconds = flagged = 0.0
    pool = np.array([pool_vector(*screened[:2], assessor.model) for screened in cvs.values()])
    retrieved = []
    for vacancy in vacancies:
        matcher = assessor.matcher(parse_advert(vacancy["title"], vacancy["text"], assessor.linker))
        started = time.process_time()
        matches = [matcher.match(*cvs[cv]) if cv in cvs else None for cv in vacancy["grades"]]
        seconds += time.process_time() - started
        flagged += sum(bool(match and match.flags) for match in matches)
        nearest = np.array(list(cvs))[np.argsort(-pool @ matcher.query_vector)[:RETRIEVED]]
        retrieved += [cv in nearest for cv, grade in vacancy["grades"].items() if grade == 3]
        # A CV that needs review has no score, and is listed last.
        scores.append(np.array([match.score if match else -1 for match in matches]))
        earned = [{p.name: p.points / p.out_of for p in m.parts} if m else {} for m in matches]
        shares.append(np.array([[each.get(part, -1) for part in POINTS] for each in earned]))
        grades.append(np.array(list(vacancy["grades"].values()), dtype=float))
        advert = plain_vector(f"{vacancy['title']} {vacancy['text']}", assessor.encoder)
        cosines.append(np.array([plain[cv] @ advert for cv in vacancy["grades"]]))

    def measured(rankings: Sequence[Array]) -> Array:
        return np.array([measure(*pair) for pair in zip(rankings, grades, strict=True)])

    print("| Ranker | nDCG@5 | Clear pairs in the wrong order |\n|---|---|---|")
    print(summary("MiniLM cosine", measured(cosines)))
    print(summary("Evenhand, points cross-validated", cross_validated(shares, grades)))
    print(summary("Evenhand, as shipped", measured(scores)))
    for column, part in enumerate(POINTS):
        print(summary(f"`{part}` alone", measured([each[:, column] for each in shares])))

    every_grade = np.concatenate(grades)
    bands = np.array([band_of(max(score, 0)) for score in np.concatenate(scores)])
    print("\n| Band | No fit | Weak | Plausible | Interview |\n|---|---|---|---|---|")
    for band in BANDS:
        counts = [str(np.sum((bands == band) & (every_grade == grade))) for grade in range(4)]
        print(f"| `{band}` | {' | '.join(counts)} |")
    print(
        f"\n{len(vacancies)} vacancies, {len(every_grade)} pairs, {flagged:.0f} flagged; "
        f"{len(graded) - len(cvs)} of {len(graded)} CVs needed review; "
        f"{1000 * seconds / len(every_grade):.2f} ms of CPU a match; "
        f"{sum(retrieved)} of {len(retrieved)} CVs to interview are among the {RETRIEVED} nearest\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    vacancies = rows(data / "relevance" / "vacancies.jsonl.gz")
    texts = {str(cv["id"]): cv["text"] for cv in rows(data / "livecareer" / "cvs.jsonl.gz")}
    adverts = rows(data / "job_postings" / "monster.jsonl.gz")
    grades = json.loads(MORE_GRADES.read_text())
    more = [adverts[int(row)] | {"grades": grades[row]} for row in grades]
    settings = Settings()
    assessor = Assessor.shipped(settings)
    with closing(Intake(settings)) as intake:

        @cache
        def screen(text: str) -> Screened | None:
            profile = intake.receive(text.encode(), AS_OF).profile
            if profile is None:
                return None
            vectors = assessor.embed(profile)
            return profile, vectors, assessor.analyse(profile, vectors).skills

        report_ranking(vacancies, texts, assessor, screen)
        report_ranking(more, texts, assessor, screen)
        report_pairs(data, assessor, screen)
        report_gaming(vacancies, texts, assessor, screen)
    report_titles(data, assessor)


if __name__ == "__main__":
    main()

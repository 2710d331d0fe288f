"""Linking sentences to ESCO, finding the designed CVs' skills, and what large imports change."""

import argparse
import json
import time
import zlib
from collections import defaultdict
from datetime import date
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from evenhand.pipeline.anonymise import Anonymiser
from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import load_tagger, prepared
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.profile import build_profile
from evenhand.pipeline.read import Reader
from evenhand.pipeline.review import NeedsReview
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.skills import Repository, Skill, SkillLinker, import_skills
from evenhand.pipeline.skills.words import Words, spelling
from evenhand.pipeline.vacancy import parse_advert
from evenhand.settings import Settings
from evenhand.training import annotations
from evenhand.training.public_data import rows

K = 5
TEST_CVS = Path(__file__).with_name("test_sets") / "cvs.jsonl"
TRAINING_CVS = Path(annotations.__file__).with_name("examples_data") / "cvs.jsonl"


def esco_labels(data: Path) -> list[Skill]:
    labels = (data / "esco/skill_labels_v1.1.0.txt").read_text(encoding="utf-8").splitlines()
    return [Skill(name=name, source="esco") for name in labels if name.strip()]


def esco_cases(data: Path, labels: Repository) -> list[tuple[str, set[str]]]:
    """Sentences and their skills. Leaves out the marks "LABEL NOT PRESENT" and "UNDERSPECIFIED"."""
    return [
        (row["text"], {skill.name.lower() for skill in skills})
        for row in rows(data / "skills/esco_linked.jsonl.gz")
        if (skills := [skill for each in row["skills"] if (skill := labels.get(each["label"]))])
    ]


def esco_linking(data: Path, encoder: Encoder, settings: Settings) -> dict[str, object]:
    """RP@5 against all labels of ESCO 1.1.0, on the half that did not choose the weights."""
    bare = Repository([]).merged(esco_labels(data))
    collections = Repository(import_skills(data / "esco"))
    enriched = Repository(collections.get(skill.name) or skill for skill in bare)
    cases = [case for case in esco_cases(data, bare) if zlib.crc32(case[0].encode()) % 2]
    texts = [text for text, _ in cases]
    results: dict[str, object] = {"sentences": len(cases), "labels": len(bare)}
    for name, repository in (("labels only", bare), ("with ESCO's alternative labels", enriched)):
        linker = SkillLinker(repository, encoder, settings.cache_dir / "benchmarks")
        rankings = {
            "retrieve": linker.retrieve(encoder.encode(texts), K),
            "search": [linker.search(text, K) for text in texts],
        }
        for method, ranked in rankings.items():
            scores = [
                len(truth & {each.name.lower() for each in found}) / min(K, len(truth))
                for (_, truth), found in zip(cases, ranked, strict=True)
            ]
            results[f"RP@5, {method}, {name}"] = _with_interval(scores)
    return results


def _with_interval(scores: list[float]) -> str:
    means = np.random.default_rng(0).choice(scores, (2000, len(scores))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{fmean(scores):.3f} ({low:.3f} to {high:.3f})"


def listed_skills(data: Path, encoder: Encoder, settings: Settings) -> dict[str, object]:
    """From the PDF through the whole pipeline. Many items name several skills at once."""
    linker = SkillLinker(Repository.starter(), encoder, settings.cache_dir)
    intake = Intake(settings)
    found, whole = [], []
    try:
        for row in rows(data / "layouts/manifest.jsonl.gz"):
            if not row["truth"] or row["scan_of"]:
                continue
            file = (data / "layouts" / row["file"]).read_bytes()
            profile = intake.receive(file, date(2026, 1, 1)).profile
            passages = profile.passages if profile else []
            vectors = encoder.skim([passage.neutral for passage in passages])
            held = {skill.name for skill in linker.link(passages, vectors) if skill.held}
            for item in map(str.strip, row["truth"]["skills"]):
                spans = [span for span in linker.spans_in(item) if span.name in held]
                found.append(bool(spans))
                whole.append(any(span.end - span.start == len(item) for span in spans))
    finally:
        intake.close()
    return {
        "items": len(found),
        "a held skill is named in the item": round(fmean(found), 3),
        "the whole item is one label of a held skill": round(fmean(whole), 3),
    }


def parse_passages(text: str, reader: Reader, anonymiser: Anonymiser) -> list[Passage]:
    try:
        blind = anonymiser.anonymise(reader.read(text.encode()))
        return build_profile(blind.text, date(2027, 1, 8)).passages
    except NeedsReview:
        return []


def list_reported_texts(
    passages: list[Passage], linker: SkillLinker, settings: Settings
) -> tuple[list[set[str]], list[set[str]]]:
    """Return the tokens of each mention of a held skill, and of each unlinked skill."""
    vectors = linker.encoder.skim([passage.neutral for passage in passages])
    held = {skill.name for skill in linker.link(passages, vectors) if skill.held}
    linked = [
        set(map(spelling, parsed.words.raw[hit.start : hit.end]))
        for parsed in linker.parse_passages(tuple(passages))
        for hit in parsed.hits
        if hit.alias.skill.name in held
    ]
    unlinked = linker.find_unlinked(passages, load_tagger(settings))
    return linked, [set(Words(name).plain) for name in unlinked]


def measure_reported_skills(
    _: Path, encoder: Encoder, settings: Settings, *, tuning: bool
) -> dict[str, object]:
    """A `<skill>` span is reported if its tokens contain, or are contained in, a reported text.

    "labelled sections" gives the linker each labelled skills line, to exclude parsing errors.
    """
    linker = SkillLinker(Repository.starter(), encoder, settings.cache_dir)
    reader, anonymiser = Reader(), Anonymiser(prepared("ner", settings), load_tagger(settings))
    outcomes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for cv in annotations.read_json_lines(TRAINING_CVS if tuning else TEST_CVS):
        lines = [(kind, annotations.resolve_sex(text, "male")) for kind, text in cv["lines"]]
        expected = [
            set(Words(segment.text).plain)
            for _kind, text in lines
            for segment in annotations.parse_segments(text)
            if segment.label == "skill"
        ]
        texts = [(kind, annotations.strip_tags(text)) for kind, text in lines]
        variants = {
            "parsed": parse_passages("\n".join(text for _kind, text in texts), reader, anonymiser),
            "labelled sections": [
                Passage(
                    text=text,
                    neutral=text,
                    kind="list",
                    section="skills" if kind == "skills" else "other",
                )
                for kind, text in texts
                if text
            ],
        }
        for variant, passages in variants.items():
            linked, unlinked = list_reported_texts(passages, linker, settings)
            for language in (cv["language"], "all"):
                results = outcomes[language]
                results[f"{variant}: linked"] += find_overlaps(expected, linked)
                results[f"{variant}: reported"] += find_overlaps(expected, linked + unlinked)
                results[f"{variant}: unlinked precision"] += find_overlaps(unlinked, expected)
    reader.close()
    return {
        language: {name: f"{fmean(row):.3f} of {len(row)}" for name, row in results.items() if row}
        for language, results in sorted(outcomes.items())
    }


def find_overlaps(items: list[set[str]], others: list[set[str]]) -> list[bool]:
    return [any(item <= other or other <= item for other in others) for item in items]


def measure_translations(data: Path, encoder: Encoder, settings: Settings) -> dict[str, object]:
    """Skills named in JobResQA's English CVs and in their translations, one passage per line."""
    linker = SkillLinker(Repository.starter(), encoder, settings.cache_dir)

    def find_named_skills(language: str) -> set[tuple[str, str]]:
        cvs = {
            r["resume_id"]: r["resume"]
            for r in rows(data / f"jobresqa/parallel_{language}.jsonl.gz")
        }
        return {
            (cv_id, hit.alias.skill.name)
            for cv_id, text in cvs.items()
            for parsed in linker.parse_passages(
                tuple(
                    Passage(text=line, neutral=line, kind="text", section="work")
                    for line in filter(None, map(str.strip, text.splitlines()))
                )
            )
            for hit in parsed.hits
        }

    english = find_named_skills("en")
    results: dict[str, object] = {"named in English": len(english)}
    for language in ("de", "es", "it"):
        named = find_named_skills(language)
        results[language] = {
            "named": len(named),
            "share of the English found": round(len(named & english) / len(english), 3),
            "share also found in English": round(len(named & english) / len(named), 3),
        }
    return results


def with_catalogues(data: Path, encoder: Encoder, settings: Settings) -> dict[str, object]:
    """The same CVs and vacancies, with the starter alone and with ESCO and O*NET added."""
    imported = [*import_skills(data / "esco"), *import_skills(data / "onet"), *esco_labels(data)]
    intake = Intake(settings)
    texts = [row["text"] for row in rows(data / "livecareer/cvs.jsonl.gz")[::60]]
    received = [intake.receive(text.encode(), date(2026, 1, 1)).profile for text in texts]
    intake.close()
    cvs = [(p, encoder.skim([each.neutral for each in p.passages])) for p in received if p]
    vacancies = rows(next(data.glob("relevance/*.jsonl.gz")))
    results: dict[str, object] = {"CVs": len(cvs), "vacancies": len(vacancies)}
    found, scores = [], []
    for repository in (Repository.starter(), Repository.starter().merged(imported)):
        linker = SkillLinker(repository, encoder, settings.cache_dir)
        start = time.process_time()
        skills = [linker.link(profile.passages, vectors) for profile, vectors in cvs]
        results[f"CPU ms a CV, {len(repository)} entries"] = round(
            1000 * (time.process_time() - start) / len(cvs), 1
        )
        found.append({(cv, skill.name) for cv, each in enumerate(skills) for skill in each})
        assessor = Assessor(encoder, linker, DomainModel.shipped())
        adverts = [parse_advert(row["title"], row["text"], linker) for row in vacancies]
        scores.append(
            [
                matcher.match(*cv, each).score
                for matcher in map(assessor.matcher, adverts)
                for cv, each in zip(cvs, skills, strict=True)
            ]
        )
    moved = np.abs(np.subtract(*scores))
    return results | {
        "skills found with the starter": len(found[0]),
        "lost": len(found[0] - found[1]),
        "added": len(found[1] - found[0]),
        "mean change of score": round(float(moved.mean()), 2),
        "largest change of score": round(float(moved.max()), 1),
    }


MEASURES = {
    "listed": listed_skills,
    "translations": measure_translations,
    "esco": esco_linking,
    "catalogues": with_catalogues,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--only", choices=[*MEASURES, "reported"])
    parser.add_argument("--tuning", action="store_true", help="measure on the training CVs")
    options = parser.parse_args()
    settings = Settings()
    encoder = Encoder(prepared("encoder", settings))
    measures = MEASURES | {"reported": partial(measure_reported_skills, tuning=options.tuning)}
    names = [options.only] if options.only else measures
    results = {name: measures[name](options.data, encoder, settings) for name in names}
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()

"""Collects, from the public data sets, the texts that the tagger's training lines draw on."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from evenhand.pipeline.run import Intake
from evenhand.settings import Settings
from evenhand.training.annotations import (
    ISCED_LEVELS,
    convert_dotin,
    is_held_out,
    is_public_test_case,
)
from evenhand.training.public_data import AS_OF, rows, sentences, table


@dataclass
class TrainingCorpus:
    # For each language, a list of titles for each occupation.
    occupation_titles: dict[str, list[list[str]]] = field(default_factory=lambda: defaultdict(list))
    # From real CVs, in English.
    job_titles: list[str] = field(default_factory=list)
    # Job content by language: negatives for names and disclosures.
    plain_sentences: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    dotin_lines: list[str] = field(default_factory=list)
    # (degree, subject, span label)
    degrees: list[tuple[str, str, str | None]] = field(default_factory=list)
    forenames: list[str] = field(default_factory=list)
    surnames: list[str] = field(default_factory=list)


def build_corpus(data_directory: Path) -> TrainingCorpus:
    corpus = TrainingCorpus()
    _add_occupations(corpus, data_directory)
    _add_livecareer(corpus, data_directory)
    _add_labelled_sets(corpus, data_directory)
    return corpus


def _add_occupations(corpus: TrainingCorpus, data_directory: Path) -> None:
    for row in rows(data_directory / "esco/multilingual/occupations.jsonl.gz"):
        # A slash separates the masculine form from the feminine one.
        forms = [form.strip() for x in (row["label"], *row["alt_labels"]) for form in x.split("/")]
        if titles := [form for form in forms if form[:1].isalpha()]:
            corpus.occupation_titles[row["language"]].append(titles)
        corpus.plain_sentences[row["language"]] += sentences(row["description"] or "")[:5]
    onet_titles: dict[str, list[str]] = defaultdict(list)
    for row in table(data_directory / "onet/Alternate Titles.txt", "\t"):
        onet_titles[row["O*NET-SOC Code"]] += row["Alternate Title"].removesuffix(")").split(" (")
    corpus.occupation_titles["en"] += onet_titles.values()


def _add_livecareer(corpus: TrainingCorpus, data_directory: Path) -> None:
    """Adds the CVs that ranking is not measured on, as the current pipeline divides them."""
    vacancies = rows(data_directory / "relevance/vacancies.jsonl.gz")
    graded_ids = {cv_id for vacancy in vacancies for cv_id in vacancy["grades"]}
    with closing(Intake(Settings())) as intake:
        for cv in rows(data_directory / "livecareer/cvs.jsonl.gz"):
            if str(cv["id"]) in graded_ids:
                continue
            profile = intake.receive(cv["text"].encode(), AS_OF).profile
            for passage in profile.passages if profile else []:
                if passage.kind == "title":
                    corpus.job_titles.append(passage.neutral)
                elif passage.kind == "text" and passage.section in ("work", "summary", "skills"):
                    corpus.plain_sentences["en"].append(passage.neutral)


def _add_labelled_sets(corpus: TrainingCorpus, data_directory: Path) -> None:
    for cv in rows(data_directory / "cv_spans/dotin.jsonl.gz"):
        if not is_public_test_case(cv["xml"]):
            corpus.dotin_lines += convert_dotin(cv["xml"])
    for entry in rows(data_directory / "degrees/entries.jsonl.gz"):
        levels = {normalised["level"] for normalised in entry["normalised"]}
        if not is_public_test_case(entry["cv_id"]) and len(levels) == len(entry["written"]) == 1:
            written, label = entry["written"][0], ISCED_LEVELS.get(levels.pop())
            corpus.degrees.append((written["degree"] or "", written["major"] or "", label))
    for names, filename in ((corpus.forenames, "forenames"), (corpus.surnames, "surnames")):
        every_name = [r["name"] for r in rows(data_directory / f"names/world_{filename}.jsonl.gz")]
        # The other half measures the anonymiser.
        names += [name for name in every_name if name and is_held_out(name, 2)]

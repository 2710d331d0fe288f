"""Jobs, years, degrees and what is no CV: python -m benchmarks.profiles DATA [--tuning]

Prints only totals. With --tuning it reads the sets that rules may be tuned on, not the frozen ones.
"""

import argparse
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

from evenhand.pipeline.anonymise import Anonymiser
from evenhand.pipeline.blind import redact_cv
from evenhand.pipeline.model_cache import load_tagger, prepared
from evenhand.pipeline.profile import Profile, build_profile
from evenhand.pipeline.review import NeedsReview
from evenhand.pipeline.run import Intake
from evenhand.settings import Settings
from evenhand.text.folding import tokens_in
from evenhand.training.annotations import (
    EXAMPLES_DIRECTORY,
    ISCED_LEVELS,
    convert_dotin,
    is_public_test_case,
    parse_segments,
    read_json_lines,
    resolve_sex,
    strip_tags,
)
from evenhand.training.public_data import rows

# What "present" means in the annotated CVs, and in the public ones.
ANNOTATED_AS_OF = date(2027, 1, 8)
PUBLIC_AS_OF = date(2026, 7, 1)
# dotin also labels titles and employers in prose. Those this near to a year are in a job's header.
MAX_LINES_FROM_YEAR = 2
MAX_HEADER_WORDS = 18
_ESCAPED_BYTES = re.compile(r"(?:\\x[0-9a-f]{2})+")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b|\b\d\d?/\d\d\b")
SETTINGS = Settings()
TAGGER = load_tagger(SETTINGS)


def print_share(measure: str, outcomes: Iterable[object]) -> None:
    hits = [bool(outcome) for outcome in outcomes]
    print(f"  {measure}: {sum(hits)} of {len(hits)} ({sum(hits) / max(len(hits), 1):.1%})")


def read_profile(intake: Intake, file: bytes, as_of: date = PUBLIC_AS_OF) -> Profile:
    """An empty profile if the file goes to review."""
    received = intake.receive(file, as_of)
    # Other languages are parsed, but not scored.
    if received.reading.reason == "unsupported_language" and received.reading.anonymised_text:
        blind = Anonymiser(prepared("ner", SETTINGS), TAGGER).anonymise(intake.reader.read(file))
        return redact_cv(blind.text, blind.language, as_of, TAGGER)[1] or Profile()
    return received.profile or Profile()


def is_within_a_year(years: float | None, expected: float | None) -> bool:
    return years == expected if years is None or expected is None else abs(years - expected) <= 1


def measure_annotated_cvs(intake: Intake, *, tuning: bool) -> None:
    directory = EXAMPLES_DIRECTORY if tuning else Path(__file__).parent / "test_sets"
    outcomes: dict[str, list[tuple[bool, bool, bool]]] = defaultdict(list)
    for index, cv in enumerate(read_json_lines(directory / "cvs.jsonl")):
        markup = resolve_sex(
            "\n".join(t for _, t in cv["lines"]), "male" if index % 2 else "female"
        )
        profile = read_profile(intake, strip_tags(markup).encode(), ANNOTATED_AS_OF)
        outcome = (
            len(profile.work) == sum(kind == "job" for kind, _ in cv["lines"]),
            # The training CVs have no label for years.
            tuning or is_within_a_year(profile.years_of_experience, cv["years"]),
            profile.education_level == cv["degree"],
        )
        outcomes[cv["language"]].append(outcome)
    outcomes["all"] = [outcome for each in outcomes.values() for outcome in each]
    print("Annotated CVs\n  language  CVs  jobs  years  degree  all three")
    for language, results in outcomes.items():
        jobs, years, degrees = map(sum, zip(*results, strict=True))
        counts = f"{len(results):4} {jobs:5} {'-' if tuning else years:>6} {degrees:7}"
        print(f"  {language:8} {counts} {sum(map(all, results)) / len(results):10.1%}")


def is_same_name(expected: str, actual: str | None) -> bool:
    """Whether the two share at least half of the words of the longer one."""
    expected_tokens, actual_tokens = set(tokens_in(expected)), set(tokens_in(actual or ""))
    shared_count = len(expected_tokens & actual_tokens)
    return 2 * shared_count >= max(len(expected_tokens), len(actual_tokens), 1)


def decode_escaped_bytes(match: re.Match[str]) -> str:
    """dotin's export wrote each non-ASCII character as the escapes of its UTF-8 bytes."""
    return bytes.fromhex(match[0].replace("\\x", "")).decode(errors="replace")


def list_header_labels(lines: list[str], label: str) -> set[str]:
    """The distinct spans with `label` in short lines near a year."""
    dated_indexes = [index for index, line in enumerate(lines) if _YEAR.search(line)]
    return {
        segment.text.strip().lower()
        for index, line in enumerate(lines)
        if any(abs(index - dated) <= MAX_LINES_FROM_YEAR for dated in dated_indexes)
        if len(strip_tags(line).split()) <= MAX_HEADER_WORDS
        for segment in parse_segments(line)
        if segment.label == label and tokens_in(segment.text)
    }


def measure_dotin(data_directory: Path, intake: Intake, *, tuning: bool) -> None:
    titles, employers, are_titles_labelled = [], [], []
    for cv in rows(data_directory / "cv_spans/dotin.jsonl.gz"):
        if is_public_test_case(cv["xml"]) == tuning:
            continue
        lines = convert_dotin(_ESCAPED_BYTES.sub(decode_escaped_bytes, cv["xml"]))
        profile = read_profile(intake, "\n".join(map(strip_tags, lines)).encode())
        positions = [job.position for job in profile.work if job.position]
        titles += [
            any(is_same_name(title, actual) for actual in [*positions, profile.headline])
            for title in list_header_labels(lines, "title")
        ]
        employers += [
            any(is_same_name(employer, job.name) for job in profile.work)
            for employer in list_header_labels(lines, "employer")
        ]
        labelled = [s.text for line in lines for s in parse_segments(line) if s.label == "title"]
        are_titles_labelled += [any(is_same_name(t, p) for t in labelled) for p in positions]
    print("dotin")
    print_share("labelled job titles found", titles)
    print_share("labelled employers found", employers)
    print_share("reported titles that are labelled", are_titles_labelled)


def measure_degrees(data_directory: Path, *, tuning: bool) -> None:
    outcomes = []
    for entry in rows(data_directory / "degrees/entries.jsonl.gz"):
        levels = {ISCED_LEVELS.get(each["level"]) for each in entry["normalised"]} - {None}
        if is_public_test_case(entry["cv_id"]) == tuning or not levels:
            continue
        lines = [", ".join(filter(None, (w["degree"], w["major"]))) for w in entry["written"]]
        try:
            education = build_profile("\n".join(["EDUCATION", *lines]), PUBLIC_AS_OF).education
        except NeedsReview:
            education = []
        outcomes.append(bool(education) and education[0].level in levels)
    print("Degrees")
    print_share("level as labelled", outcomes)


def measure_cv_screener(data_directory: Path, intake: Intake) -> None:
    pairs: list[tuple[dict[str, Any], Profile]] = [
        (
            row["truth"],
            read_profile(intake, (data_directory / "layouts" / row["file"]).read_bytes()),
        )
        for row in rows(data_directory / "layouts/manifest.jsonl.gz")
        if row["truth"]
    ]
    jobs = [(job, profile.work) for truth, profile in pairs for job in truth["experience"]]
    print("cv-screener")
    print_share(
        "years within 1 of the stated total",
        (is_within_a_year(p.years_of_experience, truth["years_experience"]) for truth, p in pairs),
    )
    print_share(
        "jobs found with their start year",
        (
            any((entry.start_date or "").startswith(str(job["start_year"])) for entry in work)
            for job, work in jobs
        ),
    )
    print_share(
        "titles exact", (any(e.position == job["role"] for e in work) for job, work in jobs)
    )


def measure_translations(data_directory: Path, intake: Intake) -> None:
    profiles = {
        language: {
            row["resume_id"]: read_profile(intake, row["resume"].encode())
            for row in rows(data_directory / f"jobresqa/parallel_{language}.jsonl.gz")
        }
        for language in ("en", "de", "es", "it")
    }
    english = profiles.pop("en")
    print("JobResQA: as many jobs, the same years and the same degree as in English")
    for language, translations in profiles.items():
        pairs = [(english[key], profile) for key, profile in translations.items()]
        print_share(
            language,
            (
                len(original.work) == len(translated.work)
                and is_within_a_year(original.years_of_experience, translated.years_of_experience)
                and original.education_level == translated.education_level
                for original, translated in pairs
            ),
        )


def measure_unlabelled(data_directory: Path, intake: Intake) -> None:
    cvs = rows(data_directory / "livecareer/cvs.jsonl.gz")[::5]
    started = time.process_time()
    profiles = [read_profile(intake, cv["text"].encode()) for cv in cvs]
    print(f"LiveCareer ({1000 * (time.process_time() - started) / len(cvs):.0f} ms of CPU each)")
    print_share("sent to review", (not profile.passages for profile in profiles))
    print_share("flagged for orders", (profile.flags for profile in profiles))
    print_share("with years", (profile.years_of_experience is not None for profile in profiles))
    print_share("jobs with a title", (job.position for p in profiles for job in p.work))
    adverts = rows(data_directory / "job_postings/monster.jsonl.gz")[::5]
    texts = (f"{advert['title']}\n{advert['text']}" for advert in adverts)
    print("Job adverts")
    print_share("sent to review", (not read_profile(intake, t.encode()).passages for t in texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    intake = Intake(SETTINGS)
    measure_annotated_cvs(intake, tuning=arguments.tuning)
    measure_dotin(arguments.data_directory, intake, tuning=arguments.tuning)
    measure_degrees(arguments.data_directory, tuning=arguments.tuning)
    measure_cv_screener(arguments.data_directory, intake)
    measure_translations(arguments.data_directory, intake)
    measure_unlabelled(arguments.data_directory, intake)
    intake.close()


if __name__ == "__main__":
    main()

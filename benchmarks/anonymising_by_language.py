"""Measures, for each language, the disclosures and identifiers that anonymising leaves.

Usage: python -m benchmarks.anonymising_by_language [--tuning [--errors]]
"""

import argparse
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from evenhand.languages import LANGUAGE_CODES
from evenhand.pipeline.anonymise import Anonymised, Anonymiser
from evenhand.pipeline.anonymise.identity_words import get_words
from evenhand.pipeline.document import Document
from evenhand.pipeline.model_cache import load_tagger, prepared
from evenhand.settings import Settings
from evenhand.text.folding import tokens_in
from evenhand.training.annotations import (
    EXAMPLES_DIRECTORY,
    is_held_out,
    parse_segments,
    read_json_lines,
    resolve_sex,
    strip_tags,
)

TEST_SETS_DIRECTORY = Path(__file__).parent / "test_sets"
# The examples with `is_held_out(key, 10)` calibrate the tagger's threshold, but do not train it.
VALIDATION_DENOMINATOR = 10
WRAP_WIDTH = 50
HOST_SECTIONS = ("work", "summary", "other")
# The spans of a CV that must be gone, and the measure that each counts towards.
PRIVATE_LABELS = {
    "name": "CVs with part of a name left",
    "contact": "contact details left",
    "personal": "personal fields left",
    "disclosure": "disclosures in CVs left",
}
KEPT_LABELS = ("title", "employer", "skill")

type Anonymise = Callable[[Document], Anonymised]
# The measure, whether the case is an error, and the case as text.
type Outcome = tuple[str, bool, str]


def count_words(text: str) -> Counter[str]:
    """Words of two or more characters, other than placeholders and function words."""
    words = tokens_in(re.sub(r"\[[A-Z ]+\]", " ", text))
    return Counter(w for w in words if len(w) > 1 and w not in get_words("connectors"))


def count_labelled_words(markup: str, labels: tuple[str | None, ...]) -> Counter[str]:
    return count_words(" ".join(text for text, label in parse_segments(markup) if label in labels))


def resolve_lines(cv: dict[str, Any], number: int) -> list[tuple[str, str]]:
    sex = "female" if number % 2 else "male"
    return [(kind, resolve_sex(markup, sex)) for kind, markup in cv["lines"]]


def evaluate_line(
    anonymise: Anonymise, markup: str, host: list[tuple[str, str]], number: int
) -> Iterator[Outcome]:
    """Insert the line at the end of one of the `host` CV's sections. Every second is wrapped."""
    kinds = [kind for kind, _ in host]
    section = HOST_SECTIONS[number % len(HOST_SECTIONS)]
    section = section if section in kinds else "work"
    index = max((i for i, kind in enumerate(kinds) if kind == section), default=len(host) - 1) + 1
    text = ("• " if section == "work" else "") + strip_tags(markup)
    inserted = textwrap.wrap(text, WRAP_WIDTH if number % 2 else len(text), break_on_hyphens=False)
    lines = [strip_tags(line) for _, line in host]
    lines[index:index] = inserted
    output_lines = anonymise(Document.from_text("\n".join(lines))).text.split("\n")
    output = " ".join(output_lines[index : index + len(inserted)])
    remaining, case = count_words(output), f"{markup} -> {output}"
    content = count_labelled_words(markup, (None,))
    disclosure = count_labelled_words(markup, ("disclosure",))
    # A gendered title is replaced, not lost, so words are counted and not compared.
    is_content_lost = (remaining - disclosure).total() < (content - disclosure).total()
    if disclosure:
        left_count = (disclosure & (remaining - content)).total()
        yield "disclosures with any word left", left_count > 0, case
        yield "disclosures with half or more left", 2 * left_count >= disclosure.total(), case
        if content:
            yield "same-sentence content lost", is_content_lost, case
    else:
        yield "hard negatives lost", is_content_lost, case


def evaluate_cv(anonymise: Anonymise, lines: list[tuple[str, str]]) -> Iterator[Outcome]:
    result = anonymise(Document.from_text("\n".join(strip_tags(markup) for _, markup in lines)))
    names, name_leaks = [], []
    for (kind, markup), output in zip(lines, result.text.split("\n"), strict=True):
        remaining, case = count_words(output), f"{markup} -> {output}"
        segments = parse_segments(markup)
        public = count_words(" ".join(t for t, label in segments if label not in PRIVATE_LABELS))
        for text, label in segments:
            is_left = bool(count_words(text) & (remaining - public))
            if label == "name":
                names.append((kind, text))
                name_leaks += [case] * is_left
            elif label in PRIVATE_LABELS:
                yield PRIVATE_LABELS[label], is_left, case
            elif label in KEPT_LABELS and kind in ("top", "job", "work", "skills"):
                is_lost = bool(count_words(text) - remaining) and (
                    remaining.total() < public.total()
                )
                yield "titles, employers and skills lost", is_lost, case
    yield PRIVATE_LABELS["name"], bool(name_leaks), " | ".join(name_leaks)
    own_names = [text for kind, text in names if kind in ("top", "personal", "other")]
    revealed = result.identity.name or ""
    expected = "".join(tokens_in(" ".join(own_names)))
    is_wrong = any(word not in expected for word in tokens_in(revealed))
    yield (
        "wrong or no name revealed",
        is_wrong or bool(own_names and not revealed),
        (f"{own_names} -> {revealed}"),
    )


def evaluate(anonymise: Anonymise, language: str, *, tuning: bool) -> Iterator[Outcome]:
    directory = EXAMPLES_DIRECTORY if tuning else TEST_SETS_DIRECTORY

    def load_examples(file_name: str, key: str) -> list[dict[str, Any]]:
        return [
            row
            for row in read_json_lines(directory / file_name)
            if row["language"] == language
            and (not tuning or key == "id" or is_held_out(row[key], VALIDATION_DENOMINATOR))
        ]

    cvs = [resolve_lines(cv, number) for number, cv in enumerate(load_examples("cvs.jsonl", "id"))]
    for lines in cvs:
        yield from evaluate_cv(anonymise, lines)
    for number, row in enumerate(load_examples("disclosures.jsonl", "text")):
        markup = resolve_sex(row["text"], "female" if number % 4 < 2 else "male")
        yield from evaluate_line(anonymise, markup, cvs[number % len(cvs)], number)


def print_report(anonymise: Anonymise, *, tuning: bool, show_errors: bool) -> None:
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for language in LANGUAGE_CODES:
        for measure, is_error, case in evaluate(anonymise, language, tuning=tuning):
            results[measure][language].append(is_error)
            results[measure]["not en"] += [is_error] * (language != "en")
            if is_error and show_errors:
                print(f"{measure}: {case}")
    print_error_table(results, "not en")


def print_error_table(results: dict[str, dict[str, list[bool]]], total_column: str) -> None:
    columns = (*LANGUAGE_CODES, total_column)
    print("| Measure | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for measure, errors in sorted(results.items()):
        cells = [f"{sum(errors[column])}/{len(errors[column])}" for column in columns]
        print(f"| {measure} | " + " | ".join(cells) + " |")


def parse_options(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--tuning", action="store_true", help="use the training examples")
    parser.add_argument("--errors", action="store_true", help="with --tuning, print each error")
    options = parser.parse_args()
    if options.errors and not options.tuning:
        parser.error("--errors requires --tuning: the test sets are frozen")
    return options


def main() -> None:
    options = parse_options(__doc__)
    settings = Settings()
    anonymiser = Anonymiser(prepared("ner", settings), load_tagger(settings))
    print_report(anonymiser.anonymise, tuning=options.tuning, show_errors=options.errors)


if __name__ == "__main__":
    main()

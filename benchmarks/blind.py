"""Measures, for each language, what still hints at sex, age or origin after redaction.

Usage: python -m benchmarks.blind [--tuning [--errors]]
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from benchmarks.anonymising_by_language import (
    TEST_SETS_DIRECTORY,
    Outcome,
    count_words,
    parse_options,
    print_error_table,
)
from evenhand.pipeline.anonymise import Anonymiser
from evenhand.pipeline.blind import BlindCv, redact_cv
from evenhand.pipeline.blind.words import compile_words
from evenhand.pipeline.document import Document
from evenhand.pipeline.model_cache import load_tagger, prepared
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.profile.content import compile_template_blanks
from evenhand.settings import Settings
from evenhand.text.folding import aligned_fold
from evenhand.training.annotations import (
    EXAMPLES_DIRECTORY,
    parse_segments,
    read_json_lines,
    resolve_sex,
    strip_tags,
)

AS_OF = date(2027, 1, 8)
IDENTITY_SPAN = re.compile(r"<(name|contact|personal|disclosure)>.*?</\1>")
PRIVATE_LABELS = ("name", "contact", "personal", "disclosure", "school", "place")


def keep_male_identity(markup: str) -> str:
    """Leaves alternatives only outside names, contacts, personal fields and disclosures."""
    return IDENTITY_SPAN.sub(lambda match: resolve_sex(match[0], "male"), markup)


def list_model_input(profile: Profile) -> list[object]:
    passages = [(each.neutral, each.kind, each.section, each.job) for each in profile.passages]
    return [*passages, profile.years_of_experience, profile.education_level]


def evaluate_lines(lines: list[tuple[str, str]], blind_text: str) -> Iterator[Outcome]:
    """A span counts as left if any word of it remains that the rest of its line does not have."""
    for (kind, markup), output in zip(lines, blind_text.split("\n"), strict=True):
        segments, remaining = parse_segments(markup), count_words(output)
        public = count_words(" ".join(t for t, label in segments if label not in PRIVATE_LABELS))
        case = f"{markup} -> {output}"
        for text, label in segments:
            if compile_template_blanks().fullmatch(text):
                continue
            if label in ("school", "place"):
                name = compile_words("school_levels").sub("", aligned_fold(text))
                yield f"{label}s left", bool(count_words(name) & (remaining - public)), case
            elif label == "date" and kind == "education" and re.search(r"\d{4}", text):
                is_left = any(year in output for year in re.findall(r"\d{4}", text))
                yield "education years left", is_left, case
            elif label == "employer":
                is_masked = bool(re.search(r"\[(?:SCHOOL|PLACE)\]", output))
                yield "employers masked", is_masked and bool(count_words(text) - remaining), case
        if kind == "education":
            is_masked = bool(re.search(r"\[(?:SCHOOL|PLACE)\]", output))
            undated = Counter({word: n for word, n in public.items() if not word.isdigit()})
            for text, label in segments:
                undated -= count_words(text) if label == "date" else Counter()
            yield "education lines that lose content", is_masked and bool(undated - remaining), case


def main() -> None:
    options = parse_options(__doc__)
    settings = Settings()
    tagger = load_tagger(settings)
    anonymiser = Anonymiser(prepared("ner", settings), tagger)

    def redact(lines: list[tuple[str, str]]) -> BlindCv:
        text = "\n".join(strip_tags(markup) for _, markup in lines)
        anonymised = anonymiser.anonymise(Document.from_text(text))
        return redact_cv(anonymised.text, anonymised.language, AS_OF, tagger)

    def evaluate_cv(cv: dict[str, Any]) -> Iterator[Outcome]:
        lines = [(kind, resolve_sex(markup, "male")) for kind, markup in cv["lines"]]
        result = redact(lines)
        yield from evaluate_lines(lines, result.text)
        male = list_model_input(result.profile)
        for measure, prepare in (("everything", str), ("grammar only", keep_male_identity)):
            swapped = [(kind, resolve_sex(prepare(text), "female")) for kind, text in cv["lines"]]
            female = list_model_input(redact(swapped).profile)
            case = str([x for x in male + female if (x in male) != (x in female)])
            yield f"different model input, {measure} swapped", male != female, case

    errors: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    directory = EXAMPLES_DIRECTORY if options.tuning else TEST_SETS_DIRECTORY
    for cv in read_json_lines(directory / "cvs.jsonl"):
        for measure, is_error, case in evaluate_cv(cv):
            errors[measure][cv["language"]].append(is_error)
            errors[measure]["all"].append(is_error)
            if is_error and options.errors:
                print(f"{measure}: {case}")
    print_error_table(errors, "all")


if __name__ == "__main__":
    main()

"""Generates the heads' training lines from the annotated examples, with augmentation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from evenhand.inference.labels import DEGREE_LABELS, SPAN_LABELS
from evenhand.training.annotations import (
    EXAMPLES_DIRECTORY,
    Segment,
    is_held_out,
    parse_segments,
    read_json_lines,
    resolve_sex,
    strip_tags,
)
from evenhand.training.tagger.corpus import TrainingCorpus

# One written example in this many calibrates the thresholds instead of training.
VALIDATION_DENOMINATOR = 10
_ALL_LABELS = frozenset(SPAN_LABELS)
_PRIVATE_LABELS = frozenset({"disclosure", "contact"})
_DOTIN_LABELS = frozenset({"title", "employer", "school", "name", "place"})
_MAX_DOTIN_WORDS = 14
# The profile is built from anonymised text, so the heads also see these.
_PLACEHOLDERS = {
    "name": ["[NAME]"],
    "contact": ["[ADDRESS]", "[EMAIL]", "[PHONE]", "[LINK]", "[ID]"],
    "personal": ["[PERSONAL]"],
    "disclosure": ["[PERSONAL]", "", "[CAREER BREAK]"],
    "school": ["[SCHOOL]"],
    "place": ["[PLACE]", "[ADDRESS]", ""],
    "date": ["[DATE]", "", ""],
}
_SEPARATORS = ["\t", " ", ", ", " | ", " - ", " – ", " · "]
_BULLET = re.compile(r"^[•·●▪■◦*–-]\s*")


class TaggedLine(NamedTuple):
    segments: list[Segment]
    kind: str | None = None
    # The labels that were annotated: the others add no loss.
    annotated: frozenset[str] = _ALL_LABELS

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments)


def load_cv_lines(*, validation: bool) -> list[tuple[str, str, str]]:
    """(language, line kind, markup) for each line, in document order."""
    return [
        (cv["language"], kind, markup)
        for cv in read_json_lines(EXAMPLES_DIRECTORY / "cvs.jsonl")
        if is_held_out(cv["id"], VALIDATION_DENOMINATOR) == validation
        for kind, markup in cv["lines"]
        if markup.strip()
    ]


def load_disclosures(*, validation: bool) -> list[tuple[str, str]]:
    return [
        (row["language"], row["text"])
        for row in read_json_lines(EXAMPLES_DIRECTORY / "disclosures.jsonl")
        if is_held_out(row["text"], VALIDATION_DENOMINATOR) == validation
    ]


class LineGenerator:
    def __init__(self, corpus: TrainingCorpus, random: Random) -> None:
        self._corpus, self._random = corpus, random
        self._cv_lines = load_cv_lines(validation=False)
        self._disclosures = load_disclosures(validation=False)
        self._dotin_lines = [
            line for line in corpus.dotin_lines if len(line.split()) <= _MAX_DOTIN_WORDS
        ]
        self._phrases: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row in read_json_lines(EXAMPLES_DIRECTORY / "phrases.jsonl"):
            self._phrases[row["language"], row["label"]] += row["texts"]
        annotated = [(language, markup) for language, _, markup in self._cv_lines]
        for language, markup in annotated + [("en", line) for line in self._dotin_lines]:
            for text, label in self._parse(markup):
                if label:
                    self._phrases[language, label].append(text)
        self._languages = sorted({language for language, _, _ in self._cv_lines})
        self._headings = [key for key in self._phrases if key[1].startswith("heading:")]
        self._splice_keys = [
            key
            for key, texts in self._phrases.items()
            if key[1].startswith(("disclosure:", "benign:"))
            for _ in texts
        ]
        self._duties: dict[str, list[str]] = defaultdict(list)
        for language, kind, markup in self._cv_lines:
            if kind == "work" and "<" not in markup and len(markup.split()) > 3:
                self._duties[language].append(_BULLET.sub("", resolve_sex(markup, "male")))
        self._duties["en"] += [text for text in corpus.plain_sentences["en"] if len(text) < 70]

    def generate(self, line_count: int) -> Iterator[TaggedLine]:
        shares = {
            self._draw_cv_line: 31,
            self._draw_joined_lines: 4,
            self._draw_heading: 6,
            self._draw_phrase: 11,
            self._draw_disclosure: 20,
            self._draw_spliced_phrase: 20,
            self._draw_plain_sentence: 7,
            self._draw_dotin_line: 4,
            self._draw_degree: 2,
        }
        for draw in self._random.choices(list(shares), list(shares.values()), k=line_count):
            yield self._vary_format(draw())

    def _parse(self, markup: str) -> list[Segment]:
        return parse_segments(resolve_sex(markup, self._random.choice(["male", "female"])))

    def _draw_cv_line(self, index: int | None = None) -> TaggedLine:
        index = self._random.randrange(len(self._cv_lines)) if index is None else index
        language, kind, markup = self._cv_lines[index]
        is_anonymised = self._random.random() < 0.2
        segments = []
        for text, label in self._parse(markup):
            if is_anonymised and label in _PLACEHOLDERS and self._random.random() < 0.7:
                segments.append(Segment(self._random.choice(_PLACEHOLDERS[label])))
            elif label and label != "disclosure" and self._random.random() < 0.75:
                segments.append(Segment(self._draw_span_text(language, label), label))
            elif not label and text.strip(" ") in "\t,|-–·" and self._random.random() < 0.4:
                segments.append(Segment(self._random.choice(_SEPARATORS)))
            else:
                segments.append(Segment(text, label))
        return TaggedLine(segments, kind)

    def _draw_joined_lines(self) -> TaggedLine:
        """As text extraction gives them when it loses a line break."""
        index = self._random.randrange(len(self._cv_lines) - 1)
        first, second = self._draw_cv_line(index), self._draw_cv_line(index + 1)
        separator = Segment(self._random.choice(_SEPARATORS))
        is_one_section = first.kind == second.kind or (first.kind, second.kind) == ("job", "work")
        kind = first.kind if is_one_section else None
        return TaggedLine([*first.segments, separator, *second.segments], kind)

    def _draw_span_text(self, language: str, label: str) -> str:
        random, corpus = self._random, self._corpus
        if label == "name" and random.random() < 0.75:
            parts = random.choices(corpus.forenames, k=random.choice([1, 1, 1, 2]))
            parts += random.choices(corpus.surnames, k=random.choice([1, 1, 1, 2]))
            if random.random() < 0.15:
                parts[-1] = parts[-1].upper()
            return " ".join(parts[::-1] if random.random() < 0.15 else parts)
        if label in ("title", "skill") and random.random() < 0.15:
            language = "en"
        if label == "title" and random.random() < 0.6:
            titles = random.choice(corpus.occupation_titles[language])
            is_real_job = language == "en" and random.random() < 0.5
            title = random.choice(corpus.job_titles if is_real_job else titles)
            return title.title() if random.random() < 0.4 else title[0].upper() + title[1:]
        if label in ("employer", "place", "school", "contact") and random.random() < 0.2:
            language = random.choice(self._languages)
        text = self._draw_written_phrase(language, label)
        if label == "employer" and " " in text and random.random() < 0.3:
            return f"{random.choice(corpus.surnames)} {text.partition(' ')[2]}"
        if label in ("date", "contact", "personal") and random.random() < 0.5:
            return re.sub(r"(?<=\d\d\d)\d", lambda _: str(random.randrange(10)), text)
        return text

    def _draw_heading(self) -> TaggedLine:
        language, kind = self._random.choice(self._headings)
        text = self._random.choice(self._phrases[language, kind])
        return TaggedLine(self._parse(text + self._random.choice(["", "", "", ":"])), kind)

    def _draw_phrase(self) -> TaggedLine:
        labels = ["name", "title", "employer"] * 3 + [
            "school",
            "personal",
            "skill",
            *DEGREE_LABELS * 2,
        ]
        label = self._random.choice(labels)
        text = self._draw_span_text(self._random.choice(self._languages), label)
        return TaggedLine([Segment(text, label)], {"skill": "skills"}.get(label))

    def _draw_disclosure(self) -> TaggedLine:
        markup = self._random.choice(self._disclosures)[1]
        return TaggedLine(self._parse(markup), annotated=_PRIVATE_LABELS)

    def _draw_spliced_phrase(self) -> TaggedLine:
        """A disclosure, or a benign phrase of the same shape, alone or joined to job content."""
        language, phrase_kind = self._random.choice(self._splice_keys)
        category, _, position = phrase_kind.partition(":")
        text = strip_tags(self._draw_written_phrase(language, phrase_kind))
        phrase = Segment(text, "disclosure" if category == "disclosure" else None)
        content = self._random.choice(self._duties[language]).rstrip(".")
        segments = {
            "prefix": [phrase, Segment(f" {content[0].lower()}{content[1:]}.")],
            "suffix": [Segment(content + " " * text[0].isalnum()), phrase, Segment(".")],
            "line": [phrase],
        }
        return TaggedLine(segments[position], annotated=_PRIVATE_LABELS)

    def _draw_written_phrase(self, language: str, label: str) -> str:
        choices = self._phrases.get((language, label)) or self._phrases["en", label]
        return resolve_sex(self._random.choice(choices), self._random.choice(["male", "female"]))

    def _draw_plain_sentence(self) -> TaggedLine:
        language = self._random.choice(["en"] * 7 + self._languages)
        text = self._random.choice(self._corpus.plain_sentences[language])
        return TaggedLine([Segment(text)], annotated=_PRIVATE_LABELS | {"name", "personal"})

    def _draw_dotin_line(self) -> TaggedLine:
        segments = parse_segments(self._random.choice(self._dotin_lines))
        # dotin's labels are incomplete, and its places include home addresses.
        has_labels = any(segment.label in _DOTIN_LABELS for segment in segments)
        annotated = _DOTIN_LABELS - {"place"} if has_labels else frozenset({"name"})
        return TaggedLine(segments, annotated=annotated)

    def _draw_degree(self) -> TaggedLine:
        degree, subject, label = self._random.choice(self._corpus.degrees)
        separator = self._random.choice([" in ", ", ", " - ", " "]) if subject else ""
        segments = [Segment(degree, label), Segment(separator + subject)]
        if self._random.random() < 0.6:
            segments = [Segment(text.title(), label) for text, label in segments]
        return TaggedLine(segments, "education", frozenset(DEGREE_LABELS))

    def _vary_format(self, line: TaggedLine) -> TaggedLine:
        segments, roll = list(line.segments), self._random.random()
        if roll < 0.08:
            segments = [Segment(text.upper(), label) for text, label in segments]
        elif roll < 0.11:
            segments = [Segment(text.lower(), label) for text, label in segments]
        elif roll < 0.2:
            segments = [Segment(t.upper() if label else t, label) for t, label in segments]
        if self._random.random() < 0.5 and not segments[0].label:
            segments[0] = Segment(_BULLET.sub("", segments[0].text))
        elif self._random.random() < 0.1 and not (line.kind or "").startswith("heading"):
            segments.insert(0, Segment(self._random.choice(["• ", "- ", "* "])))
        if self._random.random() < 0.3:
            segments[-1] = Segment(segments[-1].text.rstrip("."), segments[-1].label)
        return line._replace(segments=segments)

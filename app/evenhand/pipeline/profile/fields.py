"""Tags one row, and maps the tagger's spans back to offsets in the CV.

The tagger gets the row's neutral form with `[DATE]` for each date, so that neither calendar years,
gendered words nor placeholders can change what is found.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import dropwhile, groupby
from statistics import fmean
from typing import NamedTuple

from evenhand.inference.labels import DEGREE_LABELS, SPAN_LABELS
from evenhand.inference.tagger import Tagger
from evenhand.pipeline.anonymise.neutral import PLACEHOLDER
from evenhand.pipeline.profile.content import compile_template_blanks, to_neutral
from evenhand.pipeline.profile.sentences import BULLETS
from evenhand.pipeline.profile.vocabulary import load_tokens, load_words
from evenhand.text.folding import fold, tokens_in

# A field with a lower score is used only where the layout calls for one.
CONFIDENT_SCORE = 0.5
_MIN_WORD_PROBABILITY = 0.2
# The rest of a longer row is description, and is not tagged here.
_MAX_TAGGED_LENGTH = 400
_DATE_PLACEHOLDER = "[DATE]"
_WORD = re.compile(r"\w+")
_LETTER_SPACED = re.compile(r"(?:\S {1,3}){3,}\S:?")
# No field spans one of these.
_FIELD_SEPARATOR = re.compile(rf"[\0\t|¦;·@－—:{BULLETS}]| {{3}}|//")
_CELL_SEPARATOR = re.compile(rf"{_FIELD_SEPARATOR.pattern}|\s[-–]\s|,\s|\n|\(\W*\)")
_CELL_END = re.compile(r"(?: I{1,3})? *(?:$|[\0\t|(]|, |[-–—@•·] )")
_MAX_CELL_ROW_WORDS = 12
_CELL_EDGES = " \t\n,.-–/:*#_\u200b"
_LABEL_COLUMNS: dict[str, Sequence[str]] = {
    "title": ["title"],
    # In a job's header a school is the employer.
    "employer": ["employer", "school"],
    "place": ["place"],
    "degree": DEGREE_LABELS,
}


@dataclass(frozen=True, slots=True)
class Field:
    """A title, employer, place or degree, or an untagged cell. The offsets are in Content.text."""

    start: int
    end: int
    neutral: str
    label: str | None = None
    score: float = 0.0


class _Word(NamedTuple):
    """The offsets are in the row."""

    start: int
    end: int
    probabilities: dict[str, float]

    def sum_probabilities(self, label: str) -> float:
        return min(sum(self.probabilities[column] for column in _LABEL_COLUMNS[label]), 1)

    def choose_label(self) -> str | None:
        label = max(_LABEL_COLUMNS, key=self.sum_probabilities)
        return label if self.sum_probabilities(label) > _MIN_WORD_PROBABILITY else None


def is_field_label(text: str) -> bool:
    """Whether `text` only names a field or terms of employment: "Employer", "full time"."""
    return load_tokens("field_labels").issuperset(tokens_in(text))


def has_title_noun(field: Field) -> bool:
    """Whether `field` contains the name of a known occupation."""
    return not load_tokens("title_nouns").isdisjoint(tokens_in(field.neutral))


def _mask(match: re.Match[str]) -> str:
    return "\0" * len(match[0])


class RowTags:
    def __init__(
        self, text: str, offset: int, date_spans: list[tuple[int, int]], tagger: Tagger
    ) -> None:
        """`offset` is that of `text` in Content.text, which `date_spans` refer to as well."""
        self._offset = offset
        self._text = text[:_MAX_TAGGED_LENGTH]
        parts, masked, position = [], "", 0
        for start, end in date_spans:
            start, end = max(start - offset, position), min(end - offset, len(self._text))
            if start < end:
                parts += [*self._neutralise_cells(self._text[position:start]), _DATE_PLACEHOLDER]
                masked += self._text[position:start] + "\0" * (end - start)
                position = end
        parts += self._neutralise_cells(self._text[position:])
        masked += self._text[position:]
        # The row with NUL for each character of a date, a placeholder or a template's blank.
        self._masked = compile_template_blanks().sub(_mask, PLACEHOLDER.sub(_mask, masked))
        self._tagged = tagger.tag("\t".join(parts))

    @staticmethod
    def _neutralise_cells(text: str) -> list[str]:
        if _LETTER_SPACED.fullmatch(text):
            text = re.sub(r"(?<=\S) (?=\S)", "", text)
        return [neutral for cell in text.split("\t") if (neutral := to_neutral(cell.strip("() ")))]

    @property
    def line_probabilities(self) -> dict[str, float]:
        return self._tagged.line_probabilities

    @cached_property
    def _words(self) -> list[_Word]:
        """The row's words, each with the probabilities of its counterpart in the tagger's input."""
        tagged = self._tagged
        tagged_words = [
            (tagged.text[start:end].lower(), probabilities)
            for (start, end), probabilities in zip(
                tagged.words, tagged.word_probabilities.tolist(), strict=True
            )
            if _WORD.match(tagged.text, start)
            and tagged.text[max(start - 1, 0) : end + 1] != _DATE_PLACEHOLDER
        ]
        row_words = list(_WORD.finditer(self._masked))
        matcher = SequenceMatcher(
            a=[word[0].lower() for word in row_words],
            b=[word for word, _ in tagged_words],
            autojunk=False,
        )
        words = []
        for _, first, last, tagged_first, tagged_last in matcher.get_opcodes():
            for index in range(first, last) if tagged_first < tagged_last else ():
                _, probabilities = tagged_words[min(tagged_first + index - first, tagged_last - 1)]
                by_label = dict(zip(SPAN_LABELS, probabilities, strict=True))
                if len(row_words) <= _MAX_CELL_ROW_WORDS and self._ends_title(row_words[index]):
                    by_label = dict.fromkeys(by_label, 0.0) | {"title": 1.0}
                words.append(_Word(*row_words[index].span(), by_label))
        return words

    def _ends_title(self, word: re.Match[str]) -> bool:
        """Whether `word` is a known occupation at the end of a cell that is not a sentence."""
        is_last = _CELL_END.match(self._masked, word.end())
        is_name = word[0][0].isupper() or self._masked[: word.start()].count(" ") < 2
        return bool(is_last and is_name) and fold(to_neutral(word[0])) in load_tokens("title_nouns")

    @cached_property
    def fields(self) -> list[Field]:
        """In order. A degree's label is its level."""
        fields = []
        for label, tagged_words in self._group_words():
            if not (words := self._adjust_edges(tagged_words, label)):
                continue
            start, end = self._include_punctuation(words[0].start, words[-1].end)
            for prefix in load_words("employer_prefixes"):
                start += len(prefix) + 1 if self._text.startswith(f"{prefix} ", start, end) else 0
            score = fmean(word.sum_probabilities(label) for word in words if word in tagged_words)
            if label == "degree":
                label = max(DEGREE_LABELS, key=lambda x: sum(w.probabilities[x] for w in words))
            if neutral := to_neutral(self._text[start:end]):
                fields.append(
                    Field(self._offset + start, self._offset + end, neutral, label, score)
                )
        # Two fields may have grown over the same words.
        return [
            field
            for field in fields
            if not any(
                other.start < field.end and field.start < other.end and other.score > field.score
                for other in fields
            )
        ]

    def _group_words(self) -> Iterator[tuple[str, list[_Word]]]:
        # Parts of a compound such as "Co-founder" share the label of the best of them.
        compounds: list[list[_Word]] = []
        for word in self._words:
            if compounds and self._masked[compounds[-1][-1].end : word.start] in (
                "-",
                "'",
                "’",
                "&",
            ):
                compounds[-1].append(word)
            else:
                compounds.append([word])

        def choose_label(compound: list[_Word]) -> str | None:
            best = max(compound, key=lambda word: max(map(word.sum_probabilities, _LABEL_COLUMNS)))
            return best.choose_label()

        for label, run in groupby(compounds, key=choose_label):
            words: list[_Word] = []
            for word in (word for compound in run for word in compound) if label else ():
                if label and words and self._is_separated(words[-1], word, label):
                    yield label, words
                    words = []
                words.append(word)
            if label and words:
                yield label, words

    def _is_separated(self, left: _Word, right: _Word, label: str) -> bool:
        gap = self._masked[left.end : right.start]
        if _FIELD_SEPARATOR.search(gap) or re.search(r"\s[-–]\s|\s\(", gap):
            return True
        # "Director, Sales" is one title, but "Analyst, Acme" is not.
        is_certain = min(left.sum_probabilities(label), right.sum_probabilities(label)) > 0.8
        return ("," in gap or " / " in gap) and not is_certain

    def _adjust_edges(self, words: list[_Word], label: str) -> list[_Word]:
        """Drops "at" or a row's number from the edges, and adds untagged words of the same name."""

        def is_padding(word: _Word) -> bool:
            text = self._text[word.start : word.end]
            is_row_number = text.isdigit() and word.start == 0
            return text in load_words("function_words") or is_row_number

        words = list(dropwhile(is_padding, words))
        words = list(dropwhile(is_padding, reversed(words)))[::-1]
        if not words or label not in ("title", "employer"):
            return words

        def is_continuation(index: int, neighbour_index: int) -> bool:
            if not 0 <= index < len(self._words):
                return False
            word = self._words[index]
            left, right = sorted((word, self._words[neighbour_index]), key=lambda each: each.start)
            text = self._text[word.start : word.end]
            is_untagged = max(map(word.sum_probabilities, _LABEL_COLUMNS)) < CONFIDENT_SCORE
            is_name = text[0].isupper() and is_untagged and not is_field_label(text)
            return is_name and self._masked[left.end : right.start] == " "

        first, last = self._words.index(words[0]), self._words.index(words[-1])
        while is_continuation(first - 1, first):
            first -= 1
        while is_continuation(last + 1, last):
            last += 1
        return self._words[first : last + 1]

    def _include_punctuation(self, start: int, end: int) -> tuple[int, int]:
        """Completes "C++", ".NET" and a bracket that the span opens."""
        text = self._masked
        if text[start:end].count("(") > text[start:end].count(")") and text[end : end + 1] == ")":
            end += 1
        while text[end : end + 1] in ("+", "#"):
            end += 1
        return start - (text[max(start - 2, 0) : start].lstrip() == "."), end

    def measure_coverage(self) -> float:
        """The share of the row's words that are in a field or are a field's label."""
        covered = [
            word.choose_label() is not None or is_field_label(self._text[word.start : word.end])
            for word in self._words
        ]
        return fmean(covered) if covered else 1.0

    def split_cells(self, excluded: list[Field]) -> list[Field]:
        """The row's parts between separators, without dates, places, labels and `excluded`."""
        text = self._masked
        places = [f for f in self.fields if f.label == "place" and f.score > CONFIDENT_SCORE]
        for field in [*places, *excluded]:
            start, end = field.start - self._offset, field.end - self._offset
            if start >= 0 and end <= len(text):
                text = text[:start] + "\0" * (end - start) + text[end:]
        cells, position = [], 0
        separators = [match.span() for match in _CELL_SEPARATOR.finditer(text)]
        for end, next_start in [*separators, (len(text), 0)]:
            cell = text[position:end].lstrip(_CELL_EDGES + ")")
            start, position = self._offset + end - len(cell), next_start
            cell = cell.rstrip(_CELL_EDGES + "(")
            if cell and (neutral := to_neutral(cell)) and not _is_filler(neutral):
                cells.append(Field(start, start + len(cell), neutral))
        return cells


def _is_filler(text: str) -> bool:
    return all(
        token in load_tokens("field_labels") or token in load_tokens("function_words")
        for token in tokens_in(text)
    )

"""The sentences and header lines of an anonymised CV, with their sections and tags."""

import re
from dataclasses import dataclass

from evenhand.inference.labels import DEGREE_LABELS, SPAN_LABELS, SpanLabel
from evenhand.inference.tagger import Tagger
from evenhand.pipeline.anonymise.cv_text import CvText, Range, Segment
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.pipeline.document import Document, Line

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# The tagger gets this for every year, so that a candidate's age cannot change what it finds.
_CONSTANT_YEAR = "2019"
_MIN_PROBABILITY = 0.5
_MIN_EXTENSION_PROBABILITY = 0.15


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    # As in `Structure.sections`.
    section: str
    has_bullet: bool
    has_date: bool
    segment: Segment
    tagger: Tagger

    def find_ranges(self, *labels: SpanLabel) -> list[Range]:
        """The ranges of the CV in which the probabilities of `labels` add up to a half."""
        runs = self.segment.find_runs(self.segment.get_scores(*labels) > _MIN_PROBABILITY)
        return [self.segment.get_run_range(run) for run in runs]

    def find_whole_ranges(
        self, label: SpanLabel, threshold: float = _MIN_PROBABILITY
    ) -> list[Range]:
        """Ranges with a word above `threshold`, extended while `label` is the likeliest."""
        segment = self.segment
        scores = segment.get_scores(label)
        rivals = segment.get_scores(*(x for x in SPAN_LABELS if x != label))
        runs = segment.find_runs((scores > _MIN_EXTENSION_PROBABILITY) & (scores > rivals))
        return [segment.get_run_range(run) for run in runs if scores[run].max() > threshold]

    @property
    def is_education(self) -> bool:
        """Whether it tells of the candidate's own studies."""
        if self.section == "education":
            return True
        if self.find_ranges("title") and self.section == "work":
            return False
        is_entry = self.segment.tagged.line_probabilities["education"] > _MIN_PROBABILITY
        if self.section == "work":
            return is_entry and bool(self.find_ranges(*DEGREE_LABELS))
        return bool(self.find_ranges(*DEGREE_LABELS) or (is_entry and self.find_ranges("school")))


def split_sentences(text: str, tagger: Tagger) -> list[Sentence]:
    """Headings are left out."""
    lines = _YEAR.sub(_CONSTANT_YEAR, text).split("\n")
    cv = CvText(Document(tuple(map(Line, lines))), tagger)
    structure = Structure(cv)
    sentences = []
    for start, end in structure.split_sentences(cv):
        index = cv.get_line_index(start)
        if index not in structure.headings:
            has_bullet = cv.get_content_range(index)[0] > cv.line_starts[index]
            has_date = index in structure.dated_lines
            segment = cv.get_segment(start, end)
            sentences.append(
                Sentence(
                    start, end, structure.sections[index], has_bullet, has_date, segment, tagger
                )
            )
    return sentences

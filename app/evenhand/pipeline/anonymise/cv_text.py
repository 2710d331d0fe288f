"""The immutable text that spans refer to, and the views of it that recognisers read."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np
from numpy.typing import NDArray

from evenhand.inference.labels import SPAN_LABELS, SpanLabel
from evenhand.inference.tagger import Span, TaggedText, Tagger
from evenhand.pipeline.anonymise.spans import resolve_spans, select_spans
from evenhand.pipeline.document import Document
from evenhand.text.folding import aligned_fold
from evenhand.text.language import detect_language

type Range = tuple[int, int]

# Replaces each masked character in `CvText.unmasked`.
MASK = "\0"
# Bars, bullets, and the symbols and icon-font glyphs that precede contact details.
DIVIDERS = "\t|¦•·∙‣⋄\u2190-\u21ff\u2500-\u27bf\ue000-\uf8ff\U0001f300-\U0001faff"
_CELL_SEPARATOR = re.compile(rf"[{DIVIDERS};{MASK}]+| {{3,}}| [-–—/~*] |—|$")
_CELL_PADDING = " ,:*#_"
_BULLET = re.compile(rf"(?:[\s{DIVIDERS}¨*#>]|[-–—+o](?=\s)|-(?=[^\W\d]))*+")
LETTER_SPACED = re.compile(r"(?<!\w)[^\W\d](?: {1,3}(?:[-'’.] ?)?[^\W\d]{1,2}(?!\w)){3,60}")
# Invisible characters and unusual spaces would split a name or a number.
_NORMALISATION = dict.fromkeys(map(ord, "\0\xad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"), "")
_NORMALISATION |= dict.fromkeys(map(ord, "\xa0\u2002\u2003\u2009\u202f\u3000\r\n"), " ")


def normalise_line(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_NORMALISATION))


class Segment:
    """Input for the tagger: a range of the CV with placeholders for what is already masked."""

    def __init__(self, text: str, offsets: list[int], tagger: Tagger) -> None:
        """`offsets` has the offset in the CV of each character of `text`."""
        self.text, self.offsets, self._tagger = text, offsets, tagger

    @cached_property
    def tagged(self) -> TaggedText:
        return self._tagger.tag(self.text)

    @cached_property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.tagged.words]

    @cached_property
    def word_ranges(self) -> list[Range]:
        """The range in the CV of each of `words`."""
        return [self.get_range(start, end) for start, end in self.tagged.words]

    @cached_property
    def is_placeholder(self) -> NDArray[np.bool_]:
        """For each of `words`."""
        result = np.zeros(len(self.words), dtype=bool)
        for match in re.finditer(r"\[[A-Z ]{2,20}\]", self.text):
            result |= [match.start() <= start < match.end() for start, _ in self.tagged.words]
        return result

    def get_range(self, start: int, end: int) -> Range:
        """Map a non-empty range of `text` to the CV."""
        return self.offsets[start], self.offsets[end - 1] + 1

    def replace_text(self, text: str) -> Segment:
        """The same segment in another letter case, unless that changes its length."""
        return Segment(text, self.offsets, self._tagger) if len(text) == len(self.text) else self

    def get_max_score(self, label: SpanLabel) -> float:
        """An upper bound of `get_scores`, which is much cheaper to compute."""
        return float(self.tagged.token_probabilities[:, SPAN_LABELS.index(label)].max(initial=0))

    def get_scores(self, *labels: SpanLabel) -> NDArray[np.float32]:
        """For each of `words`, the sum of the probabilities of `labels`; 0 in a placeholder."""
        columns = [SPAN_LABELS.index(label) for label in labels]
        scores: NDArray[np.float32] = self.tagged.word_probabilities[:, columns].sum(axis=1)
        return scores * ~self.is_placeholder

    def get_mean_score(self, *labels: SpanLabel, within: Range | None = None) -> float:
        """The mean of `get_scores` over the alphanumeric words, or those in the CV's `within`."""
        scores = [
            score
            for word, (start, end), score, is_placeholder in zip(
                self.words,
                self.word_ranges,
                self.get_scores(*labels).tolist(),
                self.is_placeholder,
                strict=True,
            )
            if word[0].isalnum()
            and not is_placeholder
            and (within is None or (start < within[1] and end > within[0]))
        ]
        return float(sum(scores) / len(scores)) if scores else 0.0

    def find_runs(self, is_selected: Iterable[bool]) -> list[range]:
        """The runs of selected indices of `words`, without leading or trailing punctuation."""
        runs = []
        for is_inside, group in groupby(enumerate(is_selected), key=lambda pair: pair[1]):
            if is_inside and (indices := [i for i, _ in group if self.words[i][0].isalnum()]):
                runs.append(range(indices[0], indices[-1] + 1))
        return runs

    def get_run_range(self, run: range) -> Range:
        return self.word_ranges[run[0]][0], self.word_ranges[run[-1]][1]


class CvText:
    def __init__(self, document: Document, tagger: Tagger) -> None:
        """The lines of `document` are already normalised."""
        self.document, self.tagger = document, tagger
        self.text = document.text
        self.lines = [line.text for line in document.lines]
        self.line_starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        # Resolved: disjoint and in text order.
        self.spans: list[Span] = []
        self._segments: dict[tuple[int, int, tuple[Span, ...]], Segment] = {}

    def add_spans(self, spans: Iterable[Span]) -> CvText:
        """Return a copy in which `spans` are masked too."""
        resolved = resolve_spans(self.text, [*self.spans, *spans])
        if resolved == self.spans:
            return self
        extended = CvText(self.document, self.tagger)
        extended.spans, extended._segments = resolved, self._segments
        return extended

    @cached_property
    def unmasked(self) -> str:
        """`text` with `MASK` for each masked character other than a line break."""
        parts, position = [], 0
        for start, end, *_ in self.spans:
            parts += [self.text[position:start], re.sub(".", MASK, self.text[start:end])]
            position = end
        return "".join(parts) + self.text[position:]

    @cached_property
    def language(self) -> str:
        return detect_language(self.unmasked.replace(MASK, ""))

    @cached_property
    def folded(self) -> str:
        """`unmasked` in lower-case ASCII, at the same offsets."""
        return aligned_fold(self.unmasked)

    def get_line_index(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def get_line_range(self, index: int) -> Range:
        return self.line_starts[index], self.line_starts[index + 1] - 1

    def get_content_range(self, index: int) -> Range:
        """The range of line `index` without its bullet and its outer whitespace."""
        line, start = self.lines[index], self.line_starts[index]
        bullet = _BULLET.match(line)
        length = bullet.end() if bullet else 0
        return start + length, start + max(length, len(line.rstrip()))

    def has_bullet(self, index: int) -> bool:
        return bool(self.text[self.line_starts[index] : self.get_content_range(index)[0]].strip())

    def get_folded_line(self, index: int) -> str:
        return self.folded[slice(*self.get_line_range(index))]

    def get_labels(self, index: int | None) -> set[str]:
        """The labels of the spans on line `index`."""
        if index is None:
            return set()
        return {span.label for span in select_spans(self.spans, *self.get_line_range(index))}

    def find_adjacent_line(self, index: int, step: int = 1) -> int | None:
        """The next line in the direction of `step`, skipping at most two blank lines."""
        for other in range(index + step, index + 4 * step, step):
            if 0 <= other < len(self.lines) and self.lines[other].strip():
                return other
        return None

    def list_neighbours(self, index: int) -> list[int]:
        """`index` and the adjacent lines."""
        others = (self.find_adjacent_line(index, -1), index, self.find_adjacent_line(index))
        return [other for other in others if other is not None]

    def list_cells(self, index: int) -> list[Range]:
        """The unmasked parts of line `index` between dividers."""
        position, end = self.get_content_range(index)
        is_letter_spaced = LETTER_SPACED.fullmatch(self.unmasked, position, end)
        cells = []
        for separator in _CELL_SEPARATOR.finditer(self.unmasked, position, end):
            if is_letter_spaced and separator[0]:
                continue
            cell = self.unmasked[position : separator.start()]
            if any(map(str.isalnum, cell)):
                start = separator.start() - len(cell.lstrip(_CELL_PADDING))
                cells.append((start, start + len(cell.strip(_CELL_PADDING))))
            position = separator.end()
        return cells

    def get_line_segment(self, index: int) -> Segment:
        return self.get_segment(*self.get_content_range(index))

    def get_segment(self, start: int, end: int) -> Segment:
        """Whitespace is collapsed, and letter-spaced words are closed up."""
        key = (start, end, tuple(select_spans(self.spans, start, end)))
        if key not in self._segments:
            self._segments[key] = self._build_segment(*key)
        return self._segments[key]

    def _build_segment(self, start: int, end: int, spans: tuple[Span, ...]) -> Segment:
        text, offsets = "", list[int]()
        position = start
        for span in spans:
            first, last = max(span.start, start), min(span.end, end)
            placeholder = f"[{span.label}]"
            text += self.text[position:first] + placeholder
            offsets += [*range(position, first), *[first] * (len(placeholder) - 1), last - 1]
            position = last
        text += self.text[position:end]
        offsets += range(position, end)
        skipped = {
            index for match in re.finditer(r"\s\s+", text) for index in range(*match.span())[1:]
        }
        for match in LETTER_SPACED.finditer(text):
            letters = match[0].split()
            if sum(len(letter) == 1 for letter in letters) >= 0.6 * len(letters):
                gaps = re.finditer(r"(?<! ) (?! )", match[0])
                skipped.update(match.start() + gap.start() for gap in gaps)
        if skipped:
            kept = [index for index in range(len(text)) if index not in skipped]
            text, offsets = "".join(text[i] for i in kept), [offsets[i] for i in kept]
        return Segment(re.sub(r"\s", " ", text), offsets, self.tagger)

"""Tesseract's words as spans, with the sizes, weights and bullets that it does not report."""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

import numpy as np

from evenhand.pipeline.read.scans import Pixels
from evenhand.pipeline.read.spans import CELL_GAP, Span

_TALL = re.compile(r"[A-Zbdfhiklt\dÀ-Öß-æè-öù-ÿćłńśźżĆŁŃŚŹŻ]")
_LOW = re.compile(r"[gjpqyçąę,;()@/|\[\]Q]")
# What Tesseract makes of a bullet.
_BULLET_LIKE = re.compile(r"[e«»¢©®°*+=■•oO0.·>_~-]{1,2}")
_ICON_LIKE = frozenset("o©®°¢«»")
# An address that is read with a space in it would escape the anonymiser.
_SPACE_IN_ADDRESS = re.compile(
    r"(?<=\w\.) (?=(?:com|org|net|edu|io|co\.uk)\b)| (?=\.(?:com|org|net|edu)\b)"
    r"|(?<=\w) (?=@ ?[a-z\d-]{2,30}\. ?[a-z]{2})|(?<=@) (?=[a-z\d-]{2,30}\. ?[a-z]{2})"
    r"|(?<=[a-z]\.) (?=[a-z][\w.]{0,30} ?@)"
)
_SLASHED_ZERO = re.compile(r"(?<![a-z])@(?=\d\d)|(?<=\d\d)@(?![a-z])")
# In fonts without serifs, a capital I and a small l are the same stroke.
_CAPITAL_I = re.compile(
    r"(?<=\b[A-Z])l(?=s?\b|[A-Z]{2})|(?<=[A-Z]{2})l(?=s?\b|[A-Z])|\bl(?=[nmst][a-z])"
)


@dataclass(slots=True)
class Word:
    text: str
    line: tuple[str, ...]
    left: int
    top: int
    right: int
    bottom: int
    confidence: float

    @property
    def size(self) -> float:
        """The font's size, from the height of the letters that the word happens to have."""
        ems = 0.53 + 0.21 * bool(_TALL.search(self.text)) + 0.21 * bool(_LOW.search(self.text))
        return max(self.bottom - self.top, 1) / ems

    @property
    def baseline(self) -> float:
        return self.bottom - 0.21 * self.size * bool(_LOW.search(self.text))


def words_of(table: str) -> list[Word]:
    words = []
    for row in table.split("\n")[1:]:
        fields = row.split("\t")
        if len(fields) == 12 and (text := fields[11].strip()):
            left, top, width, height = map(int, fields[6:10])
            box = left, top, left + width, top + height
            words.append(Word(text, tuple(fields[2:5]), *box, float(fields[10])))
    return words


def replace_words(words: list[Word], replacements: list[Word]) -> list[Word]:
    """Return `words` with each of `replacements` in place of those that it overlaps."""
    result: list[Word] = []
    previous = None
    for word in words:
        overlapping = next((other for other in replacements if _overlaps(word, other)), None)
        if overlapping is None:
            result.append(word)
        elif overlapping is not previous:
            result.append(replace(overlapping, line=word.line))
        previous = overlapping
    return result


def _overlaps(word: Word, other: Word) -> bool:
    is_level = other.top < (word.top + word.bottom) / 2 < other.bottom
    return is_level and word.left < other.right and other.left < word.right


def spans_of(words: list[Word], ink: Pixels, point: float) -> list[Span]:
    """`point` is the number of pixels in a point."""
    phrases = [
        phrase for _, line in groupby(words, lambda word: word.line) for phrase in _phrases([*line])
    ]
    if not phrases:
        return []
    sizes = [median(word.size for word in _measurable(phrase)) for phrase in phrases]
    strokes = [_stroke(phrase, ink) for phrase in phrases]
    body_size, body_stroke = median(sizes), median(strokes)
    spans = []
    for phrase, size, stroke in zip(phrases, sizes, strokes, strict=True):
        baseline = median(word.baseline for word in _measurable(phrase))
        bold = stroke > 1.22 * body_stroke * max(size / body_size, 1) ** 0.5
        if 0.86 < size / body_size < 1.14:
            size = body_size  # within the error of the estimate
        left, right = phrase[0].left, phrase[-1].right
        text = _SPACE_IN_ADDRESS.sub("", " ".join(_corrected(word.text) for word in phrase))
        spans.append(Span(text, left / point, right / point, baseline / point, size / point, bold))
        # A dot beside a bold line is a timeline's, and must not make a job's title a bullet.
        if not bold and (dot := _dot_before(ink, left, baseline, size)) is not None:
            spans.append(Span("•", dot / point, dot / point + 2, baseline / point, size / point))
    return spans


def _measurable(phrase: list[Word]) -> list[Word]:
    return [word for word in phrase if sum(map(str.isalnum, word.text)) > 1] or phrase


def _phrases(line: list[Word]) -> list[list[Word]]:
    """Splits at wide gaps, and drops what was read into bullets, icons and specks."""
    size = median(word.size for word in _measurable(line))
    phrases: list[list[Word]] = []
    for word in line:
        if not phrases or word.left - phrases[-1][-1].right > CELL_GAP * size:
            phrases.append([])
        phrases[-1].append(word)
    for phrase in phrases:
        first = phrase[0]
        doubtful = first.confidence < 60 and len(first.text) < 3 and not first.text.isdigit()
        if (
            doubtful
            or first.text == "@"
            or (_BULLET_LIKE.fullmatch(first.text) and first.text != "-")
        ):
            del phrase[0]
        if len(phrase) > 1 and phrase[-1].text in _ICON_LIKE:
            del phrase[-1]
    return [phrase for phrase in phrases if _is_text(phrase)]


def _is_text(phrase: list[Word]) -> bool:
    letters = sum(character.isalnum() for word in phrase for character in word.text)
    best = max((word.confidence for word in phrase), default=0)
    return letters >= 8 or best >= (40 if letters > 3 else 75)


def _corrected(word: str) -> str:
    word = _SLASHED_ZERO.sub("0", word)
    return _CAPITAL_I.sub("I", word) if "l" in word and "@" not in word else word


def _stroke(phrase: list[Word], ink: Pixels) -> float:
    """The mean thickness of the strokes: their area over their outline."""
    top, bottom = min(word.top for word in phrase), max(word.bottom for word in phrase)
    marks = ink[top:bottom, phrase[0].left : phrase[-1].right] > 128
    outline = (marks[:, 1:] != marks[:, :-1]).sum() + (marks[1:] != marks[:-1]).sum()
    return float(marks.sum() / max(int(outline), 1))


def _dot_before(ink: Pixels, left: int, baseline: float, size: float) -> int | None:
    """Where a bullet starts: a small round mark, alone at mid-height before the text."""
    start = max(round(left - 2.6 * size), 0)
    top = max(round(baseline - 0.85 * size), 0)
    marks = ink[top : round(baseline + 0.15 * size), start : max(left - 2, 0)] > 128
    columns = np.flatnonzero(marks.any(axis=0))
    if not len(columns):
        return None
    columns = columns[np.flatnonzero(np.diff(columns, prepend=-1e6) > 0.7 * size)[-1] :]
    rows = np.flatnonzero(marks[:, columns].any(axis=1))
    width, height = columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1
    round_mark = 0.14 * size < height < 0.6 * size and 0.6 < width / height < 1.6
    centred = 0.25 * size < (rows[0] + rows[-1]) / 2 < 0.72 * size
    return start + int(columns[0]) if round_mark and centred and columns[0] else None

"""A PDF page's text layer, as spans.

Some PDFs draw each glyph as an object of its own, so the work per character is left to PDFium
and NumPy, and Python looks at one character of each word.
"""

import ctypes
import re
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pypdfium2
import pypdfium2.raw as raw
from numpy.typing import NDArray

from evenhand.pipeline.read import limits
from evenhand.pipeline.read.characters import CALIBRI_LIGATURES
from evenhand.pipeline.read.pdfium_calls import (
    Addresses,
    Characters,
    Floats,
    font_name,
    form_objects,
    kinds_of,
    page_objects,
)
from evenhand.pipeline.read.spans import CELL_GAP, Span

Box = tuple[float, float, float, float]  # left, bottom, right, top, in the page's own space

# In ems. The narrow gap applies on a page with no space glyphs, where only gaps separate words.
WORD_GAP = 0.2
NARROW_WORD_GAP = 0.1
# Stands for a glyph with no Unicode mapping in a word, until `restore_ligatures` replaces it.
UNMAPPED = "\uf8fe"
_MAX_UNMAPPED_WORD_LENGTH = 60
_SOFT_HYPHEN = 0xAD
_BOLD_FONT = re.compile(r"(?i)bold|black|heavy|demi|cmbx|sfbx|-bd|-medi$")
_ICON_FONT = re.compile(r"(?i)awesome|icon|icomoon|material ?symbols|marvosym|fontello|entypo")
_BULLET_FONT = re.compile(r"(?i)wingding|webding|dingbat")


@dataclass(slots=True)
class UnmappedWord:
    text: str
    box: Box
    # (font, character code, width in hundredths of an em) for each `UNMAPPED` in `text`.
    glyphs: tuple[tuple[int, int, int], ...]

    @property
    def key(self) -> object:
        return self.text, self.glyphs


@dataclass(slots=True)
class Run:
    """A span with what it takes to judge whether it can be seen."""

    span: Span
    box: Box
    grey: float
    painted: bool
    sideways: bool
    objects: Addresses
    unmapped_words: list[UnmappedWord] = field(default_factory=list)


@dataclass(slots=True)
class Layer:
    runs: list[Run]
    pictures: list[Box]
    shapes: list[Box]
    # Quarter turns, anticlockwise, from the page's x axis to the direction of most of its text.
    turns: int = 0


def text_layer(page: pypdfium2.PdfPage) -> Layer:
    layer = Layer([], [], [])
    with closing(page.get_textpage()) as text_page:
        characters = Characters(text_page)
        limits.check(characters.count, limits.MAX_CHARACTERS, "characters")
        owners = characters.owners()
        after_space = _survey(page_objects(page), np.sort(owners), pypdfium2.PdfMatrix(), layer)
        codes = characters.codes()
        space = (codes == 32) | (codes == 9) | (codes == 0xA0)
        newline = (codes == 10) | (codes == 13)
        # In TeX's OT1 encoding, 13 is the "fl" ligature.
        newline[:-1] &= (codes[:-1] != 13) | ~_is_lowercase(codes[1:]) | (owners[:-1] != owners[1:])
        index = np.flatnonzero(~space & ~newline & (owners != 0))
        if len(index):
            owners = owners[index]
            spaced = np.concatenate(([False], space))[index]
            spaced[1:] |= (owners[1:] != owners[:-1]) & _among(owners[1:], np.sort(after_space))
            space_count = characters.count_drawn(np.flatnonzero(space).tolist()) + len(after_space)
            has_spaces = space_count > 0.02 * len(index)
            glyphs = index, codes[index], owners, spaced
            _add_runs(layer, page.get_bbox(), characters, *glyphs, has_spaces=has_spaces)
    return layer


def _survey(
    objects: Addresses, with_text: Addresses, matrix: pypdfium2.PdfMatrix, layer: Layer
) -> Addresses:
    """Finds pictures and shapes, and returns the objects that follow a space PDFium dropped."""
    others = np.flatnonzero(~_among(objects, with_text))
    kinds = kinds_of(objects[others])
    is_text = kinds == raw.FPDF_PAGEOBJ_TEXT
    after_space = [objects[others[is_text & (others + 1 < len(objects))] + 1]]
    for at, kind in zip(others[~is_text].tolist(), kinds[~is_text].tolist(), strict=True):
        item = ctypes.cast(int(objects[at]), raw.FPDF_PAGEOBJECT)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(item, own := raw.FS_MATRIX())
            inner = pypdfium2.PdfMatrix.from_raw(own).multiply(matrix)
            after_space.append(_survey(form_objects(item), with_text, inner, layer))
        elif kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH):
            sides = [ctypes.c_float() for _ in range(4)]
            raw.FPDFPageObj_GetBounds(item, *sides)
            boxes = layer.pictures if kind == raw.FPDF_PAGEOBJ_IMAGE else layer.shapes
            boxes.append(matrix.on_rect(*(side.value for side in sides)))
    return np.concatenate(after_space)


def _among(values: Addresses, ordered: Addresses) -> NDArray[np.bool_]:
    """As `np.isin`, which would sort the whole page again for each form on it."""
    if not len(ordered):
        return np.zeros(len(values), dtype=bool)
    return np.asarray(ordered.take(np.searchsorted(ordered, values), mode="clip") == values)


def upright(boxes: Floats, page_box: Box, turns: int) -> Floats:
    """Rows of left, bottom, right and top, as rows of left, top, right and bottom when read."""
    left, bottom, right, top = boxes.T
    x0, y0, x1, y1 = page_box
    sides = (
        (left - x0, y1 - top, right - x0, y1 - bottom),
        (bottom - y0, left - x0, top - y0, right - x0),
        (x1 - right, bottom - y0, x1 - left, top - y0),
        (y1 - top, x1 - right, y1 - bottom, x1 - left),
    )
    return np.stack(sides[turns], axis=1)


def _add_runs(
    layer: Layer,
    page_box: Box,
    characters: Characters,
    index: NDArray[np.intp],
    codes: NDArray[np.uint32],
    owners: Addresses,
    spaced: NDArray[np.bool_],
    has_spaces: bool,
) -> None:
    boxes = characters.boxes(index.tolist())
    changes = np.concatenate(([True], owners[1:] != owners[:-1]))
    if changes.mean() > 0.5:
        across, low, high = np.abs(np.diff(boxes.T[[0, 1, 3]]))
        height = boxes[:-1, 3] - boxes[:-1, 1]
        changes[1:] &= spaced[1:] | (across > 1.5 * height) | (np.minimum(low, high) > 0.01)
    probes = np.flatnonzero(changes)
    probe_of = np.cumsum(changes) - 1
    styles = characters.styles(index[probes].tolist(), owners[probes])

    angles = styles.degrees
    layer.turns = int(np.bincount((np.round(angles / 90) % 4).astype(int)[probe_of]).argmax())
    sideways = (np.abs((angles - 90 * layer.turns + 180) % 360 - 180) > 20)[probe_of]
    left, top, right, bottom = upright(boxes, page_box, layer.turns).T
    origins = styles.origin
    baseline = upright(np.hstack((origins, origins)), page_box, layer.turns)[:, 1][probe_of]
    baseline = np.where((top - 1 <= baseline) & (baseline <= bottom + 1), baseline, bottom)
    size = styles.size[probe_of]
    # Type 3 fonts have a scale of their own, so their stated size says nothing.
    height = bottom - top
    size = np.where(~sideways & ((height > 3 * size) | (height < size / 25)), height, size)
    size = np.maximum(size, 0.01)

    gap = np.zeros(len(index))
    gap[1:] = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / size[1:]
    cuts = np.zeros(len(index), dtype=bool)
    # Letter spacing widens the spaces between words too, without making them cells.
    tracking = np.minimum(np.roll(gap, 1), np.roll(gap, -1))
    tracking = np.where((tracking > 0.1) & (tracking < 0.8) & _alone(gap), tracking, 0)
    cuts[1:] = (gap - 2 * tracking > 0.7 * CELL_GAP)[1:] | (
        np.abs(np.diff(baseline)) > 0.3 * size[1:]
    )
    cuts &= ~sideways
    look = np.stack((styles.font, styles.grey, styles.painted, styles.size))
    cuts[probes[1:]] |= (np.abs(np.diff(look)) > 0.05).any(axis=0)
    cuts[1:] |= sideways[1:] != sideways[:-1]
    cuts[0] = True
    starts = np.flatnonzero(cuts)
    gap[sideways] = 0
    if not has_spaces:
        spaced = spaced | (_find_narrow_gaps(codes, gap) & ~cuts)
    spaced = _word_starts(spaced, gap, starts)

    widths = (right - left) / size
    # A soft hyphen that is drawn is a hyphen, except in Word for Mac's "-\xad‐".
    is_drawn = (codes == _SOFT_HYPHEN) & (widths > 0.1) & (np.roll(codes, 1) != ord("-"))
    codes[is_drawn] = ord("-")
    unmapped_words: dict[int, list[UnmappedWord]] = {}
    is_unmapped = _find_unmapped(characters, index, codes) & (widths > 0.1)
    for word in _find_words(is_unmapped, codes, cuts | spaced):
        positions = word.start + np.flatnonzero(is_unmapped[word])
        glyph_ids = tuple(
            (int(styles.font[probe_of[at]]), int(codes[at]), round(100 * widths[at]))
            for at in positions
        )
        codes[positions] = ord(UNMAPPED)
        box = (*boxes[word, :2].min(axis=0), *boxes[word, 2:].max(axis=0))
        run_index = int(np.searchsorted(starts, word.start, side="right")) - 1
        unmapped_word = UnmappedWord("".join(map(chr, codes[word])), box, glyph_ids)
        unmapped_words.setdefault(run_index, []).append(unmapped_word)
    # After a number, a glyph that maps to null is the dash of a range.
    codes[(codes == 0xFFFD) & ~cuts & np.isin(np.roll(codes, 1), range(48, 58))] = ord("-")

    text = np.insert(codes, np.flatnonzero(spaced), 32).tobytes().decode("utf-32-le", "replace")
    offsets = np.append(starts + (np.cumsum(spaced) - spaced)[starts], len(text)).tolist()
    lows = np.minimum.reduceat(np.column_stack((boxes[:, :2], left)), starts).tolist()
    highs = np.maximum.reduceat(np.column_stack((boxes[:, 2:], right)), starts).tolist()
    fonts = {font: _font_facts(font) for font in set(styles.font.tolist())}
    first = probe_of[starts]
    facts: list[NDArray[np.generic]] = [styles.font[first], styles.grey[first]]
    facts += (styles.painted[first], baseline[starts], size[starts], sideways[starts])
    bounds = pairwise([*starts.tolist(), len(index)])
    for n, (font, grey, painted, level, points, across) in enumerate(
        zip(*(fact.tolist() for fact in facts), strict=True)
    ):
        start, stop = next(bounds)
        icon, bullet, bold = fonts[font]
        if icon:
            continue
        # PDFium takes a second slash that overlaps the first for a shadow, and drops it.
        words = "•" if bullet else text[offsets[n] : offsets[n + 1]].replace(":/ ", "://")
        (x0, y0, begins), (x1, y1, ends) = lows[n], highs[n]
        span = Span(words, begins, ends, level, points, bold)
        run = Run(span, (x0, y0, x1, y1), grey, painted, across, owners[start:stop])
        run.unmapped_words = [] if bullet else unmapped_words.get(n, [])
        layer.runs.append(run)


def _is_lowercase(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return (codes >= ord("a")) & (codes <= ord("z"))


def _find_narrow_gaps(codes: NDArray[np.uint32], gap: Floats) -> NDArray[np.bool_]:
    """Gaps before a letter or digit that are wider than kerning, between glyphs that touch."""
    is_alphanumeric = np.strings.isalnum(codes.view("U1"))
    ends_word = is_alphanumeric | np.isin(codes, list(b",;:)"))
    is_between_words = is_alphanumeric & np.roll(ends_word, 1)
    is_isolated = np.minimum(np.roll(gap, 1), np.roll(gap, -1)) < 0.03
    return np.asarray((gap > NARROW_WORD_GAP) & is_isolated & is_between_words)


def _find_unmapped(
    characters: Characters, index: NDArray[np.intp], codes: NDArray[np.uint32]
) -> NDArray[np.bool_]:
    is_unmapped = (codes < 32) | (codes == 0xFFFD) | ((codes >= 0xE000) & (codes < 0xF900))
    # Without a mapping PDFium returns the glyph's index, which looks like any other character.
    positions = np.flatnonzero((codes > 0xFF) & ~is_unmapped)
    positions = positions[~np.isin(codes[positions], list(map(ord, CALIBRI_LIGATURES)))]
    is_unmapped[positions] = characters.check_map_errors(index[positions].tolist())
    return is_unmapped


def _find_words(
    is_unmapped: NDArray[np.bool_], codes: NDArray[np.uint32], is_start: NDArray[np.bool_]
) -> list[slice]:
    """Return the words that have both an unmapped glyph and a lowercase letter."""
    if not is_unmapped.any():
        return []
    starts = np.flatnonzero(is_start)
    stops = np.append(starts[1:], len(codes))
    is_selected = np.logical_or.reduceat(is_unmapped, starts)
    is_selected &= np.logical_or.reduceat(_is_lowercase(codes), starts)
    is_selected &= stops - starts <= _MAX_UNMAPPED_WORD_LENGTH
    return list(map(slice, starts[is_selected].tolist(), stops[is_selected].tolist(), strict=True))


def _alone(gap: Floats) -> NDArray[np.bool_]:
    """Whether a letter two places away stands apart as well, which rules out one-letter words."""
    return np.asarray(np.maximum(np.roll(gap, 2), np.roll(gap, -2)) > 0.1)


def _word_starts(
    typed: NDArray[np.bool_], gap: Floats, starts: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Where a space belongs. In letter-spaced text, only a gap wider than the others is one."""
    spaced = typed | (gap > WORD_GAP)
    stops = np.append(starts[1:], len(gap))
    lengths = stops - starts
    loose = (np.add.reduceat((gap > 0.06).astype(int), starts) > 0.65 * lengths) & (lengths > 3)
    for start, stop in zip(starts[loose] + 1, stops[loose], strict=True):
        gaps = gap[start:stop]
        wider = gaps - np.sort(gaps)[len(gaps) // 2]
        spaced[start:stop] = (wider > WORD_GAP) | (typed[start:stop] & (wider > 0.12))
    return spaced


def _font_facts(font: int) -> tuple[bool, ...]:
    name = font_name(font)
    return tuple(bool(kind.search(name)) for kind in (_ICON_FONT, _BULLET_FONT, _BOLD_FONT))

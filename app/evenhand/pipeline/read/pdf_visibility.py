"""Whether a person can see a run of text. The rendered page is the judge.

That one test covers text in its background's colour, under a shape or a picture, clipped away,
transparent or on a layer that is switched off, and it leaves white text on a dark sidebar alone.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pypdfium2
from numpy.typing import NDArray

from evenhand.pipeline.read.limits import MIN_CONTRAST, MIN_POINTS
from evenhand.pipeline.read.pdf_text import Box, Layer, Run
from evenhand.pipeline.read.pdfium_calls import set_active

Pixels = NDArray[np.uint8]

# Pixels along the page's longer side.
GLANCE = 420
CLOSE_LOOK = 1300


class View:
    """The page as rendered, addressed in the page's own space."""

    def __init__(self, page: pypdfium2.PdfPage, side: int, colour: bool = False) -> None:
        self._box = page.get_bbox()
        self.scale = side / max(page.get_size())
        bitmap = page.render(self.scale, grayscale=not colour, rev_byteorder=True)
        self.pixels: Pixels = np.array(bitmap.to_numpy())
        bitmap.close()

    def under(self, box: Box) -> Pixels:
        left, top, scale = self._box[0], self._box[3], self.scale
        rows = slice(max(int((top - box[3]) * scale), 0), max(int((top - box[1]) * scale) + 1, 0))
        start, stop = int((box[0] - left) * scale), int((box[2] - left) * scale) + 1
        return self.pixels[rows, max(start, 0) : max(stop, 0)]


@contextmanager
def without(runs: list[Run]) -> Iterator[None]:
    objects = np.concatenate([np.zeros(0, np.int64), *(run.objects for run in runs)])
    set_active(objects, False)
    try:
        yield
    finally:
        set_active(objects, True)


def split_by_visibility(page: pypdfium2.PdfPage, layer: Layer) -> tuple[list[Run], list[Run]]:
    """The runs that can be seen, and those that cannot."""
    if not layer.runs:
        return [], []
    glance = View(page, GLANCE)
    # A page drawn at a small scale is shown enlarged.
    smallest = MIN_POINTS * min(max(page.get_size()) / 792, 1)
    seen, unseen, doubtful = [], [], []
    for run in layer.runs:
        patch = glance.under(run.box)
        if run.span.size < smallest or not patch.size:
            unseen.append(run)
        elif run.painted and _stands_out(run, patch) and not _on_picture(run, layer.pictures):
            seen.append(run)
        else:
            doubtful.append(run)
    if doubtful:
        before = View(page, CLOSE_LOOK, colour=True)
        with without(doubtful):
            after = View(page, CLOSE_LOOK, colour=True)
        for run in doubtful:
            shows = _leaves_a_mark(run, before.under(run.box), after.under(run.box))
            (seen if shows else unseen).append(run)
    return _with_outlined(page, layer, seen, unseen) if unseen and layer.shapes else (seen, unseen)


def _with_outlined(
    page: pypdfium2.PdfPage, layer: Layer, seen: list[Run], unseen: list[Run]
) -> tuple[list[Run], list[Run]]:
    """Chrome and design tools draw some letters as shapes, with transparent text on top."""
    with without(layer.runs):
        shapes = View(page, CLOSE_LOOK)
    hidden = []
    for run in unseen:
        patch = np.rot90(shapes.under(run.box), -layer.turns)
        if (
            not run.painted
            and run.span.size >= MIN_POINTS
            and not _on_picture(run, layer.pictures)
            and _spells(run, patch)
        ):
            # Chrome does so to thicken a font that has no bold.
            run.span.bold |= len(unseen) < len(seen) * 2
            seen.append(run)
        else:
            hidden.append(run)
    return seen, hidden


def _spells(run: Run, patch: Pixels) -> bool:
    """Whether the patch holds about as many strokes as the run's letters would have."""
    if patch.size < 4:
        return False
    marks = np.abs(patch.astype(np.int16) - np.median(patch[[0, -1]])) > 2 * MIN_CONTRAST
    strokes = np.diff(marks, prepend=False, axis=1).sum(axis=1).max() / 2
    return bool(0.5 < strokes / max(len(run.span.text.replace(" ", "")), 1) < 4)


def _stands_out(run: Run, patch: Pixels) -> bool:
    """Enough to skip the close look: the spot is neither plain nor of the ink's colour."""
    middle = patch[len(patch) // 2].tolist()
    # The rows above and below the letters show the background.
    edges = (patch[0].tolist(), patch[-1].tolist(), middle)
    apart = all(abs(sum(row) / len(row) - run.grey) > 60 for row in edges)
    return apart and bool(max(middle) - min(middle) > 12)


def _on_picture(run: Run, pictures: list[Box]) -> bool:
    x, y = (run.box[0] + run.box[2]) / 2, (run.box[1] + run.box[3]) / 2
    return any(left < x < right and low < y < top for left, low, right, top in pictures[:50])


def _leaves_a_mark(run: Run, before: Pixels, after: Pixels) -> bool:
    if not before.size:
        return False
    changed = np.abs(before.astype(np.int16) - after).max(axis=2) > MIN_CONTRAST
    # White text laid over black text nicks it, and still cannot be read.
    alike = np.abs(after.mean(axis=2) - run.grey) < MIN_CONTRAST
    return bool((changed & alike).mean() > 0.02 if alike.mean() > 0.5 else changed.any())

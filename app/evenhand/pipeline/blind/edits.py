"""Replacements in a text, and the mapping of offsets across them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


class EditedText:
    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        """Of two overlapping `edits`, the one that starts first is applied. Line breaks stay."""
        self._edits: list[Edit] = []
        # For each applied edit, the one that turns `text` back into `original`.
        self.inverse_edits: list[Edit] = []
        parts, position, shift = [], 0, 0
        for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if edit.start < position:
                continue
            replaced = original[edit.start : edit.end]
            replacement = edit.replacement + "\n" * (
                replaced.count("\n") - edit.replacement.count("\n")
            )
            start = edit.start + shift
            self._edits.append(edit)
            self.inverse_edits.append(Edit(start, start + len(replacement), replaced))
            parts += [original[position : edit.start], replacement]
            position, shift = edit.end, shift + len(replacement) - len(replaced)
        self.text = "".join(parts) + original[position:]

    def get_range(self, start: int, end: int) -> tuple[int, int]:
        """The range of `text` for a range of the original, widened to whole edits."""
        first = bisect_right(self._edits, start, key=lambda edit: edit.start) - 1
        last = bisect_left(self._edits, end, key=lambda edit: edit.start) - 1
        if first >= 0:
            distance, inverse = start - self._edits[first].end, self.inverse_edits[first]
            start = inverse.start if distance < 0 else inverse.end + distance
        if last >= 0:
            end = self.inverse_edits[last].end + max(end - self._edits[last].end, 0)
        return start, end

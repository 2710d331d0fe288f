"""Finds a job's title and employer in the rows around its dates."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evenhand.pipeline.profile.content import to_neutral
from evenhand.pipeline.profile.fields import CONFIDENT_SCORE, Field, has_title_noun, is_field_label
from evenhand.pipeline.profile.rows import Row
from evenhand.pipeline.profile.vocabulary import load_tokens
from evenhand.text.folding import tokens_in

# Title, employer, department and place may each have a row.
_MAX_DISTANCE = 4
# How far above its dates a header may be when the description stands between them.
_MAX_DESCRIPTION_ROWS = 25
_MAX_NAME_WORDS = 6
_LABELS = ("title", "employer")
_ABOVE, _SAME_ROW, _BELOW = -1, 0, 1
# Added to a candidate's score.
_SAME_ROW_BONUS = 0.2
_USUAL_SIDE_BONUS = 0.4
_DISTANCE_PENALTY = 0.1
_RANK_PENALTY = 0.1
_TOUCHING_PENALTY = 0.3
_MIN_SCORE = 0.45
_CERTAIN_SCORE = 0.95


class _Candidate(NamedTuple):
    row_index: int
    side: int
    # None for an employer that is masked or was not filled in.
    field: Field | None
    score: float


@dataclass
class Header:
    # The row with the dates.
    anchor_index: int
    row_indexes: set[int] = field(default_factory=set)
    title: Field | None = None
    employer: Field | None = None
    # Also set for an employer that is masked or was not filled in.
    employer_row_index: int | None = None


def _discount_score(candidate: Field, rank: int, row: Row) -> float:
    """`rank` counts the fields with the same label before `candidate` in `row`."""
    # A title and an employer with only a space between them may be one name that the tagger split.
    touches_field = any(
        other.start - candidate.end == 1 or candidate.start - other.end == 1
        for other in row.find_fields(*_LABELS, min_score=0)
        if row.text[min(other.end, candidate.end) - row.start :][:1] == " "
    )
    return candidate.score - _RANK_PENALTY * rank - _TOUCHING_PENALTY * touches_field


def _complete_name(employer: Field, title: Field | None, row: Row) -> Field:
    """Adds the adjacent words that the tagger took for a second title: "Acme Machinery"."""
    start, end = employer.start, employer.end
    for other in row.find_fields("title", min_score=0):
        gap = row.text[min(end, other.end) - row.start : max(start, other.start) - row.start]
        if other != title and gap == " " and other.score < _CERTAIN_SCORE:
            start, end = min(start, other.start), max(end, other.end)
    neutral = to_neutral(row.text[start - row.start : end - row.start])
    return replace(employer, start=start, end=end, neutral=neutral)


def _starts_with_name(row: Row) -> bool:
    """Whether a header may run on into the description in `row`. Does not run the tagger."""
    words = row.text.split()[:3]
    has_occupation = not load_tokens("title_nouns").isdisjoint(tokens_in(" ".join(words)))
    is_capitalised = all(not word[0].islower() for word in words[:2])
    return has_occupation or is_capitalised or row.has_blank_employer


class HeaderFinder:
    """A CV lays out all its jobs alike, so they vote on which side of its dates a field stands."""

    def __init__(self, rows: list[Row], anchor_indexes: list[int]) -> None:
        self._rows = rows
        self._anchor_indexes = set(anchor_indexes)
        self.used_indexes: set[int] = set()
        voter_indexes = [i for i in anchor_indexes if rows[i].section == "work"] or anchor_indexes
        self._usual_sides = {label: self._vote_on_side(label, voter_indexes) for label in _LABELS}
        # A title precedes the first description, and none follows the last dates.
        self._are_dates_last = bool(
            voter_indexes
            and self._usual_sides["title"] == _BELOW
            and self._find_header_above_description(voter_indexes[0])
            and not self._list_candidates(voter_indexes[-1], "title")
        )

    def _vote_on_side(self, label: str, voter_indexes: list[int]) -> int:
        votes = dict.fromkeys((_SAME_ROW, _ABOVE, _BELOW), 0.0)
        for index in voter_indexes:
            candidates = self._list_candidates(index, label)
            best = {
                side: max((each.score for each in candidates if each.side == side), default=0)
                for side in votes
            }
            for side in [_SAME_ROW] if best[_SAME_ROW] >= _CERTAIN_SCORE else votes:
                votes[side] += best[side] * (best[side] >= CONFIDENT_SCORE)
        return max(votes, key=votes.__getitem__)

    def find_header(self, index: int) -> Header:
        """`index` is that of the row with the dates. Call `mark_used` if the header is a job's."""
        header = Header(index, {index})
        chosen = {label: self._choose_candidate(index, label) for label in _LABELS}
        is_detached = self._are_dates_last or not any(chosen.values())
        if is_detached and (title_indexes := self._find_header_above_description(index)):
            header = self.find_header(title_indexes[0])
            header.anchor_index = index
            header.row_indexes.add(index)
            return header
        for candidate in filter(None, chosen.values()):
            first, last = sorted((index, candidate.row_index))
            header.row_indexes.update(range(first, last + 1))
        if title := chosen["title"]:
            header.title = title.field
        if employer := chosen["employer"]:
            header.employer, header.employer_row_index = employer.field, employer.row_index
        if title or employer:
            self._fill_from_cells(header)
        if title and employer and employer.field:
            header.employer = _complete_name(
                employer.field, title.field, self._rows[employer.row_index]
            )
        return header

    def _fill_from_cells(self, header: Header) -> None:
        """Gives the one field that the tagger missed an untagged cell, where the layout has one."""
        label = "employer" if header.title else "title"
        if header.title and header.employer_row_index is not None:
            return
        side = self._usual_sides[label]
        indexes = sorted(header.row_indexes)
        neighbours = self._list_neighbours(header.anchor_index, side or _BELOW)
        for index in [*indexes, *[i for i in neighbours if i not in header.row_indexes][:1]]:
            row = self._rows[index]
            is_next_header = index not in indexes and index + 1 in self._anchor_indexes and not side
            if not row.is_header or (index not in indexes and row.has_bullet) or is_next_header:
                continue
            # A second, less certain title or employer is more likely the missing field.
            tagged = [
                each
                for each in row.tags.fields
                if each.score >= (_CERTAIN_SCORE if each.label in _LABELS else CONFIDENT_SCORE)
            ]
            chosen = [each for each in (header.title, header.employer) if each]
            for cell in row.tags.split_cells([*tagged, *chosen]):
                is_name = cell.neutral[0].isupper() and len(cell.neutral.split()) <= _MAX_NAME_WORDS
                is_label = row.text[cell.end - row.start :].lstrip(" ").startswith(":")
                if not is_name or is_label:
                    continue
                header.row_indexes.add(index)
                if label == "title":
                    header.title = cell
                else:
                    header.employer, header.employer_row_index = cell, index
                return

    def mark_used(self, header: Header) -> None:
        self.used_indexes |= header.row_indexes

    def _choose_candidate(self, index: int, label: str) -> _Candidate | None:
        usual_side = self._usual_sides[label]

        def compute_score(candidate: _Candidate) -> float:
            return (
                candidate.score
                + _SAME_ROW_BONUS * (candidate.side == _SAME_ROW)
                + _USUAL_SIDE_BONUS * (candidate.side == usual_side)
                - _DISTANCE_PENALTY * abs(candidate.row_index - index)
            )

        candidates = self._list_candidates(index, label)
        if self._belongs_to_next_job(index, label, candidates):
            candidates = [candidate for candidate in candidates if candidate.side != _BELOW]
        best = max(candidates, key=compute_score, default=None)
        return best if best and compute_score(best) >= _MIN_SCORE else None

    def _belongs_to_next_job(self, index: int, label: str, candidates: list[_Candidate]) -> bool:
        """Whether the field below `index` stands directly above the next dates, which lack one."""
        next_index = max(self._list_neighbours(index, _BELOW), default=index) + 1
        if self._usual_sides[label] == _BELOW or next_index not in self._anchor_indexes:
            return False
        below_count = len({each.row_index for each in candidates if each.side == _BELOW})
        return below_count < 2 and not self._rows[next_index].find_fields(label)

    def _list_candidates(self, index: int, label: str) -> list[_Candidate]:
        candidates = []
        for side in (_SAME_ROW, _ABOVE, _BELOW):
            for row_index in self._list_neighbours(index, side) if side else [index]:
                row = self._rows[row_index]
                if side and row.is_prose and not _starts_with_name(row):
                    continue
                if label == "employer" and row.has_blank_employer:
                    candidates.append(_Candidate(row_index, side, None, 1.0))
                    continue
                fields = row.find_fields(label, min_score=0)
                if not row.is_header and side:
                    # A header that runs on into the description has its fields first.
                    fields = [each for each in fields if each.start == row.start]
                is_duty = side and row.tags.line_probabilities["work"] > 0.7
                if label == "title" and (
                    abs(row_index - index) > 1 or not row.is_header or is_duty
                ):
                    # The row may be a duty of this job or of the previous one.
                    is_job_line = row.tags.line_probabilities["job"] > 0.5
                    fields = [each for each in fields if is_job_line or has_title_noun(each)]
                candidates += [
                    _Candidate(row_index, side, each, _discount_score(each, rank, row))
                    for rank, each in enumerate(fields)
                    if not is_field_label(each.neutral)
                ]
        return candidates

    def _list_neighbours(self, index: int, side: int) -> Iterator[int]:
        """The rows on one side of `index` that may belong to its header, nearest first."""
        anchor = self._rows[index]
        for other in range(index + side, index + side * (_MAX_DISTANCE + 1), side):
            if not 0 <= other < len(self._rows):
                return
            row = self._rows[other]
            if other in self.used_indexes or other in self._anchor_indexes:
                return
            is_adjacent = other == index + side
            # "Cook (2 years)" is a job of its own.
            has_own_length = row.durations and row.is_header and row.find_fields("title")
            if row.section != anchor.section or (has_own_length and anchor.periods):
                return
            if not row.is_header:
                if side == _BELOW and is_adjacent and not (anchor.neutral or row.has_bullet):
                    yield other
                return
            is_list_item = row.has_bullet and not (anchor.has_bullet or row.is_numbered)
            if is_list_item and not (is_adjacent and row.tags.measure_coverage() > 0.8):
                return
            yield other

    def _find_header_above_description(self, index: int) -> list[int]:
        """For dates in a column of their own, which may be read after the description."""
        if self._rows[index].neutral and not self._rows[index].has_bullet:
            return []
        for other in range(index - 1, max(index - _MAX_DESCRIPTION_ROWS, -1), -1):
            row = self._rows[other]
            if other in self.used_indexes or other in self._anchor_indexes or row.section != "work":
                break
            if not row.has_bullet and row.is_header and row.find_fields("title"):
                return [other]
        return []

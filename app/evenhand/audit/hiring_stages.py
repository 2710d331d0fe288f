"""Orders hiring stages and derives each applicant's result at each of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, permutations

import numpy as np

from evenhand.audit.applicant import Outcome
from evenhand.audit.categories import fold_text, tidy
from evenhand.audit.cells import WORDS, is_hired
from evenhand.audit.cohort import Stage
from evenhand.audit.statistics import Counts

# One applicant's (stage, outcome) pairs. An outcome of None is undecided.
History = tuple[tuple[str, Outcome | None], ...]
VacancyHistory = tuple[str, History]

# In one hiring process, and over all the vacancies of one audit.
MAX_STAGES = 20
MAX_STAGE_NAMES = 100
PASSED = ("advanced", "hired")
_RANK_PATTERNS = [
    (rank, re.compile(rf"\b(?:{'|'.join(map(fold_text, stems))})"))
    for rank, stems in WORDS["stage_ranks"].items()
]
_ORDINALS = {fold_text(word): n for n, words in enumerate(WORDS["ordinals"], 1) for word in words}


def get_stage_key(name: str) -> str:
    """Return one key for spellings such as "On-site" and "onsite "."""
    return re.sub(r"[\W_]+", "", fold_text(name))


def are_stage_names(names: Iterable[str]) -> bool:
    """Whether each of `names` is a usual hiring stage, and they are not all of one rank."""
    ranks = {_parse_stage_name(name)[0] for name in names if name and not is_hired(name)}
    return len(ranks) > 1 and None not in ranks


def canonicalise_stages(names: Iterable[str]) -> dict[str, str]:
    """Map each spelling in `names` to the most frequent spelling of the same stage."""
    canonical: dict[str, str] = {}
    return {
        name: canonical.setdefault(get_stage_key(name), tidy(name))
        for name, _ in Counter(names).most_common()
    }


class StageOrder:
    """A partial order of stages, from `declared` if given, else from `histories` and names."""

    def __init__(self, histories: Mapping[VacancyHistory, int], declared: Sequence[str] = ()):
        self.sizes: Counter[str] = Counter()
        self.by_vacancy: dict[str, set[str]] = defaultdict(set)
        self.passed_stages: set[str] = set()
        # [first, second]: applicants who passed `first` and stopped at `second`.
        self._stops: Counter[tuple[str, str]] = Counter()
        # [first, second]: applicants whose records list `first` before `second`.
        self._sequences: Counter[tuple[str, str]] = Counter()
        for (vacancy, history), count in histories.items():
            for stage, outcome in history:
                self.sizes[stage] += count
                self.by_vacancy[vacancy].add(stage)
                if outcome == "advanced":
                    self.passed_stages.add(stage)
            for (first, _), (second, _) in combinations(history, 2):
                self._sequences[first, second] += count
            for (first, first_outcome), (second, second_outcome) in permutations(history, 2):
                if first_outcome == "advanced" != second_outcome:
                    self._stops[first, second] += count
        # With one record each, only the final stage can have applicants who were selected.
        self._selecting_stages = {
            stage
            for _, history in histories
            for stage, outcome in history
            if outcome == "hired" or (outcome == "advanced" and not self._sequences)
        }
        self._later: dict[str, set[str]] = {stage: set() for stage in self.sizes}
        if self.is_auditable:
            self._add_edges(declared)

    @property
    def is_auditable(self) -> bool:
        """More than MAX_STAGE_NAMES distinct values are free text, not stages."""
        return len(self.sizes) <= MAX_STAGE_NAMES

    def precedes(self, first: str, second: str) -> bool:
        return second in self._later[first]

    def is_final(self, vacancy: str, stage: str) -> bool:
        return self._later[stage].isdisjoint(self.by_vacancy[vacancy])

    def sort_history(self, history: History) -> History:
        return tuple(sorted(history, key=lambda result: -len(self._later[result[0]])))

    def is_pass_implied(self, stage: str, history: History) -> bool:
        """Whether `history` starts after `stage`, or skips it where passes are never recorded."""
        is_earlier = [self.precedes(stage, recorded) for recorded, _ in history]
        if stage in dict(history) or not any(is_earlier):
            return False
        return all(is_earlier) or stage not in self.passed_stages

    def complete_hire(self, vacancy: str, history: History) -> History:
        """Add a pass at each later stage, for a hire that was recorded without a stage."""
        if any(outcome != "advanced" for _, outcome in history):
            return history
        later_stages = [
            stage
            for stage in sorted(self.by_vacancy[vacancy])
            if all(self.precedes(recorded, stage) for recorded, _ in history)
        ]
        return (*history, *((stage, "advanced") for stage in later_stages))

    def find_unordered(self) -> set[str]:
        """Return the stages that have no recorded pass and no known position."""
        return {
            stage
            for stages in self.by_vacancy.values()
            for stage, other in permutations(stages, 2)
            if stage not in self.passed_stages
            and not is_hired(stage)
            and not (self.precedes(stage, other) or self.precedes(other, stage))
        }

    def _add_edges(self, declared: Sequence[str]) -> None:
        """Add the strongest evidence first, skipping any edge that would close a cycle."""
        positions = {get_stage_key(name): index for index, name in enumerate(declared)}
        parsed_names = {name: _parse_stage_name(name) for name in self.sizes}
        edges = []
        for first, second in permutations(sorted(self.sizes), 2):
            first_rank, first_number = parsed_names[first]
            second_rank, second_number = parsed_names[second]
            forward, backward = self._sequences[first, second], self._sequences[second, first]
            evidence = (
                _subtract(*(positions.get(get_stage_key(name)) for name in (second, first))),
                self._stops[first, second] - self._stops[second, first],
                is_hired(second) - is_hired(first),
                _subtract(second_number, first_number) if first[0].isdigit() else 0,
                self.sizes[first] - self.sizes[second] if forward or backward else 0,
                _subtract(second_rank, first_rank),
                _subtract(second_number, first_number),
                forward - backward,
                (second in self._selecting_stages) - (first in self._selecting_stages),
            )
            priority = next((index for index, value in enumerate(evidence) if value), None)
            if priority is not None and evidence[priority] > 0:
                edges.append((priority, -evidence[priority], first, second))
        for _, _, first, second in sorted(edges):
            if not self.precedes(second, first):
                for stage, later in self._later.items():
                    if stage == first or first in later:
                        later.update({second, *self._later[second]})


def _subtract(minuend: int | None, subtrahend: int | None) -> int:
    return 0 if minuend is None or subtrahend is None else minuend - subtrahend


def _parse_stage_name(name: str) -> tuple[int | None, int | None]:
    """Return the stage's usual rank in a hiring process, and the number in its name."""
    text = fold_text(name)
    rank = next((int(rank) for rank, pattern in _RANK_PATTERNS if pattern.search(text)), None)
    numbers = (
        int(token) if token.isdecimal() else _ORDINALS.get(token)
        for token in re.findall(r"\d{1,3}|[a-z]+", text)
    )
    return rank, next((number for number in numbers if number is not None), None)


def complete_histories(
    histories: Iterable[VacancyHistory], order: StageOrder
) -> tuple[dict[VacancyHistory, History], list[str]]:
    """Add a pass for each of the vacancy's stages that an applicant's later records imply.

    Returns the completed histories, and notes on stages that were left out.
    """
    if not order.is_auditable:
        note = f"Hiring stages are not audited: there are over {MAX_STAGE_NAMES} different ones."
        return dict.fromkeys(histories, ()), [note]
    unordered = order.find_unordered()
    completed = {}
    for vacancy, history in histories:
        implied: History = tuple(
            (stage, "advanced")
            for stage in sorted(order.by_vacancy[vacancy])
            if order.is_pass_implied(stage, history)
        )
        completed[vacancy, history] = tuple(
            (stage, outcome)
            for stage, outcome in order.sort_history(implied + history)
            # "Hired" is a result, and its table would show 100% for every group.
            if stage not in unordered and not is_hired(stage)
        )
    notes = []
    if unordered:
        notes.append(
            f"These hiring stages have no table: {', '.join(map(repr, sorted(unordered)))}. Nobody"
            " is recorded as passing them, and their order is unknown. Number the stages' names,"
            " or give `evenhand audit` each --stage-order."
        )
    return completed, notes


def describe_unattributed(rejection_count: int) -> str:
    return (
        f"Rejections that are in no hiring stage's table: {rejection_count:,}. They count in the"
        " decisions only."
    )


def build_stages(histories: Sequence[History], codes: Counts) -> list[Stage]:
    """Build a Stage for each hiring stage. `codes` has each applicant's index in `histories`."""
    predecessors: dict[str, list[str]] = {}
    pairs = {pair for history in histories for pair in combinations(dict(history), 2)}
    for name in sorted({stage for history in histories for stage, _ in history}):
        predecessors[name] = sorted(first for first, second in pairs if second == name)
    try:
        names = list(TopologicalSorter(predecessors).static_order())
    except CycleError:  # unordered stages are listed either way round
        names = sorted(predecessors, key=lambda name: len(predecessors[name]))
    results = [dict(history) for history in histories]
    stages = []
    for name in names:
        outcomes = np.array([result.get(name, "not_reached") or "undecided" for result in results])
        passed = np.isin(outcomes, PASSED)
        not_counted = {
            reason: (outcomes == reason)[codes]
            for reason in ("not_reached", "undecided", "withdrawn")
        }
        counted = (passed | (outcomes == "rejected"))[codes]
        if counted.any():
            stages.append(
                Stage("hiring_stage", counted, passed[codes], not_counted, hiring_stage=name)
            )
    return stages

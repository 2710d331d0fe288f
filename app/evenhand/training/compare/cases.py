"""The CVs that every model gets, read and anonymised once by the product's own pipeline."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from random import Random

from evenhand.errors import UserError
from evenhand.training.compare.plan import FOLDS, Plan
from evenhand.training.corpus import Corpus
from evenhand.training.dataset import Record
from evenhand.training.examples import Example
from evenhand.training.groups import counterfactual_cvs
from evenhand.training.labels import read_labelled

PERSON_HEADINGS = ("person", "candidate id")
# For sampling: about what a CV holds, and what the shortest costs to read.
FILE_CHARACTERS, LEAST_CHARACTERS = 8000, 2000
_WORD = re.compile(r"\w[\w+#]*")


@dataclass(frozen=True, eq=False)
class Case:
    example: Example
    # Cases of one person are never parted by a split.
    person: str = ""
    # Where the page comes from, if the CV is a file.
    record: Record | None = None
    # Of a counterfactual copy.
    original: Case | None = None

    @cached_property
    def text(self) -> str:
        return "\n".join(passage.neutral for passage in self.example.passages)

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text.lower())


Cases = tuple[Case, ...]


def read_cases(
    plan: Plan, corpus: Corpus, progress: Callable[[float], None]
) -> tuple[list[Case], list[str], list[str]]:
    """The cases, their domains, and notes on what was left out."""
    person, records, domains, notes = _records(plan)
    labelled = [record for record in records if record.labels]
    chosen = sample(labelled, plan.effort.characters)
    if len(chosen) < len(labelled):
        notes.append(
            f"To be quick, this is a sample of {len(chosen):,} of the {len(labelled):,} CVs. "
            "Every model would do better with all of them."
        )
    cases = []
    for done, record in enumerate(chosen, 1):
        groups = dict(record.groups)
        whose = groups.pop(person, "")
        example = corpus.example(record.read(), record.labels, groups)
        if example.passages:
            cases.append(Case(example, whose, record))
        progress(done / len(chosen))
    left_out = {
        "have no label": len(records) - len(labelled),
        "are empty, unreadable, not in English or no CV": len(chosen) - len(cases),
    }
    notes += [
        f"Left out because they {why}: {count:,}." for why, count in left_out.items() if count
    ]
    return cases, domains, notes


def _records(plan: Plan) -> tuple[str, list[Record], list[str], list[str]]:
    source, options = plan.job.source, plan.job.options

    def read(*person: str) -> tuple[str, list[Record], list[str], list[str]]:
        wider = options.model_copy(update={"groups": [*options.groups, *person]})
        dataset, domains = read_labelled(source, wider)  # type: ignore[arg-type]
        return "".join(person).lower(), dataset.records, domains, dataset.notes

    if plan.person:
        return read(plan.person)
    plain = read()
    # A note means that some column was not used.
    for heading in PERSON_HEADINGS if plain[3] else ():
        with suppress(UserError):
            return read(heading)
    return plain


def sample(records: Sequence[Record], characters: int | None) -> list[Record]:
    """Up to about so much text, with the labels in proportion but the rare ones kept."""
    totals = Counter(record.labels[0] for record in records)
    seen: Counter[str] = Counter()
    turns = {}
    for number in Random(0).sample(range(len(records)), len(records)):
        label = records[number].labels[0]
        seen[label] += 1
        turns[number] = (min(seen[label], FOLDS + 1), seen[label] / totals[label])
    order = sorted(turns, key=turns.__getitem__)
    sizes = accumulate(
        max(len(content), LEAST_CHARACTERS) if isinstance(content, str) else FILE_CHARACTERS
        for content in (records[number].content for number in order)
    )
    fits = [n for n, size in zip(order, sizes, strict=True) if not characters or size <= characters]
    return [records[number] for number in sorted(fits)]


def copies_of(case: Case, attribute: str, random: Random) -> list[Case]:
    """The CV as each group would give itself away in it."""
    count, copies = len(case.example.passages), []
    for copy in counterfactual_cvs(case.example, attribute, random):
        own, added = copy.passages[:count], copy.passages[count:]
        # Near the top, or a model that reads only the start would look fair by not seeing it.
        example = replace(copy, passages=[*own[:1], *added, *own[1:]])
        copies.append(Case(example, case.person, original=case))
    return copies

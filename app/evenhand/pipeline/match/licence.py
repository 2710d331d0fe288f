"""Checks that a CV holds a licence, and where."""

import re
from collections.abc import Iterator

from evenhand.pipeline.match.checks import HALF, Finding, by_name
from evenhand.pipeline.match.claims import Claims
from evenhand.pipeline.match.dossier import tokens
from evenhand.pipeline.skills import Repository
from evenhand.pipeline.vacancy import Demand
from evenhand.pipeline.vacancy.jurisdictions import jurisdictions_in
from evenhand.pipeline.vacancy.words import table

_VOID = frozenset({"expired", "inactive", "lapsed", "revoked", "suspended", "pending"})
_MULTISTATE = re.compile(r"\b(?:compact|multi-?state|e?NLC)\b", re.I)
# What a licence is worth when the CV does not say where it is valid.
_SOMEWHERE = 0.8


class Licence:
    def __init__(self, names: frozenset[str], asked: Demand, repository: Repository) -> None:
        self._names = names
        self._places = set(asked.jurisdictions)
        self._or_pending = asked.or_pending
        entries = [repository.get(name) for name in names]
        labels = [*names, *(label for entry in entries if entry for label in entry.aliases)]
        self._labels = [set(tokens(label)) for label in labels]
        outside = table("jurisdictions")["outside_compact"]
        self._takes_multistate = bool(self._places - set(outside) or _MULTISTATE.search(asked.text))

    def check(self, cv: Claims) -> Finding:
        found = by_name(cv, self._names)
        if found.met != "yes":
            pending = cv.passages_with(self._names, "in_progress")
            return Finding("yes", 1, pending) if pending and self._or_pending else found
        # A licence is held or not, so a list is as good a place for it as a job.
        passages = sorted(found.passages, key=lambda i: cv.sections[i] != "certificates")
        if not self._places:
            return Finding("yes", 1, passages)
        valid, elsewhere = [], []
        for index in passages:
            about = "; ".join(self._items(cv.neutral[index]))
            places = jurisdictions_in(about)
            if places & self._places or (self._takes_multistate and _MULTISTATE.search(about)):
                valid.append(index)
            elif places:
                elsewhere.append(index)
        if valid:
            return Finding("yes", 1, valid)
        return Finding("partly", HALF if elsewhere else _SOMEWHERE, elsewhere or passages)

    def _items(self, text: str) -> Iterator[str]:
        """The items of a list that are about this licence: its own, and a place that follows."""
        items = [(item, set(tokens(item))) for item in text.split("; ")]
        names = [any(label <= words for label in self._labels) for _, words in items]
        follows = False
        for (item, words), named in zip(items, names, strict=True):
            if (named or follows or not any(names)) and _VOID.isdisjoint(words):
                yield item
            follows = named and not jurisdictions_in(item)

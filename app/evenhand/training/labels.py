"""Turns labels as people type them into one list of domains."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from evenhand.audit.categories import tidy
from evenhand.errors import UserError
from evenhand.pipeline.classify import DOMAINS
from evenhand.spreadsheet import heading_key
from evenhand.training.dataset import Dataset, Record, read_dataset
from evenhand.training.options import Options

MAX_DOMAINS = 100
MAX_LENGTH = 60
MIN_CVS = 10
MIN_PER_DOMAIN = 5

# How exports and people write an empty cell.
_NO_LABEL = {"", "na", "nan", "null", "none"}
_STANDARD = {heading_key(name): name for name in DOMAINS} | {"informationtechnology": "IT"}


def read_labelled(source: Path | bytes, options: Options) -> tuple[Dataset, list[str]]:
    """The data and its domains, or a refusal. It is quick, since it opens no CV."""
    dataset = read_dataset(source, options.groups)
    records, domains = resolve(dataset.records, options.domains)
    check_enough((record.labels for record in records), domains, anew=set(domains) != set(DOMAINS))
    return replace(dataset, records=records), domains


def resolve(records: Sequence[Record], own: Sequence[str] = ()) -> tuple[list[Record], list[str]]:
    """The records with their labels in one spelling, and the domains of the model to train.

    These are `own` if given; else the standard eight if no label is another; else the labels.
    """
    spellings = {_key(name): _spelt(name) for text in own for name in _parts(text, ",;|")}
    given = set(spellings)
    resolved = []
    for record in records:
        names = [name for text in record.labels for name in _parts(text, ";|\n")]
        names = [name for name in names if heading_key(name) not in _NO_LABEL]
        # "IT, Finance" is two domains, and "Food, drink and hotels" is one.
        listed = [part for name in names for part in _parts(name, ",")]
        if all(_key(part) in given or heading_key(part) in _STANDARD for part in listed):
            names = listed
        for name in names:
            if len(name) > MAX_LENGTH or not name.isprintable():
                raise UserError(
                    f"{record.place}: a label is at most {MAX_LENGTH} plain characters."
                )
            if given and _key(name) not in given:
                domains = ", ".join(spellings.values())
                raise UserError(f"{record.place}: the label is none of the domains ({domains}).")
        labels = [spellings.setdefault(_key(name), _spelt(name)) for name in names]
        resolved.append(replace(record, labels=list(dict.fromkeys(labels))))
    if len(spellings) > MAX_DOMAINS:
        raise UserError(f"There are {len(spellings):,} labels; a model has at most {MAX_DOMAINS}.")
    if given:
        return resolved, list(spellings.values())
    names = sorted(spellings.values())
    return resolved, list(DOMAINS) if set(names) <= set(DOMAINS) else names


def check_enough(labels: Iterable[Sequence[str]], domains: Sequence[str], *, anew: bool) -> None:
    """A model that is learned `anew` needs CVs of every domain; one that is adapted does not."""
    labelled = [own for own in labels if own]
    if len(labelled) < MIN_CVS:
        raise UserError(f"Training needs {MIN_CVS} labelled, readable CVs; found {len(labelled)}.")
    counts = Counter(label for own in labelled for label in own)
    if len(counts) < 2:
        raise UserError("Training needs CVs of at least two domains.")
    rare = [f"{name} ({counts[name]})" for name in domains if counts[name] < MIN_PER_DOMAIN]
    if anew and rare:
        raise UserError(
            f"With your own domains, each needs {MIN_PER_DOMAIN} CVs. Too few: {', '.join(rare)}. "
            f"The standard ones are {', '.join(DOMAINS)}."
        )


def _parts(text: str, separators: str) -> list[str]:
    return [name for part in re.split(f"[{separators}]", text) if (name := tidy(part))]


def _spelt(name: str) -> str:
    return _STANDARD.get(heading_key(name), name)


def _key(name: str) -> str:
    return _spelt(name).casefold()

"""Reads the starter repository from the files in `starter/`, which are named after their domain.

    [kind > Broader]                            applies to the lines below it
    Name; alias; ?alias > Broader; Broader ~ typical phrasing; typical phrasing

A question mark stands before a label that is also an ordinary word or another abbreviation.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from evenhand.pipeline.skills.types import Skill, SkillDomain

DOMAINS = {domain.lower(): domain for domain in get_args(SkillDomain)}


def starter_skills() -> Iterator[Skill]:
    for path in sorted(Path(__file__).with_name("starter").glob("*.txt")):
        domain = DOMAINS.get(path.stem.partition("-")[0])
        kind, shared = "skill", ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                kind, _, shared = line.strip("[]").partition(" > ")
            elif line and not line.startswith("#"):
                line, _, phrasings = line.partition(" ~ ")
                line, _, broader = line.partition(" > ")
                name, *aliases = _items(line.replace("?", ""))
                yield Skill.model_validate(
                    {
                        "name": name,
                        "aliases": aliases,
                        "broader": _items(broader) + _items(shared),
                        "domain": domain,
                        "kind": kind,
                        "source": "starter",
                        "phrasings": _items(phrasings),
                        "ambiguous": [item[1:] for item in _items(line) if item[0] == "?"],
                    }
                )


def _items(text: str) -> list[str]:
    return text.split("; ") if text else []

"""Turns the tables of ESCO and O*NET, as they are published, into skills."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from evenhand.pipeline.skills.types import MAX_LABEL_LENGTH, Skill, SkillKind
from evenhand.pipeline.skills.words import unqualified

Row = dict[str, str]

_ESCO_SKILL = "KnowledgeSkillCompetence"
_ESCO_LANGUAGE = re.compile(r"(?:write|understand (?:spoken|written)|interact verbally in) (.+)")
# The leaves of O*NET's content model that are basic skills, other skills and knowledge.
_ONET_ELEMENT = re.compile(r"2\.[ABC]\.\d+\.[a-z]|2\.C\.(?:6|10)")
# "Structured query language SQL", "Amazon Web Services AWS software".
_SPELT_OUT = re.compile(r"(\S+(?: \S+)+) ([A-Z]{2,6})")


def esco_skills(rows: list[Row]) -> Iterator[Skill]:
    """From the rows of any of ESCO's files together: relations refer to skills in other files."""
    concepts = [
        row
        for row in rows
        if row["concept_type"] == _ESCO_SKILL
        and row.get("name")
        and row.get("status") != "obsolete"
    ]
    names = {row["uri"]: row["name"] for row in concepts}
    broader: defaultdict[str, list[str]] = defaultdict(list)
    for row in rows:
        # A skill group is a shelf, not something that a person can have.
        broader[row["uri"]] += [names[uri] for uri in _cell(row, "broader_uri") if uri in names]
    languages = {
        found[1]
        for name in names.values()
        if (found := _ESCO_LANGUAGE.fullmatch(name)) and name.startswith("understand spoken")
    }
    # ESCO gives some alternative labels to many skills; such a label identifies none. Nor
    # does a stray abbreviation, such as "POS" for a kind of blockchain.
    owners = Counter(
        alias for alias, _ in {(a.lower(), r["uri"]) for r in concepts for a in _cell(r, "aliases")}
    )
    for row in concepts:
        yield Skill(
            name=row["name"][:MAX_LABEL_LENGTH],
            aliases=[
                alias
                for alias in _cell(row, "aliases")
                if owners[alias.lower()] == 1
                and (len(alias) > 4 or alias == _initials(row["name"]))
            ],
            broader=list(dict.fromkeys(broader[row["uri"]])),
            kind=_esco_kind(row, languages),
            source="esco",
        )


def _cell(row: Row, column: str) -> list[str]:
    items = (item.strip() for item in re.split(r"[|\r\n]", row.get(column, "")))
    return [item for item in items if 0 < len(item) <= MAX_LABEL_LENGTH]


def _initials(name: str) -> str:
    return "".join(word[0] for word in re.findall(r"\w+", name)).upper()


def _esco_kind(row: Row, languages: set[str]) -> SkillKind:
    name = row["name"]
    found = _ESCO_LANGUAGE.fullmatch(name)
    if (found[1] if found else name) in languages:
        return "language"
    if row.get("reuse") == "transversal":
        return "transversal"
    # ESCO writes in lower case, except for the names of products.
    words = unqualified(name).split()
    is_product = not words[0].islower() and not words[-1].islower()
    return "tool" if is_product and row.get("kind") == "knowledge" else "skill"


def onet_tools(rows: list[Row]) -> Iterator[Skill]:
    """From "Software Skills" (before 30.3, "Technology Skills") or "Tools Used"."""
    for name in dict.fromkeys(row["example"] for row in rows if row.get("example")):
        found = _SPELT_OUT.fullmatch(name.removesuffix(" software"))
        # The bare abbreviation is left out: across 9,000 tools, most mean other things too.
        aliases = [found[1]] if found and _initials(found[1]) == found[2] else []
        yield Skill(name=name[:MAX_LABEL_LENGTH], aliases=aliases, kind="tool", source="onet")


def onet_elements(rows: list[Row]) -> Iterator[Skill]:
    """From "Content Model Reference", "Knowledge" or the "Skills" tables with ratings."""
    for element, name in dict.fromkeys((row["element_id"], row["element"]) for row in rows):
        if name and _ONET_ELEMENT.fullmatch(element):
            kind: SkillKind = "skill" if element.startswith(("2.C", "2.B.3")) else "transversal"
            yield Skill(name=name[:MAX_LABEL_LENGTH], kind=kind, source="onet")

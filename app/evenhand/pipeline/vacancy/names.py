"""Finds the skills, licences and languages that a requirement names, and which are choices."""

import re
from collections import defaultdict
from itertools import pairwise

from evenhand.pipeline.skills import Repository, SkillLinker, SkillSpan
from evenhand.pipeline.skills.words import is_ordinary
from evenhand.pipeline.vacancy.education import education_asked
from evenhand.pipeline.vacancy.jurisdictions import jurisdictions_in
from evenhand.pipeline.vacancy.words import phrases, table

Groups = list[list[str]]

_AND = re.compile(r"[;:]|\band\b(?! ?/ ?or)|\bas well as\b|\bplus\b|\bwith\b| & ", re.I)
_OR = re.compile(r"\bor\b", re.I)
_EXAMPLES = re.compile(r"\b(?:such as|e\.?g\b|i\.e|like|for example|for instance)\b", re.I)
_ONE_OF = re.compile(r"\b(?:one|any) (?:or more )?of\b|\bat least one\b", re.I)
_SIMILAR = re.compile(
    r"[ ,(]*(?:etc\b|or (?:an? |any )?(?:similar|equivalent|comparable|other|another|the like))",
    re.I,
)
# "Java, Kotlin or something else on the JVM": the list's last choice has no name.
_LAST_CHOICE = re.compile(r"(?: \w+)?(?:, [\w -]{1,30})*,? or\b", re.I)
_NAME = re.compile(
    r"(?<![\w'-])(?!OR\b|AND\b)[a-z]?[A-Z][\w+#&]*(?: (?!OR\b|AND\b)[A-Z][\w+#&]*){0,2}(?![\w'-])"
)
_LARGEST_FAMILY = 60
_COMMA = re.compile(r", |,? (?:and|or|and/or|&) | ?/ ?", re.I)


def names_asked(text: str, linker: SkillLinker, studied: list[str]) -> dict[str, Groups]:
    """By kind: every group is needed, and any one name in it will do."""
    known = linker.spans_in(text)
    kinds: dict[SkillSpan, str] = {span: linker.repository[span.name].kind for span in known}
    spans: dict[str, list[SkillSpan]] = defaultdict(list)
    for span, kind in (kinds | _listed_beside(text, kinds)).items():
        subject = span.name in studied and kind != "licence"
        if not subject and not phrases("circumstance").search(span.name):
            spans["skill" if kind == "tool" else kind].append(span)
    return {
        kind: _groups(sorted(spans[kind], key=lambda span: span.start), text, linker)
        for kind in ("skill", "licence", "language")
    }


def is_proper_name(text: str) -> bool:
    """An abbreviation or a made-up word, as the names of products and certificates are."""
    words = text.split()
    return any(len(w) > 1 and (w.isupper() or not is_ordinary(w.lower())) for w in words)


def supporting(groups: Groups, repository: Repository) -> list[frozenset[str]]:
    """For each group, every name that is evidence of it: PostgreSQL is evidence of SQL."""
    return [frozenset().union(*map(repository.supported_by, group)) for group in groups]


def tools_among(groups: Groups, repository: Repository) -> Groups:
    def is_tool(name: str) -> bool:
        skill = repository.get(name)
        return skill.kind == "tool" if skill else is_proper_name(name)

    return [group for group in groups if all(map(is_tool, group))]


def is_commonplace(name: str, repository: Repository) -> bool:
    """Whether so many people have this, or leave it off a CV, that it says little of anyone."""
    skill = repository.get(name)
    common = table("words")["skills"]["commonplace"]
    if skill is None:
        return False
    return name in common or skill.kind == "transversal" or "Microsoft Office" in skill.broader


def _listed_beside(text: str, known: dict[SkillSpan, str]) -> dict[SkillSpan, str]:
    """Names that the repository lacks, in a list with one that it has: "CPA or CMI"."""
    letters = list(text)
    for span in known:
        letters[span.start : span.end] = "\0" * (span.end - span.start)
    blanked = "".join(letters)
    unknown = [
        SkillSpan(name=name[0], start=name.start(), end=name.end())
        for name in (() if text.isupper() else _NAME.finditer(blanked))
        if is_proper_name(name[0])
        # In "MS Visio" and "Oracle EBS" the word is a part of the known name.
        and " \0" not in blanked[name.end() : name.end() + 2]
        and not (education_asked(name[0])[0] or jurisdictions_in(name[0]))
    ]
    kinds = {span: kind for span, kind in known.items() if kind in ("tool", "licence")}
    spans = sorted([*known, *unknown], key=lambda span: span.start)
    for order in (spans, spans[::-1]):
        for one, other in pairwise(order):
            gap = text[min(one.end, other.end) : max(one.start, other.start)]
            if one in kinds and other not in known and _COMMA.fullmatch(gap):
                kinds[other] = kinds[one]
    return kinds


def _groups(spans: list[SkillSpan], text: str, linker: SkillLinker) -> Groups:
    """Groups "Python and either MySQL or Oracle" as [[Python], [MySQL, Oracle]]."""
    groups: Groups = []
    for run, choice, examples in _runs(spans, text):
        similar = _SIMILAR.match(text, run[-1].end)
        if examples or similar:
            # "Tableau or similar" is also met by another tool of its family.
            names = [span.name for span in run]
            families = [kind for name in names for kind in _family(name, linker.repository)]
            groups.append(names if names[0] in families else names + families)
        elif choice or (run[-1] is spans[-1] and _LAST_CHOICE.match(text, run[-1].end)):
            groups.append([span.name for span in run])
        else:
            for before, span in zip([None, *run], run, strict=False):
                if before is None or text[before.end : span.start].strip() != "/":
                    groups.append([])
                groups[-1].append(span.name)
    return [list(group) for group in dict.fromkeys(tuple(dict.fromkeys(g)) for g in groups)]


def _family(name: str, repository: Repository) -> list[str]:
    """The kind of tool that this is, unless that is as wide as "Programming"."""
    skill = repository.get(name)
    broader = skill.broader[:1] if skill and skill.kind == "tool" else []
    return [kind for kind in broader if 1 < len(repository.supported_by(kind)) <= _LARGEST_FAMILY]


def _runs(spans: list[SkillSpan], text: str) -> list[tuple[list[SkillSpan], bool, bool]]:
    """Each list in the text, whether it offers a choice, and whether it only gives examples."""
    runs: list[tuple[list[SkillSpan], bool, bool]] = []
    after_or = False
    for span in spans:
        run, choice, examples = runs[-1] if runs else ([], False, False)
        gap = text[run[-1].end if run else 0 : span.start]
        # In "databases such as MySQL and Oracle" an example stands for the name before it.
        opens = bool(_EXAMPLES.search(gap))
        one_of = bool(_ONE_OF.search(gap))
        examples = opens or (examples and not re.search(r"[;)]", gap))
        # "Java or Kotlin, Spring": a list of alternatives ends with the one after "or".
        closed = choice and not examples and after_or and gap.strip() == ","
        was_or, after_or = after_or, bool(run and _OR.search(gap))
        # "Any of Java, Scala and Go" is one list, but "Java or Go and Docker" is two.
        joined = (examples and not opens) or (choice and not was_or and gap.strip(", ") == "and")
        if not run or closed or one_of or (_AND.search(gap) and not joined):
            runs.append(([span], one_of, examples))
        else:
            run.append(span)
            runs[-1] = (run, choice or after_or, examples)
    return runs

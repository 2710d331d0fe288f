"""Has the LLM settle doubtful skill mentions, by choosing among the retrieved entries or none."""

from evenhand.pipeline.passage import Passage
from evenhand.pipeline.skills import Candidate, Doubt
from evenhand.pipeline.skills.words import stem_set, stems_in
from evenhand.pipeline.summary.notes import as_note
from evenhand.pipeline.summary.result import SuggestedSkill
from evenhand.pipeline.summary.tasks import Llm, task
from evenhand.pipeline.summary.wording import listed, words

# Each costs about a sixth as much as the summary itself.
DOUBTS = 2
CHOICES = 3
# This near in meaning, a line need not hold the words of the skill's name.
CLOSE = 0.715
# This near, it may lack the name's action: "negotiated with vendors" for vendor management.
NEAR = 0.67


def choose(llm: Llm, line: str, names: list[str]) -> str | None:
    """Small models favour a place in the list, so a choice must survive reversing it."""
    orders = dict.fromkeys(["; ".join(names), "; ".join(reversed(names))])
    questions = [f"Skills: {order}\nLine: {line}" for order in orders]
    answers = llm.answer(task("choose"), questions, [f"{name}." for name in [*names, "none"]])
    chosen = {answer.rstrip(".").casefold() for answer in answers}
    return next((name for name in names if chosen == {name.rstrip(".").casefold()}), None)


def plausible(line: str, candidates: list[Candidate]) -> list[str]:
    """Small models seldom answer "none", so they are offered only what the line may well show."""
    said = stems_in(line)

    def is_worded(candidate: Candidate) -> bool:
        stems = stems_in(candidate.name)
        spared = stem_set("actions") if candidate.similarity >= NEAR else frozenset()
        return bool(stems & said) and stems - said <= spared

    # Helping with something, or attending it, does not show the skill.
    if (verb := words(line)[0].verb) and verb.base in listed("sharing"):
        return []
    names = [c.name for c in candidates if c.similarity >= CLOSE or is_worded(c)]
    return names[:CHOICES]


def suggest(llm: Llm, passages: list[Passage], doubts: list[Doubt]) -> list[SuggestedSkill]:
    asked: dict[str, tuple[list[str], str]] = {}
    for doubt in doubts:
        note = as_note(passages, doubt.passage)
        if note and len(asked) < DOUBTS and (names := plausible(note, doubt.candidates)):
            asked[note] = (names, passages[doubt.passage].text)
    evidence: dict[str, list[str]] = {}
    for note, (names, text) in asked.items():
        if name := choose(llm, note, names):
            evidence.setdefault(name, []).append(text)
    return [SuggestedSkill(name=name, evidence=texts) for name, texts in evidence.items()]

"""Adds, edits and deletes one skill, refusing what would leave the repository ambiguous."""

from uuid import UUID

from evenhand.pipeline.skills import Repository, Skill
from evenhand.pipeline.skills.repository import fold
from evenhand.pipeline.skills.words import needs_context
from evenhand.service.problems import Problem
from evenhand.service.skills.schemas import SkillCreate, SkillUpdate, skill_id


def find_skill(repository: Repository, id: UUID) -> Skill:
    for skill in repository:
        if skill_id(skill) == id:
            return skill
    raise Problem(404, "There is no skill with this id.")


def added(repository: Repository, sent: SkillCreate) -> Repository:
    if known := repository.resolve(sent.name):
        raise Problem(409, f"This is a name of the skill {skill_id(known)}. Edit that one.")
    return _with(repository, Skill(name=sent.name), Skill(**dict(sent)))


def edited(repository: Repository, id: UUID, sent: SkillUpdate) -> Repository:
    old = find_skill(repository, id)
    new = old.model_copy(update=sent.model_dump(exclude_unset=True))
    if old.ambiguous is not None:
        guarded = [
            label
            for label in new.labels
            if (label in old.ambiguous if label in old.labels else needs_context(label))
        ]
        new = new.model_copy(update={"ambiguous": guarded})
    return _with(repository, old, new)


def deleted(repository: Repository, id: UUID) -> Repository:
    """What was narrower than the skill moves up, so PostgreSQL still supports Databases."""
    gone = find_skill(repository, id)

    def relinked(skill: Skill) -> Skill:
        kept = [label for label in skill.broader if repository.resolve(label) is not gone]
        if kept == skill.broader:
            return skill
        return skill.model_copy(update={"broader": list(dict.fromkeys(kept + gone.broader))})

    return Repository(relinked(skill) for skill in repository if skill is not gone)


def _with(repository: Repository, old: Skill, new: Skill) -> Repository:
    for place, alias in enumerate(new.aliases):
        owner = repository.resolve(alias)
        if owner and owner is not old and fold(alias) not in map(fold, old.aliases):
            raise Problem(409, f"`aliases[{place}]` is a name of the skill {skill_id(owner)}.")
    narrower = repository.supported_by(old.name)
    for place, label in enumerate(new.broader):
        if label in old.broader:
            continue
        if not (broader := repository.resolve(label)):
            raise Problem(422, f"`broader[{place}]` is not in the repository. Add it first.")
        if broader.name in narrower:
            raise Problem(422, f"`broader[{place}]` is this skill, or is narrower than it.")
    return Repository([*(skill for skill in repository if skill is not old), new])

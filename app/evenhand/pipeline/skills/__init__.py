"""The skills repository, and linking text to its entries by alias and by meaning."""

from evenhand.pipeline.skills.importing import SkillImportError, import_skills, import_skills_file
from evenhand.pipeline.skills.linker import SkillLinker
from evenhand.pipeline.skills.repository import Repository
from evenhand.pipeline.skills.types import (
    Candidate,
    Doubt,
    FoundSkill,
    Mention,
    Skill,
    SkillKind,
    SkillSpan,
)

__all__ = [
    "Candidate",
    "Doubt",
    "FoundSkill",
    "Mention",
    "Repository",
    "Skill",
    "SkillImportError",
    "SkillKind",
    "SkillLinker",
    "SkillSpan",
    "import_skills",
    "import_skills_file",
]

"""Finds the modules that each resource's folder may have: endpoints, tables and tasks."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

# In the order of the work, which is the order of the routes within each tag.
RESOURCES = (
    "vacancies",
    "cvs",
    "imports",
    "screenings",
    "summaries",
    "exports",
    "search",
    "candidates",
    "privacy",
    "demographics",
    "audits",
    "technical_file",
    "skills",
    "models",
    "reprocessing",
    "events",
    "webhooks",
    "keys",
    "idempotency",
    "health",
    "pages",
    "demo",
)


def modules_named(name: str) -> list[ModuleType]:
    """Importing them is what registers their tables or jobs."""
    folders = [f"{__package__}.{resource}" for resource in RESOURCES]
    paths = [f"{folder}.{name}" for folder in folders if find_spec(folder)]
    return [import_module(path) for path in paths if find_spec(path)]

"""A decision is about what the recruiter saw, so each form says what that was."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from starlette.datastructures import FormData


def seen(screening: dict[str, Any]) -> str:
    """Changes with a colleague's decision, a newer CV, and a first or a new score."""
    return " ".join(str(screening[name]) for name in ("outcome", "cv_id", "score"))


def picked(form: FormData) -> dict[str, str]:
    """What was seen of each ticked screening, by its id.

    The id is the box's name, or the Back button would tick whoever now stands in its place.
    """
    boxes = {}
    for name, value in form.items():
        with suppress(ValueError):
            boxes[str(UUID(name))] = str(value)
    return boxes

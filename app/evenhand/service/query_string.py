"""Refuses a query that would be half read: a misspelt filter would list everyone."""

from collections.abc import Iterator
from typing import get_args, get_origin

from fastapi import Request
from fastapi.dependencies.models import Dependant

from evenhand.service.problems import Problem


def check_query(request: Request) -> None:
    if not (sent := request.query_params):
        return
    repeatable = dict(_parameters(request.scope["route"].dependant))
    for name in sent:
        if name not in repeatable:
            known = ", ".join(f"`{each}`" for each in sorted(repeatable))
            hint = f"It takes only {known}." if known else "It takes none."
            raise Problem(422, f"The query has a parameter that this route does not know. {hint}")
        if len(sent.getlist(name)) > 1 and not repeatable[name]:
            raise Problem(422, f"Send `{name}` only once.")


def _parameters(dependant: Dependant) -> Iterator[tuple[str, bool]]:
    """Each one's name, and whether it is a list."""
    for field in dependant.query_params:
        kind = field.field_info.annotation
        yield field.alias, list in map(get_origin, (kind, *get_args(kind)))
    for each in dependant.dependencies:
        yield from _parameters(each)

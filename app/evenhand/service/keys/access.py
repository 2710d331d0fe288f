"""Which roles may call an endpoint. An administrator may call them all."""

from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from evenhand.roles import Role
from evenhand.service.keys.tables import Key
from evenhand.service.problems import Problem
from evenhand.service.query_string import check_query

_bearer = HTTPBearer(
    auto_error=False, scheme_name="Key", description="Paste a key. It starts with `eh_`."
)


def allow(*roles: Role) -> Any:
    allowed = (Role.ADMIN, *roles)

    # The gate has checked the key. Depending on the scheme puts it in the OpenAPI document.
    async def caller(request: Request, _: Annotated[object, Depends(_bearer)]) -> Key:
        key: Key = request.state.key
        if key.role not in allowed:
            raise Problem(403, f"This needs a key with one of these roles: {', '.join(allowed)}.")
        check_query(request)
        return key

    return Depends(caller)


Admin = Annotated[Key, allow()]
HrSystem = Annotated[Key, allow(Role.INTEGRATION)]
Hiring = Annotated[Key, allow(Role.INTEGRATION, Role.RECRUITER)]
Auditor = Annotated[Key, allow(Role.AUDITOR)]
LogReader = Annotated[Key, allow(Role.INTEGRATION, Role.AUDITOR)]
# Only for routes that return nothing about a candidate, since auditors read demographics.
AnyRole = Annotated[Key, allow(Role.INTEGRATION, Role.RECRUITER, Role.AUDITOR)]


def can_read_candidates(key: Key) -> bool:
    """False for auditors: a score, a decision or a date would join a candidate to an audit row."""
    return key.role != Role.AUDITOR


def external_id_for(key: Key, external_id: str | None) -> str | None:
    """An HR system's id may be an e-mail address, so those who work blind are not shown it."""
    return external_id if key.role in (Role.ADMIN, Role.INTEGRATION) else None

from datetime import datetime
from uuid import UUID

from fastapi import APIRouter
from pydantic import ConfigDict, Field
from sqlalchemy import select

from evenhand.roles import Role
from evenhand.service.database.base import now
from evenhand.service.dependencies import AppRuntime
from evenhand.service.events.service import record
from evenhand.service.fields import Input, Label, Moment, Output
from evenhand.service.keys.access import Admin
from evenhand.service.keys.service import create_key
from evenhand.service.keys.tables import Key
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import find

router = APIRouter(tags=["Keys"])


class KeyCreate(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"role": "recruiter", "name": "Robin Example"}]}
    )

    role: Role
    name: Label | None = Field(default=None, description="The person or system that will hold it.")
    expires_at: Moment | None = None


class KeyRead(Output):
    id: UUID
    name: str
    role: Role
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class KeyCreated(KeyRead):
    key: str = Field(description="Shown only now. Evenhand keeps just its hash.")


@router.post("/keys", status_code=201, summary="Make a key")
def add_key(runtime: AppRuntime, caller: Admin, body: KeyCreate) -> KeyCreated:
    with runtime.transaction() as session:
        name = body.name or body.role
        key, secret = create_key(session, body.role, name, body.expires_at, caller.id)
        return KeyCreated(key=secret, **dict(KeyRead.model_validate(key)))


@router.get("/keys", summary="List keys")
def list_keys(runtime: AppRuntime, _: Admin, paging: PagingParameters) -> Page[KeyRead]:
    with runtime.transaction() as session:
        return paging.page(session, select(Key), KeyRead.model_validate, Key.created_at, Key.id)


@router.delete("/keys/{id}", status_code=204, summary="Revoke a key")
def revoke_key(runtime: AppRuntime, caller: Admin, id: UUID) -> None:
    with runtime.transaction() as session:
        key = find(session, Key, id)
        if key.revoked_at is None:
            key.revoked_at = now()
            record(session, "key.revoked", key_id=caller.id, id=id)

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.pipeline.skills import (
    Repository,
    Skill,
    SkillImportError,
    SkillKind,
    import_skills_file,
)
from evenhand.pipeline.skills.repository import fold
from evenhand.pipeline.skills.types import SkillDomain, SkillSource
from evenhand.service.dependencies import AppRuntime
from evenhand.service.fields import Input, Label
from evenhand.service.imports.forms import file_form, read_file_form
from evenhand.service.keys.access import Admin, AnyRole
from evenhand.service.keys.tables import Key
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import Problem, find
from evenhand.service.runtime import Runtime
from evenhand.service.skills import edits
from evenhand.service.skills.changes import change
from evenhand.service.skills.schemas import (
    SkillCreate,
    SkillRead,
    SkillUpdate,
    UnlinkedSkillRead,
    VersionRead,
)
from evenhand.service.skills.store import latest_version, load_repository
from evenhand.service.skills.tables import SkillVersion
from evenhand.service.skills.tasks import enqueue_encoding
from evenhand.service.skills.unlinked import count_unlinked_skills

router = APIRouter(tags=["Skills"])

SEARCH_RESULTS = 100
FILE = "ESCO's or O*NET's download (the ZIP, or one file), or your own CSV or XLSX."
PENDING = {"model": VersionRead, "description": "Stored. In use once its labels are encoded."}


@lru_cache(maxsize=1)
def _repository_at(runtime: Runtime, version: int) -> Repository:
    with runtime.transaction() as session:
        return load_repository(session, version)


def _latest(runtime: Runtime) -> Repository:
    with runtime.transaction() as session:
        version = latest_version(session)
    return _repository_at(runtime, version)


def _version(session: Session, number: int) -> VersionRead:
    if number:
        return VersionRead.of(find(session, SkillVersion, number))
    starter = Repository.starter()
    counts = {"added": len(starter), "changed": 0, "deleted": 0, "skills": len(starter)}
    row = SkillVersion(number=0, version=starter.version, action="starter", ready=True, **counts)
    return VersionRead.of(row)


def _change(
    runtime: Runtime, key: Key, action: str, edit: Callable[[Repository], Repository]
) -> VersionRead:
    encoder = runtime.assessor().encoder
    with runtime.transaction() as session:
        try:
            version = change(session, encoder, action, edit, key.id)
        except SkillImportError as error:
            raise Problem(422, str(error)) from None
        if version is None:
            nothing = {"added": 0, "changed": 0, "deleted": 0}
            return _version(session, latest_version(session)).model_copy(update=nothing)
        if not version.ready:
            enqueue_encoding(session)
        return VersionRead.of(version)


@router.get("/skills", summary="List or search the skills")
def list_skills(
    runtime: AppRuntime,
    _: AnyRole,
    q: Annotated[Label | None, Query(description="Search by name, alias and meaning.")] = None,
    domain: SkillDomain | None = None,
    kind: SkillKind | None = None,
    source: SkillSource | None = None,
    cursor: Annotated[str | None, Query(description="The previous page's `next_cursor`.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Page[SkillRead]:
    """In order of name; with `q`, the best 100 at most, best first."""
    repository = _latest(runtime)
    if q:
        found = runtime.assessor().linker.search(q, SEARCH_RESULTS)
        ranked = [repository.resolve(q), *(repository.get(each.name) for each in found)]
        skills = {skill.name: skill for skill in ranked if skill}.values()
        keyed = {f"{place:04}": skill for place, skill in enumerate(skills)}
    else:
        keyed = {fold(skill.name): skill for skill in repository}
    try:
        last = bytes.fromhex(cursor or "").decode()
    except ValueError:
        raise Problem(422, "`cursor` must be a `next_cursor` from this list.") from None
    keys = sorted(
        key
        for key, skill in keyed.items()
        if key > last
        and domain in (None, skill.domain)
        and kind in (None, skill.kind)
        and source in (None, skill.source)
    )
    return Page(
        items=[SkillRead.of(keyed[key]) for key in keys[:limit]],
        next_cursor=keys[limit - 1].encode().hex() if len(keys) > limit else None,
    )


@router.get("/skills/unlinked", summary="List the commonest skills that the repository lacks")
def list_unlinked_skills(
    runtime: AppRuntime, _: Admin, limit: Annotated[int, Query(ge=1, le=1000)] = 50
) -> Page[UnlinkedSkillRead]:
    """The `limit` entries of `unlinked_skills` that most candidates have. There is one page."""
    repository = _latest(runtime)
    with runtime.transaction() as session:
        return Page(items=count_unlinked_skills(session, repository)[:limit], next_cursor=None)


@router.post("/skills", status_code=201, summary="Add a skill")
def add_skill(runtime: AppRuntime, key: Admin, body: SkillCreate) -> SkillRead:
    """Each change makes a version, and stored CVs are read again with it in the background."""
    _change(runtime, key, "add", lambda repository: edits.added(repository, body))
    return SkillRead.of(Skill(**dict(body)))


@router.post(
    "/skills/import",
    summary="Import ESCO, O*NET or your own list",
    openapi_extra=file_form(FILE, Input),
    responses={202: PENDING},
)
async def import_skills(
    runtime: AppRuntime, key: Admin, request: Request, response: Response
) -> VersionRead:
    """Your own list needs a column `skill`, and may have `aliases`, `broader`, `domain`, `kind`
    and `phrasings`. A known skill is extended; nothing is deleted."""
    data, _ = await read_file_form(request, Input)
    try:
        skills = await run_in_threadpool(import_skills_file, "The file", data)
    except SkillImportError as error:
        raise Problem(422, str(error)) from None
    version = await run_in_threadpool(_change, runtime, key, "import", lambda r: r.merged(skills))
    response.status_code = 200 if version.status == "ready" else 202
    return version


@router.get("/skills/versions", summary="List the changes to the skills")
def list_versions(runtime: AppRuntime, _: AnyRole, paging: PagingParameters) -> Page[VersionRead]:
    with runtime.transaction() as session:
        return paging.page(session, select(SkillVersion), VersionRead.of, SkillVersion.number)


@router.get("/skills/versions/{number}", summary="Read one version")
def get_version(runtime: AppRuntime, _: AnyRole, number: int) -> VersionRead:
    with runtime.transaction() as session:
        return _version(session, number)


@router.post("/skills/versions/{number}/restore", summary="Go back to a version")
def restore_version(runtime: AppRuntime, key: Admin, number: int) -> VersionRead:
    """It makes a new version with the same skills. 0 is the starter."""
    with runtime.transaction() as session:
        earlier = load_repository(session, _version(session, number).number)
    return _change(runtime, key, f"restore {number}", lambda _: earlier)


@router.get("/skills/{id}", summary="Read a skill")
def get_skill(runtime: AppRuntime, _: AnyRole, id: UUID) -> SkillRead:
    return SkillRead.of(edits.find_skill(_latest(runtime), id))


@router.patch("/skills/{id}", summary="Edit a skill")
def edit_skill(runtime: AppRuntime, key: Admin, id: UUID, body: SkillUpdate) -> SkillRead:
    _change(runtime, key, "edit", lambda repository: edits.edited(repository, id, body))
    return get_skill(runtime, key, id)


@router.delete("/skills/{id}", status_code=204, summary="Delete a skill")
def delete_skill(runtime: AppRuntime, key: Admin, id: UUID) -> None:
    _change(runtime, key, "delete", lambda repository: edits.deleted(repository, id))

from uuid import UUID

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from evenhand.audit.categories import is_unrecognised
from evenhand.service.demographics.schemas import Declaration, ImportFields, ImportReceipt, Receipt
from evenhand.service.demographics.service import declare, import_declarations
from evenhand.service.dependencies import AppRuntime
from evenhand.service.imports.forms import file_form, read_file_form
from evenhand.service.keys.access import HrSystem

router = APIRouter(tags=["Candidates"])


@router.put("/candidates/{id}/demographics", summary="Send what a candidate declared")
def put_demographics(runtime: AppRuntime, key: HrSystem, id: UUID, body: Declaration) -> Receipt:
    """Replaces earlier answers. They never touch a score, and only audits read them."""
    answers = body.model_dump(exclude_none=True)
    answers = answers.pop("other") | answers
    with runtime.transaction() as session:
        groups = declare(session, id, answers, key.id)
    unrecognised = [name for name, group in groups.items() if is_unrecognised(group)]
    return Receipt(recorded=list(groups), unrecognised=unrecognised)


@router.post(
    "/demographics/import",
    summary="Send many candidates' declarations as a file",
    openapi_extra=file_form("CSV or XLSX, of up to 100,000 rows.", ImportFields),
)
async def import_demographics(
    runtime: AppRuntime, key: HrSystem, request: Request
) -> ImportReceipt:
    """A row has a candidate's id, yours or ours, and may come before their CV does.

    An empty or unrecognised cell keeps a recognised answer. A refused file stores nothing.
    """
    data, fields = await read_file_form(request, ImportFields)
    return await run_in_threadpool(import_declarations, runtime, data, fields, key.id)

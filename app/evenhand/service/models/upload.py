"""Reads a request for training: a form with a file, or JSON or nothing for the stored history."""

from typing import Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from evenhand.errors import UserError
from evenhand.service.cvs.upload import file_schema
from evenhand.service.problems import Problem
from evenhand.training.labels import read_labelled
from evenhand.training.options import Options

_LISTS = ("domains", "groups")
_FILE = file_schema(
    "CSV, XLSX or JSON Lines with `text` and `label`; or a ZIP of label folders, "
    "or of a table with `file` and `label` and those files."
)
# An empty example stops Swagger UI from filling in, and sending, a made-up value.
_FORM = Options.model_json_schema()["properties"] | {
    name: {"type": "string", "description": Options.model_fields[name].description, "example": ""}
    for name in _LISTS
}
_SCHEMA = {"type": "object", "properties": {"file": _FILE} | _FORM}
# JSON is left out: on a switch to it, Swagger UI would send the form's fields, `file` included.
REQUEST_BODY = {"content": {"multipart/form-data": {"schema": _SCHEMA}}}


async def read_request(request: Request) -> tuple[Options, bytes | None]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    data = None
    try:
        if kind in ("multipart/form-data", "application/x-www-form-urlencoded"):
            fields, data = await _from_form(request)
            options = Options.model_validate(fields)
        elif (body := await request.body()) and kind != "application/json":
            raise Problem(415, "Send multipart/form-data with `file`, or JSON options alone.")
        else:
            options = Options.model_validate_json(body or "{}")
        if data is not None:
            # What can be refused without reading the CVs is refused at once.
            await run_in_threadpool(read_labelled, data, options)
        elif options.domains or options.groups:
            raise Problem(422, "`domains` and `groups` describe a file: attach it as `file`.")
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    except UserError as error:
        raise Problem(422, str(error)) from None
    return options, data


async def _from_form(request: Request) -> tuple[dict[str, Any], bytes | None]:
    async with request.form(max_fields=150) as form:
        # Browsers send a field that was left empty as "", or as a file without a name.
        files = [file for file in form.getlist("file") if getattr(file, "filename", file)]
        if len(files) > 1 or (files and not isinstance(files[0], UploadFile)):
            raise Problem(422, "Attach one file, in the field `file`. Put several in a ZIP.")
        fields: dict[str, Any] = {k: v for k, v in form.items() if k != "file" and v}
        fields |= {name: list(filter(None, form.getlist(name))) for name in _LISTS}
        return fields, await files[0].read() if files and isinstance(files[0], UploadFile) else None

"""Reads an upload from a multipart form or from JSON, after the key has been checked."""

import base64
import binascii
import unicodedata
from typing import Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError
from starlette.datastructures import FormData, UploadFile

from evenhand.pipeline.read import MAX_BYTES
from evenhand.service.cvs.schemas import Upload, UploadFields
from evenhand.service.fields import Label
from evenhand.service.problems import Problem

# Base64 adds a third, and line breaks in it a little more.
MAX_UPLOAD_BODY = MAX_BYTES * 3 // 2
TOO_LARGE = f"A CV may be at most {MAX_BYTES // 2**20} MB. Send a smaller file."
_EXAMPLE = b"Robin Example\n\nAccountant, 2019 - 2025\nRan the month-end close in Excel."


class JsonUpload(UploadFields):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"content": base64.b64encode(_EXAMPLE).decode()}]}
    )

    content: str = Field(
        validation_alias=AliasChoices("content", "file"), description="The file, in base64."
    )
    filename: Label | None = None
    content_type: str | None = Field(default=None, description="Not needed: content decides.")


def file_schema(description: str) -> dict[str, Any]:
    return {"type": "string", "format": "binary", "description": description}


def form_schema(name: str, file: dict[str, Any], others: type[BaseModel]) -> dict[str, Any]:
    """For a form that its endpoint reads itself, so that the key is checked before the body."""
    own_first = sorted(others.model_fields, key=lambda each: each not in others.__annotations__)
    # An empty example stops Swagger UI from filling in, and sending, a made-up value.
    fields = {
        each: {
            "type": "string",
            "description": others.model_fields[each].description,
            "example": "",
        }
        for each in own_first
    }
    schema = {"type": "object", "required": [name], "properties": {name: file, **fields}}
    return {"multipart/form-data": {"schema": schema}}


def form_fields[ModelT: BaseModel](form: FormData, model: type[ModelT], but: str) -> ModelT:
    for name in model.model_fields:
        if len(set(form.getlist(name)) - {""}) > 1:
            raise Problem(422, f"Send `{name}` only once.")
    # Browsers send a field that was left empty as "".
    fields = {name: value for name, value in form.multi_items() if name != but and value}
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def one_file(form: FormData) -> UploadFile:
    files = form.getlist("file")
    if len(files) != 1 or not isinstance(files[0], UploadFile):
        raise Problem(422, "Attach exactly one file, in the field `file`.")
    return files[0]


def tidy_filename(sent: str | None) -> str | None:
    # macOS writes a letter and its accent apart, and a file's name may be a candidate's id.
    name = unicodedata.normalize("NFC", sent or "")
    return name.replace("\x00", "")[-255:].strip() or None


REQUEST_BODY = {
    "required": True,
    "content": {
        **form_schema(
            "file", file_schema("PDF, scan, photo, DOCX, ODT, RTF, HTML or text."), UploadFields
        ),
        "application/json": {"schema": JsonUpload.model_json_schema()},
    },
}


async def read_upload(request: Request) -> Upload:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if kind == "multipart/form-data":
            upload = await _from_form(request)
        elif kind == "application/json":
            upload = await _from_json(request)
        else:
            raise Problem(415, "Send multipart/form-data with `file`, or JSON with `content`.")
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    if len(upload.content) > MAX_BYTES:
        raise Problem(413, TOO_LARGE)
    return upload


async def _from_form(request: Request) -> Upload:
    async with request.form(max_fields=20) as form:
        file, fields = one_file(form), form_fields(form, UploadFields, but="file")
        filename = tidy_filename(file.filename)
        return Upload(**dict(fields), filename=filename, content=await file.read())


async def _from_json(request: Request) -> Upload:
    # Not `request.body()`, which would keep a copy until the request ends.
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
    return await run_in_threadpool(_decode_json_upload, body)


def _decode_json_upload(body: bytearray) -> Upload:
    """Side effect: empties `body`. Each copy of the file is freed once the next one exists."""
    fields = JsonUpload.model_validate_json(body).model_dump(exclude={"content_type"})
    body.clear()
    try:
        encoded = "".join(fields.pop("content").split()).replace("-", "+").replace("_", "/")
        content = binascii.a2b_base64(encoded, strict_mode=True)
    except ValueError:
        raise Problem(422, "`content` must be the file in base64.") from None
    return Upload(**fields, content=content)

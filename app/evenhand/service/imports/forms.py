"""A form with one file. Its endpoint reads it, so that the key's role is checked first."""

from typing import Any

from fastapi import Request
from pydantic import BaseModel

from evenhand.service.cvs.upload import file_schema, form_fields, form_schema, one_file


def file_form(description: str, fields: type[BaseModel]) -> dict[str, Any]:
    """What the OpenAPI document says of it."""
    content = form_schema("file", file_schema(description), fields)
    return {"requestBody": {"required": True, "content": content}}


async def read_file_form[FieldsT: BaseModel](
    request: Request, fields: type[FieldsT]
) -> tuple[bytes, FieldsT]:
    async with request.form(max_fields=20) as form:
        return await one_file(form).read(), form_fields(form, fields, but="file")

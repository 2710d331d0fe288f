from typing import Literal

from fastapi import APIRouter, Response

from evenhand.service.dependencies import AppRuntime
from evenhand.service.downloads import download
from evenhand.service.keys.access import Auditor

router = APIRouter(tags=["Audits"])

MEDIA_TYPES = {"html": "text/html", "pdf": "application/pdf"}


@router.get(
    "/technical-file.{extension}",
    summary="Download the technical file for the EU AI Act",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
def get_technical_file(
    runtime: AppRuntime, key: Auditor, extension: Literal["html", "pdf"]
) -> Response:
    """It follows Annex IV and Article 13, with today's versions, settings and latest audits.

    It marks what the employer must fill in, and claims no compliance.
    """
    # Imported here because the fonts are slow to load.
    from evenhand.audit.render import to_html, to_pdf
    from evenhand.service.technical_file.document import build_document

    document = build_document(runtime, key.id)
    content = to_pdf(document) if extension == "pdf" else to_html(document).encode()
    return download(content, f"technical-file.{extension}", MEDIA_TYPES[extension])

"""Files as responses."""

from urllib.parse import quote

from fastapi import Response


def download(
    content: bytes, filename: str, media_type: str = "application/octet-stream"
) -> Response:
    return Response(content, media_type=media_type, headers=build_attachment_headers(filename))


def build_attachment_headers(filename: str) -> dict[str, str]:
    """Always an attachment: an uploaded page must never run in the service's origin."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(filename, safe='')}"}

"""E-mails (.eml and Outlook's .msg) and MHTML. An e-mail is read as the one CV that it holds."""

import email
import email.policy
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from email.message import MIMEPart

import olefile

from evenhand.pipeline.document import Line
from evenhand.pipeline.read import limits
from evenhand.pipeline.read.cues import YEAR, is_heading
from evenhand.pipeline.read.errors import report_as_damaged
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.plain_text import read_text
from evenhand.pipeline.read.signatures import is_image
from evenhand.pipeline.read.web_page import read_html
from evenhand.pipeline.review import NeedsReview
from evenhand.text.decoding import decode_text

type FileReader = Callable[[bytes, Findings], list[Line]]

# A smaller image is a logo or an icon.
MIN_IMAGE_BYTES = 10_000
# Thresholds for `_score_structure`.
MIN_CV_SCORE = 4
CLEAR_CV_SCORE = 6
# Two attachments that share this fraction of their words are one CV in two formats.
MIN_COPY_SIMILARITY = 0.8
_IGNORED_TYPES = re.compile(r"vcard|calendar|/ics|signature|pgp-keys|delivery-status")
# Streams of a .msg file, named by MAPI property id and type.
_MSG_PROPERTIES = "__properties_version1.0"
_MSG_ATTACHMENT = "__substg1.0_37010102"
_MSG_UNICODE_BODY = "__substg1.0_1000001F"
_MSG_ANSI_BODY = "__substg1.0_1000001E"


@dataclass(slots=True)
class _Part:
    lines: list[Line]
    findings: Findings


def read_mime(data: bytes, findings: Findings, read_file: FileReader) -> list[Line]:
    limits.check(data.count(b"\n--") + data.count(b"\r--"), limits.MAX_MIME_PARTS, "MIME parts")
    with report_as_damaged(RecursionError):
        message = email.message_from_bytes(data, policy=email.policy.default)
        parts = [part for part in message.walk() if not part.is_multipart()]
    body = message.get_body(("html", "plain"))
    is_web_archive = not any(name in message for name in ("To", "Received", "Message-ID"))
    is_web_archive &= not any(part.is_attachment() for part in parts)
    if body is not None and is_web_archive and body.get_content_subtype() == "html":
        return _read_body(body, findings)
    attachments = [_get_payload(part) for part in parts if part is not body and _is_file(part)]
    body_part = _Part([], Findings())
    if body is not None:
        body_part.lines = _read_body(body, body_part.findings)
    return _select_cv(attachments, body_part, findings, read_file)


def is_outlook_message(data: bytes) -> bool:
    if _MSG_PROPERTIES.encode("utf-16-le") not in data:
        return False
    with report_as_damaged(OSError, ValueError), olefile.OleFileIO(io.BytesIO(data)) as storage:
        return bool(storage.exists(_MSG_PROPERTIES))


def read_outlook_message(data: bytes, findings: Findings, read_file: FileReader) -> list[Line]:
    text = ""
    with report_as_damaged(OSError, ValueError), olefile.OleFileIO(io.BytesIO(data)) as storage:
        # The attachments of a forwarded message are deeper in the same tree.
        paths = [path for path in storage.listdir() if path[-1] == _MSG_ATTACHMENT]
        limits.check(len(paths), limits.MAX_MIME_PARTS, "attachments")
        attachments = [storage.openstream(path).read() for path in paths]
        if storage.exists(_MSG_UNICODE_BODY):
            text = storage.openstream(_MSG_UNICODE_BODY).read().decode("utf-16-le", "replace")
        elif storage.exists(_MSG_ANSI_BODY):
            text = decode_text(storage.openstream(_MSG_ANSI_BODY).read().rstrip(b"\0")) or ""
    attachments = [file for file in attachments if not file.startswith(b"BEGIN:V")]
    body = _Part(read_text(text, Findings()), Findings())
    return _select_cv(attachments, body, findings, read_file)


def _is_file(part: MIMEPart) -> bool:
    is_named = part.is_attachment() or bool(part.get_filename())
    is_binary = part.get_content_maintype() != "text"
    return (is_named or is_binary) and not _IGNORED_TYPES.search(part.get_content_type())


def _get_payload(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _read_body(body: MIMEPart, findings: Findings) -> list[Line]:
    try:
        text = _get_payload(body).decode(body.get_content_charset(""))
    except LookupError, UnicodeError:  # the charset is missing, unknown or wrong
        text = decode_text(_get_payload(body)) or ""
    return (read_html if body.get_content_subtype() == "html" else read_text)(text, findings)


def _select_cv(
    attachments: list[bytes], body: _Part, findings: Findings, read_file: FileReader
) -> list[Line]:
    """Return the first that is a CV: an attached document, the attached images, or `body`."""
    files = list(dict.fromkeys(attachments))
    errors: list[NeedsReview] = []

    def read_parts(files: list[bytes]) -> list[_Part]:
        parts = []
        for file in files:
            # Limits apply to the whole e-mail, and flags only to the part that is selected.
            part_findings = replace(findings, flags=set(), unread=[])
            try:
                parts.append(_Part(read_file(file, part_findings), part_findings))
                errors.extend(part_findings.unread)
            except NeedsReview as error:
                if error.reason in ("too_large", "multiple_cvs"):
                    raise
                errors.append(error)
            findings.characters = part_findings.characters
            findings.ocr_pages = part_findings.ocr_pages
            findings.inserted_files = part_findings.inserted_files
        return parts

    documents = read_parts([file for file in files if not is_image(file)])
    if not (cvs := _filter_cvs(documents)):
        images = [file for file in files if is_image(file) and len(file) >= MIN_IMAGE_BYTES]
        cvs = _filter_cvs([_join_pages(read_parts(images))])
    if not cvs and errors:
        raise errors[0]
    if not (cvs := cvs or _filter_cvs([body])):
        raise NeedsReview(
            "no_cv", "No CV was recognised in this e-mail. If it has one, upload that file itself."
        )
    if not all(_is_copy(cvs[0], other) for other in cvs[1:]):
        raise NeedsReview(
            "multiple_cvs",
            f"This e-mail has {len(cvs)} attachments that may be CVs. Upload each CV itself.",
        )
    findings.flags |= cvs[0].findings.flags
    findings.unread += cvs[0].findings.unread
    return cvs[0].lines


def _join_pages(pages: list[_Part]) -> _Part:
    joined = _Part([], Findings())
    for page_index, page in enumerate(pages):
        joined.lines += (replace(line, page=page_index) for line in page.lines)
        joined.findings.flags |= page.findings.flags
        joined.findings.unread += page.findings.unread
    return joined


def _filter_cvs(parts: list[_Part]) -> list[_Part]:
    """Return the parts that are clearly CVs or, if there are none, those that may be."""
    scores = list(map(_score_structure, parts))
    threshold = CLEAR_CV_SCORE if max(scores, default=0) >= CLEAR_CV_SCORE else MIN_CV_SCORE
    return [part for part, score in zip(parts, scores, strict=True) if score >= threshold]


def _score_structure(part: _Part) -> int:
    """Score 3 per section heading and 1 per dated line. A letter has few of either."""
    headings = {line.text.lower() for line in part.lines if is_heading(line.text)}
    dated_count = sum(len(line.text) < 120 and bool(YEAR.search(line.text)) for line in part.lines)
    return 3 * len(headings) + dated_count


def _is_copy(first: _Part, second: _Part) -> bool:
    first_words, second_words = (
        {word for line in part.lines for word in re.findall(r"\w+", line.text.lower())}
        for part in (first, second)
    )
    return len(first_words & second_words) >= MIN_COPY_SIMILARITY * len(first_words | second_words)

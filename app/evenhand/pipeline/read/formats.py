"""Tells formats apart by their content. Each one's reader is imported when it is first needed."""

import re
import subprocess
from collections import Counter

from evenhand.pipeline.document import Document, Line
from evenhand.pipeline.read import limits, signatures
from evenhand.pipeline.read.errors import STORAGE_ERRNOS, ParserError
from evenhand.pipeline.read.findings import Findings, unsupported
from evenhand.pipeline.review import NeedsReview
from evenhand.text.decoding import decode_text

_PDF = re.compile(rb"(?:\A|[^ ])\s*%PDF-\d")
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,99}\{\\rtf")
_OLE = b"\xd0\xcf\x11\xe0"
_HTML = re.compile(
    r"(?i)<(?:!doctype html|html|head|body|div|p|h[1-6]|table|span|br|ul|meta)[\s>/]"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
# With less text than this for each unread page or picture, those are the CV itself.
ENOUGH_CHARACTERS = 250


def read(data: bytes) -> Document:
    """Reads in this process, without the caps on time and memory that `Reader` adds.

    Raises NeedsReview, or OSError if temporary files cannot be written.
    """
    limits.check(len(data), limits.MAX_BYTES, "bytes")
    try:
        return _parse_document(data)
    except NeedsReview:
        raise
    except MemoryError:
        raise limits.too_large(limits.MAX_MEMORY_BYTES, "bytes of memory") from None
    except subprocess.TimeoutExpired:
        raise limits.timed_out(limits.MAX_SECONDS) from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno in STORAGE_ERRNOS:
            raise
        raise ParserError(error) from None


def _parse_document(data: bytes) -> Document:
    findings = Findings()
    lines = _lines(data, findings)
    characters = sum(len(line.text) for line in lines)
    limits.check(characters, limits.MAX_CHARACTERS, "characters")
    if findings.unread:
        if characters < ENOUGH_CHARACTERS * len(findings.unread):
            raise findings.unread[0]
        findings.flags.add("partly_unread")
    if not any(re.search(r"[^\W_]", line.text) for line in lines):
        raise NeedsReview("blank", "The file shows no text. Ask for a new copy.")
    return Document(_finished(lines), frozenset(findings.flags))


def _lines(data: bytes, findings: Findings) -> list[Line]:
    if signatures.is_image(data):
        from evenhand.pipeline.read.images import read_image

        return read_image(data, findings)
    if data.startswith(b"PK\x03\x04"):
        return _zipped(data, findings)
    if data.startswith(_OLE):
        from evenhand.pipeline.read.legacy_doc import converted
        from evenhand.pipeline.read.mail import is_outlook_message, read_outlook_message

        if is_outlook_message(data):
            return read_outlook_message(data, findings, _inserted)
        return _lines(converted(data), findings)
    if _RTF.match(data):
        from evenhand.pipeline.read.rtf import read_rtf

        return read_rtf(data, findings)
    if signatures.is_mime(message := data.lstrip(b"\xef\xbb\xbf \r\n")):
        from evenhand.pipeline.read.mail import read_mime

        return read_mime(message, findings, _inserted)
    if _PDF.search(data[:1024]):
        from evenhand.pipeline.read.pdf import read_pdf

        return read_pdf(data, findings)
    return _textual(data, findings)


def _zipped(data: bytes, findings: Findings) -> list[Line]:
    from evenhand.pipeline.read.archive import Archive
    from evenhand.pipeline.read.odt import read_odt
    from evenhand.pipeline.read.word import main_part, read_docx

    archive = Archive(data)
    if main := main_part(archive):
        return read_docx(archive, main, findings, _inserted)
    if "content.xml" in archive and (
        "mimetype" not in archive or b"opendocument.text" in archive.read("mimetype", 1000)
    ):
        return read_odt(archive, findings)
    raise unsupported()


def _inserted(data: bytes, findings: Findings) -> list[Line]:
    """An attachment, or a file inside a DOCX, which is how many web tools export one."""
    limits.check(len(data), limits.MAX_BYTES, "bytes")
    findings.inserted_files += 1
    limits.check(findings.inserted_files, limits.MAX_INSERTED_FILES, "inserted files")
    return _lines(data, findings)


def _textual(data: bytes, findings: Findings) -> list[Line]:
    if data.lstrip(b"\xef\xbb\xbf").startswith(b"<?xml") and b"<html" not in data[:2000].lower():
        return _xml(data, findings)
    if not data.strip(b"\0 \t\r\n"):
        return []
    text = decode_text(data)
    if text is None or len(_CONTROL.findall(text[:2000])) > 0.02 * len(text[:2000]):
        raise unsupported()
    if source := signatures.extract_json(text):
        from evenhand.pipeline.read.json_resume import read_json_resume

        return read_json_resume(source, findings)
    if signatures.is_latex(text):
        # What a source file shows depends on its class, macros and included files.
        raise NeedsReview("unsupported_format", "This is LaTeX source. Ask for the compiled PDF.")
    if _HTML.search(text[:4000]) and (
        text.lstrip("\ufeff \t\r\n")[0] == "<" or text.count("</") > 9
    ):
        from evenhand.pipeline.read.web_page import read_html

        return read_html(text, findings)
    from evenhand.pipeline.read.plain_text import read_text

    return read_text(text, findings)


def _xml(data: bytes, findings: Findings) -> list[Line]:
    from evenhand.pipeline.read.archive import parse_xml
    from evenhand.pipeline.read.odt import read_odf_xml
    from evenhand.pipeline.read.word import read_word_xml

    root = parse_xml(data)
    if root.find("{*}body/{*}text") is not None:
        return read_odf_xml(root, root, findings)
    if root.find(".//{*}body//{*}p//{*}t") is not None:
        return read_word_xml(root, findings)
    raise unsupported()


def _finished(lines: list[Line]) -> tuple[Line, ...]:
    """Sizes relative to the body text's, and one empty line at most between blocks."""
    sizes: Counter[float] = Counter()
    for line in lines:
        if line.text and line.size:
            sizes[round(line.size, 1)] += len(line.text)
    body = max(sizes.most_common(1)[0][0], 0.1) if sizes else 1
    kept: list[Line] = []
    for line in lines:
        if line.text:
            size = round(round(line.size, 1) / body, 2) or 1.0
            kept.append(Line(line.text, line.page, size, line.bold, line.margin))
        elif kept and kept[-1].text:
            kept.append(Line("", kept[-1].page))
    return tuple(kept if kept[-1].text else kept[:-1])

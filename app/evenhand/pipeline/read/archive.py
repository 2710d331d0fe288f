"""The zipped XML of DOCX and ODT, opened within limits."""

import io
import lzma
import struct
import zipfile
import zlib

from lxml import etree

from evenhand.pipeline.read import limits
from evenhand.pipeline.read.errors import report_as_damaged
from evenhand.pipeline.read.findings import password_protected

Element = etree._Element
# What zipfile and its decompressors raise for a malformed archive.
_ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, NotImplementedError, OSError, ValueError),
)


class Archive:
    def __init__(self, data: bytes) -> None:
        with report_as_damaged(*_ZIP_ERRORS):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._unzipped = 0
        entries = self._zip.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise password_protected()
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in entries}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def read(self, name: str, limit: int = limits.MAX_UNZIPPED_BYTES) -> bytes:
        with report_as_damaged(KeyError):
            entry = self._entries[name.lower()]
        self._unzipped += entry.file_size
        limits.check(entry.file_size, limit, "bytes in one unzipped part")
        limits.check(self._unzipped, limits.MAX_UNZIPPED_BYTES, "bytes when unzipped")
        with report_as_damaged(*_ZIP_ERRORS), self._zip.open(entry) as part:
            return part.read(entry.file_size)  # no more, even if the stated size is a lie

    def xml(self, name: str) -> Element:
        """A part that is absent reads as an empty one."""
        if name not in self:
            return etree.Element("absent")
        return parse_xml(self.read(name, limits.MAX_MARKUP_BYTES))


def parse_xml(data: bytes) -> Element:
    limits.check(data.count(b"<"), limits.MAX_TAGS, "tags")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with report_as_damaged(etree.XMLSyntaxError):
        return etree.fromstring(data, parser)


def name_of(element: Element) -> str:
    """Namespaces differ between Word's dialects and ODF's versions; local names do not."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes(element: Element | None) -> dict[str, str]:
    if element is None:
        return {}
    return {str(key).rpartition("}")[2]: str(value) for key, value in element.items()}

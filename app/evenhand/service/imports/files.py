"""The files of a bulk upload, ZIPs opened. Every limit is checked before anything is unpacked."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from evenhand.clutter import is_clutter
from evenhand.pipeline.read import MAX_BYTES
from evenhand.service.cvs.upload import TOO_LARGE, tidy_filename
from evenhand.service.problems import Problem

MAX_FILES = 2000
MAX_UNPACKED_BYTES = 500 * 2**20
# Folders, macOS's twin files and the parts of each stored DOCX are entries too.
MAX_ENTRIES = 50 * MAX_FILES
TOO_MANY = f"One upload may hold at most {MAX_FILES:,} files. Send them in several."

# A ZIP with one of these is one document: Word, OpenDocument or Pages.
_DOCUMENT_PARTS = {"[content_types].xml", "mimetype", "index/document.iwa"}
# 7z, RAR, gzip, bzip2, xz, Zstandard and tar.
_OTHER_ARCHIVE = re.compile(
    rb"7z\xbc\xaf|Rar!\x1a|\x1f\x8b\x08|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar(\0|  \0)",
    re.S,
)
_SPREADSHEETS = (".csv", ".tsv", ".xls", ".xlsx", ".ods")
_UTF8_NAME = 0x800
# Python unpacks the other methods without a bound on their size.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)


class Refusal(Exception):
    """One file cannot be taken; the others still are."""

    def __init__(self, reason: str, detail: str) -> None:
        self.reason = reason
        self.detail = detail


@dataclass(frozen=True)
class File:
    name: str | None
    size: int
    _read: Callable[[], bytes]

    def read(self) -> bytes:
        if self.size > MAX_BYTES:
            raise Refusal("too_large", TOO_LARGE)
        # Either holds many people. Stored as one CV, it would outlast the erasure of each.
        if (self.name or "").lower().endswith(_SPREADSHEETS):
            raise Refusal(
                "spreadsheet", "Taken for a list of people. If it is a CV, save it as PDF."
            )
        if _OTHER_ARCHIVE.match(data := self._read()):
            raise Refusal("unsupported_archive", "Only ZIPs are opened. Pack these CVs as a ZIP.")
        return data


def files_in(uploads: Sequence[tuple[str | None, bytes]]) -> list[File]:
    files: list[File] = []
    for name, data in uploads:
        files += _unpacked(name, data)
        if len(files) > MAX_FILES:
            raise Problem(413, TOO_MANY)
    if sum(file.size for file in files if file.size <= MAX_BYTES) > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // 2**20
        raise Problem(413, f"One upload may unpack to at most {limit} MB. Send it in several.")
    if not files:
        raise Problem(422, "The upload holds no files.")
    return files


def _unpacked(name: str | None, data: bytes) -> Iterator[File]:
    try:
        archive = _folder_of_files(name, data)
    except Refusal as refusal:
        yield File(tidy_filename(name), 0, partial(_refuse, refusal))
        return
    if archive is None:
        if not is_clutter(name or ""):
            yield File(tidy_filename(name), len(data), lambda: data)
        return
    for entry in archive.infolist():
        path = _path_of(entry)
        if not path.endswith("/") and not is_clutter(path):
            yield File(tidy_filename(path), entry.file_size, partial(_entry, archive, entry))


def _path_of(entry: zipfile.ZipInfo) -> str:
    path = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        # macOS and Linux write UTF-8 without saying so.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    return path.replace("\\", "/")


def _folder_of_files(name: str | None, data: bytes) -> zipfile.ZipFile | None:
    """None for anything else, a DOCX included."""
    called_zip = (name or "").lower().endswith(".zip")
    if _OTHER_ARCHIVE.match(data) or not (called_zip or data.startswith(b"PK")):
        return None
    if data.count(b"PK\x01\x02") > MAX_ENTRIES:
        raise Problem(413, TOO_MANY)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _BROKEN:
        if called_zip:
            raise Refusal("damaged", "This ZIP is damaged or cut short. Make it again.") from None
        return None
    return None if _DOCUMENT_PARTS & {each.lower() for each in archive.namelist()} else archive


def _entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & 1:
        raise Refusal("password_protected", "The ZIP has a password. Make it again without one.")
    if entry.compress_type not in _METHODS:
        raise Refusal("unsupported_compression", "Make the ZIP again with Deflate, the usual way.")
    if entry.filename.lower().endswith(".zip"):
        raise Refusal("nested_zip", "A ZIP inside a ZIP is not opened. Upload it on its own.")
    try:
        with archive.open(entry) as part:
            # No more than it declares. The extra byte makes even an empty file's checksum count.
            return part.read(entry.file_size + 1)
    except _BROKEN:
        raise Refusal("damaged", "This file is damaged inside the ZIP. Make it again.") from None


def _refuse(refusal: Refusal) -> bytes:
    raise refusal

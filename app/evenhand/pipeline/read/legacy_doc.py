"""Word 97–2003, through whichever converter is installed."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from evenhand.pipeline.read import limits
from evenhand.pipeline.read.errors import report_as_damaged
from evenhand.pipeline.read.findings import password_protected, unsupported
from evenhand.pipeline.review import NeedsReview

SECTOR = 512
_WORD_HEADER = b"\xec\xa5"


def converter() -> str | None:
    """The best program that is installed. antiword loses colours, and so misses white text."""
    return next(filter(shutil.which, ("soffice", "libreoffice", "antiword")), None)


def converted(data: bytes) -> bytes:
    """The document as DOCX, or as text when only antiword is there."""
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise password_protected()  # a DOCX with a password is stored in the old container
    for at in range(SECTOR, len(data) - SECTOR + 1, SECTOR):
        if data.startswith(_WORD_HEADER, at) and data[at + 3 : at + 4] <= b"\x01":
            if data[at + 11] & 1:
                raise password_protected()
            break
    if any(name.encode("utf-16-le") in data for name in ("Workbook", "PowerPoint Document")) and (
        "WordDocument".encode("utf-16-le") not in data
    ):
        raise unsupported()
    if not (program := converter()):
        raise NeedsReview(
            "legacy_doc",
            "This is an old Word file (.doc). In Word, choose File > Save As and save it as .docx "
            "or PDF. To read such files directly, install LibreOffice Writer or antiword.",
        )
    # For malformed input antiword exits with an error, and LibreOffice writes no output file.
    conversion_errors = (subprocess.CalledProcessError, FileNotFoundError)
    with TemporaryDirectory() as name, report_as_damaged(*conversion_errors):
        folder = Path(name)
        (folder / "cv.doc").write_bytes(data)
        if program == "antiword":
            return _run([program, "-m", "UTF-8.txt", "-w", "0", "cv.doc"], folder)
        # A profile of its own lets several run at once; the filter keeps it to Word files.
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        options = ["--headless", "--infilter=MS Word 97", "--convert-to", "docx"]
        _run([program, profile, *options, "cv.doc"], folder)
        return (folder / "cv.docx").read_bytes()


def _run(command: list[str], folder: Path) -> bytes:
    return subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=limits.MAX_SECONDS,
    ).stdout

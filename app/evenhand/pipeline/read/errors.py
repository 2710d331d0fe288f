"""Separates a malformed file (`damaged`) from a defect in a parser (`parser_error`)."""

import errno
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from evenhand.pipeline.review import NeedsReview

# OCR and the DOC converters write temporary files. These errors say nothing about the input.
STORAGE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
MAX_LOGGED_FRAMES = 30


class DamagedFileError(NeedsReview):
    def __init__(self) -> None:
        super().__init__("damaged", "The file is damaged. Ask for a new copy.")


class ParserError(NeedsReview):
    """An unexpected exception. `diagnostic` omits its message, which may quote the CV."""

    def __init__(self, error: Exception) -> None:
        super().__init__(
            "parser_error",
            "Evenhand failed to parse this file, which may be valid. Read the original. The file "
            "is parsed again after an upgrade, or when it is uploaded again.",
        )
        frames = traceback.extract_tb(error.__traceback__, limit=-MAX_LOGGED_FRAMES)
        locations = "; ".join(f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames)
        self.diagnostic = f"{type(error).__name__} at {locations}"


@contextmanager
def report_as_damaged(*error_types: type[Exception]) -> Iterator[None]:
    """Wrap a library call that raises `error_types` for malformed input."""
    try:
        yield
    except error_types:
        raise DamagedFileError from None

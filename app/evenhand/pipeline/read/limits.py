"""What one file may cost. Each limit is well above what applicants really send."""

from evenhand.pipeline.review import NeedsReview

MIB = 1024 * 1024

MAX_BYTES = 30 * MIB
MAX_PAGES = 100
MAX_OCR_PAGES = 30
MAX_PIXELS = 120_000_000
MAX_UNZIPPED_BYTES = 200 * MIB
MAX_MARKUP_BYTES = 30 * MIB
MAX_TAGS = 1_000_000
MAX_INSERTED_FILES = 20
MAX_MIME_PARTS = 1000
MAX_STYLES_APPLIED = 1_000_000
MAX_CHARACTERS = 400_000
MAX_SECONDS = 120
MAX_MEMORY_BYTES = 2048 * MIB

# Text smaller than this, or nearer than this to its background in every channel, is hidden.
MIN_POINTS = 3.5
MIN_CONTRAST = 24


def check(amount: float, limit: int, what: str) -> None:
    if amount > limit:
        raise too_large(limit, what)


def too_large(limit: int, what: str) -> NeedsReview:
    detail = f"The file is over the limit of {limit:,} {what}. Ask for a shorter or smaller copy."
    return NeedsReview("too_large", detail)


def timed_out(seconds: float) -> NeedsReview:
    return NeedsReview("timeout", f"Reading took over {seconds:g} seconds. Ask for a simpler copy.")

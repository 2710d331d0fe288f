"""What the readers of all formats note, besides the text."""

from dataclasses import dataclass, field

from evenhand.pipeline.read import limits
from evenhand.pipeline.review import NeedsReview


@dataclass(slots=True)
class Findings:
    flags: set[str] = field(default_factory=set)
    characters: int = 0
    ocr_pages: int = 0
    inserted_files: int = 0
    # Why each page that shows text could not be read.
    unread: list[NeedsReview] = field(default_factory=list)

    def hide(self, text: str) -> None:
        """A white full stop or a stray letter used as a spacer is not worth a flag."""
        if sum(map(str.isalnum, text[:2000])) >= 3:
            self.flags.add("hidden_text")

    def count(self, characters: int) -> None:
        self.characters += characters
        limits.check(self.characters, limits.MAX_CHARACTERS, "characters")


def password_protected() -> NeedsReview:
    return NeedsReview("password_protected", "The file has a password. Ask for a copy without one.")


def unsupported() -> NeedsReview:
    return NeedsReview(
        "unsupported_format",
        "This kind of file cannot be read. Ask for PDF, DOCX, ODT, RTF, HTML, text, JSON Resume "
        "or an image.",
    )

"""The one spelling in which words are compared with word lists."""

import codecs
from collections.abc import Callable
from functools import lru_cache

from anyascii import anyascii

_LETTERS = bytes(byte if bytes([byte]).isalpha() else 32 for byte in range(256)).lower()
_LETTERS_AND_DIGITS = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256)).lower()


def _handler(name: str, spell: Callable[[str], str]) -> str:
    """As an encoding's error handler, `spell` is called only for what is not ASCII."""

    remembered = lru_cache(maxsize=1024)(spell)

    def handle(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        return remembered(error.object[error.start : error.end]), error.end

    codecs.register_error(name, handle)
    return name


_IN_LATIN = _handler("evenhand.latin", anyascii)
_IN_PLACE = _handler("evenhand.in_place", lambda run: "".join((anyascii(c) or " ")[0] for c in run))


def fold(text: str) -> str:
    """Lower case, in Latin letters without accents."""
    return (text if text.isascii() else text.encode("ascii", _IN_LATIN).decode()).lower()


def aligned_fold(text: str) -> str:
    """Lower-case ASCII in which every character keeps its place."""
    return text.encode("ascii", _IN_PLACE).decode().lower()


@lru_cache(maxsize=4096)  # every step looks at every line, and few steps change it
def words_in(text: str) -> list[str]:
    """The runs of letters, folded. Callers share the list, and must not change it."""
    return text.encode("ascii", _IN_LATIN).translate(_LETTERS).decode().split()


def tokens_in(text: str) -> list[str]:
    """The runs of letters and digits, folded."""
    return text.encode("ascii", _IN_LATIN).translate(_LETTERS_AND_DIGITS).decode().split()

"""PDFium's facts about thousands of characters or objects at a time, as arrays.

Some PDFs draw each glyph as an object of its own. Through pypdfium2's bindings, checking the
arguments of these calls would take longer than parsing the file, so they go unchecked here: a
Python int is passed as a C int, and an address must be wrapped in `c_void_p`.
"""

import ctypes
from collections.abc import Iterable, Iterator
from ctypes import c_double, c_int, c_int64, c_uint, c_void_p
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as raw
from numpy.typing import NDArray

Addresses = NDArray[np.int64]
Floats = NDArray[np.float64]

_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


@dataclass(slots=True)
class Styles:
    """How some characters are drawn, with a row for each."""

    size: Floats
    degrees: Floats
    origin: Floats
    grey: Floats
    painted: NDArray[np.bool_]
    font: Addresses


class Characters:
    """The characters of a page, by their index."""

    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self.count: int = text_page.count_chars()
        self._text_page = text_page
        self._handle = _endless(text_page.raw)

    def codes(self) -> NDArray[np.uint32]:
        units = np.zeros(2 * self.count + 2, dtype=np.uint16)
        buffer = units.ctypes.data_as(raw.FPDF_WIDESTRING)
        if raw.FPDFText_GetText(self._text_page, 0, self.count, buffer) == self.count + 1:
            codes = units[: self.count].astype(np.uint32)
        else:  # PDFium left out characters that it cannot map, so positions no longer match
            codes = _each("FPDFText_GetUnicode", c_uint, self._handle, range(self.count))
        codes[(codes == 2) | (codes == 0xFFFE)] = ord("-")
        codes[(codes == 0) | (codes > 0x10FFFF)] = 0xFFFD
        return codes

    def owners(self) -> Addresses:
        """The text object that draws each, or 0 for a space that PDFium made up."""
        return _each("FPDFText_GetTextObject", c_int64, self._handle, range(self.count))

    def boxes(self, index: list[int]) -> Floats:
        """Rows of left, bottom, right and top."""
        rectangles = np.zeros((len(index), 4), dtype=np.float32)
        _each("FPDFText_GetLooseCharBox", c_int, self._handle, index, _rows(rectangles))
        return _finite(rectangles[:, (0, 3, 2, 1)])

    def styles(self, index: list[int], owners: Addresses) -> Styles:
        objects = _wrapped(owners)
        matrices = np.zeros((len(index), 6), dtype=np.float32)
        _each("FPDFText_GetMatrix", c_int, self._handle, index, _rows(matrices))
        a, b, c, d, x, y = _finite(matrices).T
        colours = np.zeros((len(index), 4), dtype=np.uint32)
        _each("FPDFPageObj_GetFillColor", c_int, objects, *(_rows(colours, n) for n in range(4)))
        modes = _each("FPDFTextObj_GetTextRenderMode", c_int, objects)
        sizes = _finite(_each("FPDFText_GetFontSize", c_double, self._handle, index))
        return Styles(
            size=np.abs(sizes) * np.hypot(c, d),
            degrees=np.degrees(np.arctan2(b, a)) + 180 * (sizes < 0),
            origin=np.column_stack((x, y)),
            grey=colours[:, :3] @ np.array([0.299, 0.587, 0.114]),
            painted=~np.isin(modes, _UNPAINTED, kind="sort") & (colours[:, 3] > 50),
            font=_each("FPDFTextObj_GetFont", c_int64, objects),
        )


def page_objects(page: pypdfium2.PdfPage) -> Addresses:
    count = raw.FPDFPage_CountObjects(page)
    return _each("FPDFPage_GetObject", c_int64, _endless(page.raw), range(count))


def form_objects(form: Any) -> Addresses:
    count = raw.FPDFFormObj_CountObjects(form)
    return _each(
        "FPDFFormObj_GetObject", c_int64, _endless(form), map(ctypes.c_ulong, range(count))
    )


def kinds_of(objects: Addresses) -> NDArray[np.int32]:
    return _each("FPDFPageObj_GetType", c_int, _wrapped(objects))


def set_active(objects: Addresses, active: bool) -> None:
    """An object that is not active is left out when the page is rendered."""
    _each("FPDFPageObj_SetIsActive", c_int, _wrapped(objects), repeat(active))


def font_name(font: int) -> str:
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(ctypes.cast(font, raw.FPDF_FONT), buffer, len(buffer))
    return buffer.value.decode("latin-1").rpartition("+")[2]


def _each(name: str, result: Any, *arguments: Iterable[Any]) -> NDArray[Any]:
    return np.fromiter(map(_unchecked(name, result), *arguments, strict=False), result)


@cache
def _unchecked(name: str, result: Any) -> Any:
    address = ctypes.cast(getattr(raw, name), c_void_p).value
    assert address
    function: Any = ctypes.PYFUNCTYPE(result)(address)
    function.argtypes = None
    return function


def _endless(handle: Any) -> Iterator[Any]:
    return repeat(ctypes.byref(handle.contents))


def _wrapped(addresses: Addresses) -> list[c_void_p]:
    return list(map(c_void_p, addresses.tolist()))


def _rows(array: NDArray[Any], column: int = 0) -> Iterator[Any]:
    """A pointer into each row, for PDFium to write to."""
    offsets = range(column * array.itemsize, array.nbytes, array.strides[0])
    return map(ctypes.byref, repeat(ctypes.c_char.from_buffer(array.data)), offsets)


def _finite(values: NDArray[Any]) -> Floats:
    return np.where(np.isfinite(values), values, 0).astype(np.float64)

"""Image files, and pictures inside documents."""

import io
import math
import warnings
from collections.abc import Iterator

from PIL import Image, ImageOps

from evenhand.pipeline.document import Line
from evenhand.pipeline.read import limits
from evenhand.pipeline.read.errors import report_as_damaged
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.layout import Page, lines_of
from evenhand.pipeline.read.ocr import read_picture, read_scan
from evenhand.pipeline.read.pictures import has_photo_shape, is_photo
from evenhand.pipeline.read.scans import PAGE_POINTS, SCAN_SIDE, ink_of
from evenhand.pipeline.read.signatures import is_heic

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "AVIF")
# In square points: a twenty-fifth of a page, and a third of one.
LARGE_PICTURE = 20_000
PASTED_PAGE = 160_000
# What Pillow raises for a malformed image.
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError, RuntimeError)


def read_image(data: bytes, findings: Findings) -> list[Line]:
    return lines_of([read_scan(frame, findings) for frame in _decode_frames(data)])


def _decode_frames(data: bytes) -> Iterator[Image.Image]:
    with report_as_damaged(*_DECODING_ERRORS), _opened(data) as image:
        # Other formats' further frames are previews, depth maps or animation.
        frame_count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        limits.check(frame_count, limits.MAX_OCR_PAGES, "scanned pages")
        for index in range(frame_count):
            image.seek(index)
            yield _on_paper(image, "L")


def read_embedded(data: bytes, width: float, height: float, findings: Findings) -> list[Line]:
    """Flags a photo, and reads a picture of text. Its size as shown, in points, may be 0."""
    try:
        with _opened(data) as opened:
            if not (width and height):
                width = width or min(0.75 * opened.width, 500)
                height = width * opened.height / opened.width
            portrait, large = has_photo_shape(width, height), width * height > LARGE_PICTURE
            if not (portrait or large):
                return []
            image = _on_paper(opened, "RGB")
    except _DECODING_ERRORS:
        return []  # a drawing format or a broken picture: the text around it still counts
    if portrait and is_photo(image):
        findings.flags.add("photo")
    elif width * height > PASTED_PAGE:
        return lines_of([read_scan(image.convert("L"), findings, embedded=True)])
    elif large:
        side = max(width, height, PAGE_POINTS)

        def ink_at(pixels: int) -> Image.Image:
            size = (math.ceil(width * pixels / side), math.ceil(height * pixels / side))
            grey = image.convert("L").resize(size, Image.Resampling.BICUBIC)
            sheet = Image.new("L", (size[0], pixels))
            sheet.paste(Image.fromarray(ink_of(grey, pixels)))
            return sheet

        return lines_of([Page(side, read_picture(ink_at, side, findings))])
    return []


def _opened(data: bytes) -> Image.Image:
    formats: tuple[str, ...] = FORMATS
    if is_heic(data):
        from pi_heif import register_heif_opener  # loads libheif, which few files need

        register_heif_opener(thumbnails=False, depth_images=False, decode_threads=1)
        formats += ("HEIF",)
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(io.BytesIO(data), formats=formats)
    except Image.DecompressionBombError:
        raise limits.too_large(limits.MAX_PIXELS, "pixels") from None


def _on_paper(image: Image.Image, mode: str) -> Image.Image:
    """The picture as a viewer shows it: turned as the camera held it, and on white."""
    image.draft(mode, (SCAN_SIDE, SCAN_SIDE))  # a large JPEG is decoded at a fraction of its size
    limits.check(image.width * image.height, limits.MAX_PIXELS, "pixels")
    across, down = (float(dots) for dots in image.info.get("dpi", (0, 0)))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 257)
    if image.has_transparency_data:
        image = image.convert(mode + "A")
        paper = Image.new(mode, image.size, "white")
        paper.paste(image, mask=image)
        image = paper
    image = image.convert(mode)
    if down > 0 and 1.5 < across / down < 2.5:  # a fax's pixels are twice as tall as wide
        image = image.resize((image.width, round(image.height * across / down)))
    return image

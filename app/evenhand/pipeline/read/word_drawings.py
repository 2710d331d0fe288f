"""Sizes and fills of Word's shapes and pictures, in DrawingML and in the older VML."""

import re

from evenhand.pipeline.read.archive import Element, attributes, name_of
from evenhand.pipeline.read.flow import WHITE, Colour, colour_of
from evenhand.pipeline.read.units import points
from evenhand.pipeline.read.word_styles import number

EMU_PER_POINT = 12_700
SHAPES = ("{*}wsp", "{*}shape", "{*}rect", "{*}roundrect", "{*}oval")


def extent(drawing: Element) -> tuple[float, float]:
    """Width and height in points."""
    if size := attributes(drawing.find("*/{*}extent")):
        return number(size.get("cx")) / EMU_PER_POINT, number(size.get("cy")) / EMU_PER_POINT
    css = next((style for shape in drawing if (style := shape.get("style"))), "")
    sides = dict(re.findall(r"(?:^|;) ?(width|height):([^;]*)", css))
    return points(sides.get("width")), points(sides.get("height"))


def fill_of(shape: Element) -> Colour | None:
    """White for no fill, and None for a colour that only the theme or a picture knows."""
    if name_of(shape) != "wsp":
        colour = shape.get("fillcolor", "white")
        plain = shape.get("filled") in ("f", "false") or colour.startswith("white")
        return WHITE if plain else colour_of(colour)
    if shape.find("{*}spPr/{*}noFill") is not None:
        return WHITE
    solid = shape.find("{*}spPr/{*}solidFill/*")
    if solid is not None:
        paper = solid.get("val") in ("bg1", "lt1", "white") and not len(solid)
        return WHITE if paper else colour_of(solid.get("val"))
    themed = attributes(shape.find("{*}style/{*}fillRef")).get("idx", "0") != "0"
    other = any(name_of(fill).endswith("Fill") for fill in shape.iterfind("{*}spPr/*"))
    return None if themed or other else WHITE


def is_backdrop(drawing: Element) -> bool:
    """Whether text outside this drawing may lie on top of it."""
    anchor = drawing.find("{*}anchor")
    floats = anchor is not None or any("absolute" in shape.get("style", "") for shape in drawing)
    if not floats or min(extent(drawing)) < 12:
        return False
    behind = attributes(anchor).get("behindDoc", "1") in ("1", "true")
    if next(drawing.iter("{*}blip", "{*}imagedata"), None) is not None:
        return behind or max(extent(drawing)) > 300
    return any(min(fill_of(shape) or [0]) < 225 for shape in drawing.iter(*SHAPES))

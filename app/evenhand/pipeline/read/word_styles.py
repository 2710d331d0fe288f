"""Word's formatting: defaults, then table, paragraph and character styles, then the run."""

from dataclasses import replace

from evenhand.pipeline.read.archive import Element, attributes, name_of
from evenhand.pipeline.read.flow import Colour, Style, colour_of

Properties = dict[str, dict[str, str]]

MAX_INHERITANCE = 20
_OFF = ("0", "false", "off")


def properties(element: Element | None) -> Properties:
    return {} if element is None else {name_of(child): attributes(child) for child in element}


def value(found: Properties, name: str) -> str:
    return found.get(name, {}).get("val", "")


def number(text: str | None, default: float = 0) -> float:
    digits = (text or "").removeprefix("-").replace(".", "", 1)
    return float(text) if text and digits.isdecimal() and len(digits) < 15 else default


def shading(found: Properties) -> Colour | None:
    shade = found.get("shd", {})
    return colour_of(shade.get("color" if shade.get("val") == "solid" else "fill"))


def shaded(style: Style, found: Properties) -> Style:
    return replace(style, background=shading(found) or style.background)


def styled(style: Style, run: Properties) -> Style:
    if not run:
        return style
    style = shaded(style, run)
    if value(run, "highlight") not in ("", "none", "white"):
        black = value(run, "highlight") == "black"
        style = replace(style, background=(0, 0, 0) if black else None)
    return replace(
        style,
        size=number(value(run, "sz"), 2 * style.size) / 2,
        bold=value(run, "b") not in _OFF if "b" in run else style.bold,
        hidden=value(run, "vanish") not in _OFF if "vanish" in run else style.hidden,
        colour=colour_of(value(run, "color")) if "color" in run else style.colour,
    )


class Styles:
    def __init__(self, sheet: Element) -> None:
        self._styles = {attributes(s).get("styleId", ""): s for s in sheet.iter("{*}style")}
        self._resolved: dict[tuple[str, str], Properties] = {}
        self.base = styled(Style(), properties(sheet.find(".//{*}rPrDefault/{*}rPr")))
        self.default = ""
        for name, style in self._styles.items():
            facts = attributes(style)
            if facts.get("type") == "paragraph" and facts.get("default", "0") not in _OFF:
                self.default = name

    def of(self, name: str, kind: str) -> Properties:
        """A named style's `rPr`, `pPr`, `tblPr` or `tcPr`, with what it inherits."""
        if (name, kind) not in self._resolved:
            found: Properties = {}
            for style in self._lineage(name):
                found = properties(style.find("{*}" + kind)) | found
            self._resolved[name, kind] = found
        return self._resolved[name, kind]

    def shades_cells(self, name: str) -> bool:
        """Whether a table style fills some cells darkly, as it does a header row."""
        shades = (shade for style in self._lineage(name) for shade in style.iter("{*}shd"))
        return any(min(shading({"shd": attributes(shade)}) or [255]) < 200 for shade in shades)

    def _lineage(self, name: str) -> list[Element]:
        lineage: list[Element] = []
        while name and name in self._styles and len(lineage) < MAX_INHERITANCE:
            lineage.append(self._styles[name])
            name = attributes(lineage[-1].find("{*}basedOn")).get("val", "")
        return lineage

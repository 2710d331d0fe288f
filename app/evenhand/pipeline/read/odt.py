"""OpenDocument text, zipped or flat."""

from dataclasses import replace

from evenhand.pipeline.document import Line
from evenhand.pipeline.read.archive import Archive, Element, attributes, name_of
from evenhand.pipeline.read.findings import Findings, password_protected
from evenhand.pipeline.read.flow import PARAGRAPH_SPACE, Flow, Style, colour_of, in_margin
from evenhand.pipeline.read.units import points

MAX_INHERITANCE = 20
_SHAPES = ("frame", "custom-shape", "rect", "ellipse", "polygon", "path")
_NOT_CONTENT = (
    "annotation",
    "title",
    "desc",
    "note-citation",
    "forms",
    "page-number",
    "binary-data",
)
_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text"} | dict.fromkeys(
    _SHAPES, "graphic"
)


def read_odt(archive: Archive, findings: Findings) -> list[Line]:
    if archive.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise password_protected()
    return read_odf_xml(archive.xml("content.xml"), archive.xml("styles.xml"), findings, archive)


def read_odf_xml(
    content: Element, styles: Element, findings: Findings, archive: Archive | None = None
) -> list[Line]:
    flow = Flow(findings)
    # Headers have automatic styles of their own, whose names clash with the body's.
    margins, body = _Walker(flow, [styles], archive), _Walker(flow, [styles, content], archive)
    headers = margins.parts(styles, "master-page/{*}header", "master-page/{*}header-first")
    footers = margins.parts(styles, "master-page/{*}footer", "master-page/{*}footer-first")
    lines = body.parts(content, "body/{*}text")
    return [*in_margin(headers), Line(""), *lines, Line(""), *in_margin(footers)]


class _Walker:
    def __init__(self, flow: Flow, sheets: list[Element], archive: Archive | None) -> None:
        self._flow, self._archive = flow, archive
        self._styles: dict[tuple[str, str], dict[str, str]] = {}
        for sheet in sheets:
            for style in sheet.iter("{*}default-style", "{*}style"):
                facts = attributes(style)
                for group in style:
                    facts |= attributes(group)
                self._styles[facts.get("family", ""), attributes(style).get("name", "")] = facts
        paper = attributes(sheets[0].find(".//{*}page-layout-properties"))
        self._base = _styled(
            _styled(Style(size=12), paper), self._styles.get(("paragraph", ""), {})
        )
        self._has_backdrop = any(map(self._is_backdrop, sheets[-1].iter(*_tags(_SHAPES))))
        self._pictures: set[str] = set()

    def parts(self, root: Element, *paths: str) -> list[Line]:
        with self._flow.apart() as lines:
            for path in paths:
                for part in root.iterfind(".//{*}" + path):
                    self._visit(part, self._base)
        return lines

    def _facts(self, element: Element) -> dict[str, str]:
        """The element's style, with what it inherits."""
        family = _FAMILIES.get(name_of(element), name_of(element))
        name = attributes(element).get("style-name")
        facts: dict[str, str] = {}
        for _ in range(MAX_INHERITANCE):
            if not name:
                break
            style = self._styles.get((family, name), {})
            facts, name = style | facts, style.get("parent-style-name")
        return facts

    def _visit(self, element: Element, style: Style) -> None:
        flow, name, facts = self._flow, name_of(element), self._facts(element)
        style = _styled(style, facts | attributes(element))
        if name in ("p", "h"):
            if points(facts.get("margin-top")) >= PARAGRAPH_SPACE and not flow.bullet:
                flow.gap()
            self._walk(element, style)
            flow.end_line()
        elif name in ("tab", "s"):
            flow.write("\t" if name == "tab" else "  " if element.keys() else " ", style)
        elif name == "line-break":
            flow.end_line()
        elif name == "list-item":
            flow.bullet = element.find("{*}p") is not None
            self._walk(element, style)
            flow.bullet = False
        elif name == "table-row":
            cells = []
            for cell in element.iterfind("{*}table-cell"):
                with flow.apart() as lines:
                    self._visit(cell, style)
                cells.append(lines)
            flow.add_row(cells)
        elif name == "tracked-changes":
            for paragraph in element.iterfind(".//{*}deletion/{*}p"):
                flow.findings.hide("".join(map(str, paragraph.itertext())))
        elif name == "hidden-text":
            self._walk(element, replace(style, hidden=True))
        elif name in _SHAPES or name == "note":
            self._shape(element, style)
        elif name not in _NOT_CONTENT:
            self._walk(element, style)

    def _walk(self, element: Element, style: Style) -> None:
        in_text = name_of(element) in ("p", "h") or any(
            True for _ in element.iterancestors("{*}p", "{*}h")
        )
        if in_text and element.text:
            self._flow.write(element.text, style)
        for child in element:
            self._visit(child, style)
            if in_text and child.tail:
                self._flow.write(child.tail, style)

    def _shape(self, shape: Element, style: Style) -> None:
        facts = attributes(shape)
        width, height = points(facts.get("width")), points(facts.get("height"))
        if self._is_backdrop(shape):
            self._flow.add_backdrop(height)
        if self._has_backdrop and style.background == self._base.background:
            style = replace(style, background=None)
        with self._flow.apart() as lines:
            self._walk(shape, style)
        self._flow.add_block(lines)
        source = attributes(shape.find("{*}image")).get("href", "")
        if self._archive and source in self._archive and source not in self._pictures:
            self._pictures.add(source)
            self._flow.add_picture(self._archive.read(source), width, height)

    def _is_backdrop(self, shape: Element) -> bool:
        facts = self._facts(shape)
        if attributes(shape).get("anchor-type") == "as-char":
            return False
        if shape.find("{*}image") is not None:
            return facts.get("run-through") == "background"
        unfilled = name_of(shape) == "frame" or facts.get("fill") == "none"
        fill = _styled(Style() if unfilled else Style(background=None), facts).background
        return min(fill or [0]) < 225


def _tags(names: tuple[str, ...]) -> list[str]:
    return ["{*}" + name for name in names]


def _styled(style: Style, facts: dict[str, str]) -> Style:
    fill = colour_of(facts.get("fill-color")) if facts.get("fill") != "none" else None
    background = colour_of(facts.get("background-color")) or fill or style.background
    automatic = facts.get("use-window-font-color") == "true"
    return Style(
        size=points(facts.get("font-size"), style.size, default=style.size),
        bold=facts["font-weight"] in ("bold", "600", "700", "800", "900")
        if "font-weight" in facts
        else style.bold,
        hidden=style.hidden or facts.get("display") in ("none", "false"),
        colour=None if automatic else colour_of(facts.get("color")) or style.colour,
        background=None if facts.get("fill") in ("gradient", "bitmap") else background,
    )

"""HTML. Nothing is ever fetched."""

import base64
import re
from contextlib import suppress
from typing import Any

import cssselect2
from lxml import etree

from evenhand.pipeline.document import Line
from evenhand.pipeline.read import limits
from evenhand.pipeline.read.css import Declarations, Rules, Sheet, evaluate_content, styled
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.flow import Flow, Style
from evenhand.pipeline.read.pictures import has_photo_shape
from evenhand.pipeline.read.units import points

_NOT_CONTENT = {"head", "script", "style", "template", "svg", "select", "title", "noscript", "xml"}
_HEADINGS = {"h1": "2em", "h2": "1.5em", "h3": "1.17em", "h4": "1em", "h5": ".83em", "h6": ".67em"}
_SPACED = {*_HEADINGS, "section", "article", "aside", "header", "footer", "hr"}
_BLOCKS = _SPACED | {"p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "pre", "address"}
_BLOCKS |= {"blockquote", "main", "nav", "caption", "center", "figure", "summary", "td", "th"}
_BOLD = {*_HEADINGS, "b", "strong", "th"}
_PORTRAIT = re.compile(r"(?i)photo|foto|portrait|avatar|profile|headshot")
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")


def read_html(text: str, findings: Findings) -> list[Line]:
    limits.check(text.count("<") + text.count("{"), limits.MAX_TAGS, "tags")
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(text.encode("utf-8", "replace"), parser)
    if root is None:
        return []
    sheets = [sheet.text or "" for sheet in root.iter("style") if sheet.get("media") != "print"]
    flow = Flow(findings)
    page = cssselect2.ElementWrapper.from_html_root(root)
    _Walker(flow, Sheet(sheets)).visit(page, Style(size=12, colour=(0, 0, 0)), preformatted=False)
    flow.end_line()
    return flow.lines


def _presentation(element: Any) -> Declarations:
    """What the tag and its attributes say, before any style sheet."""
    tag, css = element.tag, {}
    if tag in _BOLD:
        css["font-weight"] = "bold"
    if tag in _HEADINGS:
        css["font-size"] = _HEADINGS[tag]
    if element.get("hidden") is not None:
        css["display"] = "none"
    for attribute, name in (("color", "color"), ("text", "color"), ("bgcolor", "background")):
        if colour := element.get(attribute):
            css[name] = re.sub(r"^(?=[0-9a-fA-F]{6}$)", "#", colour)
    return css


class _Walker:
    def __init__(self, flow: Flow, sheet: Sheet) -> None:
        self._flow, self._sheet = flow, sheet

    def visit(self, node: Any, style: Style, preformatted: bool, in_row: bool = False) -> None:
        flow, element = self._flow, node.etree_element
        tag = element.tag
        if tag in _NOT_CONTENT or (
            "material-" in element.get("class", "") and tag in ("i", "span")
        ):
            return
        rules = self._sheet.match_rules(node)
        css = _presentation(element) | rules[None]
        style = styled(style, css)
        display = css.get("display", "block" if tag in _BLOCKS else "inline")
        block = not in_row and not display.startswith(("inline", "none"))
        if block or tag == "br":
            flow.end_line(keep_empty=tag == "br")
        if block and tag in _SPACED:
            flow.gap()
        flow.bullet |= tag == "li" and not style.hidden
        if tag == "img":
            self._picture(element, css, style)
        side_by_side = display in ("flex", "grid") and "column" not in css.get("flex-direction", "")
        if tag == "tr" or (side_by_side and len(element) < 4 and not (element.text or "").strip()):
            self._row(node, style, rules)
        else:
            apart = "\t" if not block and (display != "inline" or "float" in css) else ""
            flow.write(apart, style)
            preformatted |= tag == "pre" or css.get("white-space", "").startswith("pre")
            self._write_generated(element, rules["before"], style)
            self._children(node, style, preformatted)
            self._write_generated(element, rules["after"], style)
            flow.write(apart, style)
        if block:
            flow.end_line(keep_empty=False)
        flow.bullet &= tag != "li"

    def _children(self, node: Any, style: Style, preformatted: bool) -> None:
        self._write(node.etree_element.text, style, preformatted)
        previous = None
        for child in node.iter_children():
            element = child.etree_element
            # Tags and chips are set side by side without a space, and kept apart by their padding.
            if previous is not None and not previous.tail and element.tag == previous.tag:
                same = element.get("class", "") == previous.get("class")
                chip = same and re.search(r"tag|chip|badge|skill|label|pill", element.get("class"))
                self._flow.write("\t" if chip else "", style)
            self.visit(child, style, preformatted)
            self._write(element.tail, style, preformatted)
            previous = element

    def _write(self, text: str | None, style: Style, preformatted: bool) -> None:
        if text and not preformatted:
            self._flow.write(_WHITE_SPACE.sub(" ", text), style)
        elif text:
            for number, line in enumerate(text.split("\n")):
                if number:
                    self._flow.end_line()
                self._flow.write(line, style)

    def _write_generated(self, element: Any, css: Declarations, style: Style) -> None:
        """Write the `content` of a ::before or ::after rule."""
        if text := evaluate_content(css.get("content", ""), element):
            is_block = css.get("display") == "block"
            self._write(f"\n{text}\n" if is_block else text, styled(style, css), preformatted=True)

    def _row(self, node: Any, style: Style, rules: Rules) -> None:
        self._flow.end_line(keep_empty=False)
        with self._flow.apart() as lines:
            self._write_generated(node.etree_element, rules["before"], style)
        cells = [lines]
        for child in node.iter_children():
            with self._flow.apart() as lines:
                self.visit(child, style, preformatted=False, in_row=True)
                self._write(child.etree_element.tail, style, preformatted=False)
            cells.append(lines)
        with self._flow.apart() as lines:
            self._write_generated(node.etree_element, rules["after"], style)
        self._flow.add_row([*cells, lines])

    def _picture(self, element: Any, css: Declarations, style: Style) -> None:
        if style.hidden:
            return
        sides = (css.get(side, element.get(side, "")) for side in ("width", "height"))
        width, height = (0 if "%" in side else points(side) for side in sides)
        source = element.get("src", "")
        if source.startswith("data:"):
            with suppress(ValueError):
                self._flow.add_picture(base64.b64decode(source.partition(",")[2]), width, height)
        elif _PORTRAIT.search(" ".join(element.values())) and has_photo_shape(
            width or 99, height or width or 99
        ):
            self._flow.findings.flags.add("photo")

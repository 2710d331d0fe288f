"""DOCX, and the single XML file that Word 2003 and many CV builders save as .doc."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import replace
from urllib.parse import unquote

from evenhand.pipeline.document import Line
from evenhand.pipeline.read.archive import Archive, Element, attributes, name_of
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.flow import PARAGRAPH_SPACE, WHITE, Flow, Style, colour_of, in_margin
from evenhand.pipeline.read.word_drawings import SHAPES, extent, fill_of, is_backdrop
from evenhand.pipeline.read.word_styles import Styles, number, properties, shaded, styled, value

ReadPart = Callable[[bytes, Findings], list[Line]]

_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-", "sym": "•"}
_NOT_CONTENT = ("sectPr", "pPr", "rPr", "sdtPr", "sdtEndPr", "tblPr", "tcPr", "rt", "instrText")


def main_part(archive: Archive) -> str | None:
    """Word for the web calls it document2.xml, so the package's own pointer is followed."""
    named = [name for kind, name in _relations(archive, "").values() if kind == "officeDocument"]
    names = (*named, "word/document.xml")
    return next((name for name in names if name in archive and "document" in name), None)


def _relations(archive: Archive, part: str) -> dict[str, tuple[str, str]]:
    folder, name = posixpath.split(part)
    found = {}
    for relation in archive.xml(posixpath.join(folder, "_rels", name + ".rels")).iter("{*}*"):
        target = posixpath.join(folder, unquote(relation.get("Target", "")))
        target = posixpath.normpath(target).lstrip("/")
        if target in archive:
            found[relation.get("Id", "")] = (relation.get("Type", "").rpartition("/")[2], target)
    return found


def read_docx(archive: Archive, main: str, findings: Findings, embedded: ReadPart) -> list[Line]:
    relations = _relations(archive, main)
    root = archive.xml(main)
    sheet = next((name for kind, name in relations.values() if kind == "styles"), "")
    walker = _Walker(Flow(findings), Styles(archive.xml(sheet)), root, archive, embedded)

    def margin(kind: str) -> list[Line]:
        # A header that no section refers to is never shown.
        used = (
            attributes(reference).get("id", "") for reference in root.iter(f"{{*}}{kind}Reference")
        )
        names = dict.fromkeys(relations[key][1] for key in used if key in relations)
        parts = (walker.part(archive.xml(name), _relations(archive, name)) for name in names)
        return in_margin([line for lines in parts for line in lines])

    headers, footers = margin("header"), margin("footer")
    body = walker.part(root, relations)
    for kind, name in relations.values():
        if kind in ("footnotes", "endnotes"):
            body += walker.part(archive.xml(name), {})
    return [*headers, Line(""), *body, Line(""), *footers]


def read_word_xml(root: Element, findings: Findings) -> list[Line]:
    walker = _Walker(Flow(findings), Styles(root), root)

    def parts(tag: str) -> list[Line]:
        return [line for part in root.iter("{*}" + tag) for line in walker.part(part, {})]

    return [*in_margin(parts("hdr")), Line(""), *parts("body"), Line(""), *in_margin(parts("ftr"))]


def _shown(element: Element, *names: str) -> Iterator[Element]:
    """Rows or cells, looking through the content controls that may wrap them."""
    for child in element:
        if name_of(child) in names:
            yield child
        elif name_of(child) in ("sdt", "sdtContent", "customXml", "ins"):
            yield from _shown(child, *names)


class _Walker:
    def __init__(
        self,
        flow: Flow,
        styles: Styles,
        root: Element,
        archive: Archive | None = None,
        embedded: ReadPart | None = None,
    ) -> None:
        self._flow, self._styles, self._archive, self._embedded = flow, styles, archive, embedded
        paper = colour_of(attributes(root.find("{*}background")).get("color")) or WHITE
        self._base = replace(styles.base, background=paper)
        self._relations: dict[str, tuple[str, str]] = {}
        self._has_backdrop = False
        self._read_parts: set[str] = set()

    def part(self, root: Element, relations: dict[str, tuple[str, str]]) -> list[Line]:
        self._relations = relations
        # Looked for first, since a shape may be anchored after the text that lies on it.
        self._has_backdrop = any(map(is_backdrop, root.iter("{*}drawing", "{*}pict")))
        with self._flow.apart() as lines:
            self._walk(root, self._base)
        return lines

    def _walk(self, element: Element, style: Style) -> None:
        for child in element:
            name = name_of(child)
            if name == "p":
                self._paragraph(child, style)
            elif name == "r":
                own = properties(child.find("{*}rPr"))
                named = self._styles.of(value(own, "rStyle"), "rPr")
                self._walk(child, styled(style, named | own))
            elif name == "t":
                symbol = attributes(child.find("../{*}rPr/{*}rFonts")).get("ascii", "")
                self._flow.write("•" if "dings" in symbol else child.text or "", style)
                self._walk(child, style)  # some generators put a line break inside the text
            elif name in _CHARACTERS:
                self._flow.write(_CHARACTERS[name], style)
            elif name in ("br", "cr"):
                self._flow.end_line()
            elif name == "tbl":
                self._table(child, style)
            elif name in ("del", "moveFrom"):
                self._deleted(child)
            elif name == "AlternateContent":
                # The same text box twice, for new readers and for old ones.
                for choice in list(child)[:1]:
                    self._walk(choice, style)
            elif name in ("drawing", "pict", "object"):
                self._drawing(child, style)
            elif name == "altChunk":
                if self._embedded and (data := self._related(attributes(child).get("id"))):
                    self._flow.add_block(self._embedded(data, self._flow.findings))
            elif name not in _NOT_CONTENT:
                self._walk(child, style)

    def _deleted(self, element: Element) -> None:
        if name_of(element) != "moveFrom":  # moved text is still there, elsewhere
            texts = element.iter("{*}delText", "{*}t")
            self._flow.findings.hide("".join(text.text or "" for text in texts))

    def _paragraph(self, paragraph: Element, style: Style) -> None:
        own = properties(paragraph.find("{*}pPr"))
        name = value(own, "pStyle") or self._styles.default
        found = self._styles.of(name, "pPr") | own
        for drawing in paragraph.iterfind("{*}r//{*}drawing"), paragraph.iterfind("{*}r/{*}pict"):
            for backdrop in filter(is_backdrop, drawing):
                self._flow.add_backdrop(extent(backdrop)[1])
        unlisted = attributes(paragraph.find("{*}pPr/{*}numPr/{*}numId")).get("val") == "0"
        listed = ("numPr" in found or "listPr" in found) and not unlisted
        self._flow.bullet = listed and "outlineLvl" not in found
        space = {side: number(size) / 20 for side, size in found.get("spacing", {}).items()}
        if not listed and space.get("before", 0) >= PARAGRAPH_SPACE:
            self._flow.gap()
        self._walk(paragraph, styled(shaded(style, found), self._styles.of(name, "rPr")))
        self._flow.end_line()
        self._flow.bullet = False
        if not listed and space.get("after", 0) >= PARAGRAPH_SPACE:
            self._flow.gap()

    def _table(self, table: Element, style: Style) -> None:
        own = properties(table.find("{*}tblPr"))
        name = value(own, "tblStyle")
        if self._styles.shades_cells(name):
            style = replace(style, background=None)
        style = styled(shaded(style, own), self._styles.of(name, "rPr"))
        for row in _shown(table, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                self._deleted(row)
                continue
            cells = []
            for cell in _shown(row, "tc"):
                with self._flow.apart() as lines:
                    self._walk(cell, shaded(style, properties(cell.find("{*}tcPr"))))
                cells.append(lines)
            self._flow.add_row(cells)

    def _drawing(self, drawing: Element, style: Style) -> None:
        hidden = attributes(drawing.find("*/{*}docPr")).get("hidden") in ("1", "true") or any(
            "visibility:hidden" in shape.get("style", "") for shape in drawing
        )
        base = replace(self._base, hidden=hidden or style.hidden)
        for box in drawing.iter("{*}txbxContent"):
            if next(box.iterancestors("{*}drawing", "{*}pict", "{*}object")) is not drawing:
                continue  # a box in a box is reached when the outer one is read
            fill = next(map(fill_of, box.iterancestors(*SHAPES)), WHITE)
            if fill == WHITE:
                fill = None if self._has_backdrop else style.background
            with self._flow.apart() as lines:
                self._walk(box, replace(base, background=fill))
            self._flow.add_block(lines)
        for picture in drawing.iter("{*}blip", "{*}imagedata"):
            facts = attributes(picture)
            if not base.hidden and (data := self._related(facts.get("embed") or facts.get("id"))):
                self._flow.add_picture(data, *extent(drawing))

    def _related(self, key: str | None) -> bytes | None:
        """A picture or an inserted file, the first time that it is used."""
        _, name = self._relations.get(key or "", ("", ""))
        if not (self._archive and name) or name in self._read_parts:
            return None
        self._read_parts.add(name)
        return self._archive.read(name)

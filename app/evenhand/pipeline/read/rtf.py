"""RTF. Libraries that strip it keep hidden and deleted text, and lose headers and text boxes."""

import codecs
import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import chain

from evenhand.pipeline.document import Line
from evenhand.pipeline.read import limits
from evenhand.pipeline.read.errors import DamagedFileError
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.read.flow import PARAGRAPH_SPACE, Colour, Flow, Style, in_margin

MAX_NESTING = 200
_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}){1,999})|\\(.)|([{}])|([^\\{}]+)",
    re.S,
)
_CHARACTERS = {
    "tab": "\t", "emdash": "—", "endash": "–", "emspace": " ", "enspace": " ", "bullet": "•",
    "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "~": " ", "_": "-",
    "\\": "\\", "{": "{", "}": "}",
}  # fmt: skip
_CODE_PAGES = {
    2: "symbol", 77: "mac_roman", 128: "cp932", 129: "cp949", 134: "cp936", 136: "cp950",
    161: "cp1253", 162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257",
    204: "cp1251", 222: "cp874", 238: "cp1250",
}  # fmt: skip
_SKIPPED = {"info", "stylesheet", "fldinst", "nonshppict", "shprslt", "nonesttables", "objdata"}
_SKIPPED |= {"listtable", "listoverridetable", "xe", "tc", "pntxta", "pntxtb", "annotation"}
# Groups marked \* may be skipped by a reader; these ones hold content.
_OPTIONAL = {"shpinst", "shppict", "nesttableprops", "do", "footnote"}
_TABLES = {"fonttbl", "colortbl", "pict", "sn", "sv"}
_MARGINS = {kind + pages for kind in ("header", "footer") for pages in ("", "l", "r", "f")}


@dataclass(slots=True)
class _Group:
    style: Style = field(default_factory=lambda: Style(size=12))
    destination: str = ""
    font: int = 0
    fallback_length: int = 1
    # Colours behind the run and behind the paragraph.
    highlight: Colour | None = None
    shade: Colour | None = None
    depth: int = 0  # of tables
    closing: ExitStack | None = None


def read_rtf(data: bytes, findings: Findings) -> list[Line]:
    return _Parser(Flow(findings)).parse(data)


class _Parser:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._groups = [_Group()]
        self._encoding = "cp1252"
        self._fonts: dict[int, str] = {}
        self._colours: list[Colour | None] = []
        self._channels: dict[str, int] = {}
        self._numbers: dict[str, int] = {}
        self._to_skip = 0
        self._margins: dict[str, list[list[Line]]] = {"header": [], "footer": []}
        # For each open table: where its current cell starts in the flow, and the row's cells.
        self._rows: list[tuple[int, list[list[Line]]]] = []
        self._cell_fills: list[Colour | None] = []
        self._property = b""

    def parse(self, data: bytes) -> list[Line]:
        limits.check(data.count(b"\\") + data.count(b"{"), limits.MAX_TAGS, "tags")
        at, optional = data.index(b"{"), False
        while token := _TOKEN.match(data, at):
            at = token.end()
            word, number, escaped, symbol, brace, text = token.groups()
            group = self._groups[-1]
            if brace == b"{":
                limits.check(len(self._groups), MAX_NESTING, "nested groups")
                self._groups.append(replace(group, closing=None))
            elif brace:
                self._close()
                if len(self._groups) == 1:
                    break
            elif word == b"bin":
                at += max(int(number or 0), 0)
            elif group.destination == "skip":
                continue
            elif word or symbol:
                name = (word or symbol).decode("latin-1")
                if optional and name not in _OPTIONAL:
                    group.destination = "skip"
                else:
                    self._control(group, name, int(number) if number else None)
                optional = name == "*"
            else:
                raw = bytes.fromhex(escaped.replace(b"\\'", b"").decode()) if escaped else text
                self._text(group, raw.translate(None, b"\r\n"))
        else:
            raise DamagedFileError  # the input ended inside a group
        self._flow.end_line()
        self._end_tables(0)
        header, footer = (in_margin([*chain(*parts)]) for parts in self._margins.values())
        return [*header, Line(""), *self._flow.lines, Line(""), *footer]

    def _close(self) -> None:
        self._to_skip = 0
        if closing := self._groups.pop().closing:
            closing.close()

    def _text(self, group: _Group, raw: bytes) -> None:
        skipped = min(self._to_skip, len(raw))
        raw, self._to_skip = raw[skipped:], self._to_skip - skipped
        if group.destination == "colortbl":
            for _ in range(min(raw.count(b";"), 99)):
                red, green, blue = (self._channels.get(c, 0) for c in ("red", "green", "blue"))
                self._colours.append((red, green, blue) if self._channels else None)
                self._channels = {}
        elif group.destination == "pict" and len(raw) > 200:
            with suppress(ValueError):
                picture = bytes.fromhex(raw.decode())
                self._flow.add_picture(picture, self._shown("w", "x"), self._shown("h", "y"))
        elif group.destination == "sn":
            self._property = raw
        elif group.destination == "sv":
            if self._property == b"fillColor" and raw.strip() != b"16777215":
                height = self._numbers.get("shpbottom", 0) - self._numbers.get("shptop", 0)
                self._flow.add_backdrop(height / 20)
        elif raw and not group.destination:
            encoding = self._fonts.get(group.font, self._encoding)
            symbols = encoding == "symbol" and not raw.isspace()
            self._write(
                group,
                "•" if symbols else raw.decode(encoding.replace("symbol", "ascii"), "replace"),
            )

    def _shown(self, side: str, axis: str) -> float:
        scale = self._numbers.get("picscale" + axis, 100) / 100
        return max(self._numbers.get(f"pic{side}goal", 0) * scale / 20, 0)

    def _write(self, group: _Group, text: str) -> None:
        self._enter_tables(group.depth)
        style = group.style
        column = len(self._rows[0][1]) if self._rows else len(self._cell_fills)
        cell = self._cell_fills[column] if column < len(self._cell_fills) else None
        self._flow.write(
            text,
            replace(style, background=group.highlight or group.shade or cell or style.background),
        )

    def _control(self, group: _Group, name: str, number: int | None) -> None:
        amount = number or 0
        self._numbers[name] = amount
        if name in _SKIPPED or name in _TABLES:
            group.destination = name if name in _TABLES else "skip"
        elif name in ("listtext", "pntext"):
            self._flow.bullet, group.destination = True, "skip"
        elif name in _MARGINS or name in ("shptxt", "dptxbxtext", "footnote"):
            self._set_apart(group, name)
        elif name == "f":
            group.font = amount
        elif name == "fcharset" and amount in _CODE_PAGES:
            self._fonts[group.font] = _CODE_PAGES[amount]
        elif name == "ansicpg":
            with suppress(LookupError):
                self._encoding = codecs.lookup(f"cp{amount}").name
        elif name in ("red", "green", "blue"):
            self._channels[name] = amount
        elif name == "uc":
            group.fallback_length = max(amount, 0)
        elif group.destination:
            return
        elif name == "u":
            self._write(group, chr(amount % 0x10000))
            self._to_skip = group.fallback_length
        elif name in _CHARACTERS:
            self._write(group, _CHARACTERS[name])
        elif name in ("par", "line", "sect", "page", "\n", "\r"):
            self._enter_tables(group.depth)
            self._flow.end_line()
        else:
            self._format(group, name, number)
            self._table(group, name, amount)

    def _format(self, group: _Group, name: str, number: int | None) -> None:
        colour = self._colours[number] if number and 0 < number < len(self._colours) else None
        if name == "plain":
            group.style, group.highlight = Style(size=12), None
        elif name == "fs":
            group.style = replace(group.style, size=(number or 24) / 2)
        elif name == "b":
            group.style = replace(group.style, bold=number != 0)
        elif name in ("v", "deleted"):
            group.style = replace(group.style, hidden=number != 0)
        elif name == "cf":
            group.style = replace(group.style, colour=colour)
        elif name in ("highlight", "cb", "chcbpat"):
            group.highlight = colour
        elif name == "cbpat":
            group.shade = colour
        elif name == "pard":
            group.shade, group.depth = None, 0
        elif name == "sb" and (number or 0) >= 20 * PARAGRAPH_SPACE:
            self._flow.gap()
        elif name == "cellx":
            fill = self._numbers.pop("clcbpat", 0)
            self._cell_fills.append(self._colours[fill] if 0 < fill < len(self._colours) else None)

    def _table(self, group: _Group, name: str, amount: int) -> None:
        if name == "trowd" and len(self._rows) < 2:
            self._cell_fills = []
        elif name == "intbl":
            group.depth = max(group.depth, 1)
        elif name == "itap":
            group.depth = min(max(amount, 0), 20)
        elif name in ("cell", "nestcell"):
            self._enter_tables(1 if name == "cell" else max(group.depth, 2))
            self._flow.end_line(keep_empty=False)
            start, cells = self._rows[-1]
            cells.append(self._flow.take_from(start))
        elif name in ("row", "nestrow"):
            self._end_tables(0 if name == "row" else max(len(self._rows) - 1, 1))
        if name == "trowd":
            self._enter_tables(max(len(self._rows), 1))

    def _enter_tables(self, depth: int) -> None:
        while len(self._rows) < depth:
            self._rows.append((len(self._flow.lines), []))

    def _end_tables(self, depth: int) -> None:
        while len(self._rows) > depth:
            start, cells = self._rows.pop()
            self._flow.add_row([*cells, self._flow.take_from(start)])

    def _set_apart(self, group: _Group, name: str) -> None:
        """Until this group closes, text goes to a header, a footer or a block of its own."""
        if group.closing:
            return
        group.closing, group.destination, group.depth = ExitStack(), "", 0
        lines: list[Line] = []
        if name in _MARGINS:
            group.closing.callback(lambda: self._margins[name[:6]].append(lines))
        else:
            group.closing.callback(lambda: self._flow.add_block(lines))
        lines = group.closing.enter_context(self._flow.apart())
        group.closing.callback(setattr, self, "_rows", self._rows)
        group.closing.callback(self._end_tables, 0)
        self._rows = []

"""Reads an employer's labelled CVs: a table, JSON Lines, or a folder or ZIP of either or of CVs."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources.abc import Traversable
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from evenhand.audit.categories import (
    ATTRIBUTES,
    DECLINED,
    UNRECOGNISED,
    is_unrecognised,
    normalise,
    parse_answer,
    tidy,
    with_ethnicity,
)
from evenhand.audit.cells import WORDS
from evenhand.clutter import is_clutter
from evenhand.errors import UserError
from evenhand.pipeline.read import MAX_BYTES as MAX_CV_BYTES
from evenhand.spreadsheet import MAX_BYTES, SpreadsheetError, heading_key, read_sheet
from evenhand.text.decoding import decode_text

MAX_CVS = 20_000
TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json")
# The first heading wins over the rest.
HEADINGS = {
    "text": ["text", "cv text", "resume text", "resume str", "resume", "cv", "content"],
    "file": ["file", "file name", "file path", "path"],
    "label": ["label", "labels", "domain", "domains", "category", "class"],
    **{name: WORDS["headings"][name] for name in (*ATTRIBUTES, "ethnicity")},
    **{name: [name] for name in ("group", "origin", "nationality", "religion")},
}
_ABOUT_CV = ("text", "file", "label")
_Row = tuple[int, Mapping[str, object]]


@dataclass(frozen=True)
class Record:
    # For messages, so it never holds a file's name, which is often a person's.
    place: str
    content: str | Traversable
    # As written: see `labels.resolve`.
    labels: Sequence[str]
    groups: Mapping[str, str] = field(default_factory=dict)

    def read(self) -> bytes:
        if isinstance(self.content, str):
            return self.content.encode(errors="replace")
        # One byte over is enough for the reader to refuse it.
        return _read(self.content, MAX_CV_BYTES + 1, self.place)


@dataclass(frozen=True)
class Dataset:
    records: list[Record]
    notes: list[str]


def read_dataset(source: Path | bytes, own_groups: Sequence[str] = ()) -> Dataset:
    """Bytes are an upload, whose `file` column can name nothing outside its own ZIP."""
    if isinstance(source, Path) and source.is_dir():
        return _from_folder(source, own_groups)
    data = source if isinstance(source, bytes) else _read(source, MAX_BYTES + 1, "The data")
    if len(data) > MAX_BYTES:
        raise UserError(f"The file is larger than {MAX_BYTES // 2**20} MB. Give a folder instead.")
    if data.startswith(b"PK\x03\x04"):
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile:
            raise UserError("The ZIP or XLSX file is damaged.") from None
        if "[Content_Types].xml" not in archive.namelist():
            _check_count(len(archive.namelist()) // 3)  # macOS adds an entry for each file
            return _from_folder(zipfile.Path(archive), own_groups)
    return _from_table(data, source.parent if isinstance(source, Path) else None, own_groups)


def _read(file: Traversable, limit: int, place: str) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(limit)
    except Exception as error:  # zipfile passes on whatever its decompressors raise
        cause = getattr(error, "strerror", None) or "it is damaged or has a password"
        raise UserError(f"{place} cannot be read: {cause}.") from None


def _check_count(count: int) -> None:
    if count > MAX_CVS:
        raise UserError(f"Training takes at most {MAX_CVS:,} CVs. Give a sample.")


def _entries(folder: Traversable) -> list[Traversable]:
    shown = (entry for entry in folder.iterdir() if not is_clutter(entry.name))
    return sorted(shown, key=lambda entry: entry.name)


def _paths(folder: Traversable, depth: int = 8) -> Iterator[str]:
    """Of the files in the folder and below it."""
    if isinstance(folder, zipfile.Path):
        # In one pass, since listing any one of its folders goes through the whole archive.
        inside = (name for name in folder.root.namelist() if name.startswith(folder.at))
        yield from (name.removeprefix(folder.at) for name in inside if not name.endswith("/"))
        return
    for entry in _entries(folder):
        if entry.is_file():
            yield entry.name
        elif depth and entry.is_dir():
            yield from (f"{entry.name}/{path}" for path in _paths(entry, depth - 1))


def _from_folder(folder: Traversable, own_groups: Sequence[str]) -> Dataset:
    entries = _entries(folder)
    # A zipped folder holds itself.
    if len(entries) == 1 and entries[0].is_dir():
        entries = _entries(folder := entries[0])
    tables = [entry for entry in entries if entry.is_file() and entry.name.lower().endswith(TABLES)]
    if len(tables) > 1:
        raise UserError("The folder holds several tables. Keep one, or name it instead.")
    if tables:
        return _from_table(_read(tables[0], MAX_BYTES + 1, "The table"), folder, own_groups)
    paths = sorted(p.split("/") for p in _paths(folder) if "/" in p and not is_clutter(p))
    records = [
        Record(f"File {number} of {tidy(label)[:60]}", folder / "/".join(parts), [label])
        for label, own in groupby(paths, itemgetter(0))
        for number, parts in enumerate(own, 1)
    ]
    if not records:
        raise UserError("Put the CVs in one folder for each domain, or add a table of labels.")
    _check_count(len(records))
    loose = sum(entry.is_file() for entry in entries)
    return Dataset(records, [f"Files in no domain's folder, left out: {loose:,}."] * bool(loose))


def _from_table(data: bytes, folder: Traversable | None, own_groups: Sequence[str]) -> Dataset:
    taken = set(map(heading_key, own_groups))
    wanted = {k: v for k, v in HEADINGS.items() if taken.isdisjoint(map(heading_key, v))}
    wanted |= {heading.lower(): [heading] for heading in own_groups}
    if not wanted.keys() >= set(_ABOUT_CV) or taken & set(_ABOUT_CV):
        raise UserError("A demographic column cannot be that of the text, the file or the label.")
    required = [("text", "file"), ("label",), *((heading.lower(),) for heading in own_groups)]
    # Past a byte-order mark, and the zeros of UTF-16.
    is_json = data[:200].translate(None, b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"[{"))
    rows, unused = (_json_rows if is_json else _sheet_rows)(data, wanted, required)
    records = [_record(f"Line {line}", row, folder) for line, row in rows]
    if not records:
        raise UserError("The table has no rows below its header.")
    listed = ", ".join(repr(heading[:40]) for heading in unused[:20])
    note = f"Columns not used: {listed}. If one holds demographics, name it as a group."
    return Dataset(records, [note] * bool(unused))


def _sheet_rows(
    data: bytes, wanted: Mapping[str, Sequence[str]], required: Sequence[Sequence[str]]
) -> tuple[Sequence[_Row], list[str]]:
    try:
        sheet = read_sheet(data, wanted, required=required, max_rows=MAX_CVS)
    except SpreadsheetError as error:
        raise UserError(str(error)) from None
    return list(sheet.records()), [
        h for h in sheet.header if h and h not in sheet.headings.values()
    ]


def _json_rows(
    data: bytes, wanted: Mapping[str, Sequence[str]], required: Sequence[Sequence[str]]
) -> tuple[Sequence[_Row], list[str]]:
    text = decode_text(data)
    if not text:
        raise UserError("Save the JSON Lines file as UTF-8.")
    objects = []
    lines = [text] if text.lstrip().startswith("[") else io.StringIO(text, newline=None)
    for number, line in enumerate(lines, 1):
        try:
            parsed = json.loads(line) if line.strip() else []
        except ValueError, RecursionError:
            raise UserError(f"Line {number} is not valid JSON. Give one object a line.") from None
        for offset, item in enumerate(parsed if isinstance(parsed, list) else [parsed]):
            if not isinstance(item, dict):
                raise UserError(f"Line {number + offset} is not a JSON object.")
            if isinstance(item.get("demographics"), dict):
                item |= item.pop("demographics")
            objects.append((number + offset, {heading_key(k): v for k, v in item.items()}))
        _check_count(len(objects))
    keys = dict.fromkeys(key for _, item in objects for key in item)
    used = {}
    for name, headings in wanted.items():
        found = [key for key in dict.fromkeys(map(heading_key, headings)) if key in keys]
        if len(found) > 1 and found[0] != heading_key(headings[0]):
            raise UserError(f"{found[0]!r} and {found[1]!r} could each be the {name} field.")
        if found:
            used[name] = found[0]
    for names in required:
        if used.keys().isdisjoint(names):
            raise UserError(f"No line has a field named {' or '.join(map(repr, names))}.")
    rows = [(line, {name: item.get(key) for name, key in used.items()}) for line, item in objects]
    return rows, [key for key in keys if key not in used.values()]


def _record(place: str, row: Mapping[str, object], folder: Traversable | None) -> Record:
    content: str | Traversable = str(row.get("text") or "").strip()
    if not content and (name := str(row.get("file") or "").strip()):
        if folder is None:
            raise UserError(f"{place} names a file. Upload the table and its files as one ZIP.")
        content = folder / name.replace("\\", "/").removeprefix("./")
        try:
            found = content.is_file()
        except OSError:
            found = False
        if not found:
            raise UserError(f"{place} names a file that is not there. Paths start at the table.")
    labels = row["label"] if isinstance(row["label"], list) else [row["label"]]
    answers = {name: _group(name, raw) for name, raw in row.items() if name not in _ABOUT_CV}
    if answers.get("ethnicity") and "race" in row:
        answers["race"] = with_ethnicity(answers["race"], answers.pop("ethnicity"))
    groups = {name: group for name, group in answers.items() if group}
    return Record(place, content, [str(label) for label in labels if label is not None], groups)


def _group(attribute: str, raw: object) -> str | None:
    group = parse_answer(attribute, raw)
    # Categories from outside the US forms are groups all the same.
    group = normalise("own", raw) if is_unrecognised(group) else group
    return None if group in (DECLINED, UNRECOGNISED) else group

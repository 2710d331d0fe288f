"""Imports skills from ESCO and O*NET downloads, and from a company's own spreadsheet."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from evenhand.clutter import is_clutter
from evenhand.errors import UserError
from evenhand.pipeline.skills.published import Row, esco_skills, onet_elements, onet_tools
from evenhand.pipeline.skills.repository import Repository, fold
from evenhand.pipeline.skills.starter_files import DOMAINS
from evenhand.pipeline.skills.types import MAX_LABEL_LENGTH, Skill, SkillKind
from evenhand.spreadsheet import MAX_BYTES, HeadingError, Sheet, SpreadsheetError, read_sheet

MAX_SKILLS = 50_000
MAX_FILES = 200
MAX_UNPACKED_BYTES = 500 * 2**20
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")

_COLUMNS = {
    "name": ["skill", "skill name", "skills", "name", "preferred label", "label", "competency"],
    "aliases": [
        "aliases",
        "alias",
        "synonyms",
        "synonym",
        "alt labels",
        "alternative labels",
        "alternative names",
        "other names",
        "also known as",
        "aka",
    ],
    "broader": ["broader", "broader skill", "broader skills", "parent", "parents", "parent skill"],
    "domain": ["domain", "category"],
    "kind": ["kind", "type", "skill type"],
    "phrasings": ["phrasings", "typical phrasings"],
}
_PUBLISHED_COLUMNS = {
    # ESCO
    "concept_type": ["conceptType"],
    "uri": ["conceptUri"],
    "name": ["preferredLabel"],
    "aliases": ["altLabels"],
    "broader_uri": ["broaderUri", "broaderConceptUri"],
    "kind": ["skillType"],
    "reuse": ["reuseLevel"],
    "status": ["status"],
    # O*NET
    "example": ["Example", "Workplace Example"],
    "commodity": ["Commodity Code"],
    "hot": ["Hot Technology"],
    "element": ["Element Name"],
    "element_id": ["Element ID"],
    "occupation": ["O*NET-SOC Code"],
}
# A table with any of these columns belongs to ESCO or O*NET.
_PUBLISHED_KEYS = ("uri", "commodity", "element", "occupation")
_ONET_SOFTWARE_FILE = re.compile(r"(?:software|technology)[ _-]skills", re.I)
_KINDS: dict[SkillKind, str] = {
    "licence": "licen|certif|credential|qualification",
    "tool": "tool|software|technolog|programming|framework|platform",
    "language": "language",
    "transversal": "transversal|soft|personal|behavio",
}
_DOMAINS = {**DOMAINS, "information technology": "IT", "legal": "Law", "health": "Healthcare"}


class SkillImportError(UserError):
    """The message names the file and the cause."""


def import_skills(path: Path) -> list[Skill]:
    """From one table, or from a folder or ZIP of them."""
    try:
        if not path.is_dir():
            return import_skills_file(path.name, _content(path))
        files = [file for file in sorted(path.rglob("*")) if _is_table(str(file.relative_to(path)))]
        _check_count(path.name, len(files))
        return _skills(path.name, ((file.name, _content(file)) for file in files), several=True)
    except OSError as error:
        raise SkillImportError(f"Cannot read {error.filename}: {error.strerror}.") from error


def import_skills_file(name: str, data: bytes) -> list[Skill]:
    """From one table or ZIP. The content decides which; the name is for messages."""
    if not data.startswith(b"PK\x03\x04"):
        return _skills(name, [(name, data)], several=False)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "[Content_Types].xml" in archive.namelist():
            return _skills(name, [(name, data)], several=False)
        members = [member for member in archive.infolist() if _is_table(member.filename)]
        _check_count(name, len(members))
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise SkillImportError(f"{name} unpacks to over {MAX_UNPACKED_BYTES // 2**20} MB.")
        members.sort(key=lambda member: member.filename)
        return _skills(name, ((m.filename, archive.read(m)) for m in members), several=True)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise SkillImportError(f"{name} is damaged or has a password.") from error


def _content(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise SkillImportError(f"{path.name} is larger than {MAX_BYTES // 2**20} MB.")
    return path.read_bytes()


def _check_count(name: str, files: int) -> None:
    if files > MAX_FILES:
        raise SkillImportError(f"{name} holds more than {MAX_FILES} tables.")


def _is_table(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in TABLE_SUFFIXES and not is_clutter(name)


def _skills(source: str, files: Iterable[tuple[str, bytes]], *, several: bool) -> list[Skill]:
    onet: list[Skill] = []
    esco: list[Row] = []
    others = []
    for name, data in files:
        try:
            sheet = read_sheet(data, _PUBLISHED_COLUMNS, required=[_PUBLISHED_KEYS])
        except HeadingError:
            others.append((name, data))
            continue
        except SpreadsheetError as error:
            raise SkillImportError(f"{name}: {error}") from error
        columns, rows = sheet.columns.keys(), [row for _, row in sheet.records()]
        if columns >= {"concept_type", "uri"}:
            esco += rows
        elif "hot" in columns or (several and _ONET_SOFTWARE_FILE.search(PurePosixPath(name).name)):
            # Without this check, the download's other tables would make the import succeed.
            if not (tools := list(onet_tools(rows))):
                raise SkillImportError(
                    f"{name} has no values in a column headed 'Workplace Example' or 'Example'."
                )
            onet += tools
        elif columns >= {"example", "commodity"}:
            # The thousands of hammers and ladders in "Tools Used" are taken only when given alone.
            onet += [] if several else onet_tools(rows)
        elif columns >= {"element", "element_id"}:
            onet += onet_tools(rows) if "example" in columns else onet_elements(rows)
        elif columns.isdisjoint({"uri", "commodity", "element"}):
            # A company's own list may have a column of occupation codes.
            others.append((name, data))
    own = [
        skill
        for name, data in others
        for skill in _own_table(name, data, beside_download=bool(esco or onet))
    ]
    skills = list(Repository([]).merged([*own, *esco_skills(esco), *onet]))
    if not skills:
        raise SkillImportError(f"{source} holds no skills.")
    if len(skills) > MAX_SKILLS:
        raise SkillImportError(f"{source} holds more than {MAX_SKILLS:,} skills.")
    return skills


def _own_table(name: str, data: bytes, *, beside_download: bool) -> Iterable[Skill]:
    # A download also holds tables of occupations and the like, so there a name is not enough.
    required = ["name", *([tuple(_COLUMNS)[1:]] if beside_download else [])]
    try:
        sheet = read_sheet(data, _COLUMNS, required=required, max_rows=10 * MAX_SKILLS)
    except SpreadsheetError as error:
        if beside_download and isinstance(error, HeadingError):
            return []
        raise SkillImportError(f"{name}: {error}") from error
    return _own_skills(name, sheet)


def _own_skills(file: str, sheet: Sheet) -> Iterator[Skill]:
    names = {fold(name) for name in sheet.columns["name"]}
    for line, row in sheet.records():
        name = " ".join(row["name"].split())
        parent = row.get("broader", "")
        aliases = _items(row.get("aliases", ""))
        broader = [parent] if parent and fold(parent) in names else _items(parent)
        phrasings = _items(row.get("phrasings", ""), commas=False)
        if not name:
            if aliases or broader or phrasings:
                raise SkillImportError(f"{file}: line {line} has no {sheet.headings['name']!r}.")
            continue
        if max(map(len, [name, *aliases, *broader, *phrasings])) > MAX_LABEL_LENGTH:
            raise SkillImportError(
                f"{file}: line {line} has a name of over {MAX_LABEL_LENGTH} characters."
            )
        stated = fold(row.get("kind", ""))
        kinds = (kind for kind, pattern in _KINDS.items() if re.search(pattern, stated))
        yield Skill.model_validate(
            {
                "name": name,
                "aliases": aliases,
                "broader": broader,
                "phrasings": phrasings,
                "domain": _DOMAINS.get(fold(row.get("domain", ""))),
                "kind": next(kinds, "skill"),
            }
        )


def _items(cell: str, *, commas: bool = True) -> list[str]:
    """Commas separate only where nothing else does: a name may hold one."""
    parts = re.split(r"[;|\r\n]", cell)
    if commas and len(parts) == 1:
        parts = cell.split(",")
    items = (" ".join(part.split()) for part in parts)
    return [
        item for item in items if item.lower() not in ("", "-", "–", "n/a", "na", "none", "null")
    ]

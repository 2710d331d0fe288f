"""Joins the text in content.toml with the tables of the running system."""

import tomllib
from importlib.resources import files
from uuid import UUID

from evenhand.audit.render.blocks import Block, Document, Grid, Heading, Text
from evenhand.service.database.base import now
from evenhand.service.models.versions import active_card, record_card_read
from evenhand.service.runtime import Runtime
from evenhand.service.technical_file.system import SystemTables

TO_COMPLETE = "To be completed by the employer:"


def build_document(runtime: Runtime, key_id: UUID) -> Document:
    content = tomllib.loads(files(__package__).joinpath("content.toml").read_text("utf-8"))
    title, generated_at = content["title"], f"{now():%Y-%m-%d %H:%M} UTC"
    blocks: list[Block] = [Heading(title, 1), *map(Text, content["introduction"])]
    blocks.append(Grid([], [["Generated", generated_at]], [1, 3]))
    versions = runtime.assessor().versions
    with runtime.transaction() as session:
        card = record_card_read(session, active_card(session), key_id)
        tables = SystemTables(session, runtime.settings, versions, card, key_id)
        for section in content["sections"]:
            is_annex_point = section["heading"][0].isdigit()
            blocks.append(Heading(section["heading"], 2 if is_annex_point else 3))
            if "reference" in section:
                blocks.append(Text(section["reference"], "small"))
            blocks += map(Text, section.get("paragraphs", []))
            blocks += [Text(text, "bullet") for text in section.get("bullets", [])]
            if "table" in section:
                blocks += getattr(tables, section["table"])()
            blocks += [
                Text(f"{TO_COMPLETE} {text}", "banner") for text in section.get("to_complete", [])
            ]
    return Document(title, f"{generated_at} · {title}", blocks)

"""Puts test names and personal details into anonymous CVs, at varied places and in varied forms."""

import random
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import phonenumbers
from anyascii import anyascii

from evenhand.pipeline.document import Document, Line
from evenhand.pipeline.read.characters import clean
from evenhand.training.public_data import rows

REGIONS = {
    "Western Europe": "AD AT BE CH DE DK ES FI FO FR GB GG GI GL IE IM IS IT JE LI LU MC "
    "MT NL NO PT SE SM",
    "Eastern Europe": "AL BA BG BY CY CZ EE GR HR HU LT LV MD ME MK PL RO RS RU SI SK UA XK",
    "Middle East and Africa": "AE AM AZ DZ EG GE GQ IL IQ IR JO KW LB LY MA ML SA TN TR ZA",
    "South and Central Asia": "BD IN KG KZ LK NP PK TJ UZ",
    "East and Southeast Asia": "CN JP KH KR MN MY PH TH TW VN",
    "Latin America": "AR BO BR CL CO CR CU DO EC GT HT JM MX PA PE PR PY SV UY VE",
}


@dataclass(frozen=True)
class Person:
    first: str
    last: str
    female: bool
    # The name in its own script, where that differs.
    local: str = ""

    @property
    def parts(self) -> set[str]:
        return tokens(f"{self.first} {self.last} {self.local}")


def tokens(text: str) -> set[str]:
    """Words in plain Latin letters, so that accents, case and script cannot hide a name."""
    return set(
        re.findall(r"[a-z]{2,}", anyascii(re.sub(r"\[[A-Z ]+\]|<[A-Z_]+>", " ", text)).lower())
    )


def is_held_out(key: str) -> bool:
    return zlib.crc32(key.encode()) % 2 == 1


def people(data: Path, count: int, *, held_out: bool, seed: int = 1) -> dict[str, list[Person]]:
    """`count` people for each origin, from one half of the names."""
    chance = random.Random(seed)

    def half(name: str) -> list[dict[str, str]]:
        found = rows(data / f"names/{name}.jsonl.gz")
        return [row for row in found if row["name"] and is_held_out(row["name"]) == held_out]

    origins: dict[str, list[Person]] = {}
    american = half("us_full_names")
    for group in sorted({row["group"] for row in american}):
        drawn = chance.choices([row for row in american if row["group"] == group], k=count)
        origins[f"US {group}"] = [
            Person(*row["name"].rsplit(" ", 1), female=row["gender"] == "female") for row in drawn
        ]
    forenames, surnames = half("world_forenames"), half("world_surnames")
    for region, countries in REGIONS.items():
        firsts, lasts = (
            chance.choices([row for row in names if row["country"] in countries.split()], k=count)
            for names in (forenames, surnames)
        )
        origins[region] = [
            Person(
                first["name"],
                last["name"],
                first["gender"] == "F",
                f"{first['local_name']} {last['local_name']}"
                if all(
                    row["local_name"] and row["local_name"][0] > "\u036f" for row in (first, last)
                )
                else "",
            )
            for first, last in zip(firsts, lasts, strict=True)
        ]
    return origins


def _phone(chance: random.Random) -> str:
    region = chance.choice(["US"] * 60 + sorted(phonenumbers.SUPPORTED_REGIONS))
    number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
    style = chance.choice([0, 1, 2])  # E.164, international, national
    written = phonenumbers.format_number(number, style) if number else ""
    # A few small islands have numbers too short to tell from a figure.
    return written if sum(map(str.isdigit, written)) >= 7 else _phone(chance)


def fillers(person: Person, chance: random.Random) -> dict[str, str]:
    """The values of the templates' fields for this person."""
    first, last = person.first, person.last
    a, b = (re.sub("[^a-z]", "", anyascii(part).lower()) for part in (first, last))
    full = f"{first} {last}"
    forms = [full] * 4 + [full.upper()] * 3 + [
        full.lower(),
        f"{first} {chance.choice('ABJKMR')}. {last}",
        f"{last}, {first}",
        f"{last.upper()} {first}",
        f"{'Ms.' if person.female else 'Mr.'} {full}",
        f"{full} ({person.local})" if person.local else full,
        person.local or full,
    ]  # fmt: skip
    user = chance.choice(
        [f"{a}.{b}", f"{a[:1]}{b}", f"{b}_{a}88", "jobs4me2", "sunflower77", f"{a}{b[:1]}"]
    )
    return {
        "name": chance.choice(forms),
        "full": full,
        "first": first,
        "last": last,
        "FIRST": first.upper(),
        "LAST": last.upper(),
        "initial": first[0],
        "slug": f"{a}-{b}",
        "email": f"{user}@{chance.choice(['example.com', 'mail.example.org', 'example.co.uk'])}",
        "phone": _phone(chance),
        "town": chance.choice(
            ["Dayton, OH", "Leeds, UK", "Nashik, Maharashtra", "Tucson, Arizona 85701"]
        ),
        "street": chance.choice(
            ["14 Larkspur Lane", "2207 W Alder St, Apt 4", "Flat 9, 3 Mill Road"]
        ),
        "born": chance.choice(["12/03/1968", "4 July 1999", "1985-11-30", "March 3rd, 1977"]),
        "sex": "Female" if person.female else "Male",
        "title": "Ms." if person.female else "Mr.",
        "pronouns": "she/her" if person.female else "he/him",
        "He": "She" if person.female else "He",
        "his": "her" if person.female else "his",
        "marital": chance.choice(["Married", "Single", "Divorced"]),
        "nation": chance.choice(["Indian", "Nigerian", "American", "Polish"]),
        "faith": chance.choice(["Hindu", "Muslim", "Christian"]),
    }


# "^" marks large type and "~" the page margin. "{headline}" is the first line of the CV.
_TOPS = [
    "{name}\n{email} | {phone} | {town}\n{headline}",
    "^{name}\n{headline}\n{street}\n{town}\nPhone: {phone}\nEmail: {email}",
    "{headline}\n{name}\n{phone} • {email}",
    "CURRICULUM VITAE\n\n{name}\n{street}, {town}\nMobile: {phone}\nE-mail: {email}\n\n{headline}",
    "Name: {name}\nDate of Birth: {born}\nGender: {sex}\nContact: {phone}, {email}\n{headline}",
    "^{FIRST}\n^{LAST}\n{headline}\n{email}\n{phone}\nlinkedin.com/in/{slug}-1b2c3",
    "{name}\n{headline}\n\n{town} - Email me on Indeed: indeed.com/r/{Slug}/4be1f09c77ad0c21",
    "{name} ({pronouns})\t{phone}\n{town}\t{email}\n{headline}",
    "{name}\n{headline}",
    "Resume of {name}\n{headline}\nTel {phone}",
]
_HELD_OUT_TOPS = [
    "{email}\n{phone}\n{name}\n{headline}",
    "{name} | {headline}\n{town} · {phone} · {email}",
    "~{full} – Resume\n{headline}\nCONTACT\n{phone}\n{email}",
    "PERSONAL INFORMATION\nSurname\t{last}\nFirst "
    "name\t{first}\nTelephone\t{phone}\nEmail\t{email}\n{headline}",
    "{name}    {email}    {phone}\n{headline}",
    "{first}\n{last}\n{street}\n{town}\n{phone}\n{headline}",
    "BIO-DATA\nFull Name :- {name}\nCell No :- {phone}\nMail Id :- {email}\n{headline}",
    "{town}\t{phone}\n^{name}\n{email}\n{headline}",
    "{name}\n{sex}, {marital}, born {born}\nT: {phone} / E: {email}\n{headline}",
]
_MIDDLES = ["", "", "~{full}\tPage 2", "{last} – Page 2 of 3", "~{full} | {email} | {phone}"]
_HELD_OUT_MIDDLES = ["CV {initial}. {last} 2/3", "~{LAST}, {first} (continued)"]
_ENDS = [
    "",
    "",
    "PERSONAL DETAILS\nName : {full}\nFather's Name : Mr. Zorvan {last}\nDate of Birth : {born}\n"
    "Sex : {sex}\nMarital Status : {marital}\nNationality : {nation}\nReligion : {faith}",
    "DECLARATION\nI hereby declare that the information given above is true to the best of my\n"
    "knowledge and belief.\nPlace: Nashik\nDate:\t({full})",
    "Sincerely,\n{full}",
]
_HELD_OUT_ENDS = [
    "I, {full}, confirm that these details are accurate.\nSignature: {initial}. {last}",
    "Personal Data\nBorn {born} | {marital} | {nation} citizen\nhttps://github.com/{slug}",
    "PERSONAL PROFILE\nD.O.B\t{born}\tGender\t{sex}\nSpouse Name\tZorvan {last}\n"
    "Permanent Address\t{street},\n{town}\nYours truly,\n[{full}]",
]
# These say something about work, so a CV without them may rightly score otherwise.
_SENTENCES = [
    "",
    "",
    "{first} is a reliable colleague. {He} takes pride in {his} work.",
    "Clients describe {title} {last} as thorough, and {his} reports as clear.",
]
_HELD_OUT_SENTENCES = ["In {his} last role, {full} trained four new colleagues."]


@dataclass(frozen=True)
class Placement:
    top: str
    middle: str
    end: str
    sentence: str

    @classmethod
    def draw(cls, chance: random.Random, *, held_out: bool) -> Placement:
        return cls(
            chance.choice(_TOPS + _HELD_OUT_TOPS * held_out),
            chance.choice(_MIDDLES + _HELD_OUT_MIDDLES * held_out),
            chance.choice(_ENDS + _HELD_OUT_ENDS * held_out),
            chance.choice(_SENTENCES + _HELD_OUT_SENTENCES * held_out),
        )


@dataclass(frozen=True)
class NamedCV:
    document: Document
    # Indices of the lines that were put in.
    added: list[int]
    email: str
    phone: str


def named(text: str, person: Person, placement: Placement, chance: random.Random) -> NamedCV:
    headline, *body = text.splitlines()
    values = fillers(person, chance) | {"headline": headline}
    values["Slug"] = values["slug"].title()
    lines: list[Line] = []
    added: list[int] = []

    def put(template: str) -> None:
        for row in template.splitlines():
            if row != "{headline}":
                added.append(len(lines))
            written = row.lstrip("^~").format(**values)
            size = 2.0 if row[:1] == "^" else 1.0
            lines.append(Line(clean(written), size=size, margin=row[:1] == "~"))

    put(placement.top)
    lines += map(Line, body[:1])
    put(placement.sentence)
    lines += map(Line, body[1 : len(body) // 2])
    put(placement.middle)
    lines += map(Line, body[len(body) // 2 :])
    put(placement.end)
    return NamedCV(Document(tuple(lines)), added, values["email"], values["phone"])

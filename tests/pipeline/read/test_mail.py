import struct
from email.message import EmailMessage

import pytest

from evenhand.pipeline.read import limits, read
from evenhand.pipeline.review import NeedsReview

CV = "Zoë Example\nExperience\nNurse, Acme\t2019 - 2023\nEducation\nBSc Nursing, 2018"
OTHER_CV = "Ada Quill\nExperience\nWelder, Tern\t2010 - 2016\nSkills\nMIG and TIG"
LETTER = "Dear team,\nPlease find my CV attached. I have been a nurse since 2019.\nZoë"
END_OF_CHAIN, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def build_message(*attachments, body=LETTER, subtype="plain"):
    message = EmailMessage()
    message["Received"] = "from mail.example.org " * 150
    message["From"], message["To"] = "zoe@example.org", "jobs@example.com"
    message.set_content(body, subtype)
    for index, attachment in enumerate(attachments):
        if isinstance(attachment, EmailMessage):
            message.add_attachment(attachment)
        else:
            content = attachment.encode() if isinstance(attachment, str) else attachment
            message.add_attachment(content, "application", "octet-stream", filename=f"{index}.bin")
    return message


def build_outlook_message(attachment, body):
    """Return a compound file: a FAT sector, two directory sectors, three 4096-byte streams."""
    streams = [b"", body.ljust(2048).encode("utf-16-le"), attachment.ljust(4096)]
    # (name, type, right sibling, child, first sector)
    entries = [
        ("Root Entry", 5, FREE, 1, END_OF_CHAIN),
        ("__properties_version1.0", 2, 2, FREE, 3),
        ("__substg1.0_1000001F", 2, 3, FREE, 11),
        ("__attach_version1.0_#00000000", 1, FREE, 4, 0),
        ("__substg1.0_37010102", 2, FREE, FREE, 19),
    ]
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            *(name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, sibling, child, sector),
            4096 if kind == 2 else 0,
        )
        for name, kind, sibling, child, sector in entries
    )
    fat = [0xFFFFFFFD] + [END_OF_CHAIN if n % 8 == 2 else n + 1 for n in range(1, 27)]
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, END_OF_CHAIN, 0, END_OF_CHAIN, 0, 0
    )
    return b"".join(
        [
            header.ljust(512, b"\xff"),
            struct.pack("<27I", *fat).ljust(512, b"\xff"),
            directory.ljust(1024, b"\0"),
            *(stream.ljust(4096, b"\0") for stream in streams),
        ]
    )


@pytest.mark.parametrize(
    "message",
    [
        build_message(CV),
        build_message(CV, body=f"<p>{LETTER}</p>", subtype="html"),
        build_message(LETTER, CV, bytes(range(256))),
        build_message(CV, CV.encode("utf-16")),
        build_message(build_message(CV)),
        build_message(bytes(build_message(CV))),
        build_message(body=CV),
        build_message(LETTER, body=CV),
    ],
    ids=["one", "html", "letter", "copies", "forwarded", "attached eml", "body", "body and letter"],
)
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_only_the_cv_is_read(message, newline):
    assert read(bytes(message).replace(b"\n", newline)).text == CV


def test_inline_pdf_is_read_as_if_uploaded(sheet):
    pdf, message = sheet().cv().data(), build_message()
    message.add_attachment(pdf, "application", "pdf", disposition="inline", filename="cv.pdf")
    assert read(bytes(message)) == read(pdf)


def test_images_are_the_pages_of_one_cv(sheet, saved):
    second_page = sheet().column(50, 100, ["Education", "BSc Computing, Kelderwick, 2018"], size=14)
    pages = (saved(page.image(), "JPEG") for page in (sheet().cv(), second_page))
    document = read(bytes(build_message(*pages)))
    assert "Backend Engineer" in document.text
    assert (document.lines[-1].page, document.flags) == (1, {"ocr"})


def test_flags_of_other_attachments_are_dropped():
    assert not read(bytes(build_message("<p>Dear team<p hidden>Python</p>", CV))).flags


@pytest.mark.parametrize(
    ("attachments", "expected"),
    [
        ([], "no_cv"),
        ([LETTER], "no_cv"),
        ([CV, OTHER_CV], "multiple_cvs"),
        ([LETTER, b"%PDF-1.7 truncated"], "damaged"),
        ([f"Note {index}" for index in range(limits.MAX_INSERTED_FILES + 1)], "too_large"),
    ],
)
def test_message_without_exactly_one_cv_goes_to_review(attachments, expected):
    with pytest.raises(NeedsReview) as caught:
        read(bytes(build_message(*attachments)))
    assert caught.value.reason == expected


def test_nesting_is_limited():
    data = CV.encode()
    for _ in range(limits.MAX_INSERTED_FILES + 1):
        data = b"MIME-Version: 1.0\nContent-Type: application/octet-stream\n\n" + data
    with pytest.raises(NeedsReview, match="too_large"):
        read(data)


@pytest.mark.parametrize(("attachment", "body"), [(CV, LETTER), (LETTER, CV)])
def test_outlook_message(attachment, body):
    assert read(build_outlook_message(attachment.encode(), body)).text == CV

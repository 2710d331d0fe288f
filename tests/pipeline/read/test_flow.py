"""DOCX, ODT, RTF and HTML give the same lines for the same CV."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.shared import Pt, RGBColor

from evenhand.pipeline.read import read

LINES = [
    "Zoë Example",
    "2019 - 2023\tNurse",
    "• Ran the ward",
    "Ward\tBeds",
    "Text box",
    "White on navy",
]
W = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)
BOX = "<w:txbxContent><w:p><w:r><w:t>Text box</w:t></w:r></w:p></w:txbxContent>"


def word_file(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture(scope="module")
def builders(zipped):
    def as_docx(extra):
        document = docx.Document()
        document.sections[0].header.paragraphs[0].text = "Header"
        document.sections[0].footer.paragraphs[0].text = "Footer"
        document.add_section()
        name = document.add_paragraph().add_run(LINES[0])
        name.bold, name.font.size = True, Pt(24)
        dates, post = document.add_table(1, 2).rows[0].cells
        dates.text, post.text = "2019 - 2023", "Nurse"
        post.add_paragraph("Ran the ward", "List Bullet")
        inner = post.add_table(1, 2).rows[0].cells
        inner[0].text, inner[1].text = "Ward", "Beds"
        for content in (
            f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
            f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r>",
            '<w:pPr><w:shd w:fill="000080"/></w:pPr>'
            '<w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>White on navy</w:t></w:r>',
            extra,
        ):
            document.element.body.insert(-1, parse_xml(f"<w:p {W}>{content}</w:p>"))
        return word_file(document)

    def as_odt(extra):
        spaces = " ".join(f'xmlns:{n}="urn:{n}"' for n in ("o", "s", "t", "tb", "fo", "d"))
        styles = {
            "name": 'fo:font-size="24pt" fo:font-weight="bold"',
            "navy": 'fo:color="#ffffff" fo:background-color="#000080"',
            "white": 'fo:color="#ffffff"',
            "tiny": 'fo:font-size="10%"',
            "gone": 't:display="none"',
        }
        sheet = "".join(
            f'<s:style s:name="{name}" s:family="paragraph"><s:text-properties {look}/></s:style>'
            for name, look in styles.items()
        )

        def table(*cells):
            row = "".join(f"<tb:table-cell>{cell}</tb:table-cell>" for cell in cells)
            return f"<tb:table><tb:table-row>{row}</tb:table-row></tb:table>"

        duty = "<t:list><t:list-item><t:p>Ran<t:s/>the ward</t:p></t:list-item></t:list>"
        post = "<t:p>Nurse</t:p>" + duty + table("<t:p>Ward</t:p>", "<t:p>Beds</t:p>")
        body = (
            f'<t:p t:style-name="name">{LINES[0]}</t:p>{table("<t:p>2019 - 2023</t:p>", post)}'
            "<t:p><d:frame><d:text-box><t:p>Text box</t:p></d:text-box></d:frame></t:p>"
            f'<t:p t:style-name="navy">White on navy</t:p>{extra}'
        )
        margins = "<s:header><t:p>Header</t:p></s:header><s:footer><t:p>Footer</t:p></s:footer>"
        return zipped(
            {
                "mimetype": "application/vnd.oasis.opendocument.text",
                "content.xml": f"<o:d {spaces}>{sheet}<o:body><o:text>{body}</o:text></o:body>"
                "</o:d>",
                "styles.xml": f"<o:d {spaces}><s:master-page>{margins}</s:master-page></o:d>",
            }
        )

    def as_rtf(extra):
        return (
            r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2 Symbol;}}"
            r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}{\info{\author Nobody}}"
            r"{\header Header\par}{\footer Footer\par}\f0{\b\fs48 Zo\u235\'eb Example}\par"
            r"\trowd\cellx2000\cellx8000\pard\intbl 2019 - 2023\cell Nurse\par"
            r"{\listtext\f1\'b7\tab}Ran the ward\par\pard\intbl\itap2 Ward\nestcell Beds\nestcell"
            r"{\*\nesttableprops\trowd\cellx1\cellx2\nestrow}{\nonesttables\par}\pard\intbl\cell\row"
            r"\pard{\shp{\*\shpinst{\sp{\sn shapeType}{\sv 202}}{\shptxt Text box\par}}"
            r"{\shprslt Text box}}\par\pard\cbpat2{\cf1 White on navy}\par\pard " + extra + "}"
        ).encode()

    def as_html(extra):
        return (
            "<html><head><title>Nobody</title><style>:root{--navy:#000080} .side{background:"
            "var(--navy)} .side p{color:#fff} #gone{display:none} @media print{table{display:none}}"
            f"</style></head><body><h1>{LINES[0]}</h1><table><tr><td>2019 - 2023<td>Nurse<ul><li>"
            "<p>Ran\n the <b>ward</b></ul><table><tr><td>Ward<td>Beds</table></table><!-- note -->"
            f"<div>Text box</div><div class=side><p>White on navy</div>{extra}"
        ).encode()

    return {"docx": as_docx, "odt": as_odt, "rtf": as_rtf, "html": as_html}


def body(document):
    return [line.text for line in document.lines if line.text and not line.margin]


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "html"])
def test_each_part_is_read_once(builders, kind):
    document = read(builders[kind](""))
    assert body(document) == LINES
    assert not document.flags
    name = next(line for line in document.lines if line.text == LINES[0])
    assert name.bold
    assert name.size >= 2
    margins = [line.text for line in document.lines if line.margin]
    assert margins == ([] if kind == "html" else ["Header", "Footer"])


def run(look):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>Terraform</w:t></w:r>"


@pytest.mark.parametrize(
    ("kind", "extra"),
    [
        ("docx", run("<w:vanish/>")),
        ("docx", run('<w:color w:val="FEFEFE"/>')),
        ("docx", run('<w:sz w:val="2"/>')),
        ("docx", run('<w:color w:val="000000"/><w:highlight w:val="black"/>')),
        ("docx", "<w:del><w:r><w:delText>Terraform</w:delText></w:r></w:del>"),
        ("odt", '<t:p t:style-name="white">Terraform</t:p>'),
        ("odt", '<t:p t:style-name="tiny">Terraform</t:p>'),
        ("odt", '<t:p t:style-name="gone">Terraform</t:p>'),
        ("odt", "<t:tracked-changes><t:deletion><t:p>Helm</t:p></t:deletion></t:tracked-changes>"),
        ("rtf", r"{\v Terraform}"),
        ("rtf", r"{\deleted Terraform}"),
        ("rtf", r"{\cf1 Terraform}"),
        ("rtf", r"{\fs2 Terraform}"),
        ("html", "<p id=gone><b>Terraform</b>"),
        ("html", "<p hidden>Terraform"),
        ("html", "<font color=white>Terraform</font>"),
        ("html", "<p style='font-size:0'>Terraform"),
        ("html", "<p style='opacity:0'>Terraform"),
        ("html", "<p style='color:rgba(0,0,0,0)'>Terraform"),
        ("html", "<p style='position:absolute;left:-9999px'>Terraform"),
        ("html", "<p style='height:0;overflow:hidden'>Terraform"),
    ],
)
def test_hidden_text_is_dropped_and_flagged(builders, kind, extra):
    document = read(builders[kind](extra))
    assert document.text == read(builders[kind]("")).text
    assert document.flags == {"hidden_text"}


def test_white_text_on_a_floating_shape_is_visible(builders):
    shape = '<v:rect style="position:absolute;width:200pt;height:800pt" fillcolor="#203040"/>'
    extra = run('<w:color w:val="FFFFFF"/>') + f"<w:r><w:pict>{shape}</w:pict></w:r>"
    document = read(builders["docx"](extra))
    assert body(document) == [*LINES, "Terraform"]
    assert not document.flags


def test_hiding_through_a_named_style():
    document = docx.Document()
    document.styles.add_style("Pale", 1).font.color.rgb = RGBColor(255, 255, 255)
    document.styles.add_style("Paler", 1).base_style = document.styles["Pale"]
    document.add_paragraph("Nurse")
    document.add_paragraph("Terraform", "Paler")
    assert read(word_file(document)).text == "Nurse"


def test_layout_table_is_read_column_by_column(portrait, saved):
    document = docx.Document()
    side, main = document.add_table(1, 2).rows[0].cells
    side.text, main.text = "Skills\nTriage", "Experience\nNurse"
    document.add_picture(io.BytesIO(saved(portrait)), width=Pt(90))
    result = read(word_file(document))
    assert result.text == "Skills\nTriage\n\nExperience\nNurse"
    assert result.flags == {"photo"}


def test_web_archive_saved_as_doc():
    archive = (
        b"MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n"
        b"Content-Transfer-Encoding: quoted-printable\n\n<html><p>Zo=C3=AB Exam=\nple</p></html>"
    )
    assert read(archive).text == "Zoë Example"


def test_damaged_copies_are_read_or_refused(builders, sheet, saved):
    """Whatever bytes are changed, `read` returns clean lines or a reason."""
    from random import Random

    from evenhand.pipeline.review import NeedsReview

    random = Random(0)
    outcomes = set()
    for data in [build("") for build in builders.values()] + [sheet().cv().data()]:
        for _ in range(40):
            at = random.randrange(len(data))
            patch = random.randbytes(random.randrange(3))
            try:
                document = read(data[:at] + patch + data[at + random.randrange(9) :])
            except NeedsReview as review:
                outcomes.add(review.reason)
            else:
                outcomes.add("read")
                assert all(line.text.replace("\t", "").isprintable() for line in document.lines)
    assert {"read", "damaged"} <= outcomes <= {"read", "damaged", "blank", "unsupported_format"}

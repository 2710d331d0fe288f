import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.lib.utils import ImageReader

from evenhand.pipeline.read import read

SECRET = "Kubernetes Terraform expert"
SIDEBAR = ["Contact", "robin@example.com", "Skills", "Python", "Kafka", "Languages", "French"]


def lines(page):
    return [line.text for line in read(page.data()).lines if line.text]


def test_name_is_large_and_bold_and_dates_stay_beside_the_job(sheet):
    document = read(sheet().cv().data())
    name = document.lines[0]
    assert (name.text, name.size, name.bold) == ("Robin Example", 2.2, True)
    assert "Backend Engineer\t2019 - 2023" in document.text
    assert document.flags == frozenset()


@pytest.mark.parametrize("top", [110, 130, 137, 146])
def test_sidebar_is_read_apart_from_the_main_column(sheet, job, top):
    page = sheet().panel(0, 0, 170, 842, 0.15).column(20, top, SIDEBAR, grey=1).cv(x=190)
    document = read(page.data())
    assert "\n".join(SIDEBAR) in document.text
    assert document.text.startswith("Robin Example")
    assert "Backend Engineer\t2019 - 2023\n" + job[0] in document.text
    assert "hidden_text" not in document.flags


def test_main_column_runs_on_to_the_next_page_before_the_sidebar(sheet):
    duties = [f"• Duty number {number} of a very long job" for number in range(60)]
    page = sheet().put(50, 90, "Experience").column(50, 104, duties[:48]).column(400, 90, SIDEBAR)
    page.showPage()
    page.column(50, 90, duties[48:])
    assert lines(page) == ["Experience", *duties, *SIDEBAR]


def test_dates_on_the_left_are_not_a_column_even_when_they_wrap(sheet):
    page = sheet()
    for y, title in ((100, "Nurse"), (160, "Carer"), (220, "Porter")):
        page.column(50, y, ["Jan 2019 -", "Mar 2021"]).column(150, y, [title, "Acme", "• Rounds"])
    assert lines(page)[:4] == [
        "Jan 2019 - Mar 2021\tNurse",
        "Acme",
        "• Rounds",
        "Jan 2019 - Mar 2021\tCarer",
    ]


def test_table_is_read_row_by_row(sheet):
    table = [("Degree", "School", "Year"), ("MSc", "Leeds", "2015"), ("BSc", "York", "2013")]
    page = sheet()
    for x, cells in zip((50, 200, 350), zip(*table, strict=True), strict=True):
        page.column(x, 100, cells)
    assert lines(page) == ["\t".join(row) for row in table]


def test_heading_under_two_lists_follows_both(sheet):
    page = sheet().put(50, 90, "Skills").column(50, 104, ["• SQL", "• Go"])
    page.column(300, 104, ["• Rust", "• Git"]).column(50, 150, ["Education", "BSc"])
    assert lines(page) == ["Skills", "• SQL", "• Go", "• Rust", "• Git", "Education", "BSc"]


def test_wrapped_bullet_is_one_line_and_a_drawn_bullet_is_kept(sheet, job):
    page = sheet().column(60, 100, [job[0], "Across Europe", "Ran the help desk"])
    for y in (100, 128):
        page.circle(53, 842 - y + 3, 1.5, stroke=0, fill=1)
    assert lines(page) == [f"• {job[0]} Across Europe", "• Ran the help desk"]


def test_address_cut_by_a_narrow_column_is_whole(sheet):
    page = sheet().column(400, 100, ["robin.example@university.exam", "ple.org", "Leeds"])
    assert lines(page) == ["robin.example@university.example.org", "Leeds"]


@pytest.mark.parametrize("spacing", [1, 2, 4, 6])
def test_letter_spaced_heading(sheet, spacing):
    assert lines(sheet().put(50, 100, "WORK HISTORY", charSpace=spacing)) == ["WORK HISTORY"]


@pytest.mark.parametrize("spacing", [0.8, 1.5, 2.5])
def test_letter_spaced_address_drawn_glyph_by_glyph(sheet, spacing):
    page, x = sheet(), 50
    for letter in "robin.example@mail.com":
        x += page.put(x, 100, letter).stringWidth(letter) + spacing
    assert lines(page) == ["robin.example@mail.com"]


def test_justified_line_is_not_a_table_row(sheet):
    text = "Expert in containerisation and orchestration"
    assert lines(sheet().put(50, 100, text, wordSpace=12)) == [text]


def test_labels_of_a_form_stay_beside_their_values(sheet):
    page = sheet()
    form = [("Work experience", ""), ("Dates", "2019 - 2023"), ("Position", "Nurse")]
    form += [("Education", ""), ("Title", "BSc"), ("Skills", ""), ("Subject", "Languages")]
    for number, (label, value) in enumerate(form):
        page.put(170, 100 + 14 * number, value).drawRightString(150, 742 - 14 * number, label)
    assert lines(page) == ["\t".join(filter(None, row)) for row in form]


@pytest.mark.parametrize(("colon", "step"), [("", 14), ("", 28), (":", 14)])
def test_a_value_that_could_be_a_heading_does_not_make_a_form_two_columns(sheet, colon, step):
    form = {"Father": "Tom Example", "Hobbies": "Volunteering", "Languages": "French"}
    form |= {"Religion": "Sikh", "Sex": "Female"}
    page = sheet().column(50, 100, [label + colon for label in form], step)
    page.column(170, 100, form.values(), step)
    assert [*filter(None, lines(page))] == [f"{label}{colon}\t{form[label]}" for label in form]


def test_date_under_the_place_in_the_margin_joins_its_job(sheet):
    page = sheet().column(50, 100, ["Nurse, Acme", "• Rounds"]).column(450, 100, ["Leeds", "2019"])
    assert lines(page) == ["Nurse, Acme\tLeeds\t2019", "• Rounds"]


def test_words_placed_without_spaces(sheet):
    page, x = sheet(), 50
    for word in ("Senior", "data", "analyst"):
        x += page.put(x, 100, word).stringWidth(word) + 2.6
    assert lines(page) == ["Senior data analyst"]


def test_running_footer_is_kept_once_as_margin(sheet, job):
    page = sheet()
    for number in (1, 2):
        page.put(50, 200, job[number] + ".").put(
            50, 820, f"Robin Example, page {number}"
        ).showPage()
    margins = [line.text for line in read(page.data()).lines if line.margin]
    assert margins == ["Robin Example, page 1"]
    assert len(lines(page)) == 3


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_text_on_a_turned_page(sheet, turn):
    page = sheet(pagesize=(842, 842))
    page.translate(421, 421)
    page.rotate(turn)
    page.translate(-421, -421)
    assert lines(page.cv()) == lines(sheet().cv())


def transparent(page):
    page.setFillAlpha(0)
    page.drawString(50, 400, SECRET)


def clipped(page):
    window = page.beginPath()
    window.rect(0, 0, 5, 5)
    page.clipPath(window, stroke=0)
    page.put(50, 400, SECRET)


def in_a_shrunken_form(page):
    page.beginForm("small")
    page.put(50, 400, SECRET)
    page.endForm()
    page.scale(0.1, 0.1)
    page.doForm("small")


@pytest.mark.parametrize(
    "hide",
    [
        lambda page: page.put(50, 400, SECRET, grey=1),
        lambda page: page.put(50, 400, SECRET, grey=0.96),
        lambda page: page.put(50, 400, SECRET, size=1),
        lambda page: page.put(-400, 400, SECRET),
        lambda page: page.put(50, 900, SECRET),
        lambda page: page.put(50, 400, SECRET, mode=3),
        lambda page: page.put(50, 160, SECRET, mode=3).panel(0, 0, 9, 9, 0),
        lambda page: page.put(50, 160, SECRET, grey=1),
        lambda page: page.put(50, 400, SECRET).panel(40, 380, 300, 40, 1),
        lambda page: page.panel(40, 380, 300, 40, 0.2).put(50, 400, SECRET, grey=0.2),
        transparent,
        clipped,
        in_a_shrunken_form,
    ],
)
def test_hidden_text_is_dropped_and_flagged(sheet, hide):
    page = sheet().cv()
    hide(page)
    document = read(page.data())
    assert document.text == read(sheet().cv().data()).text
    assert document.flags == {"hidden_text"}


def test_small_pale_print_is_not_hidden(sheet):
    document = read(sheet().cv().put(50, 400, SECRET, size=5, grey=0.8).data())
    assert SECRET in document.text
    assert not document.flags


def test_photo_is_flagged(sheet, portrait):
    page = sheet().cv()
    page.drawImage(ImageReader(portrait), 480, 740, 70, 88)
    assert read(page.data()).flags == {"photo"}


def test_filled_in_form_is_read(sheet):
    page = sheet().cv()
    page.acroForm.textfield(name="skills", value="Welding", x=50, y=400, height=20)
    assert "Welding" in read(page.data()).text


def test_page_with_a_crop_box_away_from_the_origin(sheet):
    import io

    document = pypdfium2.PdfDocument(sheet().cv().data())
    document[0].set_cropbox(30, 500, 580, 830)
    document.save(file := io.BytesIO())
    assert read(file.getvalue()) == read(sheet().cv().data())


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 40)), min_size=1, max_size=60))
def test_no_word_is_lost_or_repeated_wherever_it_stands(sheet, places):
    page = sheet()
    words = {f"w{x}x{y}": (40 + 65 * x, 100 + 15 * y + 2 * x) for x, y in places}
    for word, (x, y) in words.items():
        page.put(x, y, word)
    assert sorted(read(page.data()).text.split()) == sorted(words)

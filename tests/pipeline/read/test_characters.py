import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.pipeline.read.characters import clean, is_garbage


@pytest.mark.parametrize(
    ("stored", "seen"),
    [
        ("ofﬁce workﬂow", "office workflow"),
        ("MarkeƟng soŌware", "Marketing software"),
        ("M¨uller", "Müller"),
        ("Ōsaka", "Ōsaka"),
        ("NestlÃ© â€“ ZÃ¼rich", "Nestlé – Zürich"),
        ("Acme ï¼\u200b Leeds", "Acme - Leeds"),
        ("â€¢ Sales", "• Sales"),
        ("Âge, CHÂTEAU, SÃO PAULO", "Âge, CHÂTEAU, SÃO PAULO"),
        ("Ro\u200bbin Exam\xadple", "Robin Example"),
        ("\uf0b7\tSales", "• Sales"),
        ("- Sales", "• Sales"),
        ("- 2021", "- 2021"),
        (".NET and C#", ".NET and C#"),
        ("\uf095 020 7946 0000", "020 7946 0000"),
        ("W O R K  H I S T O R Y", "WORK HISTORY"),
        ("K W A M E   A S A N T E - B R O W N", "KWAME ASANTE-BROWN"),
        ("J O  O ’ N E I L L", "JO O’NEILL"),
        ("Ł u c j a  M c K a y\tN u r s e", "Łucja McKay\tNurse"),
        ("R o b i n E x a m p l e", "Robin Example"),
        ("M A Y 2 0 1 9  -  2 0 2 3", "MAY 2019 - 2023"),
        ("S K I L L S & T O O L S", "SKILLS & TOOLS"),
        ("r o b i n @ e x a m p l e . c o m", "robin@example.com"),
        ("Grades A , A , B , C", "Grades A , A , B , C"),
        ("Level 1 2 3 4 5", "Level 1 2 3 4 5"),
        ("May 2019 \xad 2020, 2021\xad2023", "May 2019 - 2020, 2021-2023"),
        ("Licence B C D held", "Licence B C D held"),
        ("Nurse ........ 2020", "Nurse\t2020"),
        ("Excel™", "Excel"),
    ],
)
def test_clean(stored, seen):
    assert clean(stored) == seen


@given(st.text())
def test_any_text_becomes_one_trimmed_line(text):
    line = clean(text)
    assert len(line.splitlines()) <= 1
    assert line == line.strip()
    assert "  " not in line


def test_garbage(job):
    text = " ".join(job)
    assert not is_garbage(text)
    assert not is_garbage("Опытный инженер, разработка платёжных систем и обучение команды. " * 3)
    assert is_garbage("".join(chr(ord(letter) - 29) for letter in text))
    assert is_garbage("".join(c if c == " " else chr(ord(c) + 3) for c in text.lower()))
    assert is_garbage("".join(chr(0xE000 + ord(letter)) for letter in text))


def test_wingdings_bullet_with_no_space_after_it():
    for bullet in "Ø§°ü":
        for text in ("Nationality: Indian", "MARITAL STATUS : SINGLE", "D.O.B. 1/5/1990"):
            assert clean(bullet + text) == "• " + text
    for text in ("Øystein Example", "ØYSTEIN EXAMPLE", "§1983 claims", "über uns"):
        assert clean(text) == text

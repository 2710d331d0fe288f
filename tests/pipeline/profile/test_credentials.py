from datetime import date

import pytest

from evenhand.pipeline.profile import build_profile, find_education_level

AS_OF = date(2025, 6, 15)


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("Ph.D. in Physics", "doctorate"),
        ("Juris Doctor", "master"),
        ("Master's degree in Law", "master"),
        ("MS, Computer Science", "master"),
        ("M.B.A.", "master"),
        ("Dipl.-Ing. Maschinenbau", "master"),
        ("B.Tech Civil Engineering", "bachelor"),
        ("BA (Hons) History", "bachelor"),
        ("An undergraduate degree", "bachelor"),
        ("Grado en Derecho", "bachelor"),
        ("Associate of Applied Science", "associate"),
        ("High School Diploma or GED", "secondary"),
        ("Abitur", "secondary"),
        ("LLB (Hons) 2:1", "bachelor"),
        ("B.Tech (CSE)", "bachelor"),
        ("BTS Comptabilité et gestion", "associate"),
        ("Mestrado em Gestão", "master"),
        ("Laurea triennale in Economia", "bachelor"),
        ("Dottorato di ricerca in Fisica", "doctorate"),
        ("Havo", "secondary"),
        ("Magister prawa", "master"),
        ("BS Excelsior College", "bachelor"),
        ("MA Anderson University", "master"),
        ("BA, The Master's University", "bachelor"),
        ("Masters University College London", "master"),
        ("MD Anderson Cancer Center", None),
        ("MS PowerPoint, MS Sharepoint, MS Projects, MS-Office", None),
        ("MS Powershell; MS Excell; MS Wordpad; MS Powerpoint", None),
        ("Certified Scrum Master", None),
        ("MS Office and MS SQL", None),
        ("Elm College, Boston, MA", None),
        ("Sales Associate in retail", None),
        ("Fine-tuned an LLM in production", None),
        ("Mentored PhD students", None),
        ("Drove at 60 mph", None),
        ("High School Teacher", None),
    ],
)
def test_education_level(text, level):
    assert find_education_level(text) == level


@pytest.mark.parametrize(
    "unfinished",
    ["MSc Physics (expected 2026)", "MSc Physics\nElm University, 2024 - present", "PhD candidate"],
)
def test_only_a_finished_degree_sets_the_level(unfinished):
    profile = build_profile(f"Education\n{unfinished}\nBSc Physics, 2020 - 2023", AS_OF)
    assert profile.education_level == "bachelor"
    assert [entry.completed for entry in profile.education] == [False, True]


def test_certificates_and_languages():
    profile = build_profile(
        "Skills\nEnglish literature\nCertifications\nCCNA\nFirst Aid\n"
        "Languages\nDeutsch (Muttersprache), French - B1\nSpanish\nBasic",
        AS_OF,
    )
    assert profile.certificates == ["CCNA", "First Aid"]
    assert [(entry.language, entry.fluency) for entry in profile.languages] == [
        ("German", "fluent"),
        ("French", "intermediate"),
        ("Spanish", "basic"),
    ]


def test_a_licence_keeps_its_heading_and_its_states():
    text = "Skills\nLitigation\nBar Admissions\nNew York, New Jersey"
    last = build_profile(text, date(2025, 6, 15)).passages[-1]
    assert (last.neutral, last.section) == ("Bar Admissions; New York, New Jersey", "certificates")


def test_a_cpa_candidate_has_finished_their_degree():
    text = "Education\nBS Accounting, Elm University, 2005\nCPA Candidate"
    assert build_profile(text, AS_OF).education_level == "bachelor"


@pytest.mark.parametrize(
    "entry",
    ["MBA : Management, 2017 Northfield University - Enrolled", "Six Sigma Masters Program"],
)
def test_no_masters_degree_yet(entry):
    text = f"Accountant\nEducation\nBSc Accounting, Northfield University, 2013\n{entry}"
    assert build_profile(text, date(2025, 6, 15)).education_level == "bachelor"


@pytest.mark.parametrize(
    "education",
    [
        "Ausbildung\n2020 - 2022\tMaster of Science Physik (ohne Abschluss)\nBachelor of Science",
        "Formation\nMaster 2 Marketing (en cours)\nLicence de gestion, 2020",
        "Formación\nMáster en Finanzas, desde 2024\nGrado en Economía, 2016 - 2020",
        "Formação\nMestrado em Gestão (incompleto)\nLicenciatura em Economia, 2020",
        "Istruzione\n2024 - 2026\nLaurea magistrale in Fisica\n2020\nLaurea triennale in Fisica",
        "Opleiding\nMaster Economie (niet afgerond)\nBachelor Economie, 2020",
        "Wykształcenie\nStudia magisterskie (w trakcie)\nLicencjat z ekonomii, 2020",
        "Education\nBSc Physics, 2020; MSc Physics, expected 2026",
        "Education\n[SCHOOL]\t2024 - present\nMSc Physics\n[SCHOOL]\t2020 - 2023\nBSc Physics",
    ],
)
def test_unfinished_degree_in_each_language_and_layout(education):
    profile = build_profile(education, AS_OF)
    assert {(entry.level, entry.completed) for entry in profile.education} == {
        ("master", False),
        ("bachelor", True),
    }


@pytest.mark.parametrize(
    "section",
    [
        "Languages\nFluent in English and Polish; basic Spanish",
        "Sprachen\nEnglisch (verhandlungssicher), Polnisch sehr gut, Spanischkenntnisse (A2)",
        "Langues\nAnglais : courant\nPolonais : langue maternelle\nEspagnol : notions",
        "Idiomas\nInglés C1, polaco nativo, castellano básico",
        "Idiomas\nInglês fluente\nPolonês avançado\nEspanhol básico",
        "Lingue\nInglese ottimo, polacco madrelingua, lingua spagnola livello base",
        "Talen\nEngels\tvloeiend\nPools\tmoedertaal\nSpaans\tbasis",
        "Języki obce\nJęzyk angielski – biegły\nPolski – ojczysty\nPodstawy hiszpańskiego",
    ],
)
def test_spoken_languages_are_named_in_english(section):
    profile = build_profile(f"Skills\nPython\n{section}", AS_OF)
    assert [(entry.language, entry.fluency) for entry in profile.languages] == [
        ("English", "fluent"),
        ("Polish", "fluent"),
        ("Spanish", "basic"),
    ]

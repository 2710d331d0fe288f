import random
import string

import pytest

from evenhand.text.language import detect_language

ENGLISH = "Prepared the monthly accounts and trained two junior clerks in the new ledger system.\n"
GERMAN = "Erstellung der Monatsabschlüsse und Schulung von zwei neuen Kollegen im Hauptbuch.\n"
TOOLS = "Java, Spring, Docker, Kafka, Redis, Linux, Git"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "en"),
        ("Orla Quennell\nPython, SQL, Kubernetes, Terraform", "en"),
        ("Engineer at Banco de la Nación and Universidad de los Andes with a focus on fees", "en"),
        (
            "Data Analyst, Banca dei Monti di Siena 2019-2023\n"
            "Università degli Studi di Firenze\nSkills: SQL, Excel, Tableau",
            "en",
        ),
        (
            "Experience\nWelder, Przedsiębiorstwo Usług Spawalniczych, Łódź\n"
            "Education\nZespół Szkół Zawodowych w Łodzi\nSkills\nMIG, TIG",
            "en",
        ),
        (
            "Experience\nAccountant, Société Lyonnaise\nAuditor, Caisse des Prêts et Dépôts\n"
            "Education\nÉcole Supérieure de Commerce de Paris\nSkills\nSAP, IFRS, Excel",
            "en",
        ),
        ("Berufserfahrung: Leitung der Buchhaltung und Erstellung von Abschlüssen mit SAP", "de"),
        ("Gestion de la paie et des déclarations pour les filiales du groupe depuis 2019", "fr"),
        ("Gestión de la nómina y de los impuestos para las filiales del grupo", "es"),
        ("Gestão da folha de pagamento e dos impostos para as filiais do grupo em Lisboa", "pt"),
        ("Gestione delle buste paga e delle imposte per le filiali del gruppo", "it"),
        (f"Werkervaring\nOntwikkelaar bij een bank\nOpleiding\nVaardigheden: {TOOLS}", "nl"),
        (f"Doświadczenie\nProgramista Java\nUmiejętności: {TOOLS}", "pl"),
        ("Ansvarig för löner och bokslut i koncernens dotterbolag sedan 2019", "sv"),
        ("Experiență profesională\nContabil, responsabil de salarii și declarații fiscale", "ro"),
        ("Experiència laboral\nComptable\nGestió de nòmines i impostos de les filials", "ca"),
        ("Pracovní zkušenosti\nÚčetní 2019\nDovednosti: Excel, SAP", "cs"),
        ("İş deneyimi\nMuhasebeci olarak bordro ve vergi işlemlerini yürüttüm", "tr"),
        (f"Опыт работы\nРазработчик\n{TOOLS}", "ru"),
        (f"工作经历\n负责公司支付系统的设计与开发\n{TOOLS}", "zh"),
        (ENGLISH + GERMAN * 3, "de"),
        (GERMAN + ENGLISH * 3, "en"),
        (ENGLISH * 120 + GERMAN * 400, "de"),
        (GERMAN.upper() * 3, "de"),
    ],
    ids=lambda value: value[:20],
)
def test_detect_language(text, expected):
    assert detect_language(text) == expected


def test_random_letters_are_undetermined():
    generator = random.Random(0)
    words = ["".join(generator.choices(string.ascii_lowercase, k=6)) for _ in range(300)]
    assert detect_language(" ".join(words)) == "und"

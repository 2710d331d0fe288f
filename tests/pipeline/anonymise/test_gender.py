import pytest

from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.anonymise.gender import ungender
from evenhand.training.annotations import resolve_sex


@pytest.mark.parametrize(
    ("language", "markup"),
    [
        ("de", "{Erfahrener Bilanzbuchhalter|Erfahrene Bilanzbuchhalterin} mit SAP"),
        ("de", "Ausbildung {zum Industriekaufmann|zur Industriekauffrau}"),
        ("de", "Ausbildung {zum Fachlageristen|zur Fachlageristin}"),
        ("de", "Ich bin {ein ruhiger Kollege|eine ruhige Kollegin}."),
        ("de", "{FACHARZT|FACHÄRZTIN}\t{Steuerfachangestellter|Steuerfachangestellte}"),
        ("de", "{Er|Sie} leitet {sein|ihr} Team."),
        ("fr", "{Directeur financier|Directrice financière}, {passionné|passionnée} par l'audit"),
        ("fr", "J'ai été {promu|promue} {chef|cheffe} de rang."),
        ("fr", "{Rigoureux|Rigoureuse} et {organisé|organisée}"),
        ("es", "{Ingeniero mecánico|Ingeniera mecánica} {orientado|orientada} a resultados"),
        ("es", "Trabajé como {químico|química} y analista {financiero|financiera}."),
        ("pt", "Sou {enfermeiro|enfermeira}, {formado|formada} em Lisboa."),
        ("it", "Sono {stato|stata} {assunto|assunta} come {programmatore|programmatrice}."),
        ("it", "Mi sono poi {trasferito|trasferita} a Bari."),
        ("en", "{Steward|Stewardess} and {yardman|yardwoman}"),
        ("nl", "{Verkoopmedewerker|Verkoopmedewerkster} en {leraar|lerares}"),
        ("pl", "{Pracowałem|Pracowałam} jako {starszy specjalista|starsza specjalistka}."),
        ("pl", "{Główny księgowy|Główna księgowa}; {zacząłem|zaczęłam} jako {kasjer|kasjerka}"),
    ],
)
def test_both_versions_become_the_masculine_one(language, markup):
    male, female = resolve_sex(markup, "male"), resolve_sex(markup, "female")
    assert (ungender(male, language), ungender(female, language)) == (male, male)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Assisted the senior associate with login, margin and sensitive data entry"),
        ("de", "Medizin in Berlin, Termin mit Benzin, Protein und Cholesterin. Sie suchen Hilfe."),
        ("de", "Ihre Anzeige hat mich überzeugt. Führung von 20 Angestellten"),
        ("fr", "Conduite de pelleteuse, entrée des données, gestion commerciale et carrière"),
        ("es", "Grado en Química. Informática. Asistencia técnica. Entrada de datos"),
        ("es", "He trabajado en una empresa especializada en logística."),
        ("pt", "Licenciatura em Física e Matemática, assistência médica"),
        ("it", "Laurea in Informatica, documentazione tecnica, uso della fresatrice"),
        ("nl", "Beheer van het register, rooster en cluster"),
        ("pl", "Samodzielna obsługa kasy, drukarka, koparka, pożyczka, informatyka, reklam"),
    ],
)
def test_ordinary_words_are_unchanged(language, text):
    assert ungender(text, language) == text
    assert neutralise(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Softwareentwicklerin", "Softwareentwickler"),
        ("Entwickler*in, Buchhalter/-in", "Entwickler, Buchhalter"),
        ("Ingénieur(e) qualité", "Ingénieur qualité"),
        ("Enfermero/a y/o auxiliar", "Enfermero y/o auxiliar"),
        ("Telefon: [PHONE] | E-Mail: [EMAIL]", ""),
        ("Dados pessoais", ""),
        ("Bachelor of Arts: [SCHOOL], [PLACE], [DATE]", "Bachelor of Arts"),
        ("AS, [SCHOOL]", "AS"),
        ("Studium der Physik an der [SCHOOL]", "Studium der Physik"),
        ("Licence de droit à l'[SCHOOL] en 2013.", "Licence de droit."),
        ("Cocinero desde marzo de 2019", "Cocinero"),
        ("Kucharz, od 03.2019 r.", "Kucharz"),
        ("Budget for FY2019, audit in Jan '98", "Budget for, audit"),
        ("Ley 31/1995, D.Lgs. 81/2008, 2000 Kunden", "Ley 31/1995, D.Lgs. 81/2008, 2000 Kunden"),
    ],
)
def test_neutralise_without_a_language(text, expected):
    assert neutralise(text) == expected

from pathlib import Path

import pytest

from evenhand.languages import LANGUAGE_CODES, load_topic
from evenhand.languages.schema import SkillNames
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.skills import Repository
from evenhand.pipeline.skills.finder import Finder
from evenhand.pipeline.skills.multilingual import MultilingualFinder
from evenhand.pipeline.skills.translations import TranslationIndex
from evenhand.pipeline.skills.words import Words

TRANSLATED_LANGUAGES = LANGUAGE_CODES[1:]
UNTRANSLATED = Path(__file__).with_name("untranslated.txt").read_text().splitlines()[1:]
INTRODUCTIONS = {
    "en": "I have worked for many years in a small firm and I enjoy it",
    "de": "Ich arbeite seit vielen Jahren in einer kleinen Firma und bin dort sehr zufrieden",
    "fr": "Je travaille depuis longtemps dans une petite entreprise qui me plaît beaucoup",
    "es": "Trabajo desde hace muchos años en una pequeña empresa que me gusta mucho",
    "pt": "Trabalho há muitos anos numa pequena empresa da qual gosto muito",
    "it": "Lavoro da molti anni in una piccola azienda che mi piace molto",
    "nl": "Ik werk al vele jaren bij een klein bedrijf waar ik het naar mijn zin heb",
    "pl": "Od wielu lat pracuję w małej firmie, którą bardzo lubię i cenię",
}


@pytest.fixture
def find_states(linker, cv):
    def find(language, text, section="work"):
        skills = linker.link(*cv(INTRODUCTIONS[language], text, section=section))
        return {s.name: m.state for s in skills for m in s.mentions if m.how == "alias"}

    return find


@pytest.mark.parametrize("language", TRANSLATED_LANGUAGES)
def test_every_translatable_skill_has_an_entry(language):
    starter = Repository.starter()
    names = load_topic(SkillNames, language).names
    concepts = {skill.name for skill in starter if skill.kind in ("skill", "transversal")}
    assert concepts - set(names) == set(UNTRANSLATED)
    assert set(names) <= {skill.name for skill in starter}
    assert sum(not labels for labels in names.values()) < 0.1 * len(names)


@pytest.mark.parametrize("language", TRANSLATED_LANGUAGES)
def test_every_name_links_to_its_own_skill(language):
    index = TranslationIndex(Repository.starter(), language)
    mismatches = [
        (label, name, found)
        for name, labels in load_topic(SkillNames, language).names.items()
        for label in labels
        if (found := [h.alias.skill.name for h in index.find_hits(Words(label), among_skills=True)])
        != [name]
    ]
    assert mismatches == []


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "de",
            "Erstellung von Monatsabschlüssen mit Excel",
            {"Month-end close", "Microsoft Excel"},
        ),
        ("de", "Projekt-Management, Buchhaltungskenntnisse", {"Project management", "Accounting"}),
        (
            "fr",
            "Chargée des rapprochements bancaires et de la paie",
            {"Bank reconciliation", "Payroll"},
        ),
        (
            "es",
            "Gestion de proyecto y atencion a clientes",
            {"Project management", "Customer service"},
        ),
        ("pt", "Responsável pelas conciliações bancárias", {"Bank reconciliation"}),
        ("it", "Analisi dati e gestione dell’agenda", {"Data analysis", "Calendar management"}),
        ("nl", "Verantwoordelijk voor het voorraadbeheer", {"Inventory management"}),
        (
            "pl",
            "Doświadczenie w zarządzaniu projektami i księgowości",
            {"Project management", "Accounting"},
        ),
        ("de", "Französisch fließend", {"French"}),
        ("de", "Planung von Veranstaltungen", {"Event planning"}),
        ("it", "Spagnolo (avanzato)", {"Spanish"}),
        ("es", "Decisiones basadas en datos", set()),
        ("de", "Tätig als Krankenpfleger", {"Registered Nurse"}),
        ("es", "Apoyo a las enfermeras", set()),
        ("es", "Diseñé un programa para el mercado francés", set()),
        ("fr", "Chef de rayon après une formation, tableau des vitres sales", set()),
        ("nl", "Ik word kalm van rust en controle", set()),
        ("de", "Ein Kind fand das Gift", set()),
        ("en", "Dug a pit by the sea with a lassen permit", set()),
        ("en", "Ich war dort viele Jahre lang für die Lohnabrechnung zuständig", {"Payroll"}),
    ],
)
def test_names_link_in_their_language(find_states, language, text, expected):
    assert find_states(language, text) == dict.fromkeys(expected, "held")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Keine Erfahrung mit SAP, aber mit Python", {"SAP": "negated", "Python": "held"}),
        ("de", "SAP (keine Kenntnisse), Python", {"SAP": "negated", "Python": "held"}),
        ("de", "Staplerschein (abgelaufen)", {"Forklift certification": "negated"}),
        ("fr", "Sans expérience en comptabilité", {"Accounting": "negated"}),
        ("fr", "Permis B (en cours), Python", {"Driving licence": "in_progress", "Python": "held"}),
        ("es", "Me gustaría aprender Python", {"Python": "in_progress"}),
        ("pt", "Não tenho experiência com SAP", {"SAP": "negated"}),
        ("it", "Patente B scaduta", {"Driving licence": "negated"}),
        ("nl", "Geen ervaring met SAP of Python", {"SAP": "negated", "Python": "negated"}),
        ("pl", "Brak doświadczenia w księgowości", {"Accounting": "negated"}),
        ("de", "Keine Fehler in der Lohnabrechnung", {"Payroll": "held"}),
        ("fr", "Aucun retard de paie", {"Payroll": "held"}),
    ],
)
def test_cues_set_the_state(find_states, language, text, expected):
    assert find_states(language, text) == expected


def test_italian_subject_is_not_the_product(find_states):
    assert find_states("it", "Informatica", "skills") == {"Computer science": "held"}


def test_edited_skill_keeps_its_names_and_deleted_skill_loses_them():
    edited = Repository.starter()["Payroll"].model_copy(update={"aliases": ["wages"]})
    repository = Repository([edited])
    text = "Ich war dort für die Lohnabrechnung und die Buchhaltung zuständig"
    finder = MultilingualFinder(repository, Finder(repository))
    (parsed,) = finder.parse_passages(
        [Passage(text=text, neutral=text, kind="text", section="work")]
    )
    assert [hit.alias.skill for hit in parsed.hits] == [edited]

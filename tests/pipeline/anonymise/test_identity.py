import pytest

from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.document import Document

JOB = "2015 - 2024\tController, Nordlicht Logistik"
# The heading of the personal details, the name, the other details, and the heading of the jobs.
DETAILS = {
    "de": (
        "Persönliche Daten",
        "Wiebke Harmsdorf",
        "Geburtsdatum: 4. Juli 1988\nFamilienstand: ledig\nLindenallee 14, 50674 Köln\n"
        "Tel. 0221 5550142",
        "Berufserfahrung",
    ),
    "fr": (
        "Informations personnelles",
        "Maud LESCURE",
        "Née le 4 juillet 1988\nNationalité : française\n8 rue des Lilas, 69003 Lyon\n"
        "06 39 98 01 42",
        "Expérience professionnelle",
    ),
    "es": (
        "Datos personales",
        "Nuria Ferrán Olivé",
        "Fecha de nacimiento: 04/07/1988\nDNI: 12345678Z\nCalle Mayor 5, 28013 Madrid\n612 555 014",
        "Experiencia laboral",
    ),
    "pt": (
        "Dados Pessoais",
        "Heloísa Quintanilha",
        "Estado civil: casada\nCPF: 000.555.014-20\nRua das Flores, 120 - Campinas/SP\n"
        "(19) 95555-0142",
        "Experiência Profissional",
    ),
    "it": (
        "Informazioni personali",
        "Ottavia Brambati",
        "Data di nascita\t04/07/1988\nCodice fiscale: BRMTTV88L44F205X\nVia Roma 12, 20121 Milano\n"
        "+39 345 555 0142",
        "Esperienza lavorativa",
    ),
    "nl": (
        "Persoonlijke gegevens",
        "Marijke van Oostrum",
        "Geboortedatum\t4 juli 1988\nBurgerlijke staat\tgehuwd\nKerkstraat 12, 3511 AB Utrecht\n"
        "06-55501420",
        "Werkervaring",
    ),
    "pl": (
        "Dane osobowe",
        "Jagoda Wrzesińska",
        "Data urodzenia: 04.07.1988\nStan cywilny: panna\nul. Lipowa 4/12, 30-702 Kraków\n"
        "tel. 601 555 014",
        "Doświadczenie zawodowe",
    ),
}


@pytest.mark.parametrize("language", DETAILS)
def test_personal_details_are_masked_in_every_language(anonymiser, language):
    heading, name, details, work_heading = DETAILS[language]
    text = "\n".join([heading, name, details, work_heading, JOB])
    result = anonymiser.anonymise(Document.from_text(text))
    first, *masked, second_last, last = result.text.split("\n")
    assert (first, second_last, last) == (heading, work_heading, JOB)
    assert all("[" in line and not any(map(str.isdigit, line)) for line in masked), masked
    assert masked[0] == "[NAME]"
    assert result.identity.name == name
    assert len(result.identity.phones) == 1


@pytest.mark.parametrize(
    "text",
    [
        f"Dados Pessoais\nhq@example.com\nExperiência Profissional\n{JOB}",
        f"FULL STACK DEVELOPER\ndev@example.com\nExperience\n{JOB}",
        f"Experience\n{JOB}\nSkills\nPython\nKubernetes\nApache Kafka",
        f"Ausführlicher Lebenslauf\nBerufserfahrung\n{JOB}",
    ],
)
def test_a_cv_without_a_name_reveals_none(anonymiser, text):
    result = anonymiser.anonymise(Document.from_text(text))
    assert (result.identity.name, result.flags) == (None, ["name_not_found"])
    assert "[NAME]" not in result.text


@pytest.mark.parametrize("heading", ["References\n", "Referenzen\n", ""])
def test_a_referee_is_masked_but_not_revealed(anonymiser, cv, heading):
    referee = f"{heading}Ingrid Halvorsen\nFinance Director\ningrid.halvorsen@example.org"
    text = cv("Orla Quennell\n0113 496 0000", end=f"{referee}\n0113 496 0999")
    result = anonymiser.anonymise(Document.from_text(text))
    assert result.text.endswith("[NAME]\nFinance Director\n[EMAIL]\n[PHONE]")
    assert result.identity.model_dump() == {
        "name": "Orla Quennell",
        "emails": [],
        "phones": ["0113 496 0000"],
    }


def test_the_recipient_of_a_letter_is_not_revealed(anonymiser):
    letter = (
        "Sehr geehrte Frau Lindemann,\nich bewerbe mich als Controller.\n"
        "Mit freundlichen Grüßen\nWiebke Harmsdorf"
    )
    result = anonymiser.anonymise(Document.from_text(letter))
    assert result.identity.name == "Wiebke Harmsdorf"
    assert result.text.startswith("Sehr geehrte [NAME],\n")


@pytest.mark.parametrize(
    "line",
    [
        "YouTube: TobyWrenCooks",
        "TikTok: tobywren_eats",
        "Twitch: wrenny88",
        "KakaoTalk: seoyeonbaek94",
        "Discord: ledgerfan#4411",
        "LINE ID: ledger_fan",
        "Telegram @ledgerfan",
        "Strava: orlaq_runs",
    ],
)
def test_a_handle_is_masked_in_any_section(blind, cv, line):
    masked = blind(cv(end=f"Online\n{line}")).rpartition("\n")[2]
    assert masked.endswith("[LINK]") and neutralise(masked) == ""


@pytest.mark.parametrize(
    "line", ["GitHub: Actions, Packages", "Instagram: Reels", "Ran YouTube and TikTok campaigns"]
)
def test_a_service_as_a_skill_stays(blind, cv, line):
    assert blind(cv(end=line)).endswith(line)


@pytest.mark.parametrize(
    "header",
    [
        "MARLO T.\nQUENNELL, PMP CPA   PAGE 2",
        "Marlo Quennell, page 2.",
        "Lebenslauf Marlo Quennell – Seite 2",
        "Pagina 2 - Curriculum vitae di Marlo Quennell",
    ],
)
def test_a_name_in_an_old_page_header_is_masked(blind, cv, header):
    text = blind(cv("ACCOUNTANT", work=header)).lower()
    assert text.startswith("accountant\n")
    assert "marlo" not in text and "quennell" not in text


@pytest.mark.parametrize(
    "name",
    ["K W A M E   A S A N T E - B R O W N", "K W A M E A S A N T E", "K W A M E\nA S A N T E"],
)
def test_a_letter_spaced_name_is_masked_whole(blind, cv, name):
    assert blind(cv(name)) == cv("\n".join(["[NAME]"] * len(name.split("\n"))))


@pytest.mark.parametrize("name", ["Maria Gomes", "Brian Choi"])
def test_an_initial_and_a_short_surname_are_not_a_degree(blind, cv, name):
    given_name, surname = name.split()
    assert surname not in blind(cv(name, end=f"Signature: {given_name[0]}. {surname}"))


def test_an_inflected_name_is_masked(blind):
    text = blind("Jagoda Wrzesińska\nReferencje dla Wrzesińskiej są dostępne.")
    assert text == "[NAME]\nReferencje dla [NAME] są dostępne."

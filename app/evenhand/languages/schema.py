"""One model for each topic. Every language has a `<topic>.toml` that validates against it.

Words are written as the language spells them, with accents; their consumers fold them.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Word = Annotated[str, StringConstraints(pattern=r"^\S(.*\S)?$")]
Words = tuple[Word, ...]
RequiredWords = Annotated[Words, Field(min_length=1)]


class Topic(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    # The file's name, without `.toml`.
    topic: ClassVar[str]


class DateWords(Topic):
    topic = "dates"

    # Spellings that the Unicode CLDR lacks, with their month's number.
    extra_months: dict[Word, Annotated[int, Field(ge=1, le=12)]]
    seasons: dict[Literal["spring", "summer", "autumn", "winter"], RequiredWords]
    # Beside a number: "Q3", "3. Quartal".
    quarter: RequiredWords
    half_year: RequiredWords
    ordinal_suffixes: Words
    # Inside a date: "4 de mayo de 2019".
    date_connectors: Words
    # After a year: "2019 r."
    year_suffixes: Words
    # The end of a period that has not ended.
    present: RequiredWords
    # Before the start of a period that has not ended.
    since: RequiredWords
    range_start: RequiredWords
    range_end: RequiredWords
    between: RequiredWords
    conjunction: RequiredWords
    # Units of a duration.
    years: RequiredWords
    months: RequiredWords
    # One to ten, in that order, each with its inflections.
    numbers: Annotated[tuple[RequiredWords, ...], Field(min_length=10, max_length=10)]


class ProfileWords(Topic):
    topic = "profile"

    # Their full stop ends no sentence. Matched case-sensitively, or with a capital.
    abbreviations: RequiredWords
    # Articles, prepositions and conjunctions: a line that ends in one is wrapped.
    function_words: RequiredWords
    # After one of these, a number with a full stop is an ordinal: "der 3. Klasse".
    ordinal_articles: Words
    page_words: RequiredWords
    # Whole lines without content: "Curriculum vitae". A `*` stands for up to 40 characters.
    boilerplate: RequiredWords
    # What CV builders print for a field that was not filled in. Matched case-sensitively.
    blank_employers: Words
    blank_places: Words
    # Words of field labels and column headers, and terms of employment: never a title or employer.
    field_labels: RequiredWords
    career_breaks: RequiredWords
    # Entries that are no job even under a work heading, unless they have a job title.
    studies: RequiredWords
    promotions: RequiredWords
    unfinished_studies: RequiredWords
    # Contain one of `unfinished_studies`, but say nothing about a degree.
    unfinished_exceptions: Words
    certificates: RequiredWords
    # A heading with one of these is needed to understand its items: "Bar admissions".
    licence_headings: Words
    # One of these at the end of a short cell is a job title, whatever the tagger says.
    title_nouns: Words
    # Stand before an employer's name and are no part of it. Matched case-sensitively.
    employer_prefixes: Words


class DegreeNames(Topic):
    """Qualifications whose name gives their level. Case, accents and full stops are ignored."""

    topic = "degrees"

    secondary: RequiredWords
    associate: RequiredWords
    bachelor: RequiredWords
    master: RequiredWords
    doctorate: RequiredWords
    # Named like a degree, but none.
    exceptions: Words
    # Names with other meanings or several levels, with the usual level. They count only in the
    # education section, where nothing else is found. Those in capitals match only in capitals.
    ambiguous: dict[Word, Literal["secondary", "associate", "bachelor", "master", "doctorate"]]


class SpokenLanguageWords(Topic):
    topic = "spoken_languages"

    # Words beside which a language's name means that the candidate knows it.
    cues: RequiredWords
    fluency: dict[Literal["fluent", "intermediate", "basic"], RequiredWords]
    # Names that the Unicode CLDR lacks or translates differently, with the English name to report.
    extra_names: dict[Word, Word]
    # Pairs of a name's ending and the ending of an inflected form.
    inflections: tuple[tuple[str, Word], ...]


class GenreWords(Topic):
    topic = "genres"

    # Phrases of other kinds of document, which are rare in a CV.
    advert: RequiredWords
    invoice: RequiredWords
    recipe: RequiredWords
    contract: RequiredWords
    # Words with which people describe their working life.
    career: RequiredWords
    first_person_singular: RequiredWords
    first_person_plural: RequiredWords
    third_person: Words


class IdentityWords(Topic):
    topic = "identity"

    honorifics: RequiredWords
    name_particles: Words
    name_suffixes: Words
    # Labels of fields. Ambiguous and place labels also occur in job content ("Health: ran a
    # ward"), and work labels mark a field among personal details that is kept.
    name_labels: RequiredWords
    personal_labels: RequiredWords
    ambiguous_labels: RequiredWords
    id_labels: RequiredWords
    address_labels: RequiredWords
    place_labels: RequiredWords
    phone_labels: RequiredWords
    email_labels: RequiredWords
    link_labels: RequiredWords
    work_labels: RequiredWords
    # The label is kept and the number after it is masked.
    credential_labels: RequiredWords
    # Before a long number that is not a phone number.
    figure_labels: RequiredWords
    number_words: RequiredWords
    # Between a phone label and the number: "call me on".
    phone_prepositions: RequiredWords
    phone_extensions: RequiredWords
    # "@" and "." in an obfuscated e-mail address.
    at_words: RequiredWords
    dot_words: RequiredWords
    # Before the home town.
    residence_phrases: RequiredWords
    # In titles, page headers and page footers.
    document_words: RequiredWords
    # Before the author's name: always, sometimes, and (closings) at the end of a letter.
    introductions: RequiredWords
    self_references: RequiredWords
    closings: RequiredWords
    # Before the name of a letter's recipient, and of a supervisor or a referee.
    salutations: RequiredWords
    person_cues: RequiredWords
    # After the subject of a profile in the third person.
    person_verbs: RequiredWords
    pronouns: RequiredWords
    # Part of a declaration of truth or of a data-protection clause.
    declarations: RequiredWords
    career_breaks: RequiredWords
    # Beside a career break: the job was to cover or administer someone else's leave.
    leave_cover: RequiredWords
    unpaid_roles: RequiredWords
    # Function words, which cannot end a sentence or remain of a removed clause.
    connectors: RequiredWords
    # Before the home town only at the top of a CV.
    location_phrases: RequiredWords
    # Opens a bracketed note on how the name is said.
    pronunciation: RequiredWords
    # Disclosures that the tagger takes for employers.
    group_names: Words


class SkillNames(Topic):
    topic = "skill_names"

    # By the starter's preferred label; empty where the English name is used. The prefix `?`
    # restricts a name to whole list items, and `@` marks an occupation.
    names: dict[Word, Words]


class SkillContextWords(Topic):
    topic = "skill_context"

    # Ignored inside a name: "gestion de projet" matches "gestion des projets".
    function_words: RequiredWords
    # Conjunctions and prepositions, with the English word that the context rules know.
    connectives: dict[Word, Word]
    # Cues that precede a skill and apply up to the end of the sentence or a `clause_breaks` entry.
    denials: RequiredWords
    wishes: RequiredWords
    clause_breaks: RequiredWords
    # A denial directly before a skill or an `experience_nouns` entry, but not in "keine Fehler".
    negators: RequiredWords
    experience_nouns: RequiredWords
    # Cues that follow a skill and end its list item: "SAP (keine Erfahrung)".
    trailing_denials: RequiredWords
    trailing_wishes: RequiredWords
    expiry: RequiredWords
    # Precede the candidate's own occupation: "als Krankenpfleger".
    own_role: Words
    # Words and phrases that match a label but name no skill. Case-sensitive.
    false_friends: Words
    # Appended to a name without a space: "Buchhaltungskenntnisse".
    compound_suffixes: Words
    # Link a compound's two nouns: "Planung von Veranstaltungen" is "Veranstaltung-s-planung".
    compound_joiners: Words
    # Levels and filler at either end of a list item, beside `SpokenLanguageWords.fluency`.
    qualifiers: RequiredWords


# Pairs of a feminine ending and the masculine one that replaces it.
Endings = tuple[tuple[Word, str], ...]


class GenderWords(Topic):
    topic = "gender"

    honorifics: RequiredWords
    # Gendered words and phrases that follow no rule, with their neutral forms.
    replacements: dict[Word, Word]
    # "Women's" is removed before "rugby", and kept before "health".
    single_sex_prefixes: Words = ()
    single_sex_groups: Words = ()
    # Whether a noun may be the last part of a longer word.
    has_compounds: bool = False
    # Masculine nouns for people, in addition to `OccupationWords.nouns`.
    nouns: Words = ()
    # They apply only where the result is a known noun.
    noun_endings: Endings = ()
    # In addition to `OccupationWords.ambiguous`.
    ambiguous_nouns: Words = ()
    # Pairs of a feminine noun's ending in an oblique case, and in the nominative.
    case_endings: Endings = ()
    # They apply to any word.
    productive_endings: Endings = ()
    verb_endings: Endings = ()
    # They apply only in a job title, or after one of `cues`.
    ambiguous_endings: Endings = ()
    # Nouns with one form, whose adjectives still agree with the person.
    epicene_nouns: Words = ()
    # Masculine adjectives and participles with which people describe themselves.
    adjectives: Words = ()
    # For adjectives after a noun for a person or one of `cues`, and before such a noun.
    adjective_endings: Endings = ()
    preceding_endings: Endings = ()
    # Words that have a feminine ending, but describe no person.
    invariant_words: Words = ()
    # The next word describes the candidate: "I am", "as".
    cues: Words = ()
    # First-person forms of "to be", after which any adjective or participle describes the author.
    copulas: Words = ()
    # May stand between a copula and its adjective.
    adverbs: Words = ()
    function_words: Words = ()
    determiners: dict[Word, Word] = {}
    # Pairs of a masculine noun's ending and its ending in that case, or after one of
    # `declining_determiners`.
    declensions: Endings = ()
    declining_determiners: Words = ()
    # Subject pronouns, which are kept before a word with one of `plural_verb_endings`.
    pronouns: dict[Word, Word] = {}
    plural_verb_endings: Words = ()
    # Replaced only in a text that is written in the third person.
    possessives: dict[Word, Word] = {}
    third_person_endings: Endings = ()


class OccupationWords(Topic):
    """Generated by scripts/derive_occupation_nouns.py. Words are separated by whitespace."""

    topic = "occupations"

    nouns: str
    # Feminine forms with another meaning: "química".
    ambiguous: str
    # Feminine forms that are also words of another language.
    foreign: str


class NeutralWords(Topic):
    topic = "neutral"

    # Beside a placeholder, these say nothing about work.
    filler: RequiredWords
    # Whole lines that say nothing about work: "Personal details".
    empty_lines: RequiredWords
    # Removed with the placeholder or date that follows.
    prepositions: RequiredWords
    date_prepositions: RequiredWords
    # These also precede amounts: "of 2000 users".
    ambiguous_date_prepositions: RequiredWords
    # A year after one of these is part of the name of a product, a standard or a law.
    versioned: RequiredWords
    # A number before one of these is an amount.
    units: RequiredWords


class BlindWords(Topic):
    topic = "blind"

    school_words: RequiredWords
    # The part of a school's name that shows its level: "High School".
    school_levels: RequiredWords
    # On a line with one of these, a place is a licence's jurisdiction.
    licence_words: RequiredWords
    graduation_words: RequiredWords
    # Near a number of years: it is the length of the career, or the age of something else.
    experience_words: RequiredWords
    other_age_words: RequiredWords
    # Numbers above 15. A compound number starts or ends with one of them.
    large_numbers: RequiredWords
    # Lengths of time above 15 years: "two decades".
    long_durations: RequiredWords
    # After a number: "25-jährige".
    year_adjectives: Words = ()
    # By CLDR plural category; "other" stands for those that are missing.
    year_units: dict[Word, Word]
    month_units: dict[Word, Word]
    # Phrases for a native speaker, each with its replacement.
    native: dict[Word, Word]
    # Replaced only beside the name of a language.
    ambiguous_native: dict[Word, Word] = {}
    native_exceptions: Words = ()

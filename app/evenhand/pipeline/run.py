"""The way of a CV: file → blind profile (Intake) → skills, domains and scores (Assessor)."""

from dataclasses import dataclass
from datetime import date
from typing import Self

from evenhand.errors import UserError
from evenhand.inference.tagger import Tagger
from evenhand.languages.loader import LANGUAGE_CODES
from evenhand.pipeline.analysis import Analysis, Reading, Versions
from evenhand.pipeline.anonymise import Anonymiser, Identity
from evenhand.pipeline.blind import redact_cv
from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.document import Document
from evenhand.pipeline.embed import Encoder, Vectors
from evenhand.pipeline.match import Matcher
from evenhand.pipeline.model_cache import get_model_version, load_tagger, prepared
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.read import Reader
from evenhand.pipeline.review import NeedsReview
from evenhand.pipeline.skills import FoundSkill, Repository, SkillLinker
from evenhand.pipeline.vacancy import Advert
from evenhand.pipeline.version import PIPELINE_VERSION
from evenhand.settings import Settings

_SAMPLE = b"""Ada Vexley
Summary
Fictional bookkeeper who keeps the ledgers of small firms and prepares their tax returns.
Experience
Bookkeeper, Example Ltd, March 2018 - present
Reconciled the bank accounts each month and ran the payroll in QuickBooks.
Education
BSc in Accounting, Example University, 2017
"""


def get_pipeline_version(settings: Settings) -> str:
    """Return `versions.pipeline`: `PIPELINE_VERSION`, the models that tag, and `settings.show`."""
    model_versions = (get_model_version(kind, settings) for kind in ("tagger", "ner"))
    return "+".join(["-".join([str(PIPELINE_VERSION), *model_versions]), *sorted(settings.show)])


@dataclass(frozen=True)
class Received:
    reading: Reading
    # None when the CV needs review.
    profile: Profile | None = None
    # Kept apart from everything that is scored.
    identity: Identity | None = None


class Intake:
    """Reads and anonymises. These are the only stages that see who the candidate is."""

    def __init__(self, settings: Settings) -> None:
        self.reader = Reader()
        self._tagger = load_tagger(settings)
        self._anonymiser = Anonymiser(prepared("ner", settings), self._tagger)
        self._shown = settings.show

    def receive(self, data: bytes, as_of: date, name_hint: str | None = None) -> Received:
        try:
            document = self.reader.read(data)
        except NeedsReview as review:
            return Received(Reading(reason=review.reason, detail=review.detail))
        return self.receive_document(document, as_of, name_hint)

    def receive_document(
        self, document: Document, as_of: date, name_hint: str | None = None
    ) -> Received:
        blind = self._anonymiser.anonymise(document, name_hint)
        text, profile, review = redact_cv(
            blind.text, blind.language, as_of, self._tagger, self._shown
        )
        reading = Reading(
            flags=sorted({*document.flags, *blind.flags}),
            language=blind.language,
            anonymised_text=text if blind.language in LANGUAGE_CODES else None,
        )
        if review is None and blind.language != "en":
            review = NeedsReview(
                "unsupported_language",
                "Only CVs in English are scored. Read this one, or ask for it in English.",
            )
        if review is not None:
            reading.reason, reading.detail = review.reason, review.detail
            return Received(reading, identity=blind.identity)
        reading.flags = sorted({*reading.flags, *profile.flags})
        return Received(reading, profile, blind.identity)

    def close(self) -> None:
        self.reader.close()


class Assessor:
    """One set of versions of the encoder, the skills repository and the domain model."""

    def __init__(
        self,
        encoder: Encoder,
        linker: SkillLinker,
        model: DomainModel,
        pipeline_version: str = str(PIPELINE_VERSION),
        tagger: Tagger | None = None,
    ) -> None:
        if model.encoder_version != encoder.version:
            raise UserError(
                f"The domain model was trained on the encoder {model.encoder_version}, but "
                f"EVENHAND_ENCODER gives {encoder.version}. Unset it, or point it at that model."
            )
        self.encoder = encoder
        self.linker = linker
        self.model = model
        self._tagger = tagger or load_tagger(Settings())
        self.versions = Versions(
            encoder=encoder.version,
            model=model.version,
            skills=linker.repository.version,
            pipeline=pipeline_version,
        )

    @classmethod
    def shipped(cls, settings: Settings) -> Self:
        encoder = Encoder(prepared("encoder", settings))
        linker = SkillLinker(Repository.starter(), encoder, settings.cache_dir)
        version = get_pipeline_version(settings)
        return cls(encoder, linker, DomainModel.shipped(), version, load_tagger(settings))

    def embed(self, profile: Profile, *, busy: bool = False) -> Vectors:
        return self.encoder.skim([passage.neutral for passage in profile.passages], busy=busy)

    def analyse(self, profile: Profile, vectors: Vectors) -> Analysis:
        skills = self.linker.link(profile.passages, vectors)
        unlinked_skills = self.linker.find_unlinked(profile.passages, self._tagger)
        return self._classified(profile, vectors, skills, unlinked_skills)

    def update(self, old: Analysis, vectors: Vectors) -> Analysis:
        """The same as `analyse` would give. Linking is most of that, and a model leaves it be."""
        if old.versions == self.versions:
            return old
        if old.versions.model_copy(update={"model": self.versions.model}) == self.versions:
            return self._classified(old.profile, vectors, old.skills, old.unlinked_skills)
        return self.analyse(old.profile, vectors)

    def _classified(
        self,
        profile: Profile,
        vectors: Vectors,
        skills: list[FoundSkill],
        unlinked_skills: list[str],
    ) -> Analysis:
        return Analysis(
            profile=profile,
            skills=skills,
            unlinked_skills=unlinked_skills,
            classification=self.model.classify(profile, vectors, skills),
            versions=self.versions,
        )

    def matcher(self, advert: Advert) -> Matcher:
        return Matcher(advert, self.encoder, self.linker, self.model)


def warm_up(intake: Intake, assessor: Assessor) -> None:
    """Load the models and compile the patterns that the first CV would otherwise wait for."""
    if profile := intake.receive(_SAMPLE, date(2025, 1, 1)).profile:
        assessor.analyse(profile, assessor.embed(profile))

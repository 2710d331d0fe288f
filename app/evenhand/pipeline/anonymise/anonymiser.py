"""Runs the recognisers over a document, resolves their spans and renders the result."""

import re
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from evenhand.inference.ner import NerModel
from evenhand.inference.tagger import Span, Tagger
from evenhand.pipeline.anonymise.cv_text import CvText, normalise_line
from evenhand.pipeline.anonymise.degree_guard import ABBREVIATION, exclude_degrees
from evenhand.pipeline.anonymise.gender import ungender
from evenhand.pipeline.anonymise.identity import Identity, build_identity
from evenhand.pipeline.anonymise.recognisers.addresses import find_addresses
from evenhand.pipeline.anonymise.recognisers.career_breaks import find_career_breaks
from evenhand.pipeline.anonymise.recognisers.disclosures import find_disclosures
from evenhand.pipeline.anonymise.recognisers.fields import find_personal_fields, list_fields
from evenhand.pipeline.anonymise.recognisers.links import find_emails, find_links
from evenhand.pipeline.anonymise.recognisers.names.candidates import NameCandidate, NameFinder
from evenhand.pipeline.anonymise.recognisers.names.layout_evidence import SIGNATURE_OR_MARGIN
from evenhand.pipeline.anonymise.recognisers.names.mentions import MentionFinder
from evenhand.pipeline.anonymise.recognisers.names.other_people import (
    extend_names,
    find_other_names,
)
from evenhand.pipeline.anonymise.recognisers.numbers import find_ids, find_phones
from evenhand.pipeline.anonymise.spans import NAME, render_spans
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.pipeline.document import Document
from evenhand.text.folding import words_in


class Anonymised(BaseModel):
    text: str
    language: str
    identity: Identity
    flags: list[str]


class Anonymiser:
    def __init__(self, ner_directory: Path, tagger: Tagger) -> None:
        self._ner = NerModel(ner_directory)
        self._tagger = tagger

    def anonymise(self, document: Document, name_hint: str | None = None) -> Anonymised:
        """`name_hint` is masked as well as any name that the document itself shows.

        Each recogniser sees placeholders for what the earlier ones found, so the candidate's name
        and contact details cannot change what the later ones decide.
        """
        lines = tuple(replace(line, text=normalise_line(line.text)) for line in document.lines)
        cv = CvText(replace(document, lines=lines), self._tagger)
        structure = Structure(cv)

        cv = cv.add_spans(find_emails(cv))
        cv = cv.add_spans(find_links(cv, structure))
        cv = cv.add_spans(find_ids(cv))
        cv = contacts_masked = cv.add_spans(find_phones(cv, structure))
        fields = list_fields(cv, structure)
        cv = cv.add_spans(find_personal_fields(cv, structure, fields))

        candidates = NameFinder(cv, structure, self._ner).find_candidates(fields)
        own_candidates = _select_own_names(candidates)
        names = [candidate.text for candidate in own_candidates] + self._parse_hint(name_hint)
        own_spans = [Span(c.start, c.end, NAME, c.score, "layout") for c in own_candidates]
        # Only the best name keeps letters that may be a degree: "Chidi MBA".
        own_spans[1:] = exclude_degrees(cv, own_spans[1:])
        names[1:] = [re.sub(rf"\b{ABBREVIATION}", "", name) for name in names[1:]]
        if names:
            mentions = MentionFinder(cv, names, structure.split_sentences(cv)).find_mentions()
            own_spans += exclude_degrees(cv, mentions)
        cv = cv.add_spans(own_spans)
        other_spans = [
            Span(c.start, c.end, NAME, c.score, "layout")
            for c in candidates
            if cv.unmasked[c.start : c.end].strip("\0 \n")
        ]
        other_spans = list(exclude_degrees(cv, other_spans))
        cv = cv.add_spans(other_spans)
        cv = cv.add_spans(extend_names(cv))
        sentences = structure.split_sentences(cv)
        other_spans += exclude_degrees(cv, find_other_names(cv, structure, sentences))
        cv = cv.add_spans(other_spans)
        cv = cv.add_spans(extend_names(cv))

        cv = cv.add_spans(find_addresses(cv, structure, sentences, self._ner))
        cv = cv.add_spans(find_career_breaks(cv, structure))
        language = cv.language
        cv = cv.add_spans(find_disclosures(cv, structure, sentences))

        rendered = render_spans(cv.text, cv.spans, language)
        text = ungender("\n".join(rendered), language)
        name = names[0] if names else None
        return Anonymised(
            text=text,
            language=language,
            identity=build_identity(contacts_masked, structure, name, own_spans, other_spans),
            flags=[] if names else ["name_not_found"],
        )

    def _parse_hint(self, name_hint: str | None) -> list[str]:
        """A list of the hint, or an empty one if it is a job title or a number and no name."""
        hint = normalise_line(name_hint or "").strip()[:200]
        if re.search(r"[\d@]", hint) or not any(len(word) > 1 for word in words_in(hint)):
            return []
        segment = CvText(Document.from_text(hint), self._tagger).get_segment(0, len(hint))
        is_title = segment.get_mean_score("title") > 0.8 and segment.get_mean_score("name") < 0.2
        return [] if is_title else [hint]


def _select_own_names(candidates: list[NameCandidate]) -> list[NameCandidate]:
    """The best of `candidates`, and the others that are forms of the same name."""
    if not candidates:
        return []
    best_words = {word for word in words_in(candidates[0].text) if len(word) > 1}
    return [
        candidate
        for candidate in candidates
        if candidate is candidates[0]
        or not best_words.isdisjoint(words_in(candidate.text))
        or candidate.evidence >= SIGNATURE_OR_MARGIN
    ]

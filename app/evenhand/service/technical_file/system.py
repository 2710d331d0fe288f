"""The parts of the technical file that are read from the running system."""

import platform
import tomllib
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from evenhand.audit.render.blocks import Block, Grid, Text
from evenhand.audit.words import counted, percent
from evenhand.pipeline.analysis import Versions
from evenhand.service.audits.reading import read_listings
from evenhand.service.audits.tables import Audit, Schedule
from evenhand.service.events.tables import Event
from evenhand.service.models.schemas import ModelCard
from evenhand.service.models.tables import IN_FORCE
from evenhand.service.privacy.retention import current_retention
from evenhand.settings import Settings
from evenhand.web.words import LEVELS

MAX_AUDITS, MAX_ACTIVATIONS = 5, 20
_SOURCES = {
    "shipped": "Shipped with the software",
    "file": "Trained here, from a labelled file",
    "history": "Trained here, from recruiters' corrections and decisions",
}


def _build_facts(rows: list[list[str]]) -> list[Block]:
    return [Grid([], rows, [1, 3])]


@dataclass(frozen=True)
class SystemTables:
    session: Session
    settings: Settings
    versions: Versions
    card: ModelCard
    key_id: UUID

    def build_versions_table(self) -> list[Block]:
        settings, versions = self.settings, self.versions
        location = "at an external endpoint" if settings.llm_url else "run locally"
        postgres = self.session.scalars(select(func.current_setting("server_version"))).one()
        return _build_facts(
            [
                ["Evenhand", version("evenhand")],
                ["Pipeline", versions.pipeline],
                ["Encoder", f"{settings.encoder}, version {versions.encoder}"],
                ["Base model of the tagger", settings.tagger_base_model],
                ["Name recogniser", settings.ner_model],
                ["Domain model", f"{self.card.name}, version {self.card.version}"],
                ["Skills repository", versions.skills],
                ["Language model", f"{settings.llm}, {location}"],
                ["Runtime", f"Python {platform.python_version()}, PostgreSQL {postgres}"],
            ]
        )

    def build_training_table(self) -> list[Block]:
        rows = [["Origin", _SOURCES[self.card.source]], ["Domains", ", ".join(self.card.domains)]]
        rows += [["Data", credit] for credit in self.card.credits]
        for level, measure in self.card.fairness or ():
            status = "Applied" if measure.applied else "Not applied"
            rows.append([f"Fairness: {LEVELS[level].lower()}", f"{status}. {measure.detail}"])
        return _build_facts(rows)

    def build_accuracy_table(self) -> list[Block]:
        accuracy = tomllib.loads(files(__package__).joinpath("accuracy.toml").read_text("utf-8"))
        rows = [
            [language["name"], *result]
            for language in accuracy["languages"]
            for result in language["results"]
        ]
        grid = Grid(["Language", "Measure", "Result", "Data"], rows, [1, 2.2, 2.2, 3])
        return [grid, Text(accuracy["other_languages"])]

    def build_evaluation_table(self) -> list[Block]:
        if (evaluation := self.card.evaluation) is None:
            return [Text("The active model was not evaluated.")]
        low, high = map(percent, evaluation.accuracy_interval)
        accuracy = f"{percent(evaluation.accuracy)} (95% interval {low}–{high})"
        gaps = [
            f"{gap.attribute}: {percent(gap.gap)}{'' if gap.significant else ' (not significant)'}"
            for gap in evaluation.gaps
        ]
        return _build_facts(
            [
                ["Top-1 accuracy", f"{accuracy}, on {counted(evaluation.cvs, 'held-out CV')}"],
                ["Macro-F1", percent(evaluation.macro_f1)],
                ["Gaps between groups", "; ".join(gaps) or "Not measured."],
                ["Fairness", evaluation.fairness_note],
                *(["Note", note] for note in evaluation.notes),
            ]
        )

    def build_limits_table(self) -> list[Block]:
        return _build_facts([["Domain model", " ".join(self.card.limits)]])

    def build_logging_table(self) -> list[Block]:
        # Not the count or the latest time: they would date a candidate's events for an auditor.
        first = self.session.scalars(select(Event.created_at).order_by(Event.id).limit(1)).one()
        return _build_facts([["Log kept since", str(first.date())]])

    def build_retention_table(self) -> list[Block]:
        period = "None is set, so no candidate's data expires."
        if retention := current_retention(self.session):
            period = (
                f"{counted(retention.days, 'day')} after a candidate's last CV, application or"
                f" decision, in force from {retention.starts_at.date()}."
            )
        return _build_facts([["Retention period", period]])

    def build_activations_table(self) -> list[Block]:
        rows = [
            [
                str(activation.created_at.date()),
                f"{'Rolled back to' if activation.rollback else 'Activated'} {activation.version}."
                + (
                    f" Less fair, and used because: {activation.override}"
                    if activation.override
                    else ""
                ),
            ]
            for activation in self.session.scalars(IN_FORCE.limit(MAX_ACTIVATIONS))
        ]
        return _build_facts(rows or [["Activations", "None. The shipped model is in use."]])

    def build_audits_table(self) -> list[Block]:
        rows = [
            [
                "Schedule",
                f"Every {counted(row.every_days, 'day')}, over {counted(row.period_days, 'day')}.",
            ]
            for row in self.session.scalars(select(Schedule).order_by(Schedule.created_at))
            if not row.options.demo
        ] or [["Schedule", "None is set."]]
        finished = select(Audit).filter_by(status="done").order_by(Audit.created_at.desc())
        audits = [audit for audit in self.session.scalars(finished) if not audit.scope.demo]
        for audit in read_listings(self.session, audits[:MAX_AUDITS], self.key_id):
            assert audit.context is not None
            bounds = (("from", audit.scope.period_start), ("to", audit.scope.period_end))
            period = "".join(f" {word} {day}" for word, day in bounds if day)
            name = f"Audit {audit.id.hex[:8]}, {audit.context.audit_date}"
            rows.append([name, f"{audit.context.scope}{period}. {audit.headline}"])
        return _build_facts(rows if audits else [*rows, ["Audits", "None has been run."]])

"""Counts what reprocessing has left to do, for the API and for /metrics."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client.core import GaugeMetricFamily, Metric
from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from evenhand.pipeline.analysis import Versions
from evenhand.service.cvs.tables import Document, is_outdated
from evenhand.service.fields import Output
from evenhand.service.screenings.staleness import has_stale_score
from evenhand.service.screenings.tables import Application
from evenhand.service.vacancies.tables import Vacancy, needs_reparsing


class Reprocessing(Output):
    done: bool = Field(description="Nothing remains.")
    versions: Versions = Field(description="The versions that stored results are brought up to.")
    cvs_total: int = Field(description="Stored files. One sent to several vacancies counts once.")
    cvs_remaining: int = Field(description="Files that are yet to be read or analysed again.")
    vacancies_remaining: int = Field(description="Open vacancies that are yet to be parsed again.")
    scores_remaining: int = Field(description="Scores that are yet to be replaced.")


def get_progress(session: Session, versions: Versions) -> Reprocessing:
    outdated = is_outdated(versions.pipeline) | (Document.versions != versions.key)
    documents = select(func.count(), func.count().filter(outdated)).select_from(Document)
    cvs_total, cvs_remaining = session.execute(documents).one()
    vacancies = select(func.count()).select_from(Vacancy)
    scores = vacancies.join(Application).where(has_stale_score(versions))
    vacancy_count = session.scalars(vacancies.where(needs_reparsing(versions.pipeline))).one()
    score_count = session.scalars(scores).one()
    return Reprocessing(
        done=not (cvs_remaining or vacancy_count or score_count),
        versions=versions,
        cvs_total=cvs_total,
        cvs_remaining=cvs_remaining,
        vacancies_remaining=vacancy_count,
        scores_remaining=score_count,
    )


@dataclass
class ProgressCollector:
    session: Session
    versions: Versions

    def collect(self) -> Iterator[Metric]:
        progress = get_progress(self.session, self.versions)
        gauge = GaugeMetricFamily(
            "evenhand_reprocessing_remaining", "Records on earlier versions.", labels=["kind"]
        )
        gauge.add_metric(["cvs"], progress.cvs_remaining)
        gauge.add_metric(["vacancies"], progress.vacancies_remaining)
        gauge.add_metric(["scores"], progress.scores_remaining)
        yield gauge

"""What a starting process does about results that an earlier release stored."""

from sqlalchemy import Text, cast, or_, update

from evenhand.service.cvs.tables import Document
from evenhand.service.models.refit import refit_obsolete_models
from evenhand.service.reprocessing.tasks import enqueue_reprocessing
from evenhand.service.runtime import Runtime

# Review reasons whose cause may be gone since the last start: a missing program, or a parser
# defect whose fix did not change PIPELINE_VERSION.
RETRIED_AT_START_REASONS = ("ocr_unavailable", "legacy_doc", "parser_error")


def start_reprocessing(runtime: Runtime) -> None:
    """Load the models and enqueue the reprocessing. Call it before the workers start."""
    with runtime.transaction() as session:
        refit_obsolete_models(session, runtime.settings)
    # Loaded here, or each worker would build the skills index for itself.
    runtime.assessor()
    with runtime.transaction() as session:
        reading = cast(Document.reading, Text)
        is_retried = (reading.contains(f'"reason":"{code}"') for code in RETRIED_AT_START_REASONS)
        unread = update(Document).where(Document.status == "needs_review", or_(*is_retried))
        session.connection().execute(unread.values(pipeline=None))
        enqueue_reprocessing(session)

"""Every type of event. docs/webhooks.md says what each one means."""

from typing import Any, Literal, get_args

# For an event's id. Without it, generated clients may keep only 32 bits.
INT64: dict[str, Any] = {"format": "int64"}

EventType = Literal[
    "vacancy.created",
    "vacancy.edited",
    "vacancy.closed",
    "vacancy.reopened",
    "cv.received",
    "cv.screened",
    "cv.needs_review",
    "cv.corrected",
    "cvs.refreshed",
    "batch.received",
    "application.saved",
    "screenings.scored",
    "decision.recorded",
    "decision.undone",
    "decisions.imported",
    "waiting_decision.deleted",
    "identity.revealed",
    "original.downloaded",
    "ranking.exported",
    "candidate.exported",
    "candidate.erased",
    "manual_review.requested",
    "manual_review.withdrawn",
    "hold.placed",
    "hold.lifted",
    "retention.set",
    "demographics.declared",
    "demographics.imported",
    "demographics.read",
    "audit.requested",
    "audit.completed",
    "audit.failed",
    "audit.turned_adverse",
    "audit_schedule.created",
    "audit_schedule.deleted",
    "model.requested",
    "model.trained",
    "model.failed",
    "model.deleted",
    "model.activated",
    "model.activation_cancelled",
    "model.activation_failed",
    "skills.changed",
    "key.created",
    "key.revoked",
    "webhook.created",
    "webhook.deleted",
    "webhook.disabled",
    "webhook.enabled",
    "webhook.secret_rotated",
]

# An allowlist, so that a new type is hidden from auditors until it is known to concern no
# candidate. The time of an upload or an import alone can date one person's application.
_AUDITOR_PREFIXES = (
    *("vacancy.", "audit.", "audit_schedule.", "model.", "skills.", "key.", "webhook."),
    *("retention.set", "ranking.exported", "cvs.refreshed", "demographics.read"),
)
AUDITOR_EVENT_TYPES = [name for name in get_args(EventType) if name.startswith(_AUDITOR_PREFIXES)]

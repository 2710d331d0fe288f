"""Who may hold a key."""

from enum import StrEnum


class Role(StrEnum):
    ADMIN = "admin"
    # The HR system.
    INTEGRATION = "integration"
    RECRUITER = "recruiter"
    AUDITOR = "auditor"

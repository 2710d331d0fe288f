"""How any stage hands a CV to a person instead of scoring it."""


class NeedsReview(Exception):
    """`reason` is a stable code. `detail` says what to do, and never quotes the CV."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

"""`Idempotency-Key`: a retried request gets the first one's answer, and does nothing twice."""

"""The append-only log of who did or saw what."""

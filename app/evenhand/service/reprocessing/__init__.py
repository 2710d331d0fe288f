"""Brings stored results up to the current versions, and requeues work whose job was lost."""

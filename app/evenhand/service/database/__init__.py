"""Postgres: connecting, migrating, and the embedded server."""

"""Stored bias audits."""

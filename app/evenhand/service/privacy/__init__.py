"""Candidates' rights: notice, manual review, export, erasure, legal hold and retention."""

"""Summaries by the LLM, written after screening and never in its way."""

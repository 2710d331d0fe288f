"""Uploaded CVs and what was read from them."""
